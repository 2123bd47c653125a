//! Text for people and shells, and patterns for names.

use std::fmt;

#[derive(Clone, Copy)]
pub(crate) enum Tone {
    Good,
    Doubtful,
    Bad,
    Heading,
}

/// `text` in its tone's colour, if the formatter asks for colour with `{:#}`.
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

/// A driver's or a user's string on one line, with control characters escaped.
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

/// Whether a character can stand in a name of OpenCL C.
pub(crate) fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The names and numbers in a text.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_name(c)).filter(|it| !it.is_empty())
}

/// What follows the first `sign` in some bytes. A sign has two bytes or more.
pub(crate) fn after<'a>(mut bytes: &'a [u8], sign: &[u8]) -> Option<&'a [u8]> {
    // This search is compiled into the standard library, and so is fast in a build script too.
    while let Ok(1..) = std::io::BufRead::skip_until(&mut bytes, sign[0]) {
        if bytes.starts_with(&sign[1..]) {
            return Some(&bytes[sign.len() - 1..]);
        }
    }
    None
}

/// Names as a list in a sentence, each in backticks.
pub(crate) fn quoted(names: &[impl AsRef<str>]) -> String {
    let mut list = Vec::new();
    for name in names {
        list.push(format!("`{}`", name.as_ref().escape_debug()));
    }
    list.join(", ")
}

/// One word of a POSIX shell's command, escaped as pkg-config escapes it. The `shlex` crate would
/// quote every `-DNAME=VALUE`, and `$(…)` passes such quotes on.
pub(crate) fn shell_word(word: &str) -> String {
    let escape = |c: char| match c {
        '\n' => "'\n'".to_owned(),
        c if c.is_alphanumeric() || "+,-./:=@_".contains(c) => c.to_string(),
        c => format!("\\{c}"),
    };
    word.chars().map(escape).collect()
}

/// Whether `pattern` covers all of `text`, ignoring case, with `*` for any run of characters.
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    // No name has a NUL, so nothing stands for a single character.
    wildmatch::WildMatchPattern::<'*', '\0'>::new_case_insensitive(pattern).matches(text)
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_pattern_covers_the_whole_name() {
        for pattern in ["*", "GFX1030", "gfx*", "*1030", "g*x*3*", "gfx1030*"] {
            assert!(matches(pattern, "gfx1030"), "{pattern}");
        }
        for pattern in ["", "gfx103", "fx*", "*103", "gfx10*030", "*3*1*", "gfx103?"] {
            assert!(!matches(pattern, "gfx1030"), "{pattern}");
        }
    }
}
