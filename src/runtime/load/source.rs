//! Building source: in which language version, with which checks, and what a failure means.

use super::build::{Built, Failure, compile};
use super::constants::{self, Scope};
use super::proof::Verdict;
use super::{BuildSettings, option_text, redefinition, text};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{ABSENT, SINGLE_CONSTANTS, broken_assumptions, is_typed_number, paste_hint};
use crate::{runtime::api, sys::text::is_in_name};
use opencl3::{context::Context, program::Program};

/// Why the code did not build under one set of options.
enum Refusal {
    /// It fails by itself.
    Code(Failure),
    /// It builds, but is not known to match its bindings.
    Interface(Error),
}

impl BuildSettings<'_> {
    /// Builds the program's own text with the checks that can fail here.
    pub(super) fn build_source(&self, context: &Context, source: &str) -> Result<Built> {
        let constants = self.constant_checks(source)?;
        let guard = if constants.is_empty() && !self.may_add_macros() {
            self.entry.ending()
        } else {
            &self.entry.guard
        };
        let guard = guard.text()?.to_owned() + &constants;
        self.build_guarded(context, source, &guard, "")
    }

    /// Builds a source with `guard` in place of its own checks, and with `appendix` after that.
    pub(crate) fn build_guarded(
        &self,
        context: &Context,
        source: &str,
        guard: &str,
        appendix: &str,
    ) -> Result<Built> {
        let parts = [self.entry.unguarded(source)?, guard, appendix];
        let own = self.info.driver.source_option;
        match self.with_kernels(self.first_that_builds(context, parts, own)?) {
            // The option that most code needs on this driver makes some unusable.
            Err(_) if own.is_some() => {
                self.with_kernels(self.first_that_builds(context, parts, None)?)
            }
            result => result,
        }
    }

    /// Tries each language version, and gives the program with its options.
    fn first_that_builds(
        &self,
        context: &Context,
        [code, guard, appendix]: [&str; 3],
        drivers_option: Option<&str>,
    ) -> Result<(Program, String)> {
        let source = [&self.defines, code, guard, appendix].concat();
        let code = &source[..self.defines.len() + code.len()];
        let (mut failures, mut mismatch) = (Vec::new(), None);
        for options in self.option_choices(drivers_option) {
            let failure = match compile(context, self.info, &source, &options) {
                Ok(program) => return Ok((program, options)),
                Err(failure) => failure,
            };
            // A proof takes several builds, so only one is waited for.
            if mismatch.is_some() {
                continue;
            }
            match self.without_guard(context, [code, guard, appendix], &options, failure) {
                Ok(program) => return Ok((program, options)),
                Err(Refusal::Interface(error)) => mismatch = Some(error),
                Err(Refusal::Code(failure)) => failures.push((options, failure)),
            }
        }
        Err(mismatch.unwrap_or_else(|| self.explain(&failures)))
    }

    /// A compiler that refuses the guard may mean that an assumption is wrong, or only that it does
    /// not take such C. So the code is then built alone, and the assumptions are tested another way.
    fn without_guard(
        &self,
        context: &Context,
        [code, guard, appendix]: [&str; 3],
        options: &str,
        failure: Failure,
    ) -> Result<Program, Refusal> {
        if guard.is_empty() {
            return Err(Refusal::Code(failure));
        }
        let plain = compile(context, self.info, &[code, appendix].concat(), options);
        let plain = plain.map_err(Refusal::Code)?;
        let logged = broken_assumptions(guard, &failure.log);
        let error = match self.prove(context, code, guard, options) {
            Verdict::Holds => return Ok(plain),
            Verdict::Fails(measured) if measured.is_empty() => mismatch(&logged),
            Verdict::Fails(measured) => mismatch(&measured),
            Verdict::Unknown(why) => unconfirmed(&logged, &why),
        };
        let (actual, assumed) = (self.info.address_bits, self.entry.interface.address_bits());
        let error = if actual == assumed {
            error
        } else {
            error.note(format!(
                "the device has {actual}-bit pointers, and the bindings are for {assumed}-bit ones: \
                 call `address_bits({actual})` in the `build.rs` of the crate that has this program, \
                 or keep pointers and `size_t` out of shared structs"
            ))
        };
        Err(Refusal::Interface(
            failure.noted_in(error.with_code(failure.code)),
        ))
    }

    /// Whether a macro that the build did not see may reach the compiler.
    fn may_add_macros(&self) -> bool {
        let is_plain =
            |word: &str| word.starts_with("-cl-") || ["-w", "-Werror", "-g"].contains(&word);
        let is_number = |value: &String| {
            value.parse::<f64>().is_ok() || is_typed_number(value) || value == ABSENT
        };
        !self
            .added
            .iter()
            .flat_map(|it| it.split_whitespace())
            .all(is_plain)
            || !self.values.iter().all(is_number)
            || !self.variables().is_empty()
    }

    /// The checks that exported constants need here. The build has settled them for its own text.
    fn constant_checks(&self, source: &str) -> Result<String> {
        let added = self.added.join(" ");
        let defines = option_text::define_lines(&added);
        if !defines.is_empty() {
            redefinition::check(self.entry, &defines, false)?;
        }
        let scope = if (self.edited || !added.is_empty()) && text::reads_files(self) {
            Scope::All
        } else if self.edited {
            Scope::Named
        } else if !defines.is_empty() || added.contains(SINGLE_CONSTANTS) {
            Scope::Used
        } else {
            return Ok(String::new());
        };
        constants::checks(self.entry, source, scope)
    }

    /// The error for code that fails under each of some options, of which there is at least one.
    fn explain(&self, failures: &[(String, Failure)]) -> Error {
        let first = &failures[0].1;
        let error = api::failed(ErrorKind::Load, "the build failed", first.code);
        let mut error = first.noted_in(
            self.paste_hint(&first.log)
                .into_iter()
                .fold(error, Error::help),
        );
        for (options, Failure { log, .. }) in &failures[1..] {
            if errors(log).ne(errors(&first.log)) {
                let options = match options.as_str() {
                    "" => "no options".to_owned(),
                    _ => format!("`{options}`"),
                };
                error = error.note(format!("with {options} it fails too:\n{log}"));
            }
        }
        error
    }

    /// The remedy, if the log shows that `##` has met the suffix of a run-time define.
    fn paste_hint(&self, log: &str) -> Option<String> {
        let is_pasted = |value: &str| {
            let is_joined = |(at, _): (usize, &str)| {
                log[..at].ends_with(is_in_name) || log[at + value.len()..].starts_with(is_in_name)
            };
            is_typed_number(value)
                && (log.contains("pasting") || log.match_indices(value).any(is_joined))
        };
        let mut defines = self.entry.interface.parameters.iter().zip(&self.values);
        defines
            .find(|(_, value)| is_pasted(value))
            .map(|(define, _)| paste_hint(&define.name))
    }
}

/// The last words of each error in a log. What comes before may name a temporary file.
fn errors(log: &str) -> impl Iterator<Item = Option<&str>> {
    let lines = log.lines().filter(|line| line.contains("error"));
    lines.map(|line| line.rsplit(": ").next())
}

fn mismatch(assumptions: &[String]) -> Error {
    let mut message = "here the source does not match its bindings".to_owned();
    if !assumptions.is_empty() {
        message += &format!(", which assume that {}", assumptions.join("; and that "));
    }
    Error::new(ErrorKind::Load, message).help(
        "bindings have one form of each signature and shared struct: keep those the same for every \
         device, define and edit, or build a variant for each form in `build.rs`",
    )
}

fn unconfirmed(assumptions: &[String], why: &str) -> Error {
    mismatch(assumptions).note(format!(
        "or else the compiler only refuses the check of that, and there is no other way to tell: \
         {why}; `Program::from_source` loads a text with no checks"
    ))
}
