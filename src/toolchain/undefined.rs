//! Functions that a program calls and lacks. Nothing is linked to it later.

use crate::interface::Program;

/// Those of the functions that the front end found no definition for which this text of LLVM's
/// still calls. Clang leaves out a call that can never happen.
pub(super) fn declared_in<'a>(module: &str, program: &'a Program) -> Vec<&'a str> {
    let mut names = Vec::new();
    for name in &program.undefined {
        let mention = format!(" @{name}(");
        if module
            .lines()
            .any(|line| line.starts_with("declare ") && line.contains(&mention))
        {
            names.push(name.as_str());
        }
    }
    names
}

/// The name in the source of a function whose symbol is mangled, as those of overloads are.
pub(super) fn demangled(symbol: &str) -> Option<&str> {
    let mangled = symbol.strip_prefix("_Z")?;
    let name = mangled.trim_start_matches(|c: char| c.is_ascii_digit());
    name.get(..mangled[..mangled.len() - name.len()].parse().ok()?)
}

/// An error for each name, in the form that clang's have.
pub(super) fn errors(program: &Program, names: &[&str]) -> String {
    let mut text = String::new();
    for name in names {
        text += &format!(
            "{}:1: error: `{name}` is used and never defined; include the file with its \
             definition, or add that with `Source::join`\n",
            program.file
        );
    }
    text
}
