//! What every driver says of a kernel, held against the interface.

use super::{Check, Status, Subject};
use crate::interface::{self, ArgKind, Program};
use crate::{runtime::api, runtime::device::DeviceInfo, sys::text::count};
use opencl3::kernel::Kernel;
use std::collections::BTreeMap;

/// No driver has room for an argument of this size, so a pack that claims one gets no memory.
const LARGEST_VALUE: u64 = 1 << 20;

/// A program's kernels on one device, by name.
pub(super) type Kernels = BTreeMap<String, Kernel>;

/// Each of the interface's kernels that the device has.
pub(super) fn pairs<'a>(
    program: &'a Program,
    kernels: &'a Kernels,
) -> impl Iterator<Item = (&'a interface::Kernel, &'a Kernel)> {
    (program.kernels.iter()).filter_map(|wanted| Some((wanted, kernels.get(&wanted.name)?)))
}

/// Checks the kernels of the artifact that `label` names.
pub(super) fn check(label: &str, program: &Program, kernels: &Kernels, info: &DeviceInfo) -> Check {
    let mut faults = Vec::new();
    let mut uncounted = false;
    for (wanted, kernel) in pairs(program, kernels) {
        let mut found = limits(wanted, kernel, info);
        match kernel.num_args().map(|number| number as usize) {
            Ok(number) if number == wanted.args.len() => {
                found.extend(sizes(program, wanted, kernel))
            }
            Ok(number) => {
                let (number, wanted) = (count(number, "argument"), wanted.args.len());
                found.push(format!("takes {number}, and its binding passes {wanted}"));
            }
            Err(_) => uncounted = true,
        }
        let name = &wanted.name;
        faults.extend(
            found
                .iter()
                .map(|fault| format!("{label}: kernel `{name}` {fault}")),
        );
    }
    if uncounted && faults.is_empty() {
        let detail = format!("{label}: the driver does not say how many arguments a kernel takes");
        return Subject::Kernels.check(Status::Unchecked, detail);
    }
    Subject::Kernels.judge(
        faults,
        format!(
            "{label}: {}",
            count(pairs(program, kernels).count(), "kernel")
        ),
    )
}

/// Faults in the work-group size and the local memory, which only the built kernel knows in full.
fn limits(wanted: &interface::Kernel, kernel: &Kernel, info: &DeviceInfo) -> Vec<String> {
    let device = info.device.id();
    let needs = |need| format!("needs {need}");
    let mut faults = Vec::new();
    let size = kernel
        .get_compile_work_group_size(device)
        .unwrap_or_default();
    let size: Vec<_> = size.into_iter().map(|length| length as u64).collect();
    if size.iter().any(|&length| length > 0) {
        let bound = wanted.work_group_size.map(Vec::from);
        if !wanted.work_group_size_varies && bound.as_ref() != Some(&size) {
            let bound = bound.map_or("none".to_owned(), |bound| format!("{bound:?}"));
            faults.push(format!(
                "requires work-groups of {size:?}, and its binding sets {bound}"
            ));
        }
        faults.extend(info.missing_work_items(&size).map(needs));
    }
    let local = kernel.get_local_mem_size(device).unwrap_or_default();
    faults.extend(info.missing_local_memory(local).map(needs));
    faults
}

/// Offers each value in the size that its binding passes. Most drivers refuse any other.
fn sizes(program: &Program, wanted: &interface::Kernel, kernel: &Kernel) -> Vec<String> {
    let refused = (0..).zip(&wanted.args).filter_map(|(index, arg)| {
        let ArgKind::Value(ty) = &arg.kind else {
            return None;
        };
        let size = ty.size(program);
        let zeros = vec![0u8; size.min(LARGEST_VALUE) as usize];
        // SAFETY: the driver copies as many bytes as there are. If it takes them for a handle, that
        // is null.
        let set = unsafe {
            cl3::kernel::set_kernel_arg(kernel.get(), index, zeros.len(), zeros.as_ptr().cast())
        };
        let (name, code) = (&arg.name, api::code_name(set.err()?));
        Some(format!("refuses {size} bytes for `{name}`: {code}"))
    });
    refused.collect()
}
