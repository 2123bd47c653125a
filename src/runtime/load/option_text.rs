//! Reads the options of a load, for the macros that they define and for what would crash a driver.

use crate::drivers::Driver;
use crate::error::{Error, Result};

/// The options whose value may be the next word.
#[rustfmt::skip]
const TAKE_A_VALUE: [&str; 10] = [
    "-D", "-I", "-U", "-include", "-imacros", "-isystem", "-iquote", "-idirafter", "-Xclang", "-mllvm",
];

/// The words between spaces that are not quoted, and with `at_quotes` also between quotes.
pub(super) fn words(options: &str, at_quotes: bool) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let words = options.split(move |c: char| {
        is_quoted ^= c == '"';
        (c.is_ascii_whitespace() && !is_quoted) || (at_quotes && c == '"')
    });
    words.filter(|word| !word.is_empty())
}

/// Whether an option makes the compiler read a file that the source does not name.
pub(super) fn includes_a_file(options: &str) -> bool {
    let flags = words(options, true).filter(|word| word.starts_with('-'));
    let mut names = flags.map(|flag| flag.trim_start_matches('-'));
    names.any(|name| name.starts_with("include") || name.starts_with("imacros"))
}

/// A `#define` line for each `-D`.
pub(super) fn define_lines(options: &str) -> String {
    let mut words = words(options, false).map(|word| word.replace('"', ""));
    let mut lines = String::new();
    while let Some(word) = words.next() {
        let define = match word.strip_prefix("-D") {
            Some("") => words.next().unwrap_or_default(),
            Some(joined) => joined.to_owned(),
            None => continue,
        };
        let (name, value) = define.split_once('=').unwrap_or((&define, "1"));
        lines += &format!("#define {name} {value}\n");
    }
    lines
}

/// Refuses an option string that `driver` may not survive.
pub(super) fn check(options: &str, driver: &Driver) -> Result<()> {
    let is_odd = |quote: char| options.matches(quote).count() % 2 == 1;
    let (mut wants_value, mut stray) = (None, None);
    for word in words(options, driver.splits_options_at_quotes) {
        if wants_value.take().is_none() {
            wants_value = TAKE_A_VALUE.contains(&word).then_some(word);
            stray = stray.or((!word.starts_with('-') || word == "-").then_some(word));
        }
    }
    let problem = if options.contains('\0') {
        "they have a NUL".to_owned()
    } else if is_odd('"') || (driver.has_fragile_options && is_odd('\'')) {
        "a quote is never closed".to_owned()
    } else if let Some(word) = wants_value {
        format!("`{word}` needs a value")
    } else if let Some(word) = stray.filter(|_| driver.has_fragile_options) {
        format!("`{word}` is not an option")
    } else {
        return Ok(());
    };
    let message = format!("cannot use the build options {options:?}: {problem}");
    Err(Error::config(message).help("give a macro's value with `define`, which needs no quoting"))
}
