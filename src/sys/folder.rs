//! A folder of files that are named by hash, used as a cache.

use super::Hash;
use super::sort::sort_by;
use crate::error::Result;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io, io::Read};

/// How stale a time of last use may get, and the age at which a temporary file has no writer.
const HOUR: Duration = Duration::from_secs(3600);

/// A cache folder. Its entries are packs, which carry their own checksums.
///
/// Every write is a rename and there is no lock, so processes can share it and die at any time.
#[derive(Clone, Debug)]
pub(crate) struct Folder(pub(super) PathBuf);

/// A file that the cache wrote.
pub(crate) struct Stored {
    pub(crate) path: PathBuf,
    pub(crate) bytes: u64,
    /// Whether it is an entry, and not a temporary file.
    pub(crate) is_whole: bool,
    idle: Duration,
}

impl Folder {
    pub(crate) fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    pub(crate) fn get(&self, key: Hash) -> Option<Vec<u8>> {
        Some(read(&self.entry(key)).ok()?.0)
    }

    pub(crate) fn put(&self, key: Hash, bytes: &[u8]) -> Result<()> {
        super::atomic::write_with(&self.entry(key), bytes, &mut fs::OpenOptions::new(), None)
    }

    /// The cache's own files. The folder may be one that the user keeps others in.
    pub(crate) fn files(&self) -> Result<Vec<Stored>> {
        let listing = match fs::read_dir(&self.0) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing.map_err(|cause| crate::Error::io("list", &self.0, cause))?,
        };
        let stored = listing.flatten().filter_map(|file| {
            let name = file.file_name().into_string().ok()?;
            let is_key =
                |stem: &str| stem.len() == 32 && stem.bytes().all(|b| b.is_ascii_hexdigit());
            let is_whole = name.strip_suffix(".clpack").is_some_and(is_key);
            let is_temporary = name.starts_with(".clforge-") && name.ends_with(".tmp");
            let metadata = file.metadata().ok()?;
            (metadata.is_file() && (is_whole || is_temporary)).then(|| Stored {
                path: file.path(),
                bytes: metadata.len(),
                is_whole,
                idle: idle(&metadata),
            })
        });
        Ok(stored.collect())
    }

    /// Removes the cache's own files, and gives the number of entries among them.
    pub(crate) fn clear(&self) -> Result<usize> {
        let files = self.files()?;
        for file in &files {
            match fs::remove_file(&file.path) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(crate::Error::io("remove", &file.path, cause));
                }
                _ => {}
            }
        }
        Ok(files.iter().filter(|file| file.is_whole).count())
    }

    /// Removes what killed writers left, and the least recently used entries beyond `limit` bytes.
    pub(crate) fn trim(&self, limit: u64) {
        let mut files = self.files().unwrap_or_default();
        sort_by(&mut files, |a, b| a.idle.cmp(&b.idle));
        let mut total = 0;
        for file in files {
            total += if file.is_whole { file.bytes } else { 0 };
            let expired = if file.is_whole {
                total > limit
            } else {
                file.idle > HOUR
            };
            if expired {
                // Another process may have been quicker.
                let _ = fs::remove_file(file.path);
            }
        }
    }

    pub(super) fn entry(&self, key: Hash) -> PathBuf {
        self.0.join(format!("{key}.clpack"))
    }
}

/// Reads an entry, and marks it as used. The metadata is that of the very file that was read.
pub(super) fn read(path: &Path) -> io::Result<(Vec<u8>, fs::Metadata)> {
    let mut file = fs::File::open(path)?;
    let metadata = file.metadata()?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    if idle(&metadata) > HOUR {
        // A cache that cannot be written is never trimmed either.
        let writable = fs::File::options().write(true).open(path);
        let _ = writable.and_then(|file| file.set_modified(SystemTime::now()));
    }
    Ok((bytes, metadata))
}

fn idle(metadata: &fs::Metadata) -> Duration {
    let since = metadata
        .modified()
        .ok()
        .and_then(|time| time.elapsed().ok());
    since.unwrap_or_default()
}
