//! Users' comments and names as documentation that stays text: no doctest, link or HTML.

use super::code::Code;

/// Writes the user's `comment`, if there is one, and our own `fact`, which is Markdown. The
/// comment's sections, such as `# Safety`, come last.
pub(super) fn write(code: &mut Code, comment: &str, fact: &str) {
    let (mut is_started, mut fact) = (false, Some(fact));
    let mut write_fact = |code: &mut Code, is_started: bool| {
        let Some(fact) = fact.take() else { return };
        if is_started && !code.ends_with("///\n") {
            code.line("///");
        }
        for line in fact.lines() {
            code.line(format!("/// {line}").trim_end());
        }
    };
    for line in comment.trim().lines() {
        if let Some(title) = heading(line) {
            write_fact(code, is_started);
            if !code.ends_with("///\n") {
                code.line("///");
            }
            code.line(&format!("/// # {}", escape(title)));
        } else {
            code.line(format!("/// {}", escape(line)).trim_end());
        }
        is_started = true;
    }
    write_fact(code, is_started);
}

/// The title in a line such as `# Safety`. A directive in a comment starts in lower case.
fn heading(line: &str) -> Option<&str> {
    let title = line
        .strip_prefix('#')?
        .trim_start_matches('#')
        .strip_prefix(' ')?;
    title.starts_with(char::is_uppercase).then_some(title)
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
pub(super) fn escape(line: &str) -> String {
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
