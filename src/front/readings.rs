//! Reading a program again under other device macros than the profile's.
//!
//! The profile cannot simply have them all: `real` would then be `half` wherever a program allows
//! that. So a program is read under the profile first, and again only for one of two reasons.
//!
//! - It has errors, and is for certain devices alone. Then the bindings come from a reading that
//!   has one of the macros that the program tests.
//! - A branch that was skipped has a kernel. Then a reading that takes the branch adds that kernel,
//!   as an optional one, provided that it changes nothing that the bindings have so far.

use super::flatten::Flat;
use super::profile::{self, Setting};
use super::reflect::{Guards, Unread};
use super::{Diagnostic, Text, Unit};
use crate::interface::{ArgKind, Program, Type};
use crate::sys::text::words;
use std::collections::HashSet;

/// The most readings for each of the two reasons.
const MOST_READINGS: usize = 24;

/// A program under one set of macros.
pub(super) struct Reading {
    /// Without its text.
    pub(super) unit: Unit,
    pub(super) flat: Option<Flat>,
    pub(super) guards: Guards,
    /// The conditions under which it met an `#error`.
    pub(super) refusals: String,
    pub(super) unread: Vec<Unread>,
}

/// Reads a program under the profile with some changes. With the interface of an earlier reading,
/// it guards only what that lacks.
type Read<'a> = &'a dyn Fn(&[Setting], Option<&Program>) -> Reading;

/// Gives all the kernels that some device has.
pub(super) fn combine(read: Read<'_>) -> Unit {
    let (mut reading, changes) = first_sound(read);
    if reading.unit.is_sound() {
        add_unread_kernels(&mut reading, &changes, read);
    }
    if reading.unit.is_sound()
        && let Some(flat) = reading.flat
    {
        let needed_guard = reading.guards.needed.text();
        reading.unit.text = Some(Text {
            source: [flat.prelude.as_str(), &flat.text, &needed_guard].concat(),
            prelude: flat.prelude,
            guard: reading.guards.whole.text(),
            needed_guard,
            canonical: flat.canonical,
        });
    }
    reading.unit
}

/// The reading that bindings are made from, with its changes to the profile.
pub(super) fn first_sound(read: Read<'_>) -> (Reading, Vec<Setting>) {
    let mut plain = read(&[], None);
    // A missing file or a passed limit is the same on every device.
    if plain.unit.is_sound() || (plain.unit.is_partial && plain.refusals.is_empty()) {
        return (plain, Vec::new());
    }
    let mut lacking = profile::lacking(&plain.unit.interface);
    let is_demanded = |it: &Setting| words(&plain.refusals).any(|word| word == it.0);
    let mut demanded = lacking.clone();
    demanded.retain(is_demanded);
    for name in &plain.unit.interface.device_macros {
        let other = profile::other_setting(name);
        if is_demanded(&other) && demanded.iter().all(|it| it.0 != *name) {
            lacking.push(other);
        }
    }
    crate::sys::sort_by(&mut lacking, |a, b| is_demanded(b).cmp(&is_demanded(a)));
    let demanded = &demanded[..];

    let mut sound = lacking.chunks(1).take(MOST_READINGS).filter_map(|alone| {
        let reading = read(alone, None);
        reading.unit.is_sound().then_some((reading, alone))
    });
    let (mut reading, changes, is_required) = match sound.next() {
        Some((reading, alone)) => (reading, alone, sound.next().is_none()),
        None if demanded.is_empty() => return (plain, Vec::new()),
        None => (read(demanded, None), demanded, true),
    };
    for (name, _) in changes.iter().filter(|it| is_required && it.1.is_some()) {
        reading.unit.interface.requirements.add_macro(name);
    }
    // With no `#error` to say that this is meant, it may be a mistake in one branch.
    if plain.refusals.is_empty() {
        plain.unit.diagnostics.retain(Diagnostic::is_error);
        let mut warning = plain.unit.diagnostics.swap_remove(0);
        warning.is_error = false;
        let note = format!(
            "so it builds only where `{}` or the like is defined",
            changes[0].0
        );
        reading.unit.diagnostics.push(warning.note(note));
    }
    (reading, changes.to_vec())
}

fn add_unread_kernels(reading: &mut Reading, base: &[Setting], read: Read<'_>) {
    let mut unread = std::mem::take(&mut reading.unread);
    if unread.is_empty() {
        return;
    }
    // A condition may name the program's own macros, and then does not tell what to try.
    let lacking = profile::lacking(&reading.unit.interface);
    let mut choices = Vec::new();
    for site in &unread {
        choices.push(site.changes.clone());
    }
    choices.push(lacking.clone());
    for setting in lacking {
        choices.push(vec![setting]);
    }
    for name in &reading.unit.interface.device_macros {
        choices.push(vec![profile::other_setting(name)]);
    }
    for define in (reading.unit.interface.parameters.iter()).filter(|it| it.is_optional) {
        let other = define
            .text(&define.sample)
            .is_none()
            .then(|| "1".to_owned());
        choices.push(vec![(define.name.clone(), other)]);
    }
    let mut tried = vec![Vec::new()];
    for choice in choices {
        if unread.is_empty() || tried.len() > MOST_READINGS || tried.contains(&choice) {
            continue;
        }
        let program = &mut reading.unit.interface;
        let mut changes = base.to_vec();
        changes.retain(|old| choice.iter().all(|new| new.0 != old.0));
        changes.extend_from_slice(&choice);
        tried.push(choice);
        let mut other = read(&changes, Some(program));
        if !other.unit.is_sound() && !base.is_empty() {
            // The two may be for different vendors.
            other = read(&tried[tried.len() - 1], Some(program));
        }
        if other.unit.is_sound() && agree(program, &other.unit.interface) {
            let is_still_unread = |site: &Unread| match &site.kernel {
                Some(name) => other
                    .unit
                    .interface
                    .kernels
                    .iter()
                    .all(|it| it.name != *name),
                None => other.unread.iter().any(|it| it.place == site.place),
            };
            unread.retain(is_still_unread);
            adopt(program, other.unit.interface);
            reading.guards.append(other.guards);
        } else if let Some(error) = other.unit.diagnostics.iter().find(|it| it.is_error) {
            for site in unread
                .iter_mut()
                .filter(|it| tried.last() == Some(&it.changes))
            {
                let note = format!(
                    "with the macros that it asks for, there is an error: {}",
                    error.message
                );
                site.warning = site.warning.take().map(|it| it.note(note));
            }
        }
    }
    for site in unread {
        reading.unit.diagnostics.extend(site.warning);
    }
}

/// Whether the kernels and records that both have are the same in both.
fn agree(old: &Program, new: &Program) -> bool {
    let (old, new) = (facts(old), facts(new));
    let subject = |fact: &str| fact[..fact.find(':').unwrap_or(0)].to_owned();
    let changed: HashSet<_> = old.difference(&new).map(|it| subject(it)).collect();
    new.difference(&old)
        .all(|it| !changed.contains(&subject(it)))
}

/// What bindings rely on, in words that do not depend on indices in the program.
fn facts(program: &Program) -> HashSet<String> {
    let mut facts = HashSet::new();
    for kernel in &program.kernels {
        let mut fact = format!("kernel {}:", kernel.name);
        for arg in &kernel.args {
            fact += &format!(" {}", arg.spelling);
            if let Some(ty) = arg.ty() {
                fact += &describe(ty, program);
            }
        }
        facts.insert(fact);
    }
    for record in &program.records {
        let mut fact = format!("{}: {} bytes", record.name, record.size);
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

/// Gives `program` the kernels of `other` that it lacks, with their types.
fn adopt(program: &mut Program, mut other: Program) {
    program.choices.opaque.append(&mut other.choices.opaque);
    for mut kernel in std::mem::take(&mut other.kernels) {
        if program.kernels.iter().any(|it| it.name == kernel.name) {
            continue;
        }
        for arg in &mut kernel.args {
            if let ArgKind::Value(ty) | ArgKind::Pointer { pointee: ty, .. } = &mut arg.kind {
                adopt_type(program, &other, ty);
            }
        }
        let condition = &mut kernel.condition;
        condition.get_or_insert_with(|| super::reflect::UNKNOWN_CONDITION.to_owned());
        program.kernels.push(kernel);
    }
}

/// Makes a type of `other` one of `program`.
fn adopt_type(program: &mut Program, other: &Program, ty: &mut Type) {
    match ty {
        Type::Array(element, _) => adopt_type(program, other, element),
        Type::Record(index) => {
            let mut record = other.records[*index].clone();
            let is_same = |it: &crate::interface::Record| {
                (&it.name, &it.spelling) == (&record.name, &record.spelling)
            };
            *index = program.records.iter().position(is_same).unwrap_or_else(|| {
                for field in &mut record.fields {
                    adopt_type(program, other, &mut field.ty);
                }
                program.records.push(record);
                program.records.len() - 1
            });
        }
        Type::Enum(index) => {
            let definition = &other.enums[*index];
            let known = program
                .enums
                .iter()
                .position(|it| it.name == definition.name);
            *index = known.unwrap_or_else(|| {
                program.enums.push(definition.clone());
                program.enums.len() - 1
            });
        }
        _ => {}
    }
}
