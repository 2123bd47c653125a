//! Where the inputs are, and copies of them to work on.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// A file of the bundle, which is the folder that this program is in.
pub fn bundled(name: &str) -> PathBuf {
    let program = env::current_exe().expect("the harness cannot find itself");
    program.with_file_name(name)
}

/// The files in `folder` whose names end so, in order.
pub fn list(folder: &Path, ending: &str) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot list {folder:?}"))?;
    let paths = entries.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| name(path).ends_with(ending));
    paths.sort();
    Ok(paths)
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

/// Writes a file, making its folder if need be.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    fs::create_dir_all(path.parent().context("the path has no folder")?)?;
    Ok(fs::write(path, bytes)?)
}

/// Writes the files of `from` anew in `to`.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    (list(from, "")?.iter()).try_for_each(|path| write(&to.join(name(path)), fs::read(path)?))
}

/// Puts `new` after the first `mark` in a file.
pub fn insert(path: &Path, mark: &str, new: &str) -> Result<()> {
    let text = fs::read_to_string(path)?;
    let parts = text.split_once(mark);
    let (before, after) = parts.with_context(|| format!("{path:?} lacks {mark:?}"))?;
    write(path, [before, mark, new, after].concat())
}

/// Makes `folder` an empty one.
pub fn empty(folder: &Path) -> Result<&Path> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    Ok(folder)
}
