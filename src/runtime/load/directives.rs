//! The directives of a text that is given at run time, where there is no front end to read it.

use crate::sys::text::is_in_name;

/// Each directive as its keyword and the rest of its line, however C lets it be spelled.
pub(super) fn read(text: &str) -> Vec<(String, String)> {
    let mut text = text.to_owned();
    for (from, to) in [
        ("??=", "#"),
        ("%:", "#"),
        ("??/", "\\"),
        ("\r\n", "\n"),
        ("\r", "\n"),
    ] {
        text = text.replace(from, to);
    }
    // Compilers forgive blanks between a backslash and the end of its line.
    let lines = text.split_inclusive('\n');
    let text: String = lines
        .map(|line| line.trim_end().strip_suffix('\\').unwrap_or(line))
        .collect();
    let code = without_comments(&text);
    let directives = code.lines().filter_map(|line| {
        let line = line.trim_start().strip_prefix('#')?;
        let (keyword, rest) = first_name(line);
        Some((keyword.to_owned(), rest.to_owned()))
    });
    directives.collect()
}

/// The name that a text starts with, and what follows it.
pub(super) fn first_name(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()))
}

fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some(start) = text.find(['/', '"', '\'']) {
        let (before, rest) = text.split_at(start);
        let (kept, length) = match rest.get(..2) {
            Some("//") => (" ", rest.find('\n').unwrap_or(rest.len())),
            Some("/*") => (" ", rest[2..].find("*/").map_or(rest.len(), |end| end + 4)),
            _ if rest.starts_with('/') => ("/", 1),
            _ => (&rest[..literal_length(rest)], literal_length(rest)),
        };
        code.extend([before, kept]);
        text = &rest[length..];
    }
    code + text
}

/// The length of the string or character that `text` starts with, or of its line if it is not closed.
fn literal_length(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while at < bytes.len() && bytes[at] != b'\n' && bytes[at] != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(at + 1)
}
