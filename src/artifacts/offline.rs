//! Artifacts from offline compilers.

use super::ArtifactOptions;
use crate::error::{ErrorKind, Result};
use crate::pack::{Entry, Pack};
use crate::toolchain::{Compilation, Match, OfflineCompiler};

/// One sort of artifact that every program should have.
pub(super) struct Request<'a> {
    pub(super) compiler: &'a dyn OfflineCompiler,
    /// Whether it is made even for programs that have it.
    pub(super) renews: bool,
    pub(super) is_optional: bool,
}

/// Runs each compiler for the programs that lack its artifact, all in one pool of jobs, and gives a
/// result for each request. If the tools of one that is not optional are missing, none is run.
pub(super) fn add(
    pack: &mut Pack,
    requests: &[Request<'_>],
    options: &ArtifactOptions<'_>,
) -> Vec<Result<()>> {
    let (mut outcomes, mut plans) = (Vec::new(), Vec::new());
    for (position, request) in requests.iter().enumerate() {
        let planned = plan(pack, request, options);
        let is_hopeless = planned.is_err() && !request.is_optional;
        outcomes.push(planned.map(|plan| plans.extend(plan.map(|it| (position, it)))));
        if is_hopeless {
            return outcomes;
        }
    }
    let mut jobs = Vec::new();
    for (_, (compilation, lacking)) in &plans {
        jobs.extend(lacking.iter().map(|&it| (compilation, &pack.programs[it])));
    }
    let mut results = options.run(&jobs).into_iter();
    for (position, (_, lacking)) in plans {
        let mut made = Vec::new();
        for (index, result) in lacking.into_iter().zip(results.by_ref()) {
            let is_refused = result
                .as_ref()
                .is_err_and(|it| it.kind() == ErrorKind::Source);
            if !is_refused
                || !requests[position]
                    .compiler
                    .excuses(&pack.programs[index].interface)
            {
                made.push((index, result));
            }
        }
        outcomes[position] = options.keep(pack, made);
    }
    outcomes
}

/// Drops the artifacts that must not stay. Gives the compiler and the positions of the programs to
/// run it on, unless the pack can do without.
fn plan<'a>(
    pack: &mut Pack,
    request: &Request<'a>,
    options: &'a ArtifactOptions<'a>,
) -> Result<Option<(Compilation<'a>, Vec<usize>)>> {
    let compiler = request.compiler;
    let judge = compiler.matcher();
    let has = |entry: &Entry, wanted| entry.artifacts.iter().any(|it| judge(it) == wanted);
    let (mut lacking, mut can_do_without) = (Vec::new(), !options.renews_binaries);
    for (index, entry) in pack.programs.iter_mut().enumerate() {
        entry.artifacts.retain(|it| match judge(it) {
            Match::No => true,
            Match::Stale => false,
            _ => it.hides_source || !options.without_source,
        });
        if compiler.concerns(&entry.interface) && (request.renews || !has(entry, Match::Yes)) {
            lacking.push(index);
            can_do_without &= has(entry, Match::Fallback) || compiler.excuses(&entry.interface);
        }
    }
    if lacking.is_empty() {
        return Ok(None);
    }
    match compiler.prepare(&options.context) {
        Ok(compilation) => Ok(Some((compilation, lacking))),
        Err(_) if can_do_without => Ok(None),
        Err(error) => Err(error),
    }
}
