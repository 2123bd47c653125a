//! Reads OpenCL C: a program's interface, and its text with the includes inlined.
//!
//! ```text
//! files ─► source ─► preprocess ─┬─► parse ─► reflect ─► interface, guard
//!                                └─► flatten ──────────► text
//! ```
//!
//! This runs unoptimised in build scripts, so the loops over bytes and tokens are plain ones.

mod diagnostic;
mod expr;
mod flatten;
#[cfg(fuzzing)]
pub mod fuzz;
mod limits;
mod parse;
mod preamble;
mod preprocess;
mod profile;
mod readings;
mod reflect;
mod request;
mod source;
mod spacing;
#[cfg(feature = "cli")]
pub(crate) mod surroundings;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use diagnostic::{Diagnostic, source_errors};
pub(crate) use profile::{Setting, lacking, other_setting, profile_value};
pub(crate) use request::{Input, Request, Text, Unit};
pub(crate) use source::Seen;

use crate::interface::{Choices, Program};
use crate::sys::sort_by;
use preprocess::{Origin, Preprocessed, Preprocessor, Search};
use readings::Reading;
use source::{File, FileCache};
use std::{collections::HashSet, path::PathBuf};

/// Reads programs, lexing each header once for all of them.
#[derive(Default)]
pub(crate) struct Session {
    file_cache: FileCache,
}

impl Session {
    /// Finds the interface alone.
    pub(crate) fn reflect(&self, request: &Request) -> Unit {
        readings::combine(&|changes, earlier| self.read(request, changes, earlier, false))
    }

    /// Finds the interface and makes the text for drivers.
    pub(crate) fn translate(&self, request: &Request) -> Unit {
        let mut unit =
            readings::combine(&|changes, earlier| self.read(request, changes, earlier, true));
        // An artifact proves only the guard that it was compiled with, so it may serve the bindings
        // for both widths only if their guards agree.
        if let Some(text) = unit.text.as_mut().filter(|_| request.is_32_bit) {
            let mut wide = request.clone();
            wide.is_32_bit = false;
            if (self.translate(&wide).text).is_none_or(|wide| wide.guard != text.guard) {
                text.canonical += "#32-bit\n";
            }
        }
        unit
    }

    /// The paths whose change, or appearance, can alter a result given so far.
    pub(crate) fn watched(&self) -> Vec<PathBuf> {
        self.file_cache.watched()
    }

    /// What the results given so far were made from.
    pub(crate) fn seen(&self) -> Seen {
        self.file_cache.seen()
    }

    fn read(
        &self,
        request: &Request,
        changes: &[Setting],
        earlier: Option<&Program>,
        wants_text: bool,
    ) -> Reading {
        let (search, files) = (Search::new(request), boxcar::Vec::new());
        let mut output = self.preprocess(request, changes, &search, &files);
        let wants_text = wants_text && !output.diagnostics.iter().any(Diagnostic::is_error);
        let flat = (wants_text && earlier.is_none()).then(|| flatten::flatten(&output));
        let first_input = output
            .inclusions
            .iter()
            .find(|file| file.origin == Origin::Input);
        let program = Program {
            name: request.name.clone(),
            file: first_input
                .map(|file| file.name.clone())
                .unwrap_or_default(),
            language: request.language,
            is_32_bit: request.is_32_bit,
            options: request.options.clone(),
            parameters: request.runtime_defines.clone(),
            device_macros: output.device_macros.clone(),
            choices: Choices {
                places: output.places(),
                opaque: Vec::new(),
                variant: request.variant.clone(),
            },
            ..Program::default()
        };
        let mut reflection = reflect::reflect(&output, program, request, earlier, wants_text);
        sort_by(&mut reflection.problems, |a, b| a.at.cmp(&b.at));
        let mut seen = HashSet::new();
        for problem in reflection.problems {
            // What follows from unread text would only bury its cause.
            let may_follow = output.is_halted || (output.is_partial && problem.is_undeclared);
            if !may_follow && seen.insert(format!("{} {}", problem.at, problem.diagnostic.message))
            {
                output.report_at(problem.at, *problem.diagnostic);
            }
        }
        let mut unread = reflect::unread_kernels(&output, &reflection.program);
        unread.extend(reflection.has_varying_names.then(reflect::Unread::default));
        let unit = Unit {
            interface: reflection.program,
            diagnostics: output.diagnostics,
            text: None,
            included: output.included.into_iter().collect(),
            is_partial: output.is_partial,
        };
        Reading {
            unit,
            flat,
            guards: reflection.guards,
            refusals: output.refusals,
            unread,
        }
    }

    /// `files` keeps those that belong to this program alone.
    fn preprocess<'a>(
        &'a self,
        request: &Request,
        changes: &[Setting],
        search: &'a Search,
        files: &'a boxcar::Vec<File>,
    ) -> Preprocessed<'a> {
        let file_cache = &self.file_cache;
        let mut preprocessor = Preprocessor::new(file_cache, search, files);
        let keep = |file| &files[files.push(file)];
        let mut errors = Vec::new();
        let unreadable = |name: &dyn std::fmt::Display, cause| {
            Diagnostic::error(format!("cannot read `{name}`: {cause}"))
        };
        for (origin, name, text) in &preamble::directives(request, changes) {
            match File::from_text(text, &file_cache.symbols) {
                Ok(file) if *origin != Origin::Profile && !file.is_one_line() => {
                    errors.push(Diagnostic::error(format!(
                        "{name} must be one line, with no `\\` at its end"
                    )));
                }
                Ok(file) => preprocessor.read(search.text(keep(file), *origin, name)),
                Err(cause) => errors.push(unreadable(name, cause)),
            }
        }
        for define in request.runtime_defines.iter().filter(|it| it.is_optional) {
            preprocessor.may_be_absent(&define.name);
        }
        for (place, sample) in &request.places {
            if let Err(cause) = preprocessor.add_place(place, sample) {
                errors.push(unreadable(place, cause));
            }
        }
        for input in &request.inputs {
            let inclusion = match input {
                Input::File(path) if path.extension().is_some_and(|it| it == "clcpp") => {
                    let message = format!(
                        "cannot read `{}`: C++ for OpenCL is not supported",
                        path.display()
                    );
                    Err(Diagnostic::error(message).help("write the kernels in OpenCL C, or load the text with `Program::from_source`"))
                }
                Input::File(path) => (file_cache.read_input(path))
                    .map(|file| search.input(keep(file), path))
                    .map_err(|cause| unreadable(&path.display(), cause)),
                Input::Text { name, text } => File::from_text(text, &file_cache.symbols)
                    .map(|file| search.text(keep(file), Origin::Input, name))
                    .map_err(|cause| unreadable(name, cause)),
            };
            match inclusion {
                Ok(inclusion) => preprocessor.read(inclusion),
                Err(error) => errors.push(error),
            }
        }
        let mut output = preprocessor.finish();
        output.is_partial |= !errors.is_empty();
        output.diagnostics.splice(..0, errors);
        output
    }
}
