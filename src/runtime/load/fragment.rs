//! Code that is given at run time.

use crate::error::{Error, ErrorKind, Result};

/// Code for a place that `Build::splice` declared. The default is the sample.
///
/// Text converts to one that is named after its place.
///
/// ```
/// let curve = clforge::Fragment::new("curve.cl", "float curve(float x) { return x * x; }");
/// let options = clforge::LoadOptions::new().splice("CURVE", curve);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fragment {
    /// Each with its name, unless that is the place's.
    parts: Vec<(Option<String>, String)>,
}

impl Fragment {
    /// Code that a driver's log calls `name`, with lines counted from its own start.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::default().join(name, text)
    }

    /// Appends code that has a name and lines of its own.
    #[must_use]
    pub fn join(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.parts.push((Some(name.into()), text.into()));
        self
    }

    pub(super) fn is_sample(&self) -> bool {
        self.parts.is_empty()
    }

    pub(super) fn code(&self, place: &str) -> Result<String> {
        let mut code = String::new();
        for (name, text) in &self.parts {
            let name = name.as_deref().unwrap_or(place);
            refuse_nul(&format!("`{name}`"), text)?;
            let text = text.strip_prefix('\u{feff}').unwrap_or(text);
            // The blank line keeps a final backslash from swallowing what follows.
            code += &format!("{}{text}\n\n", line_marker(name));
        }
        Ok(code)
    }
}

impl<T: Into<String>> From<T> for Fragment {
    fn from(text: T) -> Self {
        let parts = vec![(None, text.into())];
        Self { parts }
    }
}

/// A driver would stop at one, and never see the guard.
pub(super) fn refuse_nul(subject: &str, text: &str) -> Result<()> {
    let Some((before, _)) = text.split_once('\0') else {
        return Ok(());
    };
    let line = before.split('\n').count();
    let message = format!("{subject} has a NUL in line {line}");
    Err(Error::new(ErrorKind::Source, message))
}

/// Tells a compiler that the next line is the first of `file`.
pub(super) fn line_marker(file: &str) -> String {
    let file = file.replace('\\', "/");
    let file = file.replace(|c: char| c == '"' || c == '?' || c.is_control(), "_");
    format!("#line 1 \"{file}\"\n")
}
