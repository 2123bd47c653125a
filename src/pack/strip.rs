//! Taking artifacts, and all that shows the source, out of a pack.

use super::{Blob, Entry, Kind, Pack};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{ArgKind, IF_CLANG, Program, Type};
use crate::sys::text::quoted;

impl Pack {
    /// Keeps only the artifacts of these kinds. If source is one of them, no program may lack it.
    pub(crate) fn keep_kinds(&mut self, kinds: &[Kind]) -> Result<()> {
        for entry in &mut self.programs {
            entry.artifacts.retain(|it| kinds.contains(&it.kind()));
        }
        if !kinds.contains(&Kind::Source) {
            self.strip_source();
        } else if let Some(names) = self.names_where(|entry| !entry.has(Kind::Source)) {
            let message = format!("the source of {names} was left out of its pack");
            return Err(Error::new(ErrorKind::Pack, message).help("name the sources too"));
        }
        Ok(())
    }

    /// Takes out all that is or shows source text, and every name that loading does not need.
    pub(crate) fn strip_source(&mut self) {
        for entry in &mut self.programs {
            entry.artifacts.retain(|artifact| artifact.hides_source);
            // Edited text could not be held to the defines and constants that go, so with no guard it
            // is refused. A guard with conditions or values has the source's own words.
            let guard = entry.guard.text().unwrap_or_default().replace(IF_CLANG, "");
            let is_plain = !guard.contains("#if ") && !guard.contains("(unsigned long)(");
            if !is_plain || entry.prelude.len() + entry.constants.len() > 0 {
                entry.guard = Blob::default();
            }
            entry.needed_guard = None;
            entry.prelude = Blob::default();
            entry.constants = Blob::default();
            hide_names(&mut entry.interface);
        }
    }

    pub(crate) fn require_artifacts(&self) -> Result<()> {
        let Some(names) = self.names_where(|entry| entry.artifacts.is_empty()) else {
            return Ok(());
        };
        let message = format!("without source, there is nothing to load for {names}");
        Err(Error::config(message))
    }

    fn names_where(&self, is_named: fn(&Entry) -> bool) -> Option<String> {
        let entries = self.programs.iter().filter(|entry| is_named(entry));
        let names: Vec<_> = entries.map(|entry| &entry.interface.name).collect();
        (!names.is_empty()).then(|| quoted(&names))
    }
}

/// Format 1 took all SPIR to hide its source. But that names a function's arrays, as `KERNEL.NAME`
/// or `__const.FUNCTION.NAME`, and so does a binary that was made from it.
pub(super) fn recheck_spir(entry: &mut Entry) -> Result<()> {
    let owners = entry.interface.kernels.iter().map(|it| it.name.as_str());
    let signs: Vec<_> = owners
        .chain(["__const"])
        .map(|it| format!("{it}."))
        .collect();
    for artifact in &mut entry.artifacts {
        if artifact.kind() == Kind::Spir || artifact.producer.ends_with("from spir") {
            let text = String::from_utf8_lossy(artifact.blob.get()?);
            artifact.hides_source &= !signs.iter().any(|sign| text.contains(sign));
        }
    }
    Ok(())
}

fn hide_names(program: &mut Program) {
    let folders = program.file.rfind('/').map_or(0, |slash| slash + 1);
    program.file.drain(..folders);
    program.device_macros.clear();
    for arg in program.kernels.iter_mut().flat_map(|it| &mut it.args) {
        if let ArgKind::Raw(reason) = &mut arg.kind {
            *reason = "it has no typed form".to_owned();
        }
    }
    let used: Vec<_> = program.used_types().cloned().collect();
    for (index, definition) in program.enums.iter_mut().enumerate() {
        if !used.contains(&Type::Enum(index)) {
            definition.name.clear();
        }
    }
}
