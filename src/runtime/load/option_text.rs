//! Build options that would crash a driver instead of getting an error from it.

use crate::drivers::Driver;
use crate::error::{Error, Result};

/// The options whose value may be the next word.
#[rustfmt::skip]
const TAKE_A_VALUE: [&str; 10] = [
    "-D", "-I", "-U", "-include", "-imacros", "-isystem", "-iquote", "-idirafter", "-Xclang", "-mllvm",
];

/// Refuses an option string that `driver` may not survive.
pub(super) fn check(options: &str, driver: &Driver) -> Result<()> {
    let is_odd = |quote: char| options.matches(quote).count() % 2 == 1;
    let mut is_quoted = false;
    let words = options.split(|c: char| {
        is_quoted ^= c == '"';
        c.is_ascii_whitespace() && !is_quoted
    });
    let (mut wants_value, mut stray) = (None, None);
    for word in words.filter(|word| !word.is_empty()) {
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
