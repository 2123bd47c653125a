//! Clang's opinion of the kernels' bodies, which the front end does not read.

use super::clang::{self, Clang, Clangs, Finding};
use super::{Cache, input, states::State, workshop::longest_first};
use crate::error::{Error, ErrorKind, Result};
use crate::host::{Env, Need};
use crate::interface::Program;
use crate::pack::{Entry, Pack};
use crate::store::Hash;
use std::{collections::BTreeSet, path::Path};

/// Whether [`check_bodies`] has a clang to run.
#[cfg(feature = "cli")]
pub(crate) fn has_clang(env: &Env) -> Result<bool> {
    Ok(!Clangs::find(env)?.tools.is_empty())
}

/// Checks each program that has changed since `cache_dir` saw it. What several programs have from
/// one header is given once.
///
/// A check that cannot be made, as when there is no clang, is an error only if `strict`.
pub(crate) fn check_bodies(
    pack: &Pack,
    cache_dir: Option<&Path>,
    env: &Env,
    strict: bool,
) -> Result<Vec<Finding>> {
    let clangs = Clangs::find(env)?;
    if clangs.tools.is_empty() && !strict {
        return Ok(Vec::new());
    }
    let cache = Cache::new(cache_dir, env);
    let entries: Vec<_> = pack.programs.iter().collect();
    let reports = longest_first(&entries, &|entry| check(&clangs, &cache, entry));
    let mut findings = Vec::new();
    for (entry, report) in entries.iter().zip(reports) {
        match report {
            Ok(Some(stderr)) => findings.extend(clang::findings(&stderr)),
            Ok(None) if strict => return Err(no_clang()),
            Ok(None) => {}
            Err(error) if strict => return Err(error),
            Err(error) => findings.push(Finding {
                text: format!("warning: `{}` is unchecked: {error}", entry.interface.name),
                is_error: false,
            }),
        }
    }
    let mut seen = BTreeSet::new();
    findings.retain(|finding| seen.insert(finding.text.clone()));
    Ok(findings)
}

/// Records that clang has read a program and had nothing to say.
pub(super) fn remember_clean(clangs: &Clangs, cache: &Cache, entry: &Entry) {
    cache.keep_text(clean_key(clangs, entry), "");
}

/// A clean program stays clean when its comments change.
fn clean_key(clangs: &Clangs, entry: &Entry) -> Hash {
    let clangs = clangs.identity().to_string();
    Cache::key(&["clean", &clangs, &input::fingerprint(entry)])
}

/// Clang's messages about one program, or nothing if no clang here reads OpenCL C.
fn check(clangs: &Clangs, cache: &Cache, entry: &Entry) -> Result<Option<String>> {
    let clean = clean_key(clangs, entry);
    if let Some(nothing) = cache.text(clean) {
        return Ok(Some(nothing));
    }
    let program = &entry.interface;
    let text = State::profile(program).text(entry)?;
    // Messages have line numbers and excerpts, so they hold for this very text only.
    let key = Cache::key(&[&clean.to_string(), &text]);
    if let Some(stderr) = cache.text(key) {
        return Ok(Some(stderr));
    }
    let read = |clang: &Clang, program: &Program, text: &str| {
        let mut command = clang.command("spir64", program);
        clang
            .tool
            .run(command.arg("-fsyntax-only"), text.as_bytes())
    };
    for clang in clangs.newest_first(cache) {
        let ended = read(clang, program, &text)?;
        if !ended.succeeded() && !read(clang, &Program::default(), clang::PROBE)?.succeeded() {
            continue;
        }
        if !ended.succeeded() && !clang::rejected_source(&ended) {
            return Err(clang.tool.failure(&ended));
        }
        match clang::findings(&ended.stderr).is_empty() {
            true => remember_clean(clangs, cache, entry),
            false => cache.keep_text(key, &ended.stderr),
        }
        return Ok(Some(ended.stderr));
    }
    Ok(None)
}

fn no_clang() -> Error {
    let message = "strict checking needs clang, and none that reads OpenCL C was found";
    let help = format!("{}, or name it in `CLFORGE_CLANG`", Need::CLANG.remedy());
    Error::new(ErrorKind::Compile, message).help(help)
}
