//! Moving artifacts between packs.

use crate::pack::{Artifact, Entry, Fit, Target};

/// Gives a program more artifacts. Each replaces the one that is for the same devices.
pub(crate) fn add(entry: &mut Entry, artifacts: impl IntoIterator<Item = Artifact>) {
    for new in artifacts {
        let mut known = entry.artifacts.iter_mut();
        match known.find(|old| place(old) == place(&new)) {
            Some(old) => *old = new,
            None => entry.artifacts.push(new),
        }
    }
    entry.artifacts.sort_by_key(|artifact| {
        // A loader tries binaries in this order: the fastest to load, then the surest to fit.
        let rank = match &artifact.target {
            Target::Binary { fit, .. } => match fit {
                Fit::Nvidia { .. } => 0,
                Fit::Exact { .. } => 1,
                Fit::Rule { .. } => 2,
            },
            _ => 0,
        };
        (artifact.kind(), rank)
    });
}

fn place(artifact: &Artifact) -> impl PartialEq {
    (
        &artifact.target,
        &artifact.assumptions,
        &artifact.parameters,
        &artifact.settings,
    )
}

/// Whether the artifacts of one are right for the other.
pub(crate) fn is_same_program(a: &Entry, b: &Entry) -> bool {
    a.interface.parameters == b.interface.parameters
        && (a.content == b.content || is_same_text(a, b))
}

/// Format 1 hashed less of a program's spacing, so its hash of the very same text can differ.
fn is_same_text(a: &Entry, b: &Entry) -> bool {
    fn code(entry: &Entry) -> Option<impl PartialEq> {
        let body = entry.body(entry.source()?.text().ok()?).ok()?;
        let interface = &entry.interface;
        Some((
            entry.prelude.text().ok()?,
            body,
            interface.language,
            &interface.options,
        ))
    }
    code(a).is_some_and(|text| code(b) == Some(text))
}
