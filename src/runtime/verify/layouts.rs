//! Measuring structs on the device, with a kernel that is appended to the program's source.

use super::{Check, Status, Subject, probe};
use crate::error::Result;
use crate::interface::{ArgKind, Kernel, Program, Record, Type};
use crate::runtime::{api, style::count};
use opencl3::context::Context;
use std::collections::BTreeSet;

const KERNEL: &str = "clforge_measure_layouts";

/// One number that the device and Rust must agree on.
struct Measure {
    what: String,
    expression: String,
    expected: u64,
}

/// The measures of some of a program's records.
#[derive(Default)]
pub(super) struct Layouts {
    measures: Vec<Measure>,
    records: usize,
    /// The records that were not asked for.
    left_out: Vec<String>,
}

impl Layouts {
    /// For every record.
    pub(super) fn of(program: &Program) -> Self {
        Self::of_some(program, |_| true)
    }

    /// For the records that these kernels take. Others may be under a condition that fails here.
    pub(super) fn used_by<'a>(
        program: &Program,
        kernels: impl Iterator<Item = &'a Kernel>,
    ) -> Self {
        let args = kernels.flat_map(|kernel| &kernel.args);
        let types = args.filter_map(|arg| match &arg.kind {
            ArgKind::Value(ty) | ArgKind::Pointer { pointee: ty, .. } => Some(ty),
            _ => None,
        });
        let mut used: BTreeSet<_> = types.filter_map(|ty| Some(record_in(ty)?.0)).collect();
        // A record comes after those that it contains.
        for (index, record) in program.records.iter().enumerate().rev() {
            if used.contains(&index) {
                used.extend(
                    record
                        .fields
                        .iter()
                        .filter_map(|field| Some(record_in(&field.ty)?.0)),
                );
            }
        }
        Self::of_some(program, |index| used.contains(&index))
    }

    fn of_some(program: &Program, wanted: impl Fn(usize) -> bool) -> Self {
        let mut layouts = Self::default();
        for (index, record) in program.records.iter().enumerate() {
            // One with no name is measured as part of the record that holds it.
            let Some(name) = &record.spelling else {
                continue;
            };
            if !wanted(index) {
                layouts.left_out.push(format!("`{name}`"));
                continue;
            }
            layouts.records += 1;
            layouts.add("size", name, format!("sizeof({name})"), record.size);
            layouts.add(
                "alignment",
                name,
                format!("__alignof__({name})"),
                record.align,
            );
            layouts.add_members(program, name, "", 0, record);
        }
        layouts
    }

    fn add(&mut self, property: &str, of: &str, expression: String, expected: u64) {
        self.measures.push(Measure {
            what: format!("the {property} of `{of}`"),
            expression,
            expected,
        });
    }

    /// Adds the members of `record`, which lies at `path` and `start` in the type `outer`.
    fn add_members(
        &mut self,
        program: &Program,
        outer: &str,
        path: &str,
        start: u64,
        record: &Record,
    ) {
        for field in &record.fields {
            let (member, offset) = (
                format!("{path}{}", field.name),
                start.saturating_add(field.offset),
            );
            if !field.name.is_empty() {
                let (shown, size) = (format!("{outer}.{member}"), field.ty.size(program));
                self.add(
                    "offset",
                    &shown,
                    format!("__builtin_offsetof({outer}, {member})"),
                    offset,
                );
                // A flexible array has no size to ask for.
                if size > 0 {
                    self.add(
                        "size",
                        &shown,
                        format!("sizeof((({outer} *)0)->{member})"),
                        size,
                    );
                }
            }
            let inner = record_in(&field.ty).map(|(index, first)| (&program.records[index], first));
            if let Some((inner, first)) = inner.filter(|(inner, _)| inner.spelling.is_none()) {
                let dot = if field.name.is_empty() { "" } else { "." };
                self.add_members(
                    program,
                    outer,
                    &format!("{member}{first}{dot}"),
                    offset,
                    inner,
                );
            }
        }
    }

    /// Whether there is nothing to measure, and so nothing to check.
    pub(super) fn is_empty(&self) -> bool {
        self.measures.is_empty()
    }

    /// The text to put after the program's guard, which has removed the macros that could spoil it.
    pub(super) fn source(&self) -> String {
        if self.is_empty() {
            return String::new();
        }
        let mut text = "\n#line 1 \"clforge-layouts\"\n".to_owned();
        text += &format!("__kernel void {KERNEL}(__global unsigned int *clforge_out) {{\n");
        for (index, Measure { expression, .. }) in self.measures.iter().enumerate() {
            text += &format!("clforge_out[{index}] = (unsigned int){expression};\n");
        }
        text + "}\n"
    }

    /// Runs the kernel of [`Layouts::source`], which `built` has.
    pub(super) fn check(&self, context: &Context, built: &opencl3::program::Program) -> Vec<Check> {
        let left_out = (!self.left_out.is_empty()).then(|| {
            let names = self.left_out.join(", ");
            let detail = format!("no kernel on this device takes {names}, so it was not measured");
            Subject::Layouts.check(Status::Unchecked, detail)
        });
        let measured = (!self.is_empty()).then(|| match self.measure(context, built) {
            Ok(found) => self.judge(&found),
            Err(error) => {
                let detail = format!("the kernel that measures structs did not run: {error}");
                Subject::Layouts.check(Status::Failed, detail)
            }
        });
        measured.into_iter().chain(left_out).collect()
    }

    fn measure(&self, context: &Context, built: &opencl3::program::Program) -> Result<Vec<u32>> {
        let kernel =
            opencl3::kernel::Kernel::create(built, KERNEL).map_err(api::cannot("create it"))?;
        let mut found = vec![u32::MAX; self.measures.len()];
        // SAFETY: the kernel writes one word for each measure.
        unsafe { probe::run(context, &kernel, 1, &mut found) }?;
        Ok(found)
    }

    fn judge(&self, found: &[u32]) -> Check {
        let pairs = self.measures.iter().zip(found);
        let wrong = pairs.filter(|(measure, found)| measure.expected as u32 != **found);
        let faults = wrong.map(|(Measure { what, expected, .. }, found)| {
            format!("{what} is {found} on the device and {expected} in Rust")
        });
        let passed = format!("{} measured on the device", count(self.records, "struct"));
        Subject::Layouts.judge(faults.collect(), passed)
    }
}

/// The record that a type is or is an array of, and the subscripts that reach the first one.
fn record_in(ty: &Type) -> Option<(usize, String)> {
    match ty {
        Type::Record(index) => Some((*index, String::new())),
        Type::Array(element, _) => record_in(element).map(|(index, rest)| (index, rest + "[0]")),
        _ => None,
    }
}
