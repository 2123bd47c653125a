//! How artifacts are made: through the cache, in parallel, and with or without their source.

use super::failures::summary;
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Blob, Entry, Pack, merge, wire};
use crate::toolchain::{BuildCache, Compilation, CompileContext, longest_first_by};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

/// For each program, its new artifacts or why it has none.
pub(super) type Results = Vec<Result<Vec<Artifact>>>;

pub(crate) struct ArtifactOptions<'a> {
    pub(crate) context: CompileContext<'a>,
    /// Whether artifacts must give nothing of the source away.
    pub(crate) without_source: bool,
    /// Whether a binary is made even if the pack has one for its device.
    pub(crate) renews_binaries: bool,
    /// Is given a line for each program that was compiled.
    pub(crate) progress: &'a (dyn Fn(&str) + Sync),
}

impl ArtifactOptions<'_> {
    /// Does each job whose result is not cached.
    pub(super) fn run(&self, jobs: &[(&Compilation<'_>, &Entry)]) -> Results {
        let cache = &self.context.cache;
        let (done, trimmed) = (AtomicUsize::new(0), Once::new());
        longest_first_by(&Vec::from_iter(jobs.iter().map(|job| job.1)), &|index| {
            let (compilation, entry) = jobs[index];
            // A binary holds what it was made from.
            let text = |it: &Blob| compilation.sees_spacing.then(|| it.checksum());
            let program = wire::hash(&(entry.fingerprint(), entry.source().map(text)));
            let language = wire::hash(&entry.languages());
            let key = BuildCache::key(&[&compilation.key, &format!("{program}{language}")]);
            let cached = cache.artifacts(key);
            let is_new = cached.is_none();
            let compile = || {
                let made = (compilation.compile)(entry)?.into_iter();
                Ok(made.map(Artifact::compressed).collect())
            };
            let result = cached.map_or_else(compile, Ok);
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            if let (true, Ok(artifacts)) = (is_new, &result) {
                trimmed.call_once(|| cache.trim());
                cache.keep_artifacts(key, artifacts);
                let (all, name) = (jobs.len(), entry.interface.name.escape_debug());
                (self.progress)(&format!("[{done}/{all}] {name}: {}", compilation.product));
            }
            result
        })
    }

    /// Gives the program at each position what was made for it, and reports the failures.
    pub(super) fn keep(
        &self,
        pack: &mut Pack,
        made: Vec<(usize, Result<Vec<Artifact>>)>,
    ) -> Result<()> {
        let mut failures = Vec::new();
        for (index, result) in made {
            let entry = &mut pack.programs[index];
            match result.and_then(|made| self.refuse_leaks(made)) {
                Ok(made) => merge::add(entry, made),
                Err(error) => failures.push((entry.interface.name.clone(), error)),
            }
        }
        summary(failures).map_or(Ok(()), Err)
    }

    pub(super) fn refuse_leaks(&self, made: Vec<Artifact>) -> Result<Vec<Artifact>> {
        if !self.without_source || made.iter().all(|artifact| artifact.hides_source) {
            return Ok(made);
        }
        let message = "the binary would hold source text, the names of local variables, or a path";
        Err(Error::new(ErrorKind::Compile, message).help(
            "ship the source too; or, if the driver takes SPIR-V or SPIR, install the tools that \
             make it, and the binary is made from that",
        ))
    }
}
