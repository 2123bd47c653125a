//! What an offline compiler is given for a program.

use super::source_leaks::reveals_source;
use crate::error::{Error, ErrorKind, Result};
use crate::interface::Program;
use crate::pack::{Artifact, Entry, Fit, Target, define_line};
use crate::sys::Scratch;

/// The values that the program's run-time defines have in every offline artifact.
pub(super) fn samples(program: &Program) -> Vec<String> {
    let parameters = program.parameters.iter();
    parameters.map(|p| p.sample.trim().to_owned()).collect()
}

/// The artifact for what a compiler made of [`text`] in `scratch`, with the program's options.
pub(super) fn binary(
    program: &Program,
    fit: Fit,
    producer: String,
    bytes: Vec<u8>,
    scratch: &Scratch,
) -> Artifact {
    let options = program.compiler_options().join(" ");
    Artifact {
        parameters: samples(program),
        hides_source: !reveals_source(&bytes, Some(scratch.path())),
        ..Artifact::new(Target::Binary { fit, options }, producer, bytes)
    }
}

/// The program's source, after lines that give its run-time defines their samples and set `macros`.
///
/// It has the whole guard, since a tool's own options may change anything.
pub(super) fn text(entry: &Entry, macros: &[(&str, Option<&str>)]) -> Result<String> {
    Ok(unguarded_text(entry, macros)? + entry.guard.text()?)
}

/// As [`text`], with no guard.
pub(super) fn unguarded_text(entry: &Entry, macros: &[(&str, Option<&str>)]) -> Result<String> {
    let source = entry.source().ok_or_else(|| {
        Error::new(ErrorKind::Pack, "its source was left out of the pack")
            .help("give `clforge compile` the sources too, or a pack that has them")
    })?;
    let parameters = entry.interface.parameters.iter();
    let parameters = parameters.map(|p| (p.head(), p.text(&p.sample)));
    let macros = macros.iter().map(|&(name, value)| (name.to_owned(), value));
    let mut text = String::new();
    for (head, value) in macros.chain(parameters) {
        // A pack may come from anywhere, so the name is checked even if it gets no value.
        let definition = define_line(&head, value.unwrap_or_default())?;
        let name = head.split('(').next().unwrap_or_default();
        text += &format!("#undef {name}\n");
        text.extend(value.map(|_| definition));
    }
    Ok(text + entry.unguarded(source.text()?)?)
}

/// Clang puts the name of its file beside each `annotate` attribute. So a text that may have one
/// loses the names in its line markers, unless its code asks for them.
pub(super) fn without_annotated_paths(text: String) -> String {
    if !["annotate(", "annotate (", "__annotate__"]
        .iter()
        .any(|it| text.contains(it))
        || text.contains("_FILE")
    {
        return text;
    }
    let lines = text
        .split_inclusive('\n')
        .map(|line| match line.split_once(" \"") {
            Some((marker, _)) if marker.starts_with("#line ") => format!("{marker}\n"),
            _ => line.to_owned(),
        });
    lines.collect()
}
