//! The loaded program that generated bindings wrap.

use super::{AsContext, Launch, LoadOptions, Program, Programs};
use crate::error::Result;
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

impl Typed {
    fn new(program: Program) -> Self {
        Self {
            bound_to: program.origin,
            program,
        }
    }

    /// Loads one program.
    pub fn load(
        programs: &Programs,
        name: &str,
        context: &dyn AsContext,
        options: &LoadOptions,
    ) -> Result<Self> {
        programs.load_in(name, context, options).map(Self::new)
    }

    /// Loads all the programs of a pack that has `N`.
    pub fn load_all<const N: usize>(
        programs: &Programs,
        context: &dyn AsContext,
        options: &LoadOptions,
    ) -> Result<[Self; N]> {
        let all = Self::load_each(programs, context, options)?.try_into();
        Ok(all.unwrap_or_else(|_| unreachable!("the bindings are those of the pack")))
    }

    fn load_each(
        programs: &Programs,
        context: &dyn AsContext,
        options: &LoadOptions,
    ) -> Result<Vec<Self>> {
        Ok(programs
            .load_all_in(context, options)?
            .into_iter()
            .map(Self::new)
            .collect())
    }

    /// Starts a launch of the interface's kernel at `index`.
    #[inline]
    pub fn launch<A>(&self, index: usize, args: A) -> Launch<'_, A> {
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
