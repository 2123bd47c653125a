//! Checks function bodies with clang, since the front end does not read them.

use super::clang::{self, Clang, Clangs, Finding};
use super::{BuildCache, context::longest_first, macro_combinations::MacroCombination};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Entry, Pack};
use crate::sys::{Env, Hash, InstallHint};
use crate::{front::source_errors, interface::Program};
use std::{collections::HashSet, path::Path};

/// What clang's errors in function bodies do. Every command and `Build` go by this.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum BodyCheck {
    /// They are only shown, so that a build never passes for one teammate and fails for another.
    Lenient,
    /// They fail, and so does a program that cannot be checked.
    Strict,
}

/// What a check that did not fail has found.
#[derive(Default)]
pub(crate) struct Checked {
    /// What several programs have from one header is given once.
    pub(crate) findings: Vec<String>,
    /// How many of them are errors.
    pub(crate) errors: usize,
    /// Whether clang has read every program.
    pub(crate) is_complete: bool,
}

impl BodyCheck {
    /// The policy for a caller that has or has not asked to be strict.
    pub(crate) fn new(strict: bool, env: &Env) -> Self {
        let by_variable = env.get("CLFORGE_STRICT").is_some_and(|value| value != "0");
        if strict || by_variable {
            Self::Strict
        } else {
            Self::Lenient
        }
    }

    /// Whether [`BodyCheck::run`] would read the programs' text.
    pub(crate) fn needs_text(self, env: &Env) -> Result<bool> {
        Ok(self == Self::Strict || !Clangs::find(env)?.tools.is_empty())
    }

    /// Checks each program that has source, and has changed since `cache_dir` saw it.
    pub(crate) fn run(self, pack: &Pack, cache_dir: Option<&Path>, env: &Env) -> Result<Checked> {
        let is_strict = self == Self::Strict;
        let clangs = Clangs::find(env)?;
        if clangs.tools.is_empty() && !is_strict {
            return Ok(Checked::default());
        }
        let cache = BuildCache::new(cache_dir, env);
        let mut entries = Vec::from_iter(&pack.programs);
        entries.retain(|entry| entry.source().is_some());
        let reports = longest_first(&entries, &|entry| check(&clangs, &cache, entry));
        let is_complete = reports.iter().all(|report| matches!(report, Ok(Some(_))));
        let mut findings = Vec::new();
        for (entry, report) in entries.iter().zip(reports) {
            match report {
                Ok(Some(stderr)) => findings.extend(clang::findings(&stderr)),
                Ok(None) if is_strict => return Err(no_clang()),
                Ok(None) => {}
                Err(error) if is_strict => return Err(error),
                Err(error) => findings.push(Finding {
                    text: format!("warning: `{}` is unchecked: {error}", entry.interface.name),
                    is_error: false,
                }),
            }
        }
        let mut seen = HashSet::new();
        findings.retain(|finding| seen.insert(finding.text.clone()));
        let errors = findings.iter().filter(|finding| finding.is_error).count();
        let findings: Vec<_> = findings.into_iter().map(|finding| finding.text).collect();
        if is_strict && errors > 0 {
            return Err(source_errors(errors, &findings));
        }
        Ok(Checked {
            findings,
            errors,
            is_complete,
        })
    }
}

impl Checked {
    /// The findings as warnings, for a caller that goes on in spite of errors.
    pub(crate) fn warnings(mut self) -> Vec<String> {
        if self.errors > 0 {
            let warning = "warning: clang refuses these kernels, and a driver may too; with CLFORGE_STRICT=1 that is an error";
            self.findings.push(warning.to_owned());
        }
        self.findings
    }
}

/// Records that clang has read a program and had nothing to say.
pub(super) fn remember_clean(clangs: &Clangs, cache: &BuildCache, entry: &Entry) {
    cache.keep_text(clean_key(clangs, entry), "");
}

/// A clean program stays clean when its comments change.
fn clean_key(clangs: &Clangs, entry: &Entry) -> Hash {
    let clangs = clangs.identity().to_string();
    BuildCache::key(&["clean", &clangs, &entry.fingerprint().to_string()])
}

/// Clang's messages about one program, or nothing if no clang here reads OpenCL C.
fn check(clangs: &Clangs, cache: &BuildCache, entry: &Entry) -> Result<Option<String>> {
    let clean = clean_key(clangs, entry);
    if let Some(nothing) = cache.text(clean) {
        return Ok(Some(nothing));
    }
    let program = &entry.interface;
    let text = MacroCombination::profile(program).text(entry)?;
    // Messages have line numbers and excerpts, so they hold for this very text only.
    let key = BuildCache::key(&[&clean.to_string(), &text]);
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
        if clang::findings(&ended.stderr).is_empty() {
            remember_clean(clangs, cache, entry)
        } else {
            cache.keep_text(key, &ended.stderr)
        }
        return Ok(Some(ended.stderr));
    }
    Ok(None)
}

fn no_clang() -> Error {
    let message = "strict checking needs clang, and none that reads OpenCL C was found";
    let help = format!(
        "{}, or name it in `CLFORGE_CLANG`",
        InstallHint::CLANG.remedy()
    );
    Error::new(ErrorKind::Compile, message).help(help)
}
