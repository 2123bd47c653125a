//! What `clGetKernelArgInfo` says of a kernel's arguments.

use super::{api, device::DeviceInfo};
use crate::interface::{Access, Arg, ArgKind, ImageShape, Space, Type, Version};
use opencl3::kernel::{self as cl, Kernel};

/// The option that makes a driver keep these facts.
pub(crate) const OPTION: &str = "-cl-kernel-arg-info";

/// One argument as the driver describes it.
pub(crate) struct DriverArg {
    pub(crate) name: String,
    /// Without qualifiers, and with typedefs left as they were written.
    type_name: String,
    space: Option<Space>,
    access: Option<Access>,
}

impl DriverArg {
    /// Nothing if the driver does not say. `index` is below the kernel's number of arguments.
    pub(crate) fn of(kernel: &Kernel, index: u32, info: &DeviceInfo) -> Option<Self> {
        // An older driver has no entry for the call, and a loader would jump there.
        if info.version < Version::new(1, 2) {
            return None;
        }
        let text = |query| kernel.get_arg_data(index, query).map(api::text).ok();
        Some(Self {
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

    pub(crate) fn spelling(&self) -> String {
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

    /// The name of its type, or of the type that it points to.
    pub(super) fn base(&self) -> &str {
        let name = self.type_name.strip_suffix('*').unwrap_or(&self.type_name);
        name.trim_end()
    }

    /// Whether it is of the sort that `arg` is, and of its type unless a typedef hides that.
    pub(crate) fn agrees(&self, arg: &Arg) -> bool {
        let base = self.base();
        let built_in = Type::named(&base.replace("unsigned ", "u"));
        let same_type = |ty: &Type| {
            let known = matches!(ty, Type::Scalar(_) | Type::Vector(..) | Type::Record(_));
            !known || built_in.as_ref().is_none_or(|found| found == ty)
        };
        let image = ImageShape::named(base);
        match &arg.kind {
            ArgKind::Value(ty) => self.space.is_none() && base != "sampler_t" && same_type(ty),
            ArgKind::Pointer { space, pointee, .. } => {
                self.space == Some(*space) && self.type_name.ends_with('*') && same_type(pointee)
            }
            ArgKind::Image(shape, access) => {
                self.access == Some(*access) && image.is_none_or(|found| found == *shape)
            }
            ArgKind::Sampler => self.access.is_none() && built_in.is_none(),
            ArgKind::Raw(_) => true,
        }
    }
}
