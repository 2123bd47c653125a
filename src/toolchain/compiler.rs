//! What every offline compiler offers to the code that makes artifacts.

use super::CompileContext;
use crate::pack::{Artifact, Entry};
use crate::{error::Result, interface::Program, sys::Env};
use std::{fmt, panic::RefUnwindSafe, path::PathBuf};

/// A request for an artifact that is made without a driver. `Display` completes "cannot make".
pub(crate) trait OfflineCompiler:
    fmt::Debug + fmt::Display + Send + Sync + RefUnwindSafe
{
    /// Refuses a request that is wrong on every machine.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The user's own files that go into an artifact, beside the program.
    fn files(&self, _: &Env) -> Vec<PathBuf> {
        Vec::new()
    }

    /// A function that judges a pack's artifacts against this request.
    fn matcher(&self) -> Box<dyn Fn(&Artifact) -> Match + '_>;

    /// Whether the request is about this program at all.
    fn concerns(&self, _: &Program) -> bool {
        true
    }

    /// Whether a program is for other devices than these, and so may go without the artifact.
    fn excuses(&self, _: &Program) -> bool {
        false
    }

    /// Finds the tools. An error means that there is nothing to run on this machine.
    fn prepare<'a>(&'a self, context: &'a CompileContext<'a>) -> Result<Compilation<'a>>;
}

/// A compiler that is ready to run on any number of programs at once.
pub(crate) struct Compilation<'a> {
    /// What it makes, for reports of progress.
    pub(crate) product: String,
    /// All that a result depends on, apart from its program. Results are cached by this.
    pub(crate) key: String,
    /// Whether it is given options or macros that the front end has not seen. Those may use
    /// `__LINE__`, so an edit to comments or spacing must then compile again.
    pub(crate) sees_spacing: bool,
    pub(crate) compile: Box<Compile<'a>>,
}

type Compile<'a> = dyn Fn(&Entry) -> Result<Vec<Artifact>> + Sync + 'a;

/// How far an artifact is what was asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Match {
    No,
    /// It is for the same devices but was made otherwise, so it must not stay.
    Stale,
    /// It serves on a machine that cannot make what was asked for.
    Fallback,
    Yes,
}

impl Match {
    pub(super) fn when(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}
