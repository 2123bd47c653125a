//! The list of inputs that Make, Ninja and CMake read.

use crate::error::{Error, Result};
use std::path::{Path, PathBuf};

/// A rule which says that `target` depends on `inputs`, and an empty rule for each of those, so
/// that Make goes on when one is deleted.
///
/// Inputs are absolute, since build tools disagree about where relative ones start.
pub(super) fn text(target: &Path, inputs: &[PathBuf]) -> Result<String> {
    let (mut rule, mut empty_rules) = (escape(target)? + ":", String::new());
    let real_target = target.canonicalize().ok();
    for input in inputs
        .iter()
        .filter(|input| input.canonicalize().ok() != real_target)
    {
        let path = std::path::absolute(input).map_err(|cause| Error::io("find", input, cause))?;
        let name = escape(&path)?;
        rule += &format!(" \\\n  {name}");
        empty_rules += &format!("{name}:\n");
    }
    Ok(format!("{rule}\n{empty_rules}"))
}

/// Whether a file has the form of [`text`], and so no recipe or comment of the user's.
pub(super) fn is_one(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let mut lines = text.lines().map(|line| line.trim_end_matches(" \\"));
    let is_input = |line: &str| {
        let name = line.strip_prefix("  ").or(line.strip_suffix(':'));
        name.is_some_and(|name| Path::new(name).is_absolute())
    };
    lines.next().is_some_and(|target| target.ends_with(':')) && lines.all(is_input)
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
            Error::config(message).help("rename the file")
        })?;
    Ok(name
        .replace('$', "$$")
        .replace(' ', "\\ ")
        .replace('#', "\\#")
        // The colon of a drive is the one that Make knows.
        .replace(':', if cfg!(windows) { ":" } else { "\\:" }))
}
