//! What a command hands back, and how that is printed.

use crate::error::{Error, Result};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::process::ExitCode;

/// The result of a command, in both of its forms.
pub(super) struct CommandResult {
    /// Whether the exit status is 0.
    pub(super) ok: bool,
    /// For people. It may hold `anstyle` colours, which only a terminal gets.
    pub(super) text: String,
    /// For `--json`.
    pub(super) json: Value,
}

impl CommandResult {
    /// Prints the error, which is then all that there is to say.
    pub(super) fn of_error(error: Error) -> Self {
        tell(&format!("error: {error}"));
        Self {
            ok: false,
            text: String::new(),
            json: json!({ "ok": false, "error": error.to_string() }),
        }
    }

    /// The result of both: lists are joined, counts added, and a verdict holds if both do.
    pub(super) fn join(mut self, other: Self) -> Self {
        for (key, value) in other.json.as_object().into_iter().flatten() {
            match (&mut self.json[key], value) {
                (Value::Array(list), Value::Array(more)) => list.extend_from_slice(more),
                (Value::Bool(holds), Value::Bool(too)) => *holds &= too,
                (count @ Value::Number(_), more) => {
                    *count = count.as_u64().zip(more.as_u64()).map(|(a, b)| a + b).into();
                }
                (absent @ Value::Null, value) => *absent = value.clone(),
                _ => {}
            }
        }
        self.ok &= other.ok;
        self.text += &other.text;
        self
    }
}

/// Prints each text as a warning.
pub(super) fn warn(texts: &[String]) {
    for text in texts {
        tell(&format!("warning: {text}"));
    }
}

/// Prints progress or a diagnostic on stderr, colouring a leading `error` or `warning`.
pub(super) fn tell(text: &str) {
    use anstyle::AnsiColor::{Red, Yellow};
    let mut stderr = anstream::stderr().lock();
    for line in text.lines() {
        let styles = [("error:", Red), ("warning:", Yellow)];
        let label = styles.iter().find(|(label, _)| line.starts_with(label));
        // With stderr gone there is nobody left to tell.
        let _ = match label {
            Some((label, colour)) => {
                let style = colour.on_default().bold();
                writeln!(stderr, "{style}{label}{style:#}{}", &line[label.len()..])
            }
            None => writeln!(stderr, "{line}"),
        };
    }
}

pub(super) fn finish(result: Result<CommandResult>, as_json: bool) -> ExitCode {
    let outcome = result.unwrap_or_else(CommandResult::of_error);
    let printed = match (as_json, outcome.text.trim_end()) {
        (true, _) => writeln!(io::stdout(), "{:#}", outcome.json),
        (false, "") => Ok(()),
        (false, text) => writeln!(anstream::stdout(), "{text}"),
    };
    match printed {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            tell(&format!("error: cannot write the result: {cause}"));
            ExitCode::FAILURE
        }
        _ if outcome.ok => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
