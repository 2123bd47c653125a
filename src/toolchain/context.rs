//! What every compilation shares: the environment, the cache, a folder, and the order of work.

use super::BuildCache;
use crate::pack::{Blob, Entry};
use crate::sys::{Env, parallel};
use std::{cmp::Reverse, path::Path, path::PathBuf};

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
    let mut order: Vec<_> = (0..entries.len()).collect();
    order.sort_by_key(|&index| Reverse(entries[index].source().map(Blob::len)));
    let mut results = parallel(&order, |&index| (index, f(entries[index])));
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
