//! Whether this machine is ready for OpenCL, and if not, what to do.

mod drivers;
mod loader;
mod problem;
#[cfg(windows)]
mod registry;
mod setup;
mod variables;

pub use drivers::Driver;
pub use loader::{Family, Loader};
pub use problem::{Problem, Severity};
pub use variables::Variable;

use crate::error::{Error, ErrorKind};
use crate::host::Env;
use setup::Setup;

/// The error for a process in which OpenCL offers no device: which part is missing, and the remedy.
pub(crate) fn why_no_device(env: &Env) -> Error {
    let setup = Setup::read(env, &|library| Ok(drivers::count_platforms(library)));
    let main = setup.no_device();
    let error = Error::new(ErrorKind::NoDevice, main.message).help(main.remedy);
    let notes = setup.problems().into_iter();
    notes.fold(
        error,
        |error,
         Problem {
             message, remedy, ..
         }| { error.note(format!("{message}\n{remedy}")) },
    )
}
