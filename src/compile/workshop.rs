//! What every kind of compilation shares: the cache, the order of work, and reports of progress.

use super::{Cache, parallel};
use crate::error::Result;
use crate::host::Env;
use crate::pack::{Artifact, Blob, Entry};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{cmp::Reverse, path::PathBuf, sync::Once};

/// For each program, its new artifacts or why it has none.
pub(crate) type Results = Vec<Result<Vec<Artifact>>>;

/// Where compilers run.
pub(crate) struct Workshop<'a> {
    pub(crate) env: &'a Env,
    pub(crate) cache: Cache,
    /// Holds the tools' scratch folders.
    pub(crate) folder: PathBuf,
    /// Is given a line for each program that was compiled.
    pub(crate) progress: &'a (dyn Fn(&str) + Sync),
}

impl Workshop<'_> {
    /// Calls `make` for each program whose result is not cached. `settings` has all that a result
    /// depends on, apart from its program.
    pub(crate) fn each(
        &self,
        product: &str,
        settings: &str,
        entries: &[&Entry],
        make: &(dyn Fn(&Entry) -> Result<Vec<Artifact>> + Sync),
    ) -> Results {
        let (done, trimmed) = (AtomicUsize::new(0), Once::new());
        longest_first(entries, &|entry| {
            // A binary holds what it was made from.
            let origin = entry.source().map_or("no source", |_| "source");
            let key = Cache::key(&[settings, origin, &entry.fingerprint().to_string()]);
            let cached = self.cache.artifacts(key);
            let is_new = cached.is_none();
            let result = cached.map_or_else(|| make(entry), Ok);
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if let (true, Ok(artifacts)) = (is_new, &result) {
                trimmed.call_once(|| self.cache.trim());
                self.cache.keep_artifacts(key, artifacts);
                let (all, name) = (entries.len(), entry.interface.name.escape_debug());
                (self.progress)(&format!("[{done}/{all}] {name}: {product}"));
            }
            result
        })
    }
}

/// As [`parallel`], but the longest sources start first, so that no core waits long for the last.
pub(super) fn longest_first<R: Send>(
    entries: &[&Entry],
    f: &(dyn Fn(&Entry) -> R + Sync),
) -> Vec<R> {
    let mut order: Vec<_> = (0..entries.len()).collect();
    order.sort_by_key(|&index| Reverse(entries[index].source().map(Blob::len)));
    let mut results = parallel(&order, |&index| (index, f(entries[index])));
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
