//! Puts vendors' messages at the user's file and line, in the form that clang's have.

use crate::error::{Error, ErrorKind};
use crate::interface::{GUARD_FILE, broken_assumptions, lines::origin};
use crate::toolchain::{findings, undefined::demangled};
use crate::{pack::Entry, sys::text::words};

/// The error for a program whose `text` a tool refused with `log`.
pub(super) fn rejection(entry: &Entry, text: &str, log: &str) -> Error {
    let start = format!("{}:1", entry.interface.file);
    let mut message = String::new();
    for assumption in broken_assumptions(entry.guard.text().unwrap_or_default(), log) {
        message += &format!(
            "{start}: error: on this GPU it does not match its bindings, which assume that {assumption}\n"
        );
    }
    let mut placed = findings(log);
    // The guard repeats a mistake in a signature.
    if placed
        .iter()
        .any(|it| it.is_error && !it.text.starts_with(GUARD_FILE))
    {
        placed.retain(|it| !it.text.starts_with(GUARD_FILE));
    }
    if message.is_empty() && placed.iter().any(|it| it.is_error) {
        message.extend(placed.into_iter().map(|it| it.text + "\n"));
    }
    if message.is_empty() {
        // An assembler or a linker knows no lines, but names a function.
        let is_error = |line: &&str| line.contains("error") || line.contains("fatal");
        let errors = log
            .lines()
            .filter(is_error)
            .filter(|it| !it.ends_with(" generated."));
        for line in errors {
            let after_label = |label| line.split_once(label)?.1.trim_start().strip_prefix(':');
            let line = after_label("error")
                .or(after_label("fatal"))
                .unwrap_or(line);
            let place = first_mention(text, line).unwrap_or_else(|| start.clone());
            message += &format!("{place}: error: {}\n", line.trim());
        }
    }
    if message.is_empty() {
        message = format!("{start}: error: the compiler refused it\n{log}");
    }
    Error::new(ErrorKind::Source, message)
}

/// The error for a program on which tools that work have crashed, hung, or made something unusable.
pub(super) fn failure(entry: &Entry, cause: &Error) -> Error {
    let message = format!("{}:1: error: {cause}\n", entry.interface.file);
    Error::new(ErrorKind::Source, message)
}

/// The place of the first line of code that has the function which a message is about.
fn first_mention(text: &str, message: &str) -> Option<String> {
    let quoted = message.split(['\'', '`']).nth(1);
    let symbol = words(quoted.or(message.split("symbol: ").nth(1))?).next()?;
    let name = demangled(symbol).unwrap_or(symbol);
    let mentions = |line: &str| {
        let code = line.split("//").next().unwrap_or(line);
        let is_comment = code.trim_start().starts_with("* ") || code.trim_start().starts_with("/*");
        !is_comment && code.contains('(') && words(code).any(|it| it == name)
    };
    Some(origin(text, text.lines().position(mentions)?))
}
