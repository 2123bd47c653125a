//! Splits text into preprocessing tokens.

use super::{Kind, Symbols, Token, decode::is_blank};
use std::ops::Range;

#[derive(Default)]
pub(super) struct Lexed {
    pub(super) tokens: Vec<Token>,
    /// The tokens of each line that starts with `#`, and the offset after that line.
    pub(super) directives: Vec<(Range<usize>, u32)>,
    /// Blanks between tokens that not every driver would take as such.
    pub(super) odd_blanks: Vec<Range<usize>>,
    pub(super) unclosed_comment: Option<u32>,
}

/// Lexes text that ends with a line feed, which is why looking ahead needs no bounds test.
pub(super) fn lex(text: &str, symbols: &Symbols) -> Lexed {
    let mut interner = symbols.interner();
    let mut lexed = Lexed::default();
    let (bytes, length) = (text.as_bytes(), text.len());
    let (mut at, mut spaced) = (0, false);
    let mut line_start = 0;
    while at < length {
        let start = at;
        match bytes[at] {
            b' ' | b'\t' => at += 1,
            b'\n' => {
                at += 1;
                let count = lexed.tokens.len();
                if line_start < count && lexed.tokens[line_start].symbol == super::symbol::HASH {
                    lexed.directives.push((line_start..count, at as u32));
                }
                line_start = count;
            }
            b'/' if bytes[at + 1] == b'/' => {
                while bytes[at] != b'\n' {
                    at += 1;
                }
            }
            b'/' if bytes[at + 1] == b'*' => {
                at += 2;
                while at + 1 < length && !(bytes[at] == b'*' && bytes[at + 1] == b'/') {
                    at += 1;
                }
                if at + 1 < length {
                    at += 2;
                } else {
                    lexed.unclosed_comment = Some(start as u32);
                }
            }
            ..b' ' | 0x80.. if is_blank(character_at(text, at)) => {
                at += character_at(text, at).len_utf8();
                lexed.odd_blanks.push(start..at);
            }
            _ => {
                let (kind, end) = scan(text, at);
                let symbol = match end - start {
                    1 => bytes[start] as u32,
                    _ => interner.intern(without_digraph(kind, &text[start..end])),
                };
                let token = Token::new(kind, symbol, start as u32);
                lexed.tokens.push(Token { spaced, ..token });
                (at, spaced) = (end, false);
                continue;
            }
        }
        spaced = true;
    }
    lexed
}

/// The token that `text` spells, if it spells exactly one.
pub(crate) fn single_token(text: &str, symbols: &Symbols) -> Option<Token> {
    let (kind, end) = scan(&format!("{text}\n"), 0);
    let whole = end == text.len() && kind != Kind::Stray;
    whole.then(|| Token::new(kind, symbols.intern(without_digraph(kind, text)), 0))
}

fn character_at(text: &str, at: usize) -> char {
    text[at..].chars().next().unwrap_or('\n')
}

fn without_digraph(kind: Kind, text: &str) -> &str {
    match (kind, text.as_bytes()) {
        (Kind::Punctuator, b"<:") => "[",
        (Kind::Punctuator, b":>") => "]",
        (Kind::Punctuator, b"<%") => "{",
        (Kind::Punctuator, b"%>") => "}",
        (Kind::Punctuator, b"%:") => "#",
        (Kind::Punctuator, b"%:%:") => "##",
        _ => text,
    }
}

/// The kind and the end of the token at `at`.
fn scan(text: &str, at: usize) -> (Kind, usize) {
    let bytes = text.as_bytes();
    match bytes[at] {
        b'L' if matches!(bytes[at + 1], b'"' | b'\'') => quoted(bytes, at + 1),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => (Kind::Name, word_end(text, at)),
        b'0'..=b'9' => (Kind::Number, number_end(text, at)),
        b'.' if bytes[at + 1].is_ascii_digit() => (Kind::Number, number_end(text, at)),
        b'"' | b'\'' => quoted(bytes, at),
        b'(' | b')' | b',' | b';' | b'[' | b']' | b'{' | b'}' | b'?' | b'~' => {
            (Kind::Punctuator, at + 1)
        }
        b'@' | b'`' | b'\\' | ..=b' ' | 0x7f.. => match character_at(text, at) {
            letter if letter.is_alphabetic() => (Kind::Name, word_end(text, at)),
            other => (Kind::Stray, at + other.len_utf8()),
        },
        _ => (Kind::Punctuator, at + operator_length(&bytes[at..])),
    }
}

fn word_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    loop {
        match bytes[at] {
            b'a'..=b'z' | b'_' | b'0'..=b'9' | b'A'..=b'Z' | b'$' => at += 1,
            0x80.. if character_at(text, at).is_alphanumeric() => {
                at += character_at(text, at).len_utf8();
            }
            _ => return at,
        }
    }
}

fn number_end(text: &str, mut at: usize) -> usize {
    let bytes = text.as_bytes();
    loop {
        at = word_end(text, at);
        match bytes[at] {
            b'.' => at += 1,
            b'+' | b'-' if matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P') => at += 1,
            _ => return at,
        }
    }
}

fn quoted(bytes: &[u8], start: usize) -> (Kind, usize) {
    let quote = bytes[start];
    let mut at = start + 1;
    loop {
        match bytes[at] {
            b'\n' => return (Kind::Stray, at),
            b'\\' if bytes[at + 1] != b'\n' => at += 2,
            b'"' if quote == b'"' => return (Kind::String, at + 1),
            b'\'' if quote == b'\'' => return (Kind::Character, at + 1),
            _ => at += 1,
        }
    }
}

fn operator_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'%', b':', b'%', b':', ..] => 4,
        [b'.', b'.', b'.', ..] | [b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..] => 3,
        [b'.' | b':' | b'#', b'=', ..] => 1,
        [_, b'=', ..]
        | [b'-' | b':' | b'%', b'>', ..]
        | [b'<', b':' | b'%', ..]
        | [b'%', b':', ..] => 2,
        [
            first @ (b'+' | b'-' | b'<' | b'>' | b'&' | b'|' | b'#'),
            second,
            ..,
        ] if first == second => 2,
        _ => 1,
    }
}
