//! Holds source that was edited, or is built with other rules, to the constants that Rust has.

use crate::error::Result;
use crate::interface::{GUARD_FILE, NO_WARNINGS, Scalar, check_line};
use crate::pack::Entry;
use crate::pack::constants::{self, Stored};
use crate::sys::text::words;
use std::collections::HashMap;

/// Which constants to check.
#[derive(Clone, Copy)]
pub(super) enum Scope {
    /// For a text that may read files, which can name any.
    All,
    Named,
    /// Those that the text names more often than in their definition.
    Used,
}

/// Lines to go after the guard, which compile only where the constants are as exported.
pub(super) fn checks(entry: &Entry, source: &str, scope: Scope) -> Result<String> {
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
    let mut text = format!("#line {line} \"{GUARD_FILE}\"\n{NO_WARNINGS}");
    let least_mentions = match scope {
        Scope::All => 0,
        Scope::Named => 1,
        Scope::Used => 2,
    };
    for (index, constant) in constants::read(stored).enumerate() {
        if mentions.get(constant.name).unwrap_or(&0) >= &least_mentions {
            text += &check(&format!("clforge_constant_{index}"), &constant);
        }
    }
    Ok(text)
}

fn check(label: &str, &Stored { name, ty, value }: &Stored<'_>) -> String {
    let Some(ty) = ty else {
        return check_line(
            label,
            &format!("({name}) == {value}"),
            &format!("`{name}` is {value}"),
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
    if ty.is_float() && value.trim_start_matches('-').trim_end_matches('f') == "0.0" {
        // The two zeros are equal, but their reciprocals are not.
        tests.push(format!("1 / ({name}) == 1 / {value}"));
    }
    let is_signed = ty.is_float() || ty.is_signed_integer() || ty.size() < 4;
    tests.push(format!("(({name}) * 0 - 1 < 1) == {}", u8::from(is_signed)));
    let condition = format!("({})", tests.join(") & ("));
    let has_type = if ty == Scalar::Double {
        " && defined(cl_khr_fp64)"
    } else {
        ""
    };
    let ty = ty.name();
    let assumption =
        format!("`{name}` is {value}, of type `{ty}`; make it a run-time define if it must differ");
    let check = check_line(label, &condition, &assumption);
    // Without the macro, an enumerator or a variable of its name would have any value.
    format!(
        "#if defined({name}){has_type}\n{check}\
         #elif !defined({name})\ntypedef char {name}; // `{name}` is a macro, if it is anything\n#endif\n"
    )
}
