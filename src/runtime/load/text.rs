//! Source that is made or edited at run time.

use super::fragment::{line_marker, refuse_nul};
use super::{BuildSettings, LoadOptions, directives, option_text};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{self, Arg, ArgKind, Parameter};
use crate::pack::{Artifact, Entry};
use crate::{runtime::api, sys::Hash};
use opencl3::kernel::Kernel;

/// An entry with no interface, to be given its text by [`with_text`].
pub(crate) fn entry_of(name: &str) -> Entry {
    let mut entry = Entry::default();
    entry.interface.name = name.to_owned();
    entry.interface.file = name.to_owned();
    entry
}

/// Makes `text` the entry's only artifact, between its prelude and its guard.
pub(crate) fn with_text(mut entry: Entry, text: &str, options: &LoadOptions) -> Result<Entry> {
    refuse_nul("the source", text)?;
    if entry.guard.len() == 0 && !entry.interface.kernels.is_empty() {
        let message = format!(
            "program `{}` was packed without its source, so edited text cannot be held to its defines and constants",
            entry.interface.name
        );
        return Err(Error::config(message)
            .help("ship the source, or load the text with `Program::from_source`"));
    }
    let body = entry.body(text)?;
    super::redefinition::check(&entry, body, true)?;
    // The blank line keeps a final backslash from swallowing the start of the guard.
    let source = format!(
        "{}\n{}{}\n\n{}",
        entry.prelude.text()?,
        line_marker(&entry.interface.file),
        body,
        entry.guard.text()?,
    );
    entry.needed_guard = None;
    entry.content = Hash::of([&source]);
    entry.artifacts = vec![Artifact::source(source)];

    let program = &mut entry.interface;
    for (name, value) in &options.defines {
        if program.parameters.iter().all(|known| known.name != *name) {
            // Loads look a value up by the whole of this name, with any parameter list.
            program.parameters.push(Parameter {
                name: name.clone(),
                sample: value.clone(),
                is_optional: value == interface::ABSENT,
                ..Parameter::default()
            });
        }
    }
    for kernel in &mut program.kernels {
        kernel.work_group_size_varies = true;
    }
    Ok(entry)
}

/// Whether the driver may read other files, so that the text does not tell what is built.
pub(super) fn reads_files(settings: &BuildSettings<'_>) -> bool {
    let variables = settings.variables();
    let values = variables.iter().map(|(_, value)| value.to_string_lossy());
    let options = values.fold(settings.options(), |all, value| all + " " + &value);
    if option_text::includes_a_file(&options) {
        return true;
    }
    // A pack's own source has its includes inlined.
    settings.edited
        && (settings.entry.source()).is_none_or(|source| source.text().map_or(true, includes))
}

/// Whether `text` has a directive that reads a file or asks about one.
fn includes(text: &str) -> bool {
    directives::read(text).iter().any(|(keyword, rest)| {
        let reads = ["include", "import", "embed"]
            .iter()
            .any(|it| keyword.starts_with(it));
        reads || rest.contains("__has_include") || rest.contains("__has_embed")
    })
}

/// What a driver tells of a kernel from any artifact: only how many arguments it has.
pub(crate) fn discover(name: &str, kernel: &Kernel) -> Result<interface::Kernel> {
    let count = kernel.num_args().map_err(|code| {
        let what = format!("cannot query kernel `{name}`");
        api::failed(ErrorKind::Load, &what, code.0)
    })?;
    let unknown = Arg {
        name: String::new(),
        doc: String::new(),
        spelling: String::new(),
        kind: ArgKind::Raw("its source was made at run time".to_owned()),
    };
    Ok(interface::Kernel {
        name: name.to_owned(),
        args: vec![unknown; count as usize],
        work_group_size_varies: true,
        ..Default::default()
    })
}

#[cfg(test)]
mod tests {
    use super::includes;

    #[test]
    fn every_spelling_of_an_include_is_seen() {
        let spellings = [
            "#include \"a.h\"",
            "  #\tinclude<a.h>",
            "#/* */include NAME",
            "#inc\\\r\nlude \"a.h\"",
            "%:include \"a.h\"",
            "#if __has_include(\"a.h\")",
        ];
        for text in spellings {
            assert!(includes(text), "{text}");
        }
        assert!(!includes("// Sums include the halo.\nint important;"));
    }
}
