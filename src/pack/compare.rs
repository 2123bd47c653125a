//! Whether two packs hold the same code.

use super::{Entry, Pack};

impl Pack {
    /// The programs in which this pack is behind the `current` one, and how.
    pub(crate) fn differences<'a>(&'a self, current: &'a Self) -> Vec<(&'a str, &'static str)> {
        let mut differences = Vec::new();
        for entry in &current.programs {
            let name = entry.interface.name.as_str();
            match self.named(name) {
                Some(old) if is_same_program(old, entry) => {}
                Some(_) => differences.push((name, "has changed")),
                None => differences.push((name, "is not in it")),
            }
        }
        let names = self.programs.iter().map(|old| old.interface.name.as_str());
        let gone = names.filter(|name| current.named(name).is_none());
        differences.extend(gone.map(|name| (name, "no longer exists")));
        differences
    }
}

/// Whether the artifacts of one are right for the other.
pub(super) fn is_same_program(a: &Entry, b: &Entry) -> bool {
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
            interface.is_32_bit,
            &interface.options,
        ))
    }
    // Reading a text checks all its bytes, and a merge asks this of every pair of programs.
    let length = |it: &Entry| Some(it.source()?.len().saturating_sub(it.ending().len()));
    length(a) == length(b) && code(a).is_some_and(|text| code(b) == Some(text))
}
