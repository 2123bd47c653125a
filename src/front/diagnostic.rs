//! Errors and warnings, printed as rustc prints its own.

use super::limits;
use crate::error::{Error, ErrorKind};
use crate::sys::text::count;
use std::fmt;
use std::hash::{Hash, Hasher};

/// An error or a warning about kernel source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Diagnostic {
    pub(super) is_error: bool,
    pub(super) message: String,
    pub(super) place: Option<Location>,
    /// What to print beside the carets.
    pub(super) label: String,
    pub(super) notes: Vec<String>,
    pub(super) help: Option<String>,
    pub(super) chain: Chain,
}

/// The includes that lead to a place, innermost first. All chains are equal, so that a fault in a
/// shared header is one diagnostic however many programs meet it.
#[derive(Clone, Debug, Default, Eq)]
pub(super) struct Chain(pub(super) Vec<String>);

impl PartialEq for Chain {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Chain {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// A stretch of one line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Location {
    pub(super) file: String,
    /// Both count from 1, the column in characters.
    pub(super) line: u32,
    pub(super) column: u32,
    /// The line's text in front of the stretch, in it, and after it.
    pub(super) excerpt: [String; 3],
}

impl Diagnostic {
    pub(super) fn error(message: impl Into<String>) -> Self {
        Self {
            is_error: true,
            ..Self::warning(message)
        }
    }

    pub(super) fn warning(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            ..Self::default()
        }
    }

    pub(super) fn too_deep(what: &str) -> Self {
        let limit = limits::NESTING;
        Self::error(format!("{what} nests deeper than the limit of {limit}"))
    }

    pub(super) fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    pub(super) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(super) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn is_error(&self) -> bool {
        self.is_error
    }
}

/// Text from a file, made safe for a terminal and easy to align under.
fn printable(text: &str) -> String {
    text.replace('\t', "    ")
        .replace(char::is_control, "\u{fffd}")
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.is_error { "error" } else { "warning" };
        write!(f, "{level}: {}", printable(&self.message))?;
        let line = self.place.as_ref().map_or(0, |place| place.line);
        let number = line.to_string();
        let margin = " ".repeat(number.len());
        if let Some(place) = &self.place {
            let file = printable(&place.file);
            let [before, marked, after] = place.excerpt.each_ref().map(|text| printable(text));
            let indent = " ".repeat(before.chars().count());
            let carets = "^".repeat(marked.chars().count().max(1));
            let line = format!("{number} | {before}{marked}{after}");
            let mark = format!("{margin} | {indent}{carets} {}", printable(&self.label));
            write!(f, "\n{margin}--> {file}:{number}:{}", place.column)?;
            write!(f, "\n{margin} |\n{}\n{}", line.trim_end(), mark.trim_end())?;
        }
        for note in &self.notes {
            write!(f, "\n{margin} = note: {}", printable(note))?;
        }
        for place in &self.chain.0 {
            write!(f, "\n{margin} = note: included from {}", printable(place))?;
        }
        match &self.help {
            Some(help) => write!(f, "\n{margin} = help: {}", printable(help)),
            None => Ok(()),
        }
    }
}

/// One error that shows all `texts`, of which `errors` are errors in kernel source.
pub(crate) fn source_errors(errors: usize, texts: &[String]) -> Error {
    let texts: Vec<_> = texts.iter().map(|text| text.trim_end()).collect();
    let (errors, texts) = (count(errors, "error"), texts.join("\n\n"));
    Error::new(
        ErrorKind::Source,
        format!("the kernels have {errors}\n\n{texts}"),
    )
}
