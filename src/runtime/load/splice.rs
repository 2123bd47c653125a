//! Fills the named places of a program when it is loaded.

use super::LoadOptions;
use crate::error::{Error, Result};
use crate::interface::lines::{PLACE_START, place_end};
use crate::pack::Entry;

/// The names of an entry's places, as often as each stands.
fn places(entry: &Entry) -> Result<Vec<&str>> {
    let source = entry.source().map_or(Ok(""), |it| it.text())?;
    Ok(Vec::from_iter(
        source.lines().filter_map(|it| it.strip_prefix(PLACE_START)),
    ))
}

/// Refuses code for a place that no program has.
pub(crate) fn check_places(entries: &[Entry], options: &LoadOptions) -> Result<()> {
    for (place, _) in options.fragments.iter().filter(|(_, it)| !it.is_sample()) {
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
        let Some(source) = entry.source().filter(|_| !fragment.is_sample()) else {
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
