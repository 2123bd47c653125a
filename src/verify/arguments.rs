//! What `clGetKernelArgInfo` says of a kernel's arguments, held against the interface.

use super::kernels::{self, Kernels};
use super::{Check, Subject};
use crate::interface::{Access, Arg, ArgKind, ImageShape, Program, Space, Type};
use crate::{pack::Kind, runtime::api, runtime::device::DeviceInfo, sys::text::count};
use opencl3::kernel::{self as cl, Kernel};

/// One argument as the driver describes it.
struct DriverArg {
    name: String,
    /// Without qualifiers, and with typedefs left as they were written.
    type_name: String,
    space: Option<Space>,
    access: Option<Access>,
}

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
            let mut found = describe(kernel, index)?;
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
            if !agrees(arg, &found) {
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

fn describe(kernel: &Kernel, index: u32) -> Option<DriverArg> {
    let text = |query| kernel.get_arg_data(index, query).map(api::text).ok();
    Some(DriverArg {
        name: text(cl::CL_KERNEL_ARG_NAME)?,
        type_name: text(cl::CL_KERNEL_ARG_TYPE_NAME).filter(|name| !name.is_empty())?,
        space: match kernel.get_arg_address_qualifier(index).ok()? {
            cl::CL_KERNEL_ARG_ADDRESS_GLOBAL => Some(Space::Global),
            cl::CL_KERNEL_ARG_ADDRESS_CONSTANT => Some(Space::Constant),
            cl::CL_KERNEL_ARG_ADDRESS_LOCAL => Some(Space::Local),
            _ => None,
        },
        access: match kernel.get_arg_access_qualifier(index).ok()? {
            cl::CL_KERNEL_ARG_ACCESS_READ_ONLY => Some(Access::ReadOnly),
            cl::CL_KERNEL_ARG_ACCESS_WRITE_ONLY => Some(Access::WriteOnly),
            cl::CL_KERNEL_ARG_ACCESS_READ_WRITE => Some(Access::ReadWrite),
            _ => None,
        },
    })
}

impl DriverArg {
    fn spelling(&self) -> String {
        let qualifier = match (self.access, self.space) {
            (Some(Access::ReadOnly), _) => "read_only ",
            (Some(Access::WriteOnly), _) => "write_only ",
            (Some(Access::ReadWrite), _) => "read_write ",
            (None, Some(Space::Global)) => "global ",
            (None, Some(Space::Constant)) => "constant ",
            (None, Some(Space::Local)) => "local ",
            (None, None) => "",
        };
        format!("{qualifier}{} {}", self.type_name, self.name)
    }
}

fn agrees(arg: &Arg, found: &DriverArg) -> bool {
    let base = found.type_name.trim_end_matches(['*', ' ']);
    // A typedef's name says nothing. The guard holds those to their types.
    let same_type = |ty: &Type| {
        let known = matches!(ty, Type::Scalar(_) | Type::Vector(..) | Type::Record(_));
        !known || built_in(base).is_none_or(|found| found == *ty)
    };
    let image = ImageShape::named;
    let same_kind = match &arg.kind {
        ArgKind::Value(ty) => found.space.is_none() && base != "sampler_t" && same_type(ty),
        ArgKind::Pointer { space, pointee, .. } => {
            found.space == Some(*space) && image(base).is_none() && same_type(pointee)
        }
        ArgKind::Image(shape, access) => {
            found.access == Some(*access) && image(base).is_none_or(|found| found == *shape)
        }
        ArgKind::Sampler => found.access.is_none() && built_in(base).is_none(),
        ArgKind::Raw(_) => true,
    };
    same_kind && (arg.name.is_empty() || found.name == arg.name)
}

/// The scalar or vector type that OpenCL C calls `name`.
fn built_in(name: &str) -> Option<Type> {
    Type::named(&name.replace("unsigned ", "u"))
}
