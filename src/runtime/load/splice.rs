//! Code that fills a named place when a program is loaded.

use super::LoadOptions;
use super::text::line_marker;
use crate::error::{Error, Result};
use crate::interface::lines::{PLACE_START, place_end};
use crate::pack::Entry;

/// Code for a place that `Build::splice` declared. The default is the sample.
///
/// Text converts to one that is named after its place.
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

    fn code(&self, place: &str) -> Result<String> {
        let mut code = String::new();
        for (name, text) in &self.parts {
            let name = name.as_deref().unwrap_or(place);
            super::text::refuse_nul(&format!("`{name}`"), text)?;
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

/// The names of an entry's places, as often as each stands.
fn places(entry: &Entry) -> Result<Vec<&str>> {
    let source = entry.source().map_or(Ok(""), |it| it.text())?;
    Ok(Vec::from_iter(
        source.lines().filter_map(|it| it.strip_prefix(PLACE_START)),
    ))
}

/// Refuses code for a place that no program has.
pub(crate) fn check_places(entries: &[Entry], options: &LoadOptions) -> Result<()> {
    for (place, _) in options
        .fragments
        .iter()
        .filter(|(_, it)| !it.parts.is_empty())
    {
        let known = entries.iter().map(places).collect::<Result<Vec<_>>>()?;
        if !known.concat().contains(&place.as_str()) {
            let message = format!("`{place}` is not a place in the source that is being loaded");
            return Err(Error::config(message)
                .help("declare it with `splice` in `build.rs`, and ship the source"));
        }
    }
    Ok(())
}

/// The options with the text that their fragments make, if the entry has a place for one.
pub(crate) fn spliced(entry: &Entry, options: &LoadOptions) -> Result<Option<LoadOptions>> {
    let mut edited = None;
    for (place, fragment) in &options.fragments {
        let Some(source) = entry.source().filter(|_| !fragment.parts.is_empty()) else {
            continue;
        };
        if places(entry)?.contains(&place.as_str()) {
            let text = edited.as_deref().or(options.text.as_deref());
            let text = text
                .map_or_else(|| source.text(), Ok)?
                .replace("\r\n", "\n");
            edited = Some(filled(&text, place, &fragment.code(place)?)?);
        }
    }
    Ok(edited.map(|text| options.clone().text(text)))
}

fn filled(text: &str, place: &str, code: &str) -> Result<String> {
    let (start, end) = (format!("{PLACE_START}{place}\n"), place_end(place));
    let (mut result, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(&start)
        && let Some((_, after)) = after.split_once(&end)
    {
        result.extend([before, code]);
        rest = after;
    }
    if rest.len() == text.len() {
        return Err(
            Error::config(format!("the edited text has lost the place `{place}`"))
                .help("start from what `Programs::source` gives, and keep its comments"),
        );
    }
    Ok(result + rest)
}
