//! The run-time cache: device binaries that earlier runs built.

use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Entry, Identity, Index, Pack};
use crate::sys::{Env, Folder, Hash};
use std::path::PathBuf;

const FOLDER: &str = "CLFORGE_CACHE_DIR";
const LIMIT: &str = "CLFORGE_CACHE_MB";
const DEFAULT_MEGABYTES: u64 = 512;

/// Where a caller wants the cache.
#[derive(Clone, Debug, Default)]
pub(crate) enum CacheLocation {
    /// Where the environment says.
    #[default]
    Usual,
    At(PathBuf),
    Nowhere,
}

/// A cache that is turned on.
#[derive(Clone, Debug)]
pub(crate) struct Cache {
    pub(crate) folder: Folder,
    /// The bytes that it may hold.
    pub(crate) limit: u64,
}

impl Cache {
    /// The cache at `place`, or why there is none.
    pub(crate) fn at(place: &CacheLocation, env: &Env) -> Result<Self> {
        let none = |why: String| Error::config(why);
        let path = Self::path(place, env).ok_or_else(|| none("the cache is turned off".into()))?;
        let megabytes = match env.text(LIMIT) {
            None => DEFAULT_MEGABYTES,
            Some(text) => (text.trim().parse())
                .map_err(|_| none(format!("{LIMIT} is `{text}`, not a number of megabytes")))?,
        };
        Ok(Self {
            folder: Folder::new(path),
            limit: megabytes.saturating_mul(1_000_000),
        })
    }

    /// The folder at `place`, unless the cache is off or the user has no folder for caches.
    pub(crate) fn path(place: &CacheLocation, env: &Env) -> Option<PathBuf> {
        match (place, env.get(FOLDER)) {
            (CacheLocation::Nowhere, _) => None,
            (CacheLocation::At(path), _) => Some(path.clone()),
            (CacheLocation::Usual, Some(path)) => (path != "none").then(|| path.into()),
            (CacheLocation::Usual, None) => Some(dirs::cache_dir()?.join("clforge")),
        }
    }

    pub(crate) fn slot(self, key: Hash) -> Slot {
        Slot { cache: self, key }
    }
}

/// The place of one binary in the cache.
#[derive(Clone, Debug)]
pub(crate) struct Slot {
    cache: Cache,
    key: Hash,
}

impl Slot {
    /// The binary, whose own bytes are checked when it is built. A bad entry is removed.
    pub(crate) fn get(&self, identity: &Identity) -> Result<Artifact> {
        let miss = |why: &str| Error::new(ErrorKind::Load, why);
        let bytes = self.cache.folder.get_private(self.key)?;
        let bytes = bytes.ok_or_else(|| miss("it has no entry for this program and device"))?;
        let fits = |artifact: &Artifact| artifact.identity() == Some(identity);
        let entry = Index::open(bytes.into()).and_then(|index| index.entry(0));
        let entry = entry.ok().filter(|entry| entry.content == self.key);
        let artifact = entry.and_then(|entry| entry.artifacts.into_iter().find(fits));
        artifact.ok_or_else(|| {
            self.remove();
            miss("its entry was damaged, and has been removed")
        })
    }

    /// Stores a binary, which is asked for only once the folder is known to be fit for it.
    pub(crate) fn put(&self, binary: impl FnOnce() -> Result<Artifact>) -> Result<()> {
        let Cache { folder, limit } = &self.cache;
        folder.create_private()?;
        let entry = Entry {
            content: self.key,
            artifacts: vec![binary()?],
            ..Entry::default()
        };
        let programs = vec![entry];
        let bytes = Pack { programs }.to_bytes();
        let Some(room) = limit.checked_sub(bytes.len() as u64) else {
            let message = "the binary is larger than the whole cache";
            return Err(Error::config(message).help(format!("raise {LIMIT}")));
        };
        folder.trim(room);
        folder.put_private(self.key, &bytes)
    }

    pub(crate) fn remove(&self) {
        self.cache.folder.remove(self.key);
    }
}
