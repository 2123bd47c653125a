//! Refuses edits and options that give an exported macro a meaning which the checks after the guard
//! would not see: one for only a part of the text, or one that differs from use to use.

use super::directives;
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Entry, constants};
use crate::sys::text::is_in_name;
use std::collections::HashMap;

/// What a text's directives do to one macro.
#[derive(Default)]
struct History {
    /// Each distinct definition, without its spaces.
    bodies: Vec<String>,
    undefs: usize,
}

/// `text` is the edited source if it `is_edit`, and else a `#define` line for each `-D` option.
pub(super) fn check(entry: &Entry, text: &str, is_edit: bool) -> Result<()> {
    let Some(source) = entry.source() else {
        return Ok(());
    };
    let (before, after) = (histories(entry.body(source.text()?)?), histories(text));
    let (prelude, none) = (histories(entry.prelude.text()?), History::default());
    let what = if is_edit {
        "the edited text"
    } else {
        "an option"
    };
    let program = &entry.interface;
    let mut names = Vec::from_iter(program.kernels.iter().map(|it| &*it.name));
    for record in &program.records {
        let spelling = record.spelling.as_deref();
        names.extend(spelling.and_then(|it| it.rsplit(' ').next()));
        names.extend(record.fields.iter().map(|it| &*it.name));
    }
    // The checks would then be of something else.
    for name in names {
        let is_defined =
            |all: &HashMap<String, History>| all.get(name).is_some_and(|it| !it.bodies.is_empty());
        if is_defined(&after) && !is_defined(&before) && !is_defined(&prelude) {
            let message = format!("{what} does not match its bindings: it makes `{name}` a macro");
            return Err(Error::new(ErrorKind::Load, message).help("give the macro another name"));
        }
    }
    for constant in constants::read(entry.constants.text()?) {
        let [before, after, prelude] =
            [&before, &after, &prelude].map(|all| all.get(constant.name).unwrap_or(&none));
        let is_old = |body| before.bodies.contains(body) || prelude.bodies.contains(body);
        // A new definition is checked at the end of the text, so it must hold throughout. The
        // build's own define comes before an edit, and replaces an option.
        let is_macro = constant.ty.is_some();
        let is_only_definition = after.bodies.len() <= before.bodies.len().max(1)
            && (prelude.bodies.is_empty() || !is_edit);
        let is_allowed =
            |body| is_old(body) || (is_macro && is_only_definition && is_literal(body));
        if after.undefs > before.undefs || !after.bodies.iter().all(is_allowed) {
            let message = format!(
                "{what} does not match its bindings: it defines the constant `{}` anew",
                constant.name
            );
            return Err(Error::new(ErrorKind::Load, message)
                .help("make it a run-time define if it must differ"));
        }
    }
    Ok(())
}

/// Whether a definition is one number, or numbers and operators in one pair of parentheses.
fn is_literal(body: &str) -> bool {
    let is_number = |word: &str| {
        let is_hexadecimal = word.contains(['x', 'X']);
        let signs = if is_hexadecimal {
            ["p-", "p+"]
        } else {
            ["e-", "e+"]
        };
        let word = word
            .to_lowercase()
            .replace(signs[0], "")
            .replace(signs[1], "");
        !word.starts_with(|c: char| !c.is_ascii_digit() && c != '.')
            && word.chars().all(|c| is_in_name(c) || c == '.')
    };
    match body.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
        Some(inner) => inner.split(|c| "+-*/%<>&|^~".contains(c)).all(is_number),
        None => is_number(body.trim_start_matches('-')),
    }
}

fn histories(text: &str) -> HashMap<String, History> {
    let mut histories = HashMap::<_, History>::new();
    for (keyword, rest) in directives::read(text) {
        let (name, body) = directives::first_name(&rest);
        let history = histories.entry(name.to_owned()).or_default();
        let body = body.split_whitespace().collect();
        match &*keyword {
            "undef" => history.undefs += 1,
            "define" if !history.bodies.contains(&body) => history.bodies.push(body),
            _ => {}
        }
    }
    histories
}
