//! Checks function bodies with clang, since the front end does not read them.

use super::clang::{self, Clangs, Finding};
use super::macro_combinations::{MacroCombination, optional_kernels};
use super::reading::{self, read};
use super::{BuildCache, context::longest_first, input};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Entry, Pack};
use crate::sys::{Env, Hash, InstallHint, parallel, sort_by, text::count};
use crate::{front::source_errors, interface::Program};
use std::{collections::BTreeMap, collections::HashSet, path::Path};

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
    /// Errors first. What several programs have from one header is given once.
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
        // A clean program stays clean when its comments change.
        entries.retain(|entry| cache.text(clean_key(&clangs, entry)).is_none());
        let folder = cache_dir.map_or_else(std::env::temp_dir, Path::to_owned);
        leave_out_clean(&mut entries, &clangs, &cache, &folder);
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
        sort_by(&mut findings, |a, b| b.is_error.cmp(&a.is_error));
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
    /// The findings as warnings, for a caller that goes on in spite of errors. Unless the user has
    /// asked for all or for none, there are only a few.
    pub(crate) fn warnings(mut self, wanted: Option<bool>, env: &Env) -> Vec<String> {
        const FEW: usize = 3;
        let wanted = env.get("CLFORGE_WARNINGS").map(|it| it != "0").or(wanted);
        let shown = match wanted {
            Some(true) => usize::MAX,
            Some(false) => self.errors.min(FEW),
            None => FEW,
        };
        let all = if wanted == Some(false) {
            self.errors
        } else {
            self.findings.len()
        };
        self.findings.truncate(shown);
        if all > shown {
            self.findings.push(format!(
                "warning: clang has {}; to see all, set CLFORGE_WARNINGS=1 or call `Build::warnings(true)`",
                count(all - shown, "more message")
            ));
        }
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

/// Finds most of the clean programs among many, with a few processes. The others get one each.
fn leave_out_clean(entries: &mut Vec<&Entry>, clangs: &Clangs, cache: &BuildCache, folder: &Path) {
    const FEW: usize = 8;
    let Some(clang) = (entries.len() > FEW)
        .then(|| clangs.newest_first(cache).first())
        .flatten()
    else {
        return;
    };
    // Those that are read in one way, by their options.
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (position, entry) in entries.iter().enumerate() {
        let program = &entry.interface;
        let state = MacroCombination::profile(program, &[]);
        if let Ok(text) = input::unguarded_text(entry, &state.macros(program))
            && cache.text(findings_key(clangs, entry, &text)).is_none()
            && program.undefined.is_empty()
            && optional_kernels(program).is_empty()
            && !text.contains("diagnostic")
            && !clang::calls_intel(&text)
        {
            groups
                .entry((program.compiler_options(), program.is_32_bit))
                .or_default()
                .push((position, text));
        }
    }
    let mut batches = Vec::new();
    for group in groups.values() {
        batches.extend(group.chunks(clang::batch_size(group.len(), group[0].1.len())));
    }
    let verdicts = parallel(&batches, |batch| {
        let texts = Vec::from_iter(batch.iter().map(|it| it.1.clone()));
        clang
            .find_clean(&entries[batch[0].0].interface, &texts, folder)
            .unwrap_or_default()
    });
    let mut is_clean = vec![false; entries.len()];
    for (batch, verdicts) in batches.iter().zip(verdicts) {
        for ((position, _), _) in batch.iter().zip(verdicts).filter(|it| it.1) {
            remember_clean(clangs, cache, entries[*position]);
            is_clean[*position] = true;
        }
    }
    let mut is_clean = is_clean.into_iter();
    entries.retain(|_| is_clean.next() == Some(false));
}

/// Messages have line numbers and excerpts, so they hold for this very text only.
fn findings_key(clangs: &Clangs, entry: &Entry, unguarded: &str) -> Hash {
    BuildCache::key(&[&clean_key(clangs, entry).to_string(), unguarded])
}

fn clean_key(clangs: &Clangs, entry: &Entry) -> Hash {
    let clangs = clangs.identity().to_string();
    BuildCache::key(&["clean", &clangs, &entry.fingerprint().to_string()])
}

/// Clang's messages about one program, or nothing if no clang here reads OpenCL C.
fn check(clangs: &Clangs, cache: &BuildCache, entry: &Entry) -> Result<Option<String>> {
    let program = &entry.interface;
    let state = MacroCombination::profile(program, &[]);
    let text = input::unguarded_text(entry, &state.macros(program))?;
    let key = findings_key(clangs, entry, &text);
    let text = text + entry.guard.text()?;
    if let Some(stderr) = cache.text(key) {
        return Ok(Some(stderr));
    }
    for clang in clangs.newest_first(cache) {
        let ended = read(clang, program, &text)?;
        if !ended.succeeded() && !read(clang, &Program::default(), clang::PROBE)?.succeeded() {
            continue;
        }
        if !ended.succeeded() && !clang::rejected_source(&ended) {
            return Err(clang.tool.failure(&ended));
        }
        let stderr = reading::messages(clang, entry, ended)?;
        if clang::findings(&stderr).is_empty() {
            remember_clean(clangs, cache, entry)
        } else {
            cache.keep_text(key, &stderr)
        }
        return Ok(Some(stderr));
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
