//! A folder for one run of a tool.

use crate::error::{Error, Result};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A new, private folder that is removed when dropped.
///
/// Tools run inside it on files with fixed names, so no name of the user's reaches a command
/// line, and no path reaches the output.
pub(crate) struct Scratch(PathBuf);

impl Scratch {
    pub(crate) fn new(parent: &Path) -> Result<Self> {
        let name = format!("clforge-{:016x}", RandomState::new().hash_one(parent));
        let path = &parent.join(name);
        let create = || -> io::Result<_> {
            let path = std::path::absolute(path)?;
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            let builder = &mut fs::DirBuilder::new();
            #[cfg(unix)]
            std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
            builder.create(&path)?;
            Ok(Self(path))
        };
        create().map_err(|cause| Error::io("make the folder", path, cause))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.0.join(name);
        fs::write(&path, bytes).map_err(|cause| Error::io("write", &path, cause))
    }

    pub(crate) fn read(&self, name: &str) -> Result<Vec<u8>> {
        let read = fs::read(self.0.join(name)).and_then(|bytes| {
            if bytes.is_empty() {
                Err(io::Error::other("it is empty"))
            } else {
                Ok(bytes)
            }
        });
        read.map_err(|cause| Error::io("read the compiler's output", Path::new(name), cause))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}
