//! A folder of files that are named by hash, used as a cache.

use super::Hash;
use crate::error::Result;
use std::{fs, path::PathBuf};

/// A cache folder. Its entries are packs, which carry their own checksums.
#[derive(Clone, Debug)]
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub(crate) fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub(crate) fn get(&self, key: Hash) -> Option<Vec<u8>> {
        fs::read(self.entry(key)).ok()
    }

    pub(crate) fn put(&self, key: Hash, bytes: &[u8]) -> Result<()> {
        super::write(&self.entry(key), bytes)
    }

    fn entry(&self, key: Hash) -> PathBuf {
        self.0.join(format!("{key}.clpack"))
    }
}
