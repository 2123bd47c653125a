//! Kernels and their arguments.

use super::{Requirements, Type};
use std::fmt;

/// One kernel function.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Kernel {
    /// Its name in the source.
    pub name: String,
    /// The comment above it, without comment markers. Packs do not store this.
    pub(crate) doc: String,
    /// Its arguments, in order.
    pub args: Vec<Arg>,
    /// Its `reqd_work_group_size`, under the sample values of the program's run-time defines.
    pub work_group_size: Option<[u64; 3]>,
    /// Whether its work-group size may differ by device or by run-time define, so the driver must be asked.
    pub work_group_size_varies: bool,
    /// The bytes of `local` memory that its body is known to declare.
    pub local_memory: u64,
    /// The condition that it stands under, as written, if devices may lack this kernel.
    pub condition: Option<String>,
    /// What it needs beyond the program's requirements.
    pub requirements: Requirements,
}

/// One argument of a kernel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Arg {
    /// Its name in the source, or nothing if it has none.
    pub name: String,
    /// The comment beside it, without comment markers. Packs do not store this.
    pub(crate) doc: String,
    /// Its type in OpenCL C, with typedefs resolved, such as `global const float *`.
    pub spelling: String,
    /// What the host passes for it.
    pub kind: ArgKind,
}

impl Arg {
    /// The type of its value or of its pointee.
    pub(crate) fn ty(&self) -> Option<&Type> {
        match &self.kind {
            ArgKind::Value(ty) | ArgKind::Pointer { pointee: ty, .. } => Some(ty),
            _ => None,
        }
    }
}

/// Its declaration, such as `global float *y` or `uint n`.
impl fmt::Display for Arg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = self
            .spelling
            .find([')', '['])
            .unwrap_or(self.spelling.len());
        let (before, after) = self.spelling.split_at(end);
        let is_joined = before.ends_with('*') || self.name.is_empty();
        write!(
            f,
            "{before}{}{}{after}",
            if is_joined { "" } else { " " },
            self.name
        )
    }
}

/// What the host passes for an argument.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ArgKind {
    /// A copy of a value.
    Value(Type),
    /// Memory that holds elements of a type.
    Pointer {
        /// Where the memory is.
        space: Space,
        /// Whether the pointee is `const`.
        is_const: bool,
        /// The type of the elements.
        pointee: Type,
    },
    /// An image.
    Image(ImageShape, Access),
    /// A sampler.
    Sampler,
    /// Something that has no typed form, and why.
    Raw(String),
}

/// The address space of a pointer argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// `global`
    Global,
    /// `constant`
    Constant,
    /// `local`
    Local,
}

/// How a kernel may use an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// `read_only`, the default
    ReadOnly,
    /// `write_only`
    WriteOnly,
    /// `read_write`
    ReadWrite,
}

/// The image types of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the OpenCL C type of the same name")]
#[non_exhaustive]
pub enum ImageShape {
    Image1d,
    Image1dArray,
    Image1dBuffer,
    Image2d,
    Image2dArray,
    Image2dDepth,
    Image2dArrayDepth,
    Image2dMsaa,
    Image2dArrayMsaa,
    Image2dMsaaDepth,
    Image2dArrayMsaaDepth,
    Image3d,
}

impl ImageShape {
    /// Every shape with its name in OpenCL C.
    pub(crate) const ALL: [(Self, &str); 12] = [
        (Self::Image1d, "image1d_t"),
        (Self::Image1dArray, "image1d_array_t"),
        (Self::Image1dBuffer, "image1d_buffer_t"),
        (Self::Image2d, "image2d_t"),
        (Self::Image2dArray, "image2d_array_t"),
        (Self::Image2dDepth, "image2d_depth_t"),
        (Self::Image2dArrayDepth, "image2d_array_depth_t"),
        (Self::Image2dMsaa, "image2d_msaa_t"),
        (Self::Image2dArrayMsaa, "image2d_array_msaa_t"),
        (Self::Image2dMsaaDepth, "image2d_msaa_depth_t"),
        (Self::Image2dArrayMsaaDepth, "image2d_array_msaa_depth_t"),
        (Self::Image3d, "image3d_t"),
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(Self::ALL.iter().find(|row| row.1 == name)?.0)
    }

    /// Its name in OpenCL C.
    pub fn name(self) -> &'static str {
        let row = Self::ALL.iter().find(|row| row.0 == self);
        row.expect("every shape has a row").1
    }
}
