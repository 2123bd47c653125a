//! What the reports' text has in common. `{:#}` prints them in colour.

use std::fmt;

#[derive(Clone, Copy)]
pub(crate) enum Tone {
    Good,
    Doubtful,
    Bad,
    Heading,
}

/// `text` in its tone's colour, if the formatter asks for colour.
pub(crate) fn paint(f: &fmt::Formatter<'_>, tone: Tone, text: &str) -> String {
    let code = match tone {
        Tone::Good => "32",
        Tone::Doubtful => "33",
        Tone::Bad => "1;31",
        Tone::Heading => "1",
    };
    if f.alternate() {
        format!("\x1b[{code}m{text}\x1b[0m")
    } else {
        text.to_owned()
    }
}

/// A driver's or a user's string on one line, with nothing in it that steers a terminal.
pub(crate) fn line(text: &str) -> String {
    let mut shown = String::new();
    for c in text.chars() {
        if c.is_control() || c == '\u{feff}' {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// As [`line`], for text whose later lines go on at `indent`.
pub(crate) fn block(text: &str, indent: usize) -> String {
    let lines = text.trim_end().lines();
    let lines: Vec<_> = lines
        .map(|text| line(&text.replace('\t', "    ")))
        .collect();
    lines.join(&format!("\n{:indent$}", ""))
}

/// "1 device" or "2 devices".
pub(crate) fn count(number: impl ToString, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}
