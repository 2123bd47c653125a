//! Checks function bodies with clang, since the front end does not read them.

use super::clang::{self, Clang, Clangs, Finding};
use super::macro_combinations::{MacroCombination, alternatives};
use super::{BuildCache, context::longest_first};
use crate::drivers::language::VENDOR_FUNCTIONS;
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Entry, Pack};
use crate::sys::{Env, Hash, InstallHint, child::Ended, sort_by, text::count, text::quoted};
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
        if is_strict {
            pack.interfaces().try_for_each(require_definitions)?;
        }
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

/// Fails if a program calls a function that it lacks. Nothing is linked to it later.
pub(crate) fn require_definitions(program: &Program) -> Result<()> {
    if program.undefined.is_empty() {
        return Ok(());
    }
    let (name, functions) = (program.name.escape_debug(), quoted(&program.undefined));
    let message = format!("`{name}` calls {functions}, and has no definition for that");
    Err(Error::new(ErrorKind::Compile, message)
        .help("include the file with the definition, or add that with `Source::join`"))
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
    let text = MacroCombination::profile(program, &[]).text(entry)?;
    // Messages have line numbers and excerpts, so they hold for this very text only.
    let key = BuildCache::key(&[&clean.to_string(), &text]);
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
        let stderr = if ended.succeeded() {
            ended.stderr
        } else {
            for_some_devices(clang, entry, ended.stderr)?
        };
        if clang::findings(&stderr).is_empty() {
            remember_clean(clangs, cache, entry)
        } else {
            cache.keep_text(key, &stderr)
        }
        return Ok(Some(stderr));
    }
    Ok(None)
}

fn read(clang: &Clang, program: &Program, text: &str) -> Result<Ended> {
    let mut command = clang.command("spir64", program, text);
    (clang.tool).run(command.arg("-fsyntax-only"), text.as_bytes())
}

/// The messages about a program that fails under the profile with these. It may be for certain
/// devices alone, and is then judged as they see it.
fn for_some_devices(clang: &Clang, entry: &Entry, rejection: String) -> Result<String> {
    let program = &entry.interface;
    let (mut fewest, mut changes) = (without_vendors_functions(&rejection), Vec::new());
    for fixed in alternatives(program) {
        if errors(&fewest).is_empty() {
            break;
        }
        let ended = read(
            clang,
            program,
            &MacroCombination::profile(program, &fixed).text(entry)?,
        )?;
        let stderr = without_vendors_functions(&ended.stderr);
        let is_read = ended.succeeded() || clang::rejected_source(&ended);
        if is_read && errors(&stderr).len() < errors(&fewest).len() {
            (fewest, changes) = (stderr, fixed);
        }
    }
    // With no `#error` to say that this is meant, it may be a mistake in one branch.
    if let ([(name, value), ..], [first, ..]) = (&changes[..], &errors(&rejection)[..])
        && !first.contains("#error")
    {
        let state = if value.is_some() {
            "defined"
        } else {
            "undefined"
        };
        let label = format!(": warning: it builds only where `{name}` or the like is {state}: ");
        fewest += &first.replacen(": error: ", &label, 1);
    }
    Ok(fewest)
}

fn errors(stderr: &str) -> Vec<String> {
    let mut errors = Vec::new();
    for finding in clang::findings(stderr) {
        errors.extend(finding.is_error.then_some(finding.text));
    }
    errors
}

/// Makes a warning of each error about a vendor's function that clang does not know.
fn without_vendors_functions(stderr: &str) -> String {
    let mut text = String::new();
    for line in stderr.lines() {
        let (place, message) = line.split_once(": error: ").unwrap_or_default();
        let name = message.split('\'').nth(1).unwrap_or_default();
        let is_unknown = message.contains("undeclared") || message.contains("unknown builtin");
        if is_unknown && VENDOR_FUNCTIONS.iter().any(|start| name.starts_with(start)) {
            text += &format!(
                "{place}: warning: clang does not know `{name}`, so only a driver can check this\n"
            );
        } else {
            text.extend([line, "\n"]);
        }
    }
    text
}

fn no_clang() -> Error {
    let message = "strict checking needs clang, and none that reads OpenCL C was found";
    let help = format!(
        "{}, or name it in `CLFORGE_CLANG`",
        InstallHint::CLANG.remedy()
    );
    Error::new(ErrorKind::Compile, message).help(help)
}
