//! The loaded program that generated bindings wrap.

use super::{Launch, Program, arg::setter::Setter};
use crate::sys::Hash;
use std::fmt;

/// A loaded program, and the one that the methods around it were generated for.
///
/// Bindings lend the program mutably, so safe code can put another in its place.
#[derive(Clone)]
pub struct Typed {
    /// The program.
    pub program: Program,
    bound_to: Hash,
}

/// Binds methods to the program that has just been loaded for them.
impl From<Program> for Typed {
    fn from(program: Program) -> Self {
        Self {
            bound_to: program.origin,
            program,
        }
    }
}

impl Typed {
    /// Starts a launch of the interface's kernel at `index`.
    #[inline]
    pub fn launch<F>(&self, index: usize, args: F) -> Launch<'_, F>
    where
        F: for<'s, 'k> Fn(&'s mut Setter<'k>) -> &'s mut Setter<'k>,
    {
        let is_bound = self.program.origin.0 == self.bound_to.0;
        Launch::new(
            &self.program,
            if is_bound { Some(index) } else { None },
            args,
        )
    }
}

impl fmt::Debug for Typed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.program.fmt(f)
    }
}

/// Whether this is the release of clforge whose build half wrote `release` into the bindings.
pub const fn is_release(release: &str) -> bool {
    const OWN: &[u8] = crate::sys::RELEASE.as_bytes();
    matches!(release.as_bytes(), OWN)
}
