//! Results of compilers, kept by the hash of all that went into them.

use crate::pack::{Artifact, Entry, Pack};
use crate::sys::{Env, Folder, Hash, RELEASE};
use std::path::{Path, PathBuf};

/// The size beyond which a folder loses the entries that were used longest ago.
const LIMIT_BYTES: u64 = 1 << 30;

/// The build's own folder, and the one that `CLFORGE_BUILD_CACHE` shares. Either may be absent.
///
/// An entry that cannot be read or written costs only the time to make its result again.
pub(crate) struct BuildCache(Vec<Folder>);

impl BuildCache {
    pub(crate) fn new(own: Option<&Path>, env: &Env) -> Self {
        let shared = env.get("CLFORGE_BUILD_CACHE").filter(|path| path != "none");
        let folders = [own.map(PathBuf::from), shared.map(PathBuf::from)];
        Self(folders.into_iter().flatten().map(Folder::new).collect())
    }

    /// Recipes change between releases, so each has its own keys.
    pub(crate) fn key(parts: &[&str]) -> Hash {
        Hash::of(parts.iter().chain([&RELEASE]))
    }

    pub(crate) fn artifacts(&self, key: Hash) -> Option<Vec<Artifact>> {
        let read = |folder: &Folder| Pack::parse(folder.get(key)?).ok()?.programs.pop();
        Some(self.0.iter().find_map(read)?.artifacts)
    }

    pub(crate) fn keep_artifacts(&self, key: Hash, artifacts: &[Artifact]) {
        if self.0.is_empty() {
            return;
        }
        let programs = vec![Entry {
            artifacts: artifacts.to_vec(),
            ..Entry::default()
        }];
        let bytes = Pack { programs }.to_bytes();
        for folder in &self.0 {
            let _ = folder.put(key, &bytes);
        }
    }

    pub(crate) fn trim(&self) {
        self.0.iter().for_each(|folder| folder.trim(LIMIT_BYTES));
    }

    pub(super) fn text(&self, key: Hash) -> Option<String> {
        Some(self.artifacts(key)?.pop()?.blob.text().ok()?.to_owned())
    }

    pub(super) fn keep_text(&self, key: Hash, text: &str) {
        self.keep_artifacts(key, &[Artifact::source(text.to_owned())]);
    }
}
