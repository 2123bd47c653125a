//! `Build`: joins the stages for Cargo.

mod builder;
mod embed;
mod export;
#[cfg(feature = "reflect")]
mod reflect;
mod run;
#[cfg(feature = "cli")]
pub(crate) mod scaffold;

pub use builder::{Build, Strict};

use crate::sys::Env;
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
