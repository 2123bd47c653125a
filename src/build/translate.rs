//! Runs the front end over all programs, and makes a pack of what it gives.

use super::settings::config;
use super::sources::{Candidate, Sources, unique_names};
use crate::compile::parallel;
use crate::error::{Error, Result};
use crate::front::{Diagnostic, Session, Unit};
use crate::pack::{Artifact, Blob, Entry, Pack, constants, fingerprint_types};
use crate::store::Hash;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

/// The programs of some sources, sorted by name.
pub(crate) struct Translated {
    pub(crate) pack: Pack,
    pub(crate) warnings: Vec<String>,
    /// The files and folders that the result depends on.
    #[cfg(feature = "cli")]
    pub(crate) watched: Vec<PathBuf>,
}

/// What the front end made of one candidate.
struct Outcome {
    entry: Entry,
    diagnostics: Vec<Diagnostic>,
    included: Vec<PathBuf>,
    /// Whether an error may have hidden some of its kernels.
    is_partial: bool,
}

impl Sources {
    /// Gives each program its interface and its source artifact.
    #[cfg(feature = "cli")]
    pub(crate) fn pack(&self) -> Result<Translated> {
        self.translate(true, &mut Vec::new())
    }

    /// Gives each program its interface alone, which is faster.
    #[cfg(feature = "cli")]
    pub(crate) fn interfaces(&self) -> Result<Translated> {
        self.translate(false, &mut Vec::new())
    }

    /// Adds the files and folders that it read to `watched`, even if the kernels have errors.
    pub(super) fn translate(
        &self,
        with_text: bool,
        watched: &mut Vec<PathBuf>,
    ) -> Result<Translated> {
        let (candidates, folders) = self.candidates()?;
        let session = Session::default();
        let outcomes = parallel(&candidates, |candidate| {
            Outcome::of(match with_text {
                true => session.translate(&candidate.request),
                false => session.reflect(&candidate.request),
            })
        });
        watched.extend([folders, session.watched()].concat());

        let (programs, mut warnings) = choose(&candidates, outcomes);
        warnings.extend(report(&programs)?);
        let (chosen, outcomes): (Vec<_>, Vec<_>) = programs.into_iter().unzip();
        let mut programs = Vec::new();
        for (name, Outcome { mut entry, .. }) in unique_names(&chosen)?.into_iter().zip(outcomes) {
            entry.interface.name = name;
            programs.push(entry);
        }
        programs.sort_by(|a, b| a.interface.name.cmp(&b.interface.name));
        if programs.is_empty() {
            return Err(self.no_kernels(warnings));
        }
        Ok(Translated {
            pack: Pack { programs },
            warnings,
            #[cfg(feature = "cli")]
            watched: watched.clone(),
        })
    }

    fn no_kernels(&self, warnings: Vec<String>) -> Error {
        let searched = self.folders.iter().map(|folder| folder.display());
        let searched = searched.map(|folder| format!("no `.cl` file under `{folder}` defines one"));
        let error = config("there is no kernel to build".to_owned());
        (searched.chain(warnings).fold(error, Error::note))
            .help("name a `.cl` file that has a `kernel` function, or a folder with such files")
    }
}

impl Outcome {
    fn of(unit: Unit) -> Self {
        let mut entry = Entry {
            interface: unit.interface,
            ..Entry::default()
        };
        fingerprint_types(&mut entry.interface);
        if let Some(text) = unit.text {
            let interface = &entry.interface;
            let (language, options) = (interface.language.to_string(), interface.options.join(" "));
            let parameters = interface.parameters.iter().map(|parameter| &parameter.name);
            entry.content = Hash::of(
                [&text.canonical, &language, &options]
                    .into_iter()
                    .chain(parameters),
            );
            entry.prelude = Blob::new(text.prelude.into_bytes());
            entry.guard = Blob::new(text.guard.into_bytes());
            entry.constants = Blob::new(constants::write(interface).into_bytes());
            entry.artifacts.push(Artifact::source(text.source));
        }
        Self {
            entry,
            diagnostics: unit.diagnostics,
            included: unit.included,
            is_partial: unit.is_partial,
        }
    }

    fn first_error(&self) -> Option<&Diagnostic> {
        self.diagnostics
            .iter()
            .find(|diagnostic| diagnostic.is_error())
    }
}

/// Leaves out the files of folders that are not programs, with a warning where that is in doubt.
fn choose(
    candidates: &[Candidate],
    outcomes: Vec<Outcome>,
) -> (Vec<(&Candidate, Outcome)>, Vec<String>) {
    let mut included = BTreeSet::new();
    if outcomes
        .iter()
        .any(|outcome| outcome.first_error().is_some())
    {
        included.extend(outcomes.iter().flat_map(|outcome| outcome.included.clone()));
    }
    let (mut programs, mut warnings) = (Vec::new(), Vec::new());
    for (candidate, outcome) in candidates.iter().zip(outcomes) {
        let has_kernels = !outcome.entry.interface.kernels.is_empty();
        let file = &outcome.entry.interface.file;
        // A file that another includes need not stand on its own.
        let is_part = || {
            let real = candidate.file().and_then(|file| file.canonicalize().ok());
            real.is_some_and(|real| included.contains(&real))
        };
        match (candidate.was_found, outcome.first_error()) {
            (true, Some(_)) if is_part() => {}
            (true, Some(error)) if !has_kernels && outcome.is_partial => warnings.push(format!(
                "warning: `{file}` is left out, since no kernel could be read in it\n{error}"
            )),
            (true, _) if !has_kernels => {}
            (false, None) if !has_kernels => {
                warnings.push(format!(
                    "warning: `{file}` is left out, since it has no kernel"
                ));
            }
            _ => programs.push((candidate, outcome)),
        }
    }
    (programs, warnings)
}

/// The warnings, or an error with every diagnostic. One in a shared header is given once.
fn report(programs: &[(&Candidate, Outcome)]) -> Result<Vec<String>> {
    let mut seen = HashSet::new();
    let all = programs
        .iter()
        .flat_map(|(_, outcome)| &outcome.diagnostics);
    let diagnostics: Vec<_> = all.filter(|diagnostic| seen.insert(*diagnostic)).collect();
    let texts: Vec<_> = diagnostics.iter().map(ToString::to_string).collect();
    match diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.is_error())
        .count()
    {
        0 => Ok(texts),
        errors => Err(Error::in_source(errors, &texts)),
    }
}
