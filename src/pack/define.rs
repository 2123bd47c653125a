//! The lines that give a macro its value ahead of a program's source.

use crate::error::{Error, Result};

/// The `#define` line for a macro, unless the name or value would reach beyond that line. The name
/// may have a parameter list.
///
/// Values go in the text because compilers disagree about quoting in option strings.
pub(crate) fn define_line(name: &str, value: &str) -> Result<String> {
    let (ident, list) = name.split_once('(').unwrap_or((name, ")"));
    let in_list = |c: char| c.is_alphanumeric() || "_, .".contains(c);
    let is_name = ident.starts_with(|c: char| !c.is_ascii_digit())
        && ident.chars().all(|c| c.is_alphanumeric() || c == '_')
        && (list.strip_suffix(')')).is_some_and(|list| list.chars().all(in_list));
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
