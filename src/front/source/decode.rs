//! From bytes to the text that the lexer reads.

const TRIGRAPHS: [(&str, &str); 9] = [
    ("??=", "#"),
    ("??/", "\\"),
    ("??'", "^"),
    ("??(", "["),
    ("??)", "]"),
    ("??!", "|"),
    ("??<", "{"),
    ("??>", "}"),
    ("??-", "~"),
];

/// Reads UTF-8, or UTF-16 with a byte-order mark. Other bytes become U+FFFD, which is harmless in
/// a comment and an error in code.
pub(super) fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes).into_owned(),
    }
}

/// Does C's first two phases of translation. Gives text whose lines all end in `\n`, and the
/// offsets in it at which a backslash joined two lines.
pub(super) fn logical_lines(text: &str) -> (String, Vec<u32>) {
    let mut text = text.trim_start_matches('\u{feff}').to_owned();
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    if text.split('?').skip(1).any(str::is_empty) {
        for (trigraph, meaning) in TRIGRAPHS {
            text = text.replace(trigraph, meaning);
        }
    }
    if !text.ends_with('\n') {
        text.push('\n');
    }
    let mut joined = String::with_capacity(text.len());
    let mut splices = Vec::new();
    let mut rest = text.as_str();
    while let Some((before, after)) = rest.split_once('\\') {
        joined.push_str(before);
        // Compilers forgive blanks between the backslash and the end of the line.
        match after.trim_start_matches(is_blank).strip_prefix('\n') {
            Some(next_line) => {
                splices.push(joined.len() as u32);
                rest = next_line;
            }
            None => {
                joined.push('\\');
                rest = after;
            }
        }
    }
    joined.push_str(rest);
    if !rest.ends_with('\n') {
        joined.push('\n');
    }
    (joined, splices)
}

/// White space within a line, with the invisible characters that editors and web pages leave.
pub(super) fn is_blank(character: char) -> bool {
    matches!(character, '\u{1a}' | '\u{200b}' | '\u{2060}' | '\u{feff}')
        || (character != '\n' && character.is_whitespace())
}
