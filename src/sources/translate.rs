//! Runs the front end over all programs, and makes a pack of what it gives.

use super::candidates::{Candidate, Sources, unique_names};
use super::memo::{Memo, Remembered};
use crate::error::{Error, Result};
use crate::front::{Diagnostic, Input, Request, Session, Unit, source_errors};
use crate::interface::{Exposed, Parameter, Passing, Program};
use crate::pack::wire::{self, Whole};
use crate::pack::{Artifact, Blob, Entry, Pack, constants, fingerprint_types};
use crate::sys::{Hash, parallel, sort_by};
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

/// The programs of some sources, sorted by name.
pub(crate) struct Translated {
    pub(crate) pack: Pack,
    /// The files that were named for their types or functions, and have no kernel.
    pub(crate) headers: Vec<Program>,
    /// Each of both sorts that has exposed functions, with the kernels that call those.
    pub(crate) tests: Pack,
    /// With a memo, names this executable and all the interfaces, comments and all.
    pub(crate) digest: Option<Hash>,
    pub(crate) warnings: Vec<String>,
}

/// What the front end made of one candidate.
#[derive(Default)]
struct Translation {
    entry: Entry,
    diagnostics: Vec<Diagnostic>,
    included: Vec<PathBuf>,
    /// Whether an error may have hidden some of its kernels.
    is_partial: bool,
    digest: Hash,
}

impl Sources {
    /// Gives each program its interface, and `with_text` also its source artifact, which is slower.
    ///
    /// The paths that it looked at are added to `watched`, even if the kernels have errors.
    pub(crate) fn translate(
        &self,
        with_text: bool,
        watched: &mut Vec<PathBuf>,
    ) -> Result<Translated> {
        self.translate_by(with_text, None, watched)
    }

    /// As [`Sources::translate`] with text, reading only what has changed since it wrote `memo`.
    pub(crate) fn translate_again(
        &self,
        memo: &Path,
        watched: &mut Vec<PathBuf>,
    ) -> Result<Translated> {
        self.translate_by(true, Memo::open(memo), watched)
    }

    fn translate_by(
        &self,
        with_text: bool,
        mut memo: Option<Memo<'_>>,
        watched: &mut Vec<PathBuf>,
    ) -> Result<Translated> {
        let (candidates, folders) = self.candidates()?;
        let mut known = Vec::from_iter(candidates.iter().map(|_| None));
        if let Some(memo) = memo.as_mut().filter(|memo| !memo.watched().is_empty()) {
            let keys = parallel(&candidates, |candidate| Memo::key(&candidate.request));
            known = keys
                .into_iter()
                .map(|key| Some((key, memo.take(key)?)))
                .collect();
            watched.extend_from_slice(memo.watched());
        }
        let (session, writer) = (
            Session::default(),
            memo.as_ref().map(|it| it.writer.clone()),
        );
        let unknown = candidates.iter().zip(&known).filter(|it| it.1.is_none());
        let read = parallel(
            &Vec::from_iter(unknown.map(|it| &it.0.request)),
            |request| {
                let unit = if with_text {
                    session.translate(request)
                } else {
                    session.reflect(request)
                };
                Translation::of(unit, request.sets_language, writer.is_some())
            },
        );
        watched.extend([folders, session.watched()].concat());

        let is_news = !read.is_empty();
        let (mut read, mut translations, mut kept) = (read.into_iter(), Vec::new(), Vec::new());
        for (candidate, known) in candidates.iter().zip(known) {
            let (key, translation) = match known {
                Some((
                    key,
                    Remembered {
                        entry,
                        included,
                        digest,
                    },
                )) => (
                    Some(key),
                    Translation {
                        entry,
                        included,
                        digest,
                        ..Translation::default()
                    },
                ),
                None => (None, read.next().expect("each other has been read")),
            };
            if memo.is_some() && is_news && translation.diagnostics.is_empty() {
                let (entry, included) = (translation.entry.clone(), translation.included.clone());
                kept.push((
                    key,
                    &candidate.request,
                    Remembered {
                        entry,
                        included,
                        digest: translation.digest,
                    },
                ));
            }
            translations.push(translation);
        }
        if let Some(memo) = memo.filter(|_| is_news) {
            memo.save(kept, &session);
        }

        let (programs, mut warnings) = choose(&candidates, translations);
        warnings.extend(report(&programs)?);
        let (chosen, translations): (Vec<_>, Vec<_>) = programs.into_iter().unzip();
        let (mut programs, mut requests, mut digests) = (Vec::new(), Vec::new(), Vec::new());
        let names = unique_names(&chosen)?.into_iter().zip(chosen);
        for (
            (name, candidate),
            Translation {
                mut entry, digest, ..
            },
        ) in names.zip(translations)
        {
            digests.push((name.clone(), digest));
            entry.interface.name = name;
            if with_text && !entry.interface.exposed.is_empty() {
                requests.push((
                    with_callers(&candidate.request, &entry.interface),
                    candidate,
                ));
            }
            programs.push(entry);
        }
        sort_by(&mut programs, |a, b| {
            a.interface.name.cmp(&b.interface.name)
        });
        if programs.is_empty() && self.published.is_empty() {
            return Err(self.no_kernels(warnings));
        }
        let mut pack = Pack { programs };
        self.check_names(&pack)?;
        let headers = pack
            .programs
            .extract_if(.., |it| it.interface.kernels.is_empty());
        let headers = headers.map(|entry| entry.interface).collect();

        let tests = parallel(&requests, |(request, _)| {
            Translation::of(
                session.translate(request),
                request.sets_language,
                writer.is_some(),
            )
        });
        let tests = Vec::from_iter(requests.iter().map(|it| it.1).zip(tests));
        report(&tests)?;
        digests.extend(tests.iter().map(|(_, test)| (String::new(), test.digest)));
        let digest = writer.map(|writer| wire::hash(&(writer, digests)));
        let programs = tests.into_iter().map(|(_, test)| test.entry).collect();
        Ok(Translated {
            pack,
            headers,
            tests: Pack { programs },
            digest,
            warnings,
        })
    }

    /// Refuses a place, an opaque type or an exposed function that no program has.
    fn check_names(&self, pack: &Pack) -> Result<()> {
        let choices = || pack.interfaces().map(|it| &it.choices);
        let own = self.programs.iter().map(|it| &it.settings);
        for settings in own.chain([&self.settings]) {
            for (place, _) in &settings.places {
                if !choices().any(|it| it.places.contains(place)) {
                    return Err(Error::config(format!("no program has the place `{place}`"))
                        .help("put that name on a line of its own, where the code is to go"));
                }
            }
            for name in &settings.exposed {
                let mut functions = pack.interfaces().flat_map(|it| &it.exposed);
                let mut kernels = pack.interfaces().flat_map(|it| &it.kernels);
                if functions.any(|it| it.name == *name) {
                    continue;
                }
                let error = |why| Error::config(format!("cannot expose `{name}`: {why}"));
                return Err(match kernels.any(|it| it.name == *name) {
                    true => error("it is a kernel").help("launch it through its method"),
                    false => error("no program defines such a function").help(
                        "if no kernel's file includes its own, add that with `file`; a macro, a built-in or a function that only some devices have needs one around it that all have",
                    ),
                });
            }
            for name in &settings.opaque {
                if !choices().any(|it| it.opaque.contains(name)) {
                    return Err(
                        Error::config(format!("no kernel takes a pointer to `{name}`"))
                            .help("name the type as the parameter is written, before its `*`"),
                    );
                }
            }
        }
        Ok(())
    }

    fn no_kernels(&self, warnings: Vec<String>) -> Error {
        let searched = self.folders.iter().map(|folder| folder.display());
        let searched = searched.map(|folder| format!("no `.cl` file under `{folder}` defines one"));
        let error = Error::config("there is no kernel to build");
        (searched.chain(warnings).fold(error, Error::note))
            .help("name a `.cl` file that has a `kernel` function, or a folder with such files")
    }
}

impl Translation {
    fn of(unit: Unit, sets_language: bool, with_digest: bool) -> Self {
        let mut entry = Entry {
            sets_language,
            interface: unit.interface,
            ..Entry::default()
        };
        fingerprint_types(&mut entry.interface);
        if let Some(text) = unit.text {
            let interface = &entry.interface;
            let (language, options) = (interface.language.to_string(), interface.options.join(" "));
            let parameters = Vec::from_iter(interface.parameters.iter().map(|it| it.declaration()));
            entry.content = Hash::of(
                [&text.canonical, &language, &options]
                    .into_iter()
                    .chain(&parameters),
            );
            entry.prelude = Blob::new(text.prelude.into_bytes());
            entry.guard = Blob::new(text.guard.into_bytes());
            entry.needed_guard = Some(Blob::new(text.needed_guard.into_bytes()));
            entry.constants = Blob::new(constants::write(interface).into_bytes());
            entry.artifacts.push(Artifact::source(text.source));
        }
        let digest = with_digest.then(|| wire::hash(&Whole(entry.interface.clone())));
        Self {
            digest: digest.unwrap_or_default(),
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

/// The request for `program`, followed by the kernels that call its exposed functions.
fn with_callers(request: &Request, program: &Program) -> Request {
    let (mut request, mut text) = (request.clone(), String::new());
    request.name.clone_from(&program.name);
    request.variant = None;
    for function in &program.exposed {
        text += &function.kernel;
        for (position, parameter) in function.parameters.iter().enumerate() {
            if let Passing::Own { length: None, .. } = parameter.passing {
                let name = Exposed::length_name(&function.name, position);
                request
                    .runtime_defines
                    .push(Parameter::declared(&name, "1".to_owned()));
            }
        }
    }
    let name = "clforge-exposed".to_owned();
    request.inputs.push(Input::Text { name, text });
    request
}

/// Leaves out the files of folders that are not programs, with a warning where that is in doubt.
fn choose(
    candidates: &[Candidate],
    translations: Vec<Translation>,
) -> (Vec<(&Candidate, Translation)>, Vec<String>) {
    let mut included = BTreeSet::new();
    if translations
        .iter()
        .any(|translation| translation.first_error().is_some())
    {
        included.extend(
            translations
                .iter()
                .flat_map(|translation| translation.included.clone()),
        );
    }
    let (mut programs, mut warnings) = (Vec::new(), Vec::new());
    for (candidate, translation) in candidates.iter().zip(translations) {
        let has_kernels = !translation.entry.interface.kernels.is_empty();
        let interface = &translation.entry.interface;
        let file = &interface.file;
        let is_wanted = !(interface.exposed.is_empty() && interface.records.is_empty())
            || interface.enums.iter().any(|it| {
                let mut wanted = candidate.request.types.iter();
                wanted.any(|name| name.split_whitespace().last() == Some(&it.name))
            });
        // A file that another includes need not stand on its own.
        let is_part = || {
            let real = candidate.file().and_then(|file| file.canonicalize().ok());
            real.is_some_and(|real| included.contains(&real))
        };
        match (candidate.was_found, translation.first_error()) {
            (true, Some(_)) if is_part() => {}
            (true, Some(error)) if !has_kernels && translation.is_partial => {
                warnings.push(format!(
                    "warning: `{file}` is left out, since no kernel could be read in it\n{error}"
                ))
            }
            (true, _) if !has_kernels => {}
            (false, None) if !has_kernels && !is_wanted => {
                warnings.push(format!(
                    "warning: `{file}` is left out, since it has no kernel"
                ));
            }
            _ => programs.push((candidate, translation)),
        }
    }
    (programs, warnings)
}

/// The warnings, or an error with every diagnostic. One in a shared header is given once.
fn report(programs: &[(&Candidate, Translation)]) -> Result<Vec<String>> {
    let mut seen = HashSet::new();
    let mut diagnostics = Vec::new();
    for (_, translation) in programs {
        diagnostics.extend(translation.diagnostics.iter().filter(|it| seen.insert(*it)));
    }
    let texts: Vec<_> = diagnostics.iter().map(ToString::to_string).collect();
    match diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.is_error())
        .count()
    {
        0 => Ok(texts),
        errors => Err(source_errors(errors, &texts)),
    }
}
