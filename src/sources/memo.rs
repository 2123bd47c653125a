//! What a build script has read before, so that after an edit it reads only the programs that changed.
//!
//! A program is kept by its request and the contents of its own files. If any header has changed, come or
//! gone, all are read again: most programs share most headers.

use crate::front::{Input, Request, Seen, Session};
use crate::pack::Entry;
use crate::pack::wire::{self, Whole, wire_struct};
use crate::sys::{self, Hash};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// A program that was read with no diagnostic.
pub(super) struct Remembered {
    pub(super) entry: Entry,
    /// The real paths of its headers.
    pub(super) included: Vec<PathBuf>,
    /// Names its interface, comments and all.
    pub(super) digest: Hash,
}

#[derive(Default)]
struct Stored {
    headers: Vec<(PathBuf, Option<u64>)>,
    watched: Vec<PathBuf>,
    programs: Vec<(Hash, Remembered)>,
}

wire_struct!(Remembered: entry, included, digest);
wire_struct!(Stored: headers, watched, programs);
wire_struct!(Request: name, inputs, root, include_dirs, defines, runtime_defines, language,
    sets_language, options, types, places, opaque, variant, exposed, is_32_bit);

pub(super) struct Memo<'a> {
    path: &'a Path,
    /// Names the executable and its folder. A front end from a checkout changes with no new version.
    pub(super) writer: String,
    /// With no programs.
    earlier: Stored,
    programs: HashMap<Hash, Remembered>,
}

impl<'a> Memo<'a> {
    pub(super) fn open(path: &'a Path) -> Option<Self> {
        let executable = env::current_exe().and_then(fs::metadata).ok()?;
        let (time, folder) = (executable.modified().ok()?, env::current_dir().ok()?);
        let writer = format!("{} {time:?} {folder:?}", executable.len());
        let read = || {
            let mut bytes = fs::read(path).ok()?;
            let (checked, sum) = bytes.split_last_chunk()?;
            let length = checked.strip_suffix(writer.as_bytes())?.len();
            (sys::checksum(checked).to_le_bytes() == *sum).then(|| bytes.truncate(length))?;
            let Whole::<Stored>(stored) = wire::from_bytes(bytes)?;
            let mut headers = stored.headers.iter();
            headers
                .all(|(path, sum)| Seen::checksum(path) == *sum)
                .then_some(stored)
        };
        let mut earlier = read().unwrap_or_default();
        let programs = std::mem::take(&mut earlier.programs).into_iter().collect();
        Some(Self {
            path,
            writer,
            earlier,
            programs,
        })
    }

    /// The key for a request, as its files are now.
    pub(super) fn key(request: &Request) -> Hash {
        key_by(request, &Seen::checksum)
    }

    pub(super) fn take(&mut self, key: Hash) -> Option<Remembered> {
        self.programs.remove(&key)
    }

    /// The paths that the remembered programs depend on.
    pub(super) fn watched(&self) -> &[PathBuf] {
        &self.earlier.watched
    }

    /// Replaces the file. A program that `session` has read comes with no key.
    pub(super) fn save(
        self,
        programs: Vec<(Option<Hash>, &Request, Remembered)>,
        session: &Session,
    ) {
        let (seen, mut stored) = (session.seen(), self.earlier);
        // A file may be saved while it is being read. What was read counts, and only if it was one thing.
        let mut inputs = HashMap::new();
        for (path, sum) in &seen.inputs {
            let known = inputs.entry(&**path).or_insert(*sum);
            *known = known.filter(|_| *known == *sum);
        }
        for (key, request, program) in programs {
            let key = key.unwrap_or_else(|| key_by(request, &|path| *inputs.get(path)?));
            stored.programs.push((key, program));
        }
        stored.headers.extend(seen.headers);
        sys::sort_distinct(&mut stored.headers);
        stored.watched.extend(session.watched());
        sys::sort_distinct(&mut stored.watched);
        let mut bytes = wire::to_bytes(&Whole(stored));
        bytes.extend_from_slice(self.writer.as_bytes());
        bytes.extend(sys::checksum(&bytes).to_le_bytes());
        // Without it, the next run is only slower.
        let _ = sys::write(self.path, &bytes);
    }
}

fn key_by(request: &Request, checksum: &dyn Fn(&Path) -> Option<u64>) -> Hash {
    let mut sums = Vec::new();
    for input in &request.inputs {
        if let Input::File(path) = input {
            sums.push(checksum(path));
        }
    }
    wire::hash(&Whole((request.clone(), sums)))
}
