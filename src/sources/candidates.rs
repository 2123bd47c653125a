//! From the files, folders and texts that the user names to one request for each program.

use super::Source;
use super::settings::Settings;
use super::walk::{Walk, is_source};
use crate::error::{Error, Result};
use crate::front::{Input, Request};
#[cfg(feature = "cli")]
use crate::front::{Session, surroundings::Surroundings};
use crate::pack::wire::wire_struct;
use crate::{interface::Variant, sys::sorted_positions};
use std::path::{Component, Path, PathBuf};

/// Everything that says which programs there are and how they are read.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources {
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) excluded: Vec<PathBuf>,
    pub(crate) programs: Vec<Source>,
    pub(crate) settings: Settings,
    /// Types to reflect although no signature names them.
    pub(crate) types: Vec<String>,
    /// Whether relative paths start at a crate, and so are the same on every machine.
    pub(crate) in_crate: bool,
    /// The include folders that other crates get. With one, there need be no program.
    pub(crate) published: Vec<PathBuf>,
}

wire_struct!(Sources: folders, excluded, programs, settings, types, in_crate, published);

/// What may be a program.
pub(super) struct Candidate {
    pub(super) request: Request,
    /// Whether it was found in a folder, where a file need not be a program.
    pub(super) was_found: bool,
    /// Whether the user gave its name.
    pub(super) is_named: bool,
}

impl Sources {
    /// The programs in these files and folders.
    pub(crate) fn at(paths: &[PathBuf], settings: Settings) -> Self {
        let (folders, files): (Vec<_>, _) = paths.iter().cloned().partition(|it| it.is_dir());
        Self {
            folders,
            programs: files.iter().map(Source::file).collect(),
            settings,
            ..Self::default()
        }
    }
    /// Each candidate as its files. Every published header is one too.
    #[cfg(feature = "cli")]
    pub(crate) fn surroundings(&self) -> Result<Vec<(Request, Surroundings)>> {
        let mut requests = Vec::from_iter(self.candidates()?.0.into_iter().map(|it| it.request));
        for folder in &self.published {
            let is_code = |file: &Path| {
                is_source(file) || file.extension().is_some_and(|it| it == "h" || it == "clh")
            };
            for file in super::files_under(folder, &is_code)? {
                requests.extend(self.requests(&Source::file(file), self.root(folder))?);
            }
        }
        let session = Session::default();
        let found = crate::sys::parallel(&requests, |request| session.surroundings(request));
        Ok(requests.into_iter().zip(found).collect())
    }

    /// The candidates, and the folders that were searched for them.
    pub(super) fn candidates(&self) -> Result<(Vec<Candidate>, Vec<PathBuf>)> {
        let mut walk = Walk::default();
        let mut candidates = Vec::<Candidate>::new();
        for path in &self.excluded {
            walk.take(path)?;
        }
        for source in &self.programs {
            let mut is_new = false;
            for file in source.files() {
                is_new |= walk.take(file)?;
            }
            let folder = source.files().next().and_then(Path::parent);
            let root = self.root(folder.unwrap_or(Path::new("")));
            for request in self.requests(source, root)? {
                // A file that is named twice in the same way is one program.
                if is_new || !candidates.iter().any(|other| other.request == request) {
                    candidates.push(Candidate {
                        request,
                        was_found: false,
                        is_named: source.name.is_some(),
                    });
                }
            }
        }
        for folder in &self.folders {
            let mut files = Vec::new();
            walk.collect(folder, &is_source, &mut files)?;
            for file in files {
                let requests = self.requests(&Source::file(file), self.root(folder))?;
                candidates.extend(requests.into_iter().map(|request| Candidate {
                    request,
                    was_found: true,
                    is_named: false,
                }));
            }
        }
        Ok((candidates, walk.folders))
    }

    /// The folder that embedded file names start at. They must not show where the tree lies.
    fn root(&self, folder: &Path) -> PathBuf {
        let is_inward = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let is_here = folder.as_os_str().is_empty();
        if is_here || (self.in_crate && folder.components().all(is_inward)) {
            ".".into()
        } else {
            folder.to_owned()
        }
    }

    fn requests(&self, source: &Source, root: PathBuf) -> Result<Vec<Request>> {
        let stem = source.files().next().and_then(Path::file_stem);
        let stem = || stem.unwrap_or_default().to_string_lossy().into_owned();
        let mut request = Request {
            name: source.name.clone().unwrap_or_else(stem),
            inputs: source.inputs.clone(),
            root,
            types: self.types.clone(),
            ..Request::default()
        };
        self.settings.apply(&mut request)?;
        source.settings.apply(&mut request)?;
        if source.variants.is_empty() {
            return Ok(vec![request]);
        }
        let variants = source.variants.iter().map(|(name, settings)| {
            let mut variant = request.clone();
            variant.name = format!("{}_{name}", request.name);
            settings.apply(&mut variant)?;
            variant.variant = Some(Variant {
                of: request.name.clone(),
                defines: variant.defines.clone(),
            });
            Ok(variant)
        });
        variants.collect()
    }
}

impl Candidate {
    /// Its first file, unless it starts with a text.
    pub(super) fn file(&self) -> Option<&Path> {
        match self.request.inputs.first()? {
            Input::File(path) => Some(path),
            Input::Text { .. } => None,
        }
    }
}

/// A name for each program that no other has. Files of one name get their folders' names in front.
pub(super) fn unique_names(programs: &[&Candidate]) -> Result<Vec<String>> {
    let mut names: Vec<_> = programs.iter().map(|p| p.request.name.clone()).collect();
    for level in 1.. {
        let mut is_changed = false;
        for position in repeated(&names) {
            let program = programs[position];
            let file = program.file().filter(|_| !program.is_named);
            if let Some(folder) = file.and_then(|file| file.ancestors().nth(level)?.file_name()) {
                names[position] = format!("{}_{}", folder.to_string_lossy(), names[position]);
                is_changed = true;
            }
        }
        if !is_changed {
            break;
        }
    }
    let repeats = repeated(&names);
    let Some(&first) = repeats.first() else {
        return Ok(names);
    };
    let name = &programs[first].request.name;
    let mut error = Error::config(format!("several programs are named `{name}`"));
    for position in repeats
        .into_iter()
        .filter(|&other| names[other] == names[first])
    {
        if let Some(file) = programs[position].file() {
            error = error.note(format!("one is in `{}`", file.display()));
        }
    }
    Err(error.help("rename a file, or name its program with `Source::name`"))
}

/// The positions of the names that stand more than once.
fn repeated(names: &[String]) -> Vec<usize> {
    let order = sorted_positions(names.len(), &|a, b| names[a].cmp(&names[b]));
    let groups = order.chunk_by(|&a, &b| names[a] == names[b]);
    let repeats = groups.filter(|group| group.len() > 1);
    repeats.collect::<Vec<_>>().concat()
}
