//! Writes that leave either the old file or the new one.

use crate::error::{Error, Result};
use std::hash::{BuildHasher, RandomState};
use std::{fs, io::Write, path::Path};

/// Replaces the file at `path`, making its folder if need be.
#[cfg(feature = "build")]
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    write_with(path, bytes, &mut fs::OpenOptions::new())
}

/// Replaces a file with one that only its owner may read or change, whatever the umask.
#[cfg(feature = "runtime")]
pub(super) fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    write_with(path, bytes, &mut options)
}

/// As [`write()`], but a file that already holds `bytes` keeps its time stamp.
#[cfg(feature = "build")]
pub(crate) fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    match fs::read(path) {
        Ok(old) if old == bytes => Ok(()),
        _ => write(path, bytes),
    }
}

fn write_with(path: &Path, bytes: &[u8], options: &mut fs::OpenOptions) -> Result<()> {
    let failed = |cause| Error::io("write", path, &cause);
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(failed)?;
    }
    // Process ids repeat across the containers that share a folder, so the name is random.
    let name = format!(".clforge-{:016x}.tmp", RandomState::new().hash_one(path));
    let temporary = path.with_file_name(name);
    (options.write(true).create_new(true).open(&temporary))
        .and_then(|mut file| file.write_all(bytes))
        .and_then(|()| fs::rename(&temporary, path))
        .inspect_err(|_| drop(fs::remove_file(&temporary)))
        .map_err(failed)
}
