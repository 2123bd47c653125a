//! Moving artifacts between packs.

use super::compare::is_same_program;
use super::{Artifact, Entry, Fit, Kind, Pack};
use crate::error::{Error, ErrorKind, Result};
use crate::sys::sort_by;
use crate::sys::text::quoted;
use std::path::Path;

/// Gives a program more artifacts. Each replaces the one that is for the same devices.
pub(crate) fn add(entry: &mut Entry, artifacts: impl IntoIterator<Item = Artifact>) {
    for new in artifacts {
        let mut known = entry.artifacts.iter_mut();
        match known.find(|old| role(old) == role(&new)) {
            Some(old) => *old = new,
            None => entry.artifacts.push(new),
        }
    }
    let rank = |artifact: &Artifact| {
        // Constants and extracted files are numbered in this order.
        let rank = match artifact.fit() {
            None | Some(Fit::Nvidia { .. }) => 0,
            Some(Fit::Exact { .. }) => 1,
            Some(_) => 2,
        };
        (artifact.kind(), rank)
    };
    sort_by(&mut entry.artifacts, |a, b| rank(a).cmp(&rank(b)));
}

/// Equal for two artifacts that serve the same devices in the same way.
fn role(artifact: &Artifact) -> impl PartialEq {
    (
        &artifact.target,
        &artifact.assumptions,
        &artifact.parameters,
        &artifact.settings,
    )
}

/// Gives each program of `pack` the artifacts that `other`, which was read from `file`, has for the
/// very same code. Returns a warning for those that are left out.
pub(crate) fn adopt(
    pack: &mut Pack,
    other: &Pack,
    file: &Path,
    without_source: bool,
) -> Vec<String> {
    let (mut stale, mut revealing) = (Vec::new(), Vec::new());
    for entry in &mut pack.programs {
        let name = entry.interface.name.clone();
        let Some(same) = other.programs.iter().find(|it| is_same_program(entry, it)) else {
            stale.extend(other.named(&name).and(Some(name)));
            continue;
        };
        let mut artifacts = same.artifacts.clone();
        artifacts.retain(|artifact| artifact.kind() != Kind::Source);
        if without_source && artifacts.iter().any(|artifact| !artifact.hides_source) {
            artifacts.retain(|artifact| artifact.hides_source);
            revealing.push(name);
        }
        add(entry, artifacts);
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
            "some artifacts in `{file}` for {} were made from source and hold its names, so they \
             are not used; make them with `clforge compile`, and no `source` in `--emit`",
            quoted(&revealing)
        ));
    }
    warnings
}

/// Adds the programs of `other` that `pack` lacks, with no artifact but their source.
///
/// The first `current` programs come from sources, so a pack that differs from them is stale. For
/// the rest either pack may be, and a difference is an error.
pub(crate) fn add_programs(
    pack: &mut Pack,
    current: usize,
    other: &Pack,
    file: &Path,
) -> Result<()> {
    for entry in &other.programs {
        let mut bare = entry.clone();
        bare.artifacts.retain(|it| it.kind() == Kind::Source);
        let name = &entry.interface.name;
        let mut names = pack.programs.iter().map(|known| &known.interface.name);
        let known = match names.position(|known| known == name) {
            Some(position) if position < current => continue,
            Some(position) => &mut pack.programs[position],
            None => {
                pack.programs.push(bare);
                continue;
            }
        };
        if !is_same_program(known, entry) {
            let (file, name) = (file.display(), name.escape_debug());
            let message = format!("`{file}` and an earlier pack have different code for `{name}`");
            return Err(Error::new(ErrorKind::Pack, message).help(
                "leave out the stale pack; `clforge inspect PACK --against CURRENT` finds it",
            ));
        }
        if known.source().is_none() && entry.source().is_some() {
            let artifacts = std::mem::replace(known, bare).artifacts;
            add(known, artifacts);
        }
    }
    Ok(())
}
