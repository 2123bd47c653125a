//! What clang has to say about one program, allowing for code that is only for certain devices.

use super::clang::{self, Clang};
use super::macro_combinations::{MacroCombination, alternatives, optional_kernels};
use super::undefined;
use crate::drivers::language::{VENDOR_FUNCTIONS, is_unknown_to_clang};
use crate::{error::Result, front::Setting, interface::Program, pack::Entry, sys::child::Ended};

/// Has clang read a text. Where a definition may be missing, it also shows the calls that remain.
pub(super) fn read(clang: &Clang, program: &Program, text: &str) -> Result<Ended> {
    let mut command = clang.command(clang::spir_target(program), program, text);
    if program.undefined.is_empty() {
        command.arg("-fsyntax-only");
    } else {
        command.args(["-S", "-emit-llvm", "-O0", "-o", "-"]);
    }
    clang.tool.run(&mut command, text.as_bytes())
}

/// The messages about a program, in clang's form. `first` is its reading under the profile.
pub(super) fn messages(clang: &Clang, entry: &Entry, first: Ended) -> Result<String> {
    let program = &entry.interface;
    if !first.succeeded() {
        return for_some_devices(clang, entry, &first.stderr);
    }
    let missing = undefined::declared_in(&String::from_utf8_lossy(&first.stdout), program);
    let mut text = first.stderr + &undefined::errors(program, &missing);
    // Clang may not know all of an extension, so these do not fail a build.
    for changes in optional_kernels(program) {
        let label = format!("where `{}` is defined: ", changes[0].0);
        for error in errors(&read_under(clang, entry, &changes)?.stderr) {
            text += &as_warnings(&error, &label);
        }
    }
    Ok(text)
}

fn read_under(clang: &Clang, entry: &Entry, changes: &[Setting]) -> Result<Ended> {
    let program = &entry.interface;
    read(
        clang,
        program,
        &MacroCombination::profile(program, changes).text(entry)?,
    )
}

/// The messages about a program that the profile rejects. It may be for certain devices alone, and
/// is then judged as they see it.
fn for_some_devices(clang: &Clang, entry: &Entry, rejection: &str) -> Result<String> {
    let program = &entry.interface;
    let (mut fewest, mut changes) = (unless_vendors(program, rejection), Vec::new());
    for fixed in alternatives(program) {
        if errors(&fewest).is_empty() {
            break;
        }
        let ended = read_under(clang, entry, &fixed)?;
        let stderr = unless_vendors(program, &ended.stderr);
        // A mistake that both readings have is no vendor's.
        let is_read = ended.succeeded() || clang::rejected_source(&ended);
        let is_shared = errors(&ended.stderr)
            .iter()
            .any(|it| errors(rejection).contains(it));
        let stderr = if is_shared { ended.stderr } else { stderr };
        if is_read && errors(&stderr).len() < errors(&fewest).len() {
            (fewest, changes) = (stderr, fixed);
        }
    }
    // With no `#error` to say that this is meant, it may be a mistake in one branch.
    if let ([(name, value), ..], [first, ..]) = (&changes[..], &errors(rejection)[..])
        && !first.contains("#error")
    {
        let state = if value.is_some() {
            "defined"
        } else {
            "undefined"
        };
        fewest += &as_warnings(
            first,
            &format!("it builds only where `{name}` or the like is {state}: "),
        );
    }
    Ok(fewest)
}

fn errors(stderr: &str) -> Vec<String> {
    let mut errors = Vec::new();
    for finding in clang::findings(stderr) {
        errors.extend(finding.is_error.then_some(finding.text));
    }
    errors
}

/// Makes warnings of the errors if the program uses what only some vendor's compiler knows. One
/// unknown word can lead to any other error.
fn unless_vendors(program: &Program, stderr: &str) -> String {
    let names_unknown = |line: &str| {
        let (_, message) = line.split_once(": error: ").unwrap_or_default();
        let name = message.split('\'').nth(1).unwrap_or_default();
        let is_unknown = message.contains("undeclared") || message.contains("unknown");
        let mut extensions = program.requirements.extensions.iter();
        is_unknown
            && (VENDOR_FUNCTIONS.iter().any(|start| name.starts_with(start))
                || extensions.any(|it| is_unknown_to_clang(it)))
    };
    if stderr.lines().any(names_unknown) {
        as_warnings(stderr, "only a driver can check this: ")
    } else {
        stderr.to_owned()
    }
}

fn as_warnings(messages: &str, label: &str) -> String {
    let label = format!(": warning: {label}");
    messages
        .trim_end()
        .replace(": fatal error: ", &label)
        .replace(": error: ", &label)
        + "\n"
}
