//! Measuring structs on the device, and passing values to it, with kernels that are appended to
//! the program's source.

use super::values::Echo;
use super::{Check, Status, Subject};
use crate::error::Result;
use crate::interface::{Kernel, Program, Record, Type};
use crate::runtime::{api, probe};
use crate::sys::text::count;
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
pub(super) struct Layouts<'a> {
    program: &'a Program,
    echoes: Vec<Echo>,
    measures: Vec<Measure>,
    records: usize,
    /// The records that were not asked for.
    left_out: Vec<String>,
}

impl<'a> Layouts<'a> {
    /// For every record and kernel.
    pub(super) fn of(program: &'a Program) -> Self {
        let echoes = Echo::all(program, program.kernels.iter());
        Self::of_some(program, echoes, |_| true)
    }

    /// For the records that these kernels take. Others may be under a condition that fails here.
    pub(super) fn used_by<'k>(
        program: &'a Program,
        kernels: impl Iterator<Item = &'k Kernel>,
    ) -> Self {
        let kernels: Vec<_> = kernels.collect();
        let args = kernels.iter().flat_map(|kernel| &kernel.args);
        let types = args.filter_map(|arg| arg.ty());
        let mut used: BTreeSet<_> = types.filter_map(|ty| Some(record_in(ty)?.0)).collect();
        // A record comes after those that it contains.
        for (index, record) in program.records.iter().enumerate().rev() {
            if used.contains(&index) {
                let inner = record.fields.iter().filter_map(|it| record_in(&it.ty));
                used.extend(inner.map(|(index, _)| index));
            }
        }
        Self::of_some(program, Echo::all(program, kernels.into_iter()), |index| {
            used.contains(&index)
        })
    }

    /// The same, passing no values.
    pub(super) fn without_values(self) -> Self {
        Self {
            echoes: Vec::new(),
            ..self
        }
    }

    fn of_some(program: &'a Program, echoes: Vec<Echo>, wanted: impl Fn(usize) -> bool) -> Self {
        let mut layouts = Self {
            program,
            echoes,
            measures: Vec::new(),
            records: 0,
            left_out: Vec::new(),
        };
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
            let alignment = format!(
                "(sizeof(struct {{ char clforge_before; {name} clforge_it; }}) - sizeof({name}))"
            );
            layouts.add("alignment", name, alignment, record.align);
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
            let member = format!("{path}{}", field.name);
            let offset = start.saturating_add(field.offset);
            if !field.name.is_empty() {
                let (shown, size) = (format!("{outer}.{member}"), field.ty.size(program));
                let expression = format!("(size_t)&((__global {outer} *)0)->{member}");
                self.add("offset", &shown, expression, offset);
                // A flexible array has no size to ask for.
                if size > 0 {
                    let expression = format!("sizeof((({outer} *)0)->{member})");
                    self.add("size", &shown, expression, size);
                }
            }
            let inner = record_in(&field.ty).map(|(index, first)| (&program.records[index], first));
            if let Some((inner, first)) = inner.filter(|(inner, _)| inner.spelling.is_none()) {
                let dot = if field.name.is_empty() { "" } else { "." };
                let path = format!("{member}{first}{dot}");
                self.add_members(program, outer, &path, offset, inner);
            }
        }
    }

    /// Whether there is nothing to measure, and so nothing to check.
    pub(super) fn is_empty(&self) -> bool {
        self.measures.is_empty() && self.echoes.is_empty()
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
        text += "}\n";
        for (index, echo) in self.echoes.iter().enumerate() {
            text += &echo.source(self.program, &format!("{KERNEL}_{index}"));
        }
        text
    }

    /// Runs the kernel of [`Layouts::source`], which `built` has.
    pub(super) fn check(&self, context: &Context, built: &opencl3::program::Program) -> Vec<Check> {
        let left_out = (!self.left_out.is_empty()).then(|| {
            let names = self.left_out.join(", ");
            let detail = format!("no kernel on this device takes {names}, so it was not measured");
            Subject::Layouts.check(Status::Unchecked, detail)
        });
        let measured = (!self.is_empty()).then(|| match self.measure(context, built) {
            Ok(None) => Subject::Layouts.check(
                Status::Unchecked,
                "a kernel that is passed values wrote nothing",
            ),
            Ok(Some(faults)) => {
                let structs = count(self.records, "struct");
                let signatures = count(self.echoes.len(), "signature");
                let passed = format!(
                    "{structs} measured on the device, and values passed through {signatures}"
                );
                Subject::Layouts.judge(faults, passed)
            }
            Err(error) => {
                let detail = format!("the kernel that measures structs did not run: {error}");
                Subject::Layouts.check(Status::Failed, detail)
            }
        });
        measured.into_iter().chain(left_out).collect()
    }

    /// Gives the faults, unless there is nothing to judge by.
    fn measure(
        &self,
        context: &Context,
        built: &opencl3::program::Program,
    ) -> Result<Option<Vec<String>>> {
        let create = |name: &str| {
            opencl3::kernel::Kernel::create(built, name).map_err(api::cannot("create it"))
        };
        let mut found = vec![u32::MAX; self.measures.len()];
        if !found.is_empty() {
            // SAFETY: the kernel writes one word for each measure.
            unsafe {
                probe::run(
                    context,
                    context.default_device(),
                    &create(KERNEL)?,
                    1,
                    &mut found,
                )
            }?;
        }
        let pairs = self.measures.iter().zip(found);
        let wrong = pairs.filter(|(measure, found)| measure.expected as u32 != *found);
        let mut faults: Vec<_> = wrong
            .map(|(Measure { what, expected, .. }, found)| {
                format!("{what} is {found} on the device and {expected} in Rust")
            })
            .collect();
        // A value of the wrong size must not reach a driver that takes any.
        if faults.is_empty() {
            for (index, echo) in self.echoes.iter().enumerate() {
                let kernel = create(&format!("{KERNEL}_{index}"))?;
                let Some(mut misread) = echo.run(self.program, context, &kernel)? else {
                    return Ok(None);
                };
                misread.retain(|fault| !faults.contains(fault));
                faults.extend(misread);
            }
        }
        Ok(Some(faults))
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
