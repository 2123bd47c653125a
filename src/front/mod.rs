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
mod extensions;
mod flatten;
#[cfg(fuzzing)]
pub(crate) mod fuzz;
mod limits;
mod parse;
mod preprocess;
mod profile;
mod reflect;
mod request;
mod settings;
mod source;
mod spacing;
#[cfg(test)]
mod tests;

pub(crate) use diagnostic::Diagnostic;
pub(crate) use profile::profile_value;
pub(crate) use request::{Input, Request, Text, Unit};

use crate::interface::Program;
use preprocess::{Origin, Output, Preprocessor};
use settings::Settings;
use source::{File, Library, Shelf};
use std::collections::HashSet;
use std::path::PathBuf;

/// Reads programs, lexing each header once for all of them.
#[derive(Default)]
pub(crate) struct Session {
    library: Library,
}

impl Session {
    /// Finds the interface alone.
    pub(crate) fn reflect(&self, request: &Request) -> Unit {
        extensions::best_reading(&|extensions| self.read(request, extensions, false))
    }

    /// Finds the interface and makes the text for drivers.
    pub(crate) fn translate(&self, request: &Request) -> Unit {
        extensions::best_reading(&|extensions| self.read(request, extensions, true))
    }

    /// The paths whose change, or appearance, can alter a result given so far.
    pub(crate) fn watched(&self) -> Vec<PathBuf> {
        self.library.watched()
    }

    fn read(&self, request: &Request, extensions: &[String], wants_text: bool) -> (Unit, String) {
        let (settings, files) = (Settings::new(request, extensions), Shelf::default());
        let mut output = self.preprocess(request, &settings, &files);
        let is_sound = |output: &Output<'_>| !output.diagnostics.iter().any(Diagnostic::is_error);
        let flat = (wants_text && is_sound(&output)).then(|| flatten::flatten(&output));
        let first_input = output
            .inclusions
            .iter()
            .find(|file| file.origin == Origin::Input);
        let program = Program {
            name: request.name.clone(),
            file: first_input
                .map(|file| file.name.clone())
                .unwrap_or_default(),
            language: settings.language,
            options: settings.options.clone(),
            parameters: request.parameters.clone(),
            device_macros: output
                .device_macros
                .iter()
                .map(|name| name.to_string())
                .collect(),
            ..Program::default()
        };
        let mut reflection = reflect::reflect(&output, program, &request.types, flat.is_some());
        reflection.problems.sort_by_key(|problem| problem.at);
        let mut seen = HashSet::new();
        for problem in reflection.problems {
            // What follows from unread text would only bury its cause.
            let may_follow = output.is_halted || (output.is_partial && problem.is_undeclared);
            if !may_follow && seen.insert((problem.at, problem.diagnostic.message.clone())) {
                output.report_at(problem.at, *problem.diagnostic);
            }
        }
        let text = flat.filter(|_| is_sound(&output)).map(|flat| Text {
            source: [flat.prelude.as_str(), &flat.text, &reflection.guard].concat(),
            prelude: flat.prelude,
            guard: reflection.guard,
            canonical: flat.canonical,
        });
        let unit = Unit {
            interface: reflection.program,
            diagnostics: output.diagnostics,
            text,
            included: output.included.into_iter().collect(),
            is_partial: output.is_partial,
        };
        (unit, output.refusals)
    }

    /// `files` keeps those that belong to this program alone.
    fn preprocess<'a>(
        &'a self,
        request: &Request,
        settings: &'a Settings,
        files: &'a Shelf<File>,
    ) -> Output<'a> {
        let (library, search) = (&self.library, &settings.search);
        let mut preprocessor = Preprocessor::new(library, settings);
        let mut errors = settings.diagnostics.clone();
        let unreadable = |name: &dyn std::fmt::Display, cause| {
            Diagnostic::error(format!("cannot read `{name}`: {cause}"))
        };
        for (origin, name, text) in &settings.preamble {
            match File::from_text(text, &library.symbols) {
                Ok(file) if *origin != Origin::Profile && !file.is_one_line() => {
                    errors.push(Diagnostic::error(format!(
                        "{name} must be one line, with no `\\` at its end"
                    )));
                }
                Ok(file) => preprocessor.read(search.text(files.keep(file), *origin, name)),
                Err(cause) => errors.push(unreadable(name, cause)),
            }
        }
        for input in &request.inputs {
            let inclusion = match input {
                Input::File(path) => (library.read_input(path))
                    .map(|file| search.input(files.keep(file), path))
                    .map_err(|cause| unreadable(&path.display(), cause)),
                Input::Text { name, text } => File::from_text(text, &library.symbols)
                    .map(|file| search.text(files.keep(file), Origin::Input, name))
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
