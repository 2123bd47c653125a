//! Reading programs that test for an extension which the profile lacks, such as `cl_khr_fp16`.
//!
//! The profile cannot simply have them all: `real` would then be `half` wherever a program allows
//! that. So such a program is read again with them, and that reading counts if it only adds.

use super::{Diagnostic, Unit, profile_value};
use crate::interface::{Program, Type};
use crate::sys::text::words;
use std::collections::HashSet;

/// Gives the reading of a program that bindings are made from. `read` reads it under the profile
/// and some further macros, and also gives the conditions under which it met an `#error`.
pub(super) fn best_reading(read: &dyn Fn(&[String]) -> (Unit, String)) -> Unit {
    let (mut unit, refusals) = read(&[]);
    let program = &unit.interface;
    let is_standard = |name: &str| {
        let is_feature = name.starts_with("__opencl_c_") && program.language.major >= 2;
        is_feature || name.starts_with("cl_khr_") || name.starts_with("cl_ext_")
    };
    let mut lacking = program.device_macros.clone();
    lacking.retain(|name| is_standard(name) && profile_value(name, program.language).is_none());

    let mut demanded = lacking.clone();
    demanded.retain(|name| words(&refusals).any(|word| word == name));
    if !demanded.is_empty() {
        unit = read(&demanded).0;
    }
    if lacking.len() > demanded.len() && unit.is_sound() {
        unit = wider_of(unit, read(&lacking).0);
    }
    for name in &demanded {
        unit.interface.requirements.add_macro(name);
    }
    unit
}

fn wider_of(mut narrow: Unit, wide: Unit) -> Unit {
    let (old, new) = (&narrow.interface, &wide.interface);
    let known: HashSet<_> = old.kernels.iter().map(|it| it.name.as_str()).collect();
    let mut added = new.kernels.iter().filter(|it| !known.contains(&*it.name));
    let Some(first_added) = added.next().filter(|_| wide.is_sound()) else {
        return narrow;
    };
    if facts(old).is_subset(&facts(new)) {
        return wide;
    }
    let message = format!(
        "the kernel `{}` of `{}` gets no binding",
        first_added.name, old.file
    );
    let warning = Diagnostic::warning(message)
        .note("it needs an extension that also changes or removes other kernels or their types")
        .help("move it to a file of its own");
    narrow.diagnostics.push(warning);
    narrow
}

/// What bindings rely on, in words that do not depend on indices in the program.
fn facts(program: &Program) -> HashSet<String> {
    let mut facts = HashSet::new();
    for kernel in &program.kernels {
        let mut fact = kernel.name.clone();
        for arg in &kernel.args {
            fact += &format!(", {}", arg.spelling);
            if let Some(ty) = arg.ty() {
                fact += &describe(ty, program);
            }
        }
        facts.insert(fact);
    }
    for record in &program.records {
        let mut fact = format!("{} of {}", record.name, record.size);
        for field in &record.fields {
            let ty = describe(&field.ty, program);
            fact += &format!(", {ty} {} at {}", field.name, field.offset);
        }
        facts.insert(fact);
    }
    facts
}

fn describe(ty: &Type, program: &Program) -> String {
    match ty {
        Type::Array(element, length) => format!("{}[{length}]", describe(element, program)),
        Type::Record(index) => program.records[*index].name.clone(),
        Type::Enum(index) => program.enums[*index].repr.name().to_owned(),
        other => format!("{other:?}"),
    }
}
