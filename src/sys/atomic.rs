//! Writes that leave either the old file or the new one.

use crate::error::{Error, Result};
use std::hash::{BuildHasher, RandomState};
use std::{fs, io, io::Write, path::Path, thread, time::Duration};

/// Replaces the contents of the file at `path`, making its folder if need be. A link still leads to
/// the file, which keeps its permissions.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    // `canonicalize` fails on a link whose file is still to be made.
    let target = super::paths::link_chain(path).last().unwrap_or_default();
    let old = match fs::metadata(&target) {
        Err(cause) if target.is_symlink() => return Err(Error::io("write", path, cause)),
        old => old.ok(),
    };
    write_with(&target, bytes, &mut fs::OpenOptions::new(), old.as_ref())
}

/// Refuses a path that holds anything but an empty file, or a file of which `is_output` holds.
pub(crate) fn check_replaceable(path: &Path, is_output: &dyn Fn(&[u8]) -> bool) -> Result<()> {
    let problem = match fs::metadata(path) {
        Err(_) => return Ok(()),
        Ok(file) if !file.is_file() => "is not a regular file",
        Ok(_) => match fs::read(path).map_err(|cause| Error::io("read", path, cause))? {
            old if old.is_empty() || is_output(&old) => return Ok(()),
            _ => "holds something that clforge did not write there",
        },
    };
    let message = format!("cannot write `{}`: it {problem}", path.display());
    let error = Error::config(message);
    Err(if path.is_file() {
        error.help("choose another name, or replace the file with `--force`")
    } else {
        error.help("choose another name")
    })
}

/// Replaces a file with one that only its owner may read or change, whatever the umask.
pub(super) fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    write_with(path, bytes, &mut options, None)
}

/// As [`write()`], but a file that already holds `bytes` keeps its time stamp.
pub(crate) fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<()> {
    match fs::read(path) {
        Ok(old) if old == bytes => Ok(()),
        _ => write(path, bytes),
    }
}

/// Replaces whatever has this name, by a file with the owner and permissions of `old`.
pub(super) fn write_with(
    path: &Path,
    bytes: &[u8],
    options: &mut fs::OpenOptions,
    old: Option<&fs::Metadata>,
) -> Result<()> {
    let failed = |cause| Error::io("write", path, cause);
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(failed)?;
    }
    // Process ids repeat across the containers that share a folder, so the name is random.
    let name = format!(".clforge-{:016x}.tmp", RandomState::new().hash_one(path));
    let temporary = path.with_file_name(name);
    (options.write(true).create_new(true).open(&temporary))
        .and_then(|mut file| {
            if let Some(old) = old {
                #[cfg(unix)]
                {
                    use std::os::unix::fs::{MetadataExt, fchown};
                    // Only root may give a file away, but any member of a group may keep that.
                    let _ = fchown(&file, Some(old.uid()), Some(old.gid()))
                        .or_else(|_| fchown(&file, None, Some(old.gid())));
                }
                file.set_permissions(old.permissions())?;
            }
            file.write_all(bytes)
        })
        .and_then(|()| rename(&temporary, path))
        .inspect_err(|_| drop(fs::remove_file(&temporary)))
        .map_err(failed)
}

/// Windows replaces no file that is open, and virus scanners open each new one for a moment.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    const LAST_PAUSE: Duration = Duration::from_secs(2);
    let mut pause = Duration::from_millis(5);
    loop {
        let result = fs::rename(from, to);
        let code = result.as_ref().err().and_then(io::Error::raw_os_error);
        let is_held = cfg!(windows) && matches!(code, Some(ACCESS_DENIED | SHARING_VIOLATION));
        if !is_held || pause > LAST_PAUSE {
            return result;
        }
        thread::sleep(pause);
        pause *= 2;
    }
}
