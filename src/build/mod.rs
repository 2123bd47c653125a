//! `Build`: joins the stages for Cargo.

mod builder;
mod description;
#[cfg(feature = "cli")]
pub(crate) mod editor;
mod embed;
mod export;
mod library;
#[cfg(feature = "reflect")]
mod reflect;
mod run;
#[cfg(feature = "cli")]
pub(crate) mod scaffold;

#[cfg(feature = "cli")]
pub(crate) mod workspace;

pub use builder::{Build, Strict};
pub(crate) use description::Description;

use crate::sys::{Directive, Env};
use std::path::Path;

/// The build that Cargo is running.
struct Context<'a> {
    env: &'a Env,
    /// The name given to `Build::compile`.
    name: &'a str,
    /// The folder that relative paths start from.
    root: &'a Path,
    out_dir: &'a Path,
    /// Where compilers' results are kept.
    cache_dir: &'a Path,
}

/// What lets a script go on in spite of a fault, if it runs for the command line. Cargo then runs it
/// again the next time, since a watched path is missing.
fn put_off_failure(env: &Env) -> Option<Directive> {
    let missing = Directive::Setting("rerun-if-changed", "clforge.failed".to_owned());
    env.peek(description::ASKED).map(|_| missing)
}
