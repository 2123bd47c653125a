//! Users' comments and names as documentation that stays text: no doctest, link or HTML.

use super::code::Code;

/// Writes the user's `comment`, if there is one, and then our own `fact`, which is Markdown.
pub(super) fn write(code: &mut Code, comment: &str, fact: &str) {
    let comment = comment.trim();
    if !comment.is_empty() {
        for line in comment.split('\n') {
            code.line(format!("/// {}", escape(line)).trim_end());
        }
        code.line("///");
    }
    for line in fact.lines() {
        code.line(format!("/// {line}").trim_end());
    }
}

/// Any text as a Markdown code span on one line.
pub(super) fn span(text: &str) -> String {
    format!("`{}`", one_line(text).replace('`', "'"))
}

/// Drops what would end a comment line, make an indented code block, or reorder text on screen.
pub(super) fn one_line(text: &str) -> String {
    let is_gap = |c: char| {
        c.is_whitespace()
            || c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let words: Vec<_> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// Escapes a line's markup, apart from lists and simple code spans.
fn escape(line: &str) -> String {
    let line = one_line(line);
    let keep_spans = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
    let (mut escaped, mut in_span) = (String::new(), false);
    for c in line.chars() {
        if c == '`' && keep_spans {
            in_span = !in_span;
        } else if !in_span && matches!(c, '`' | '~' | '\\' | '*' | '#' | '[' | ']' | '<' | '>') {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
