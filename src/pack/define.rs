//! The lines that give a macro its value ahead of a program's source.

use crate::error::{Error, Result};

/// The `#define` line for a macro, unless the name or value would reach beyond that line.
///
/// Values go in the text because compilers disagree about quoting in option strings.
pub(crate) fn define_line(name: &str, value: &str) -> Result<String> {
    let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let value = value.trim();
    let last_comment = value.rsplit_once("/*");
    let runs_on = last_comment.is_some_and(|(_, rest)| !rest.contains("*/"))
        || value.ends_with('\\')
        || value.ends_with("??/");
    let message = if !is_name {
        format!("{name:?} is not a name for a macro")
    } else if runs_on || value.contains(['\n', '\r', '\0']) {
        format!("the value of `{name}` must be one whole line, and is {value:?}")
    } else {
        return Ok(format!("#define {name} {value}\n"));
    };
    Err(Error::config(message))
}
