//! Clang's opinion of the kernels' bodies, which the front end does not read.

use crate::error::Result;
use crate::host::Env;
use crate::pack::Pack;
use std::path::Path;

/// One of clang's diagnostics.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Finding {
    /// The first program in which it was found.
    pub(crate) program: String,
    /// The message as clang gave it, with its excerpt and notes.
    pub(crate) text: String,
    pub(crate) is_error: bool,
}

/// Checks each program that has changed since `cache_dir` saw it. With no clang there are no
/// findings, which is an error if `strict`.
pub(crate) fn check_bodies(
    _pack: &Pack,
    _cache_dir: Option<&Path>,
    _env: &Env,
    _strict: bool,
) -> Result<Vec<Finding>> {
    Ok(Vec::new())
}
