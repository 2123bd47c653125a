//! Artifacts from packs that were made elsewhere.

use crate::compile::merge;
use crate::error::{Error, Result};
use crate::pack::{Entry, Kind, Pack};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A file, or the packs in a folder.
pub(crate) fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let list = || fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect();
    let files: io::Result<Vec<_>> = list();
    let mut files = files.map_err(|cause| Error::io("read", path, &cause))?;
    files.retain(|file| file.extension().is_some_and(|ending| ending == "clpack"));
    files.sort();
    Ok(files)
}

/// Gives each program of `pack` the artifacts that `other` has for the very same code, and warns of
/// those that are left out.
pub(crate) fn adopt(pack: &mut Pack, other: &Pack, file: &Path, discreet: bool) -> Vec<String> {
    let (mut stale, mut revealing) = (Vec::new(), Vec::new());
    for entry in &mut pack.programs {
        let name = entry.interface.name.clone();
        let mut candidates = other.programs.iter();
        let Some(same) = candidates.find(|other| merge::is_same_program(entry, other)) else {
            let is_namesake = |other: &Entry| other.interface.name == name;
            if other.programs.iter().any(is_namesake) {
                stale.push(name);
            }
            continue;
        };
        let mut artifacts = same.artifacts.clone();
        artifacts.retain(|artifact| artifact.kind() != Kind::Source);
        if discreet && artifacts.iter().any(|artifact| !artifact.discreet) {
            artifacts.retain(|artifact| artifact.discreet);
            revealing.push(name);
        }
        merge::add(entry, artifacts);
    }

    let file = file.display();
    let mut warnings = Vec::new();
    if !stale.is_empty() {
        warnings.push(format!(
            "`{file}` is stale for {}, and its artifacts for that code are not used; \
             make it again with `clforge compile`",
            quoted(&stale)
        ));
    }
    if !revealing.is_empty() {
        warnings.push(format!(
            "the binaries in `{file}` for {} were made from source and hold its names, so they \
             are not used; make them with `clforge compile --emit binary`",
            quoted(&revealing)
        ));
    }
    warnings
}

/// Programs' names as a list in a sentence.
pub(crate) fn quoted(names: &[impl AsRef<str>]) -> String {
    let names = names.iter().map(|name| name.as_ref().escape_debug());
    let names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    names.join(", ")
}
