//! The list of inputs that Make, Ninja and CMake read.

use crate::error::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

/// One rule, which says that `target` depends on `inputs`.
///
/// Inputs are absolute, since build tools disagree about where relative ones start.
pub(super) fn text(target: &Path, inputs: &[PathBuf]) -> Result<String> {
    let mut text = escape(target)? + ":";
    for input in inputs {
        let path = std::path::absolute(input).map_err(|cause| Error::io("find", input, &cause))?;
        text += &format!(" \\\n  {}", escape(&path)?);
    }
    Ok(text + "\n")
}

fn escape(path: &Path) -> Result<String> {
    let name = path
        .to_str()
        .map(|name| name.replace(std::path::MAIN_SEPARATOR, "/"));
    let is_unwritable = |c: char| c.is_control() || c == '\\';
    let name = name
        .filter(|name| !name.contains(is_unwritable))
        .ok_or_else(|| {
            let message = format!("a depfile cannot hold the path {path:?}");
            Error::new(ErrorKind::Config, message).help("rename the file")
        })?;
    Ok(name
        .replace('$', "$$")
        .replace(' ', "\\ ")
        .replace('#', "\\#"))
}
