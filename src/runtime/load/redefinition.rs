//! Refuses edits and options that give an exported macro a meaning which the checks after the guard
//! would not see: one for only a part of the text, or one that differs from use to use.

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

/// `text` is edited source, or else `#define` lines for options, which the prelude overrides.
pub(super) fn check(entry: &Entry, text: &str, is_edit: bool) -> Result<()> {
    let Some(source) = entry.source() else {
        return Ok(());
    };
    let (before, after) = (histories(entry.body(source.text()?)?), histories(text));
    let (prelude, none) = (histories(entry.prelude.text()?), History::default());
    for constant in constants::read(entry.constants.text()?) {
        let [before, after, prelude] =
            [&before, &after, &prelude].map(|all| all.get(constant.name).unwrap_or(&none));
        let is_known = |body| before.bodies.contains(body) || prelude.bodies.contains(body);
        let may_change = constant.ty.is_some()
            && after.bodies.len() <= before.bodies.len().max(1)
            && (prelude.bodies.is_empty() || !is_edit);
        let is_checkable = |body| is_known(body) || (may_change && is_literal(body));
        if after.undefs > before.undefs || !after.bodies.iter().all(is_checkable) {
            let what = if is_edit {
                "the edited text"
            } else {
                "an option"
            };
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
    let inner = body.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let text = inner.unwrap_or(body.trim_start_matches('-'));
    let is_operator = |c: char| !is_in_name(c) && !".()".contains(c);
    let is_number = |word: &str| !word.starts_with(|c: char| !c.is_ascii_digit() && c != '.');
    let has_one_meaning = inner.is_some() || !text.contains(is_operator);
    has_one_meaning && !text.contains(['(', ')']) && text.split(is_operator).all(is_number)
}

fn histories(text: &str) -> HashMap<String, History> {
    let spellings = [
        ("??=", "#"),
        ("%:", "#"),
        ("??/", "\\"),
        ("\r\n", "\n"),
        ("\r", "\n"),
        ("\\\n", ""),
    ];
    let text = spellings
        .iter()
        .fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    let mut histories = HashMap::<_, History>::new();
    for line in without_comments(&text).lines() {
        let directive = line.trim_start().strip_prefix('#').unwrap_or_default();
        let (keyword, rest) = directive
            .trim()
            .split_once(char::is_whitespace)
            .unwrap_or_default();
        let rest = rest.trim_start();
        let (name, body) = rest.split_at(rest.find(|c| !is_in_name(c)).unwrap_or(rest.len()));
        let history = histories.entry(name.to_owned()).or_default();
        let body = body.split_whitespace().collect();
        match keyword {
            "undef" => history.undefs += 1,
            "define" if !history.bodies.contains(&body) => history.bodies.push(body),
            _ => {}
        }
    }
    histories
}

fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(start) = text.find(['/', '"']) {
        let (before, rest) = text.split_at(start);
        let line_end = rest.find('\n').unwrap_or(rest.len());
        let (kept, length) = match rest.get(..2) {
            Some("//") => (" ", line_end),
            Some("/*") => (" ", rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
            _ if rest.starts_with('/') => ("/", 1),
            _ => ("\"", rest[1..line_end].find('"').map_or(1, |end| end + 2)),
        };
        code.extend([before, kept]);
        text = &rest[length..];
    }
    code + text
}
