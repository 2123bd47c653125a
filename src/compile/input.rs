//! What an offline compiler is given for a program.

use crate::error::{Error, ErrorKind, Result};
use crate::interface::Program;
use crate::pack::{Artifact, Blob, Entry, Fit, Target};

/// The values that the program's parameters have in every offline artifact.
pub(super) fn samples(program: &Program) -> Vec<String> {
    let parameters = program.parameters.iter();
    parameters.map(|p| p.sample.clone()).collect()
}

/// All that an artifact of this program depends on, apart from its compiler.
pub(super) fn fingerprint(entry: &Entry) -> String {
    format!("{} {:?}", entry.content, entry.interface.parameters)
}

/// The language version and the program's own options.
pub(super) fn options(program: &Program) -> Vec<String> {
    let language = format!("-cl-std=CL{}", program.language);
    [&[language], &program.options[..]].concat()
}

/// The artifact for what a compiler made of [`text`] with [`options`].
pub(super) fn binary(program: &Program, fit: Fit, producer: String, bytes: Vec<u8>) -> Artifact {
    let options = options(program).join(" ");
    Artifact {
        target: Target::Binary { fit, options },
        producer,
        assumptions: Vec::new(),
        parameters: samples(program),
        discreet: false,
        blob: Blob::new(bytes),
    }
}

/// The program's source, after lines that give its parameters their samples and set `macros`.
///
/// Macros go in the text because tools disagree about quoting in option strings.
pub(super) fn text(entry: &Entry, macros: &[(&str, Option<&str>)]) -> Result<String> {
    let source = entry.source().ok_or_else(|| {
        Error::new(ErrorKind::Pack, "its source was left out of the pack")
            .help("give `clforge compile` the sources too, or a pack that has them")
    })?;
    let parameters = entry.interface.parameters.iter();
    let parameters = parameters.map(|p| (p.name.as_str(), Some(p.sample.as_str())));
    let mut text = String::new();
    for (name, value) in macros.iter().copied().chain(parameters) {
        text += &directives(name, value)?;
    }
    Ok(text + source.text()?)
}

fn directives(name: &str, value: Option<&str>) -> Result<String> {
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let spills = |text: &str| {
        text.contains(['\n', '\r']) || text.contains("/*") || text.trim_end().ends_with('\\')
    };
    if !is_name || value.is_some_and(spills) {
        let message = format!("{name:?} cannot be defined as {:?}", value.unwrap_or(""));
        return Err(Error::new(ErrorKind::Config, message)
            .help("a define needs an identifier, and a value on one line with no comment"));
    }
    Ok(match value {
        Some(value) => format!("#undef {name}\n#define {name} {value}\n"),
        None => format!("#undef {name}\n"),
    })
}
