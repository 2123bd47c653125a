//! One pack from the sources and packs that the command line names.

use crate::build::ship::prebuilt;
use crate::cli::{check::SourceArgs, output::tell};
use crate::compile::merge;
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Entry, Pack};
use std::path::{Path, PathBuf};

pub(super) struct Inputs {
    pub(super) pack: Pack,
    /// The files and folders that the sources came from.
    pub(super) sources: Vec<PathBuf>,
    pub(super) packs: Vec<PathBuf>,
}

/// `discreet` leaves out the packs' artifacts that give the source away.
pub(super) fn read(args: &SourceArgs, discreet: bool) -> Result<Inputs> {
    let (mut sources, mut packs) = (Vec::new(), Vec::new());
    for path in &args.paths {
        match packs_at(path)? {
            found if found.is_empty() => sources.push(path.clone()),
            found => packs.extend(found),
        }
    }
    let mut pack = Pack::default();
    if !sources.is_empty() {
        let translated = args.sources(&sources).pack()?;
        translated.warnings.iter().for_each(|warning| tell(warning));
        (pack, sources) = (translated.pack, translated.watched);
        // A build tool cannot wait for a file, but sees its folder change.
        let nearest = |path: &PathBuf| Some(path.ancestors().find(|it| it.exists())?.to_owned());
        let here = std::env::current_dir().unwrap_or_default();
        let holds_build =
            |path: &PathBuf| path.canonicalize().is_ok_and(|path| here.starts_with(path));
        let (present, missing): (Vec<_>, Vec<_>) =
            sources.into_iter().partition(|path| path.exists());
        let folders = missing
            .iter()
            .filter_map(nearest)
            .filter(|folder| !holds_build(folder));
        sources = Vec::from_iter(
            present
                .into_iter()
                .chain(folders)
                .collect::<std::collections::BTreeSet<_>>(),
        );
    } else if has_settings(args) {
        let message = "defines, include folders and options cannot change a pack";
        return Err(Error::new(ErrorKind::Config, message).help("name the sources too"));
    }
    // Sources are the truth, so a pack that differs from them is stale. Of two packs, either may be.
    let from_sources = pack.programs.len();
    for file in &packs {
        let other = Pack::read(file)?;
        for entry in &other.programs {
            let name = &entry.interface.name;
            match pack
                .programs
                .iter()
                .position(|known| known.interface.name == *name)
            {
                None => pack.programs.push(bare(entry)),
                Some(position) if position < from_sources => {}
                Some(position) => join(&mut pack.programs[position], entry, file)?,
            }
        }
        for warning in prebuilt::adopt(&mut pack, &other, file, discreet) {
            tell(&format!("warning: {warning}"));
        }
    }
    Ok(Inputs {
        pack,
        sources,
        packs,
    })
}

fn has_settings(args: &SourceArgs) -> bool {
    let set = args.sources(&[]).settings;
    let is_bare = set.include_dirs.is_empty() && set.defines.is_empty() && set.options.is_empty();
    !is_bare || set.language.is_some()
}

/// The packs that a path stands for: itself, or those of a folder that holds nothing else.
fn packs_at(path: &Path) -> Result<Vec<PathBuf>> {
    let Ok(entries) = path.read_dir() else {
        return Ok(Vec::from_iter(Pack::is_pack(path).then(|| path.to_owned())));
    };
    let packs = prebuilt::files(path)?;
    let is_shown = |name: &std::ffi::OsString| !name.as_encoded_bytes().starts_with(b".");
    let shown = entries
        .flatten()
        .map(|entry| entry.file_name())
        .filter(is_shown);
    Ok(if shown.count() == packs.len() {
        packs
    } else {
        Vec::new()
    })
}

/// A program with its source, if it has that, and no other artifact.
fn bare(entry: &Entry) -> Entry {
    let mut bare = entry.clone();
    bare.artifacts
        .retain(|artifact| artifact.kind() == crate::Kind::Source);
    bare
}

/// Checks that two packs agree about a program, and takes its source if that was missing.
fn join(known: &mut Entry, entry: &Entry, file: &Path) -> Result<()> {
    if !merge::is_same_program(known, entry) {
        let (file, name) = (file.display(), entry.interface.name.escape_debug());
        let message = format!("`{file}` and an earlier pack have different code for `{name}`");
        return Err(Error::new(ErrorKind::Pack, message)
            .help("leave out the stale pack; `clforge inspect PACK --against CURRENT` finds it"));
    }
    if known.source().is_none() && entry.source().is_some() {
        let artifacts = std::mem::replace(known, bare(entry)).artifacts;
        merge::add(known, artifacts);
    }
    Ok(())
}
