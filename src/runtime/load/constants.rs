//! Holds source that was edited, or is built with other rules, to the constants that Rust has.

use crate::error::{Error, ErrorKind, Result};
use crate::interface::{GUARD_FILE, Scalar};
use crate::pack::constants::{self, Stored};
use crate::{pack::Entry, sys::text::words};
use std::collections::HashMap;

/// Lines to go after the guard, which compile only where the constants are as exported.
///
/// Those that `source` names fewer than `least` times are left out, unless it may include a file.
pub(super) fn checks(entry: &Entry, source: &str, least: usize, includes: bool) -> Result<String> {
    let stored = entry.constants.text()?;
    if stored.is_empty() {
        return Ok(String::new());
    }
    let mut mentions = HashMap::<_, usize>::new();
    for word in words(source) {
        *mentions.entry(word).or_default() += 1;
    }
    // They are numbered as if they followed the guard directly.
    let line = entry.guard.text()?.lines().count() + 1;
    let mut text = format!("#line {line} \"{GUARD_FILE}\"\n");
    for (index, constant) in constants::read(stored).enumerate() {
        if includes
            || mentions
                .get(constant.name)
                .is_some_and(|&count| count >= least)
        {
            text += &check(&format!("clforge_constant_{index}"), &constant);
        }
    }
    Ok(text)
}

fn check(label: &str, &Stored { name, ty, value }: &Stored<'_>) -> String {
    let Some(ty) = ty else {
        return format!(
            "typedef char {label}[({name}) == {value} ? 1 : -1]; // `{name}` is {value}\n"
        );
    };
    let mut tests = vec![format!("({name}) == {value}")];
    tests.push(match ty {
        Scalar::ULong => format!("(sizeof({name}) == 8) | (sizeof({name}) == sizeof(sizeof(int)))"),
        _ => format!("sizeof({name}) == {}", ty.size()),
    });
    tests.push(format!(
        "((({name}) * 0 + 1) / 2 > 0) == {}",
        u8::from(ty.is_float())
    ));
    let is_signed = ty.is_float() || ty.is_signed_integer() || ty.size() < 4;
    tests.push(format!("(({name}) * 0 - 1 < 1) == {}", u8::from(is_signed)));
    let condition = format!("({})", tests.join(") & ("));
    // The length of an array cannot depend on floats, but an initialiser can.
    let declaration = if ty.is_float() {
        format!("__constant char {label} = 1 / ({condition});")
    } else {
        format!("typedef char {label}[{condition} ? 1 : -1];")
    };
    let has_type = if ty == Scalar::Double {
        " && defined(cl_khr_fp64)"
    } else {
        ""
    };
    let ty = ty.name();
    format!(
        "#if defined({name}){has_type}\n\
         {declaration} // `{name}` is {value}, of type `{ty}`; make it a run-time define if it must differ\n\
         #endif\n"
    )
}

/// Refuses an edit that gives an exported macro another value for only a part of the text, where
/// [`checks`] would not see it.
pub(super) fn refuse_redefinition(entry: &Entry, edited: &str) -> Result<()> {
    let Some(source) = entry.source() else {
        return Ok(());
    };
    let (before, after) = (directives(entry.body(source.text()?)?), directives(edited));
    let prelude = directives(entry.prelude.text()?);
    for Stored { name, ty, .. } in constants::read(entry.constants.text()?) {
        let count = |all: &HashMap<_, usize>, word| all.get(&(word, name)).copied().unwrap_or(0);
        // Text that is read from the original file has its header's definitions in that header.
        let may_define = usize::from(ty.is_some() && count(&prelude, "define") == 0);
        if count(&after, "undef") > count(&before, "undef")
            || count(&after, "define") > count(&before, "define").max(may_define)
        {
            let message = format!(
                "the edited text does not match its bindings: it defines the constant `{name}` anew"
            );
            return Err(Error::new(ErrorKind::Load, message)
                .help("make it a run-time define if it must differ"));
        }
    }
    Ok(())
}

/// How often each directive stands with each first operand.
fn directives(text: &str) -> HashMap<(&str, &str), usize> {
    let mut counts = HashMap::new();
    for line in text
        .lines()
        .filter_map(|line| line.trim_start().strip_prefix('#'))
    {
        let mut words = words(line);
        if let Some(key) = words.next().zip(words.next()) {
            *counts.entry(key).or_default() += 1;
        }
    }
    counts
}
