//! What `clGetKernelArgInfo` says of a kernel's arguments, held against the interface.

use super::kernels::{self, Kernels};
use super::{Check, Subject};
use crate::interface::{Access, Arg, ArgKind, ImageShape, Program, Scalar, Space, Type};
use crate::pack::Kind;
use crate::runtime::{api, device::Facts, style::count};
use opencl3::kernel::{self as cl, Kernel};

/// One argument in the driver's words.
struct Described {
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
    facts: &Facts,
) -> Option<Check> {
    let mut faults = Vec::new();
    let mut compared = 0;
    for (wanted, kernel) in kernels::pairs(program, kernels) {
        // A wrong count is another check's finding, and some drivers trust the index.
        let present = kernel.num_args().ok()?;
        for (index, arg) in (0..present).zip(&wanted.args) {
            let mut found = describe(kernel, index)?;
            // A driver that renames a kernel called `step` does the same to an argument.
            let prefix = facts.driver.rename_prefix.unwrap_or_default();
            if found.name.strip_prefix(prefix) == Some(&arg.name) {
                found.name.clone_from(&arg.name);
            }
            // SPIR-V has no signed types, and a driver that lost the names is guessing as well.
            if kind == Kind::Spirv || (kind != Kind::Source && found.name != arg.name) {
                return None;
            }
            compared += 1;
            if !agrees(arg, &found) {
                let (kernel, spelling, name) = (&wanted.name, &arg.spelling, &arg.name);
                let gap = if spelling.ends_with('*') { "" } else { " " };
                faults.push(format!(
                    "{label}: argument {index} of `{kernel}` is `{}` on the device and \
                     `{spelling}{gap}{name}` in its binding",
                    found.spelling(),
                ));
            }
        }
    }
    let passed = format!("{label}: {} compared", count(compared, "argument"));
    Some(Subject::Arguments.judge(faults, passed))
}

fn describe(kernel: &Kernel, index: u32) -> Option<Described> {
    let text = |query| kernel.get_arg_data(index, query).map(api::text).ok();
    Some(Described {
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

impl Described {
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

fn agrees(arg: &Arg, found: &Described) -> bool {
    let base = found.type_name.trim_end_matches(['*', ' ']);
    // A typedef's name says nothing. The guard holds those to their types.
    let same_type = |ty: &Type| {
        let known = matches!(ty, Type::Scalar(_) | Type::Vector(..) | Type::Record(_));
        !known || built_in(base).is_none_or(|found| found == *ty)
    };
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

fn image(name: &str) -> Option<ImageShape> {
    let shape = ImageShape::ALL.iter().find(|(_, known)| *known == name);
    shape.map(|(shape, _)| *shape)
}

/// The scalar or vector type that OpenCL C calls `name`.
fn built_in(name: &str) -> Option<Type> {
    let name = name.replace("unsigned ", "u");
    Scalar::ALL
        .iter()
        .find_map(|&(scalar, prefix, _)| match name.strip_prefix(prefix)? {
            "" => Some(Type::Scalar(scalar)),
            lanes @ ("2" | "3" | "4" | "8" | "16") => {
                Some(Type::Vector(scalar, lanes.parse().ok()?))
            }
            _ => None,
        })
}
