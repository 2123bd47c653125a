//! Writes that leave either the old file or the new one.

use crate::error::{Error, Result};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::{fs, path::Path};

/// Replaces the file at `path`, making its folder if need be.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).map_err(|cause| Error::io("write", path, &cause))
}

/// As [`write()`], but a file that already holds `bytes` keeps its time stamp.
#[cfg(feature = "build")]
pub(crate) fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    match fs::read(path) {
        Ok(old) if old == bytes => Ok(()),
        _ => write(path, bytes),
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    // Process ids repeat across the containers that share a folder, so the name is random.
    let name = format!(".clforge-{:016x}.tmp", RandomState::new().hash_one(path));
    let temporary = path.with_file_name(name);
    let written = fs::File::create_new(&temporary).and_then(|mut file| file.write_all(bytes));
    written
        .and_then(|()| fs::rename(&temporary, path))
        .inspect_err(|_| drop(fs::remove_file(&temporary)))
}
