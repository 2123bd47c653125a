//! The command under which clangd sees a program as the check of function bodies does.

use super::{clang, macro_combinations::MacroCombination};
use crate::front::{Request, surroundings::Surroundings};
use crate::sys::paths;

/// A file is shown without those that come after it, and a header as if it were the main file.
const SILENCED: [&str; 4] = [
    "-Wno-undefined-internal",
    "-Wno-undefined-inline",
    "-Wno-pragma-once-outside-header",
    "-Wno-include-next-outside-header",
];

/// The command, up to the names of files. Relative folders start at the working one.
pub(crate) fn editor_command(request: &Request, read: &Surroundings) -> Vec<String> {
    let program = &read.program;
    let mut command = vec!["clang".to_owned()];
    command.extend(clang::arguments(
        clang::spir_target(program),
        program,
        &read.text,
    ));
    command.extend(SILENCED.map(str::to_owned));
    // With this, a backslash in a header's name is a slash.
    if read
        .text
        .lines()
        .any(|line| line.contains("include") && line.contains('\\'))
    {
        command.push("-fms-extensions".to_owned());
    }
    for folder in &request.include_dirs {
        command.push(format!("-I{}", paths::plain(&paths::resolve(folder))));
    }
    let state = MacroCombination::profile(program, &read.changes);
    let mut define = |head: &str, value: Option<&str>| {
        command.push(format!("-U{}", head.split('(').next().unwrap_or(head)));
        command.extend(value.map(|value| format!("-D{head}={value}")));
    };
    for (name, value) in state.macros(program) {
        define(name, value);
    }
    for parameter in &program.parameters {
        define(&parameter.head(), parameter.text(&parameter.sample));
    }
    command.extend((request.defines.iter()).map(|(head, value)| format!("-D{head}={value}")));
    command
}
