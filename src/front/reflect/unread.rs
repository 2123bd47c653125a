//! Finds the kernels that only another device than the profile has.

use super::all_of;
use crate::front::preprocess::{Preprocessed, Skipped};
use crate::front::profile::{self, Setting};
use crate::front::source::symbol::{KERNEL, OPEN_BRACE, OPEN_PAREN, RESERVED_KERNEL, VOID};
use crate::front::source::{SymbolMap, Token};
use crate::{front::Diagnostic, interface::Program, sys::text::words};

/// A place that seems to make a kernel, and that was not read.
#[derive(Default)]
pub(crate) struct Unread {
    /// The same in every reading.
    pub(crate) place: String,
    /// Its name, unless a macro makes that.
    pub(crate) kernel: Option<String>,
    /// What is likely to make a reading reach it.
    pub(crate) changes: Vec<Setting>,
    /// What to say if none does.
    pub(crate) warning: Option<Diagnostic>,
}

pub(crate) fn unread_kernels(output: &Preprocessed<'_>, program: &Program) -> Vec<Unread> {
    let mut found = Vec::new();
    if output.skipped.is_empty() && program.device_macros.is_empty() {
        return found;
    }
    let starters = starters(output);
    for text in output.skipped.iter().filter(|it| it.is_for_devices) {
        for (at, has_body) in starters.occurrences(text.tokens) {
            let name = name_after(output, &text.tokens[at..]);
            let is_known = match name {
                Some(name) => program.kernels.iter().any(|it| it.name == name),
                None => !has_body && !is_followed_by_void(&text.tokens[at..]),
            };
            if !is_known {
                found.push(in_text(output, text, text.tokens[at], name));
            }
        }
    }
    // A macro may make a kernel, or mark a function as one, on some devices and not here.
    for definition in output.macros.definitions.iter() {
        let name = definition.text.name.symbol;
        let makes = |body: &[Token]| !starters.occurrences(body).is_empty();
        let does_less =
            |here: &[Token]| !makes(here) || (has_brace(&definition.text.body) && !has_brace(here));
        if starters.get(name).is_some()
            && output.varies_by_device(name)
            && makes(&definition.text.body)
            && (output.macros.definition(name)).is_some_and(|it| does_less(&it.text.body))
        {
            found.push(Unread {
                place: output.symbols.text(name).to_owned(),
                ..Unread::default()
            });
        }
    }
    found
}

/// `kernel`, and each macro that has such a word in some definition, with whether it has a body too.
fn starters(output: &Preprocessed<'_>) -> SymbolMap<bool> {
    let mut starters = SymbolMap::new();
    starters.insert(KERNEL, false);
    starters.insert(RESERVED_KERNEL, false);
    // The second round is for macros that use later ones.
    for _ in 0..2 {
        for definition in output.macros.definitions.iter() {
            let (name, body) = (definition.text.name.symbol, &definition.text.body);
            for (_, has_body) in starters.occurrences(body) {
                let had_body = starters.get(name) == Some(true);
                starters.insert(name, had_body || has_body || has_brace(body));
            }
        }
    }
    starters
}

fn has_brace(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.symbol == OPEN_BRACE)
}

/// What follows the `void` of the declaration that starts these tokens.
fn after_void(tokens: &[Token]) -> Option<&[Token]> {
    let end = (tokens.iter()).position(|it| matches!(it.symbol, VOID | OPEN_BRACE))?;
    (tokens[end].symbol == VOID).then(|| &tokens[end + 1..])
}

fn is_followed_by_void(tokens: &[Token]) -> bool {
    after_void(tokens).is_some_and(|rest| !rest.is_empty())
}

/// The name in `kernel void NAME(`.
fn name_after<'a>(output: &Preprocessed<'a>, tokens: &[Token]) -> Option<&'a str> {
    let [name, open, ..] = after_void(tokens)? else {
        return None;
    };
    let text = output.symbols.text(name.symbol);
    let is_plain = !text.starts_with("__") && output.macros.history(name.symbol).next().is_none();
    (open.symbol == OPEN_PAREN && is_plain).then_some(text)
}

fn in_text(
    output: &Preprocessed<'_>,
    text: &Skipped<'_>,
    first: Token,
    name: Option<&str>,
) -> Unread {
    let (mut terms, mut changes) = (Vec::new(), Vec::new());
    for (term, _) in output.condition(text.group) {
        let open = || output.device_macros.iter().chain(&output.optional_defines);
        for word in words(&term).filter(|word| open().any(|it| it == word)) {
            let is_denied = [format!("!defined({word})"), format!("!defined {word}")]
                .iter()
                .any(|denial| term.contains(denial));
            changes.retain(|(other, _): &Setting| other != word);
            changes.push(
                if is_denied != term.starts_with("!(") && !word.contains("VERSION") {
                    (word.to_owned(), None)
                } else if let Some((_, rest)) = term.split_once(&format!("{word} == ")) {
                    (word.to_owned(), words(rest).next().map(str::to_owned))
                } else {
                    profile::defined(word)
                },
            );
        }
        terms.push(term);
    }
    let subject = name.map_or("a kernel".to_owned(), |name| format!("the kernel `{name}`"));
    let file = &output.inclusions[text.inclusion].name;
    let mut warning = Diagnostic::warning(format!("{subject} of `{file}` gets no binding"));
    if !terms.is_empty() {
        warning = warning.note(format!("it stands under `{}`", all_of(&terms)));
    }
    let warning = warning
        .note("no device macros were found that reach it, and leave the other kernels and their types as they are")
        .help("move it to a file of its own, with no condition");
    Unread {
        place: output.line_of(text.inclusion, first.offset),
        kernel: name.map(str::to_owned),
        changes,
        warning: Some(output.placed(text.inclusion, first.offset, warning)),
    }
}
