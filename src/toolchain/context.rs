//! What every compilation shares: the environment, the cache, a folder, and the order of work.

use super::BuildCache;
use crate::pack::{Blob, Entry};
use crate::sys::{Env, parallel, sort_by, sorted_positions};
use std::{path::Path, path::PathBuf};

pub(crate) struct CompileContext<'a> {
    pub(crate) env: &'a Env,
    pub(crate) cache: BuildCache,
    /// Holds the tools' scratch folders.
    pub(super) folder: PathBuf,
}

impl<'a> CompileContext<'a> {
    /// `cache_dir` is the build's own cache, if it has one.
    pub(crate) fn new(env: &'a Env, cache_dir: Option<&Path>, folder: PathBuf) -> Self {
        let cache = BuildCache::new(cache_dir, env);
        Self { env, cache, folder }
    }
}

/// As [`parallel`], but the longest sources start first, so that no core waits long for the last.
pub(crate) fn longest_first<R: Send>(
    entries: &[&Entry],
    f: &(dyn Fn(&Entry) -> R + Sync),
) -> Vec<R> {
    longest_first_by(entries, &|index| f(entries[index]))
}

/// As [`longest_first`], for a function of an entry's position.
pub(crate) fn longest_first_by<R: Send>(
    entries: &[&Entry],
    f: &(dyn Fn(usize) -> R + Sync),
) -> Vec<R> {
    let length = |index: usize| entries[index].source().map(Blob::len);
    let order = sorted_positions(entries.len(), &|a, b| length(b).cmp(&length(a)));
    let mut results = parallel(&order, |&index| (index, f(index)));
    sort_by(&mut results, |a, b| a.0.cmp(&b.0));
    results.into_iter().map(|(_, result)| result).collect()
}
