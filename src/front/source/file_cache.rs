//! The headers of a session: each is looked for once, and lexed once.

use super::{File, Symbols};
use crate::front::table::{FileId, Id};
use crate::sys::{checksum, threads::locked};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::{fs, io};

#[derive(Default)]
pub(crate) struct FileCache {
    pub(crate) symbols: Symbols,
    files: boxcar::Vec<File>,
    cache: Mutex<Lookups>,
}

#[derive(Default)]
struct Lookups {
    lookups: HashMap<PathBuf, Lookup>,
    by_identity: HashMap<PathBuf, FileId>,
    /// Those of the files, in their order.
    checksums: Vec<u64>,
    /// The names in a folder, by their lower-case form.
    listings: HashMap<PathBuf, HashMap<String, Vec<String>>>,
    watched: BTreeSet<PathBuf>,
    seen: Seen,
}

/// Each path that has been read or looked for, with the checksum of what it held.
#[derive(Clone, Default)]
pub(crate) struct Seen {
    pub(crate) inputs: Vec<(PathBuf, Option<u64>)>,
    pub(crate) headers: Vec<(PathBuf, Option<u64>)>,
}

impl Seen {
    /// What a path holds now.
    pub(crate) fn checksum(path: &Path) -> Option<u64> {
        let bytes = File::read_bytes(path).ok()?;
        let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        Some(checksum_of(&real, &bytes))
    }
}

/// It covers the real path too, since `#pragma once` tells a link from a copy.
fn checksum_of(real: &Path, bytes: &[u8]) -> u64 {
    checksum(bytes) ^ checksum(real.as_os_str().as_encoded_bytes())
}

#[derive(Clone)]
pub(crate) enum Lookup {
    /// The index for [`FileCache::file`].
    Found(FileId),
    /// Only a file with this spelling exists. It counts as missing on every system, since it is
    /// missing on Linux.
    OtherCase(String),
    Unreadable(String),
    Missing,
}

impl FileCache {
    pub(crate) fn file(&self, id: FileId) -> &File {
        &self.files[id.index()]
    }

    /// Reads a file that one program alone is likely to need, so it is not kept.
    pub(crate) fn read_input(&self, path: &Path) -> io::Result<File> {
        self.watch(path);
        let bytes = File::read_bytes(path)?;
        let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let sum = checksum_of(&real, &bytes);
        self.cache().seen.inputs.push((path.to_owned(), Some(sum)));
        File::from_bytes(real, &bytes, &self.symbols)
    }

    /// Looks for `name`, which has forward slashes, in `folder`.
    pub(crate) fn look_up(&self, folder: &Path, name: &str) -> Lookup {
        // Made-up names must not lead a fuzzer out of its own folder.
        if cfg!(fuzzing) && name.contains('/') {
            return Lookup::Missing;
        }
        let path = folder.join(name);
        let mut cache = self.cache();
        if let Some(lookup) = cache.lookups.get(&path) {
            return lookup.clone();
        }
        let spelling = cache.spelling_on_disk(folder, name);
        // A file that appears here would be found.
        if !path.is_dir() {
            cache.watched.insert(path.clone());
        }
        let lookup = if !folder.join(&spelling).is_file() {
            Lookup::Missing
        } else if spelling != name {
            Lookup::OtherCase(spelling)
        } else {
            match self.load(&path, &mut cache) {
                Ok(index) => Lookup::Found(index),
                Err(cause) => Lookup::Unreadable(cause.to_string()),
            }
        };
        let sum = match lookup {
            Lookup::Found(index) => Some(cache.checksums[index.index()]),
            _ => None,
        };
        cache.seen.headers.push((path.clone(), sum));
        cache.lookups.insert(path, lookup.clone());
        lookup
    }

    fn load(&self, path: &Path, cache: &mut Lookups) -> io::Result<FileId> {
        let identity = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        if let Some(index) = cache.by_identity.get(&identity) {
            return Ok(*index);
        }
        let bytes = File::read_bytes(path)?;
        let index = FileId::new(self.files.push(File::from_bytes(
            identity.clone(),
            &bytes,
            &self.symbols,
        )?));
        cache.checksums.push(checksum_of(&identity, &bytes));
        cache.by_identity.insert(identity, index);
        Ok(index)
    }

    pub(crate) fn watch(&self, path: &Path) {
        self.cache().watched.insert(path.to_owned());
    }

    pub(crate) fn watched(&self) -> Vec<PathBuf> {
        self.cache().watched.iter().cloned().collect()
    }

    pub(crate) fn seen(&self) -> Seen {
        self.cache().seen.clone()
    }

    fn cache(&self) -> MutexGuard<'_, Lookups> {
        locked(&self.cache)
    }
}

impl Lookups {
    /// `name` with the letter case that its parts have on disk.
    fn spelling_on_disk(&mut self, folder: &Path, name: &str) -> String {
        let mut spelling = String::new();
        for part in name.split('/') {
            let listing = self
                .listings
                .entry(folder.join(&spelling))
                .or_insert_with_key(|folder| {
                    let mut listing = HashMap::<_, Vec<_>>::new();
                    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
                        let name = entry.file_name().to_string_lossy().into_owned();
                        listing.entry(name.to_lowercase()).or_default().push(name);
                    }
                    listing
                });
            let alike = listing.get(&part.to_lowercase());
            let other = alike.filter(|names| !names.iter().any(|name| name == part));
            spelling += other
                .and_then(|names| names.iter().min())
                .map_or(part, String::as_str);
            spelling.push('/');
        }
        spelling.pop();
        spelling
    }
}
