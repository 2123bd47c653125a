//! A cache folder whose entries are native code, so that only the user may be able to write them.

use super::{Folder, Hash, folder::read};
use crate::error::{Error, Result};
use std::{fs, io, path::Path};

impl Folder {
    /// The entry, if there is one. It is an error if someone else could have written it.
    pub(crate) fn get_private(&self, key: Hash) -> Result<Option<Vec<u8>>> {
        match fs::metadata(&self.0) {
            Ok(metadata) => check(&self.0, &metadata)?,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            Err(_) => {}
        }
        let path = self.entry(key);
        match read(&path) {
            // The file is judged too, because whoever can write the parent can swap the folder.
            Ok((bytes, metadata)) => check(&path, &metadata).map(|()| Some(bytes)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(Error::io("read", &path, cause)),
        }
    }

    /// Refuses a folder that others can write. One that is not there yet passes.
    pub(crate) fn check_private(&self) -> Result<()> {
        fs::metadata(&self.0).map_or(Ok(()), |metadata| check(&self.0, &metadata))
    }

    pub(crate) fn create_private(&self) -> Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        let created = builder.recursive(true).create(&self.0);
        created.map_err(|cause| Error::io("create", &self.0, cause))?;
        self.check_private()
    }

    /// Stores an entry in a folder that [`Folder::create_private`] has passed.
    pub(crate) fn put_private(&self, key: Hash, bytes: &[u8]) -> Result<()> {
        super::atomic::write_private(&self.entry(key), bytes)
    }

    pub(crate) fn remove(&self, key: Hash) {
        // An entry that stays is judged again on every use.
        let _ = fs::remove_file(self.entry(key));
    }
}

fn check(path: &Path, metadata: &fs::Metadata) -> Result<()> {
    let Some((fault, remedy)) = exposure(path, metadata) else {
        return Ok(());
    };
    let path = path.display();
    let message = format!("`{path}` {fault}, and the cache holds native code");
    Err(Error::config(message).help(remedy))
}

/// How others could write `path`, if they could, and the remedy.
#[cfg(unix)]
fn exposure(_: &Path, metadata: &fs::Metadata) -> Option<(&'static str, &'static str)> {
    use std::os::unix::fs::MetadataExt;
    // SAFETY: `geteuid` takes nothing and cannot fail.
    let user = unsafe { libc::geteuid() };
    if metadata.uid() != user && metadata.uid() != 0 {
        let remedy = "set CLFORGE_CACHE_DIR to a folder of your own";
        Some(("belongs to another user", remedy))
    } else if metadata.mode() & 0o022 != 0 {
        let remedy = "run `chmod go-w` on it, or set CLFORGE_CACHE_DIR to a folder of your own";
        Some(("can be written by others", remedy))
    } else {
        None
    }
}

/// The standard library cannot read access lists, but a profile is private from its creation.
#[cfg(not(unix))]
fn exposure(path: &Path, _: &fs::Metadata) -> Option<(&'static str, &'static str)> {
    let real = |path: &Path| path.canonicalize().ok();
    let own = [dirs::home_dir(), dirs::cache_dir()];
    let mut own = own.iter().flatten().filter_map(|folder| real(folder));
    let inside = real(path).is_some_and(|path| own.any(|folder| path.starts_with(folder)));
    let remedy = "set CLFORGE_CACHE_DIR to a folder inside your profile";
    (!inside).then_some(("is outside your profile, where others may write", remedy))
}
