//! The list of inputs that Make, Ninja and CMake read.

use crate::error::{Error, Result};
use crate::sys::paths;
use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// A rule which says that `target` depends on `inputs`, and an empty rule for each of those, so
/// that Make goes on when one is deleted.
///
/// Inputs are absolute, since build tools disagree about where relative ones start.
pub(super) fn text(target: &Path, inputs: &[PathBuf]) -> Result<String> {
    let (mut rule, mut empty_rules) = (escape(target)? + ":", String::new());
    let here = std::env::current_dir().unwrap_or_default();
    let holds_build = |path: &&Path| here.starts_with(paths::resolve(path));
    let (mut listed, real_target) = (BTreeSet::new(), paths::resolve(target));
    for input in inputs.iter().filter(|it| paths::resolve(it) != real_target) {
        let path = here.join(input);
        // A build tool cannot wait for a file, or for a link to be redirected, but it sees their
        // folder change. That is no use for a folder which every build changes.
        if !path.exists() || path.is_symlink() {
            let folder = path.ancestors().skip(1).find(|it| it.exists());
            let folder = folder.filter(|it| !holds_build(it));
            listed.extend(folder.map(escape).transpose()?);
        }
        listed.extend(path.exists().then(|| escape(&path)).transpose()?);
    }
    // Make takes a `=` in the first input for an assignment, and Ninja knows no escape for it.
    let needs_lead = listed.first().is_some_and(|first| first.contains('='));
    let lead = std::env::current_exe().ok().filter(|_| needs_lead);
    let lead = lead.as_deref().map(escape).transpose()?;
    for name in lead.into_iter().chain(listed) {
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
    let tidy: PathBuf = path.components().collect();
    let name = tidy.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    if tidy.to_str().is_none() || name.contains(|c: char| c.is_control() || "\\;|".contains(c)) {
        let message = format!("a depfile cannot hold the path {path:?}");
        return Err(Error::config(message).help("rename the file"));
    }
    Ok(name
        .replace('$', "$$")
        .replace(' ', "\\ ")
        .replace('#', "\\#")
        // The colon of a drive is the one that Make knows.
        .replace(':', if cfg!(windows) { ":" } else { "\\:" }))
}
