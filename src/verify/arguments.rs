//! What `clGetKernelArgInfo` says of a kernel's arguments, held against the interface.

use super::kernels::{self, Kernels};
use super::{Check, Subject};
use crate::runtime::{argument_info::DriverArg, device::DeviceInfo};
use crate::{interface::Program, pack::Kind, sys::text::count};

/// Checks the kernels of the artifact that `label` names, unless the driver does not describe them.
pub(super) fn check(
    label: &str,
    kind: Kind,
    program: &Program,
    kernels: &Kernels,
    info: &DeviceInfo,
) -> Option<Check> {
    let mut faults = Vec::new();
    let mut compared = 0;
    for (wanted, kernel) in kernels::pairs(program, kernels) {
        // A wrong count is another check's finding, and some drivers trust the index.
        let present = kernel.num_args().ok()?;
        for (index, arg) in (0..present).zip(&wanted.args) {
            let mut found = DriverArg::of(kernel, index, info)?;
            // A driver that renames a kernel called `step` does the same to an argument.
            let prefix = info.driver.rename_prefix.unwrap_or_default();
            if found.name.strip_prefix(prefix) == Some(&arg.name) {
                found.name.clone_from(&arg.name);
            }
            // SPIR-V has no signed types, and a driver that lost the names is guessing as well.
            if kind == Kind::Spirv || (kind != Kind::Source && found.name != arg.name) {
                return None;
            }
            compared += 1;
            // A typedef's name says nothing. The guard holds those to their types.
            if !found.agrees(arg) || !(arg.name.is_empty() || found.name == arg.name) {
                faults.push(format!(
                    "{label}: argument {index} of `{}` is `{}` on the device and `{arg}` in its binding",
                    wanted.name,
                    found.spelling(),
                ));
            }
        }
    }
    let passed = format!("{label}: {} compared", count(compared, "argument"));
    Some(Subject::Arguments.judge(faults, passed))
}
