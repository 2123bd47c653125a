//! Files that satisfy a linker in place of the loader. They hold names and no code.
//!
//! They are put together from the `object` crate's structs. Its writers would double the time that
//! it takes to compile, in every clean build of every user.

mod elf;
mod import;

use super::target::BuildTarget;
use crate::error::Result;
use std::collections::BTreeSet;

/// A function of the loader.
#[derive(Clone, Copy)]
struct Export {
    name: &'static str,
    /// The bytes of its arguments on 32-bit Windows.
    stack: &'static str,
    /// Whether it came after OpenCL 1.2.
    is_later: bool,
}

fn exports() -> impl Iterator<Item = Export> {
    let lines = include_str!("../../../templates/exports.txt").lines();
    let rows = lines
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(' '));
    rows.map(|(name, rest)| Export {
        name,
        stack: rest.trim_end_matches(" later"),
        is_later: rest.ends_with(" later"),
    })
}

/// Apple's framework, in the text form that its SDK has.
pub(super) fn framework() -> Vec<u8> {
    let functions = exports().filter(|export| !export.is_later);
    let symbols: Vec<_> = functions.map(|it| format!("_{}", it.name)).collect();
    let text = include_str!("../../../templates/OpenCL.tbd.in");
    text.replace("@SYMBOLS@", &symbols.join(", ")).into()
}

/// A stub of the library that programs open as `soname`.
///
/// It has the `functions` of an installed library, so that a call of any other fails to link.
/// Without those it has all of OpenCL.
pub(super) fn generate(
    target: &BuildTarget,
    soname: &str,
    functions: Option<&BTreeSet<String>>,
) -> Result<Vec<u8>> {
    if target.is_elf() {
        let names: Vec<_> = match functions {
            Some(functions) => functions.iter().map(String::as_str).collect(),
            None => exports().map(|export| export.name).collect(),
        };
        return Ok(elf::shared_object(target, soname, &names));
    }
    let is_there =
        |export: &Export| functions.is_none_or(|functions| functions.contains(export.name));
    import::library(
        target,
        soname,
        &exports().filter(is_there).collect::<Vec<_>>(),
    )
}

/// Appends `name` and a NUL to a string table, and gives its offset.
fn add_string(table: &mut Vec<u8>, name: &str) -> u32 {
    let offset = table.len() as u32;
    table.extend(name.as_bytes());
    table.push(0);
    offset
}
