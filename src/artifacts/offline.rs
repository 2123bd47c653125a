//! Artifacts from offline compilers.

use super::ArtifactOptions;
use crate::error::Result;
use crate::pack::{Entry, Pack};
use crate::toolchain::{Match, OfflineCompiler};

/// Runs `compiler` for each program that lacks its artifact, or for all if it `renews`.
pub(super) fn add(
    pack: &mut Pack,
    compiler: &dyn OfflineCompiler,
    renews: bool,
    options: &ArtifactOptions<'_>,
) -> Result<()> {
    let judge = compiler.matcher();
    for entry in &mut pack.programs {
        entry.artifacts.retain(|it| match judge(it) {
            Match::No => true,
            Match::Stale => false,
            _ => it.hides_source || !options.without_source,
        });
    }
    let has = |entry: &Entry, wanted| entry.artifacts.iter().any(|it| judge(it) == wanted);
    let lacks = |entry: &Entry| renews || !has(entry, Match::Yes);
    if !pack.programs.iter().any(lacks) {
        return Ok(());
    }
    let has_fallback = |entry: &Entry| !lacks(entry) || has(entry, Match::Fallback);
    match compiler.prepare(&options.context) {
        Ok(compilation) => options.add(pack, &lacks, &|all| options.run(&compilation, all)),
        Err(_) if !options.renews_binaries && pack.programs.iter().all(has_fallback) => Ok(()),
        Err(error) => Err(error),
    }
}
