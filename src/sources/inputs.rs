//! One pack from paths that may name sources and packs alike.

use super::{Settings, Sources};
use crate::error::{Error, Result};
use crate::pack::{Pack, files, merge};
use std::path::PathBuf;

#[derive(Default)]
pub(crate) struct Inputs {
    pub(crate) pack: Pack,
    /// The files and folders that the sources came from, and those where one could appear.
    pub(crate) sources: Vec<PathBuf>,
    pub(crate) packs: Vec<PathBuf>,
    pub(crate) warnings: Vec<String>,
}

/// `without_source` leaves out the packs' artifacts that give the source away.
pub(crate) fn read(paths: &[PathBuf], settings: Settings, without_source: bool) -> Result<Inputs> {
    let (mut inputs, mut sources) = (Inputs::default(), Vec::new());
    for path in paths {
        match files::list_if_packs(path)? {
            found if found.is_empty() => sources.push(path.clone()),
            found => inputs.packs.extend(found),
        }
    }
    if !sources.is_empty() {
        let translated = Sources::at(&sources, settings).translate(true, &mut inputs.sources)?;
        (inputs.pack, inputs.warnings) = (translated.pack, translated.warnings);
    } else if settings.changes_source() {
        let message = "defines, include folders and options cannot change a pack";
        return Err(Error::config(message).help("name the sources too"));
    }
    let from_sources = inputs.pack.programs.len();
    for file in &inputs.packs {
        let other = files::read(file)?;
        merge::add_programs(&mut inputs.pack, from_sources, &other, file)?;
        let warnings = merge::adopt(&mut inputs.pack, &other, file, without_source);
        inputs
            .warnings
            .extend(warnings.iter().map(|text| format!("warning: {text}")));
    }
    Ok(inputs)
}
