//! Finds the `.cl` files under a folder, in the same order on every system.

use crate::error::{Error, Result};
use crate::sys::sort_by;
use std::path::{Path, PathBuf};
use std::{collections::BTreeSet, fs};

/// Files that mark Cargo's output. It leaves no tag in a folder that was there before it.
const OUTPUT_MARKS: [&str; 3] = ["CACHEDIR.TAG", ".rustc_info.json", ".cargo-lock"];

#[derive(Default)]
pub(super) struct Walk {
    /// The real paths that have been seen or are to be left out, which also ends cycles of links.
    seen: BTreeSet<PathBuf>,
    pub(super) folders: Vec<PathBuf>,
}

impl Walk {
    /// Marks a file or folder as dealt with, and tells whether it was new.
    pub(super) fn take(&mut self, path: &Path) -> Result<bool> {
        let real = fs::canonicalize(path).and_then(|real| match path.file_name() {
            // A link to a file is a program of its own, with the link's name.
            Some(name) if path.is_symlink() && real.is_file() => {
                Ok(path.with_file_name(".").canonicalize()?.join(name))
            }
            _ => Ok(real),
        });
        let real = real.map_err(|cause| Error::io("read", path, cause))?;
        Ok(self.seen.insert(real))
    }

    /// Adds the new and wanted files under `folder` to `files`.
    pub(super) fn collect(
        &mut self,
        folder: &Path,
        is_wanted: &dyn Fn(&Path) -> bool,
        files: &mut Vec<PathBuf>,
    ) -> Result<()> {
        if !self.take(folder)? {
            return Ok(());
        }
        self.folders.push(folder.to_owned());
        let entries = fs::read_dir(folder).and_then(|entries| {
            let names = entries.map(|entry| Ok(entry?.file_name()));
            names.collect::<std::io::Result<Vec<_>>>()
        });
        let mut names = entries.map_err(|cause| Error::io("read the folder", folder, cause))?;
        sort_by(&mut names, Ord::cmp);
        for name in names {
            let path = folder.join(&name);
            // Editors and macOS leave hidden files named like sources.
            if name.as_encoded_bytes().starts_with(b".") {
                continue;
            } else if path.is_dir() {
                if !OUTPUT_MARKS.iter().any(|mark| path.join(mark).exists()) {
                    self.collect(&path, is_wanted, files)?;
                }
            } else if is_wanted(&path) && self.take(&path)? {
                files.push(path);
            }
        }
        Ok(())
    }
}

/// The wanted files under a folder, apart from hidden ones and Cargo's output.
#[cfg(feature = "cli")]
pub(crate) fn files_under(
    folder: &Path,
    is_wanted: &dyn Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    Walk::default().collect(
        folder,
        &|path| is_wanted(path) && path.is_file(),
        &mut files,
    )?;
    Ok(files)
}

pub(super) fn is_source(path: &Path) -> bool {
    // C++ is found only to be refused aloud.
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("cl") || it == "clcpp")
}
