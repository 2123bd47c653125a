//! What a program looks like from the host: its kernels, their arguments and the types they use.
//!
//! This is plain data. Layouts are those of a little-endian device, with 64-bit pointers unless the
//! program says otherwise.

mod exposed;
mod guard;
mod kernel;
pub(crate) mod lines;
mod macro_value;
mod parameter;
mod types;

pub(crate) use exposed::{Exposed, ExposedParameter, Passing};
pub(crate) use guard::{
    GUARD_FILE, IF_CLANG, NO_WARNINGS, broken_assumptions, check_line, read_check, same_type,
};
pub use kernel::{Access, Arg, ArgKind, ImageShape, Kernel, Space};
pub use macro_value::MacroValue;
pub(crate) use macro_value::{RustValue, is_typed_number, paste_hint};
pub(crate) use parameter::ABSENT;
pub use parameter::Parameter;
pub(crate) use types::{Constant, Number};
pub use types::{Enum, Field, Record, Scalar, Type};

use std::fmt;

/// The option that makes a literal such as `0.1` a `float`.
pub(crate) const SINGLE_CONSTANTS: &str = "-cl-single-precision-constant";

/// One OpenCL program.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Program {
    /// Its name, which is unique in a pack.
    pub name: String,
    /// Its first source file, as a relative path with forward slashes.
    pub file: String,
    /// The OpenCL C version that it is written in.
    pub language: Version,
    /// Options for every compiler of this program, one argument each, apart from `-cl-std`.
    pub options: Vec<String>,
    /// The macros whose values are given when the program is loaded.
    pub parameters: Vec<Parameter>,
    /// The macros that the source depends on and that a device's compiler may define, sorted.
    pub device_macros: Vec<String>,
    /// What a device needs to build the program at all.
    pub requirements: Requirements,
    /// The kernels, in source order.
    pub kernels: Vec<Kernel>,
    /// The structs and unions that the host needs, each after those that it contains.
    pub records: Vec<Record>,
    /// The enums of the user's own files.
    pub enums: Vec<Enum>,
    /// The numeric macros of the user's own files. Packs do not store these.
    pub(crate) constants: Vec<Constant>,
    /// The macros and enumerators that it has without a constant for them. Packs do not store these.
    pub(crate) unexported: Vec<String>,
    /// The functions that its kernels call and nothing defines. Packs do not store these.
    pub(crate) undefined: Vec<String>,
    /// Packs do not store these.
    pub(crate) choices: Choices,
    /// The functions that tests may call. Packs do not store these.
    pub(crate) exposed: Vec<Exposed>,
    /// Whether its layouts are those of a device with 32-bit pointers.
    pub(crate) is_32_bit: bool,
}

/// What the settings have left open in a program, apart from run-time defines.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Choices {
    /// The places that a load can fill.
    pub(crate) places: Vec<String>,
    /// The names of its kernels' opaque pointees.
    pub(crate) opaque: Vec<String>,
    pub(crate) variant: Option<Variant>,
}

/// What makes a program one of several from the same source.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variant {
    /// The name of that source.
    pub(crate) of: String,
    pub(crate) defines: Vec<(String, String)>,
}

impl Program {
    /// The type of each argument and of each member, without array dimensions.
    pub(crate) fn used_types(&self) -> impl Iterator<Item = &Type> {
        let args = self.kernels.iter().flat_map(|kernel| &kernel.args);
        let fields = self.records.iter().flat_map(|record| &record.fields);
        let types = args.filter_map(Arg::ty).chain(fields.map(|it| &it.ty));
        types.map(Type::innermost)
    }

    /// The width of pointers and of `size_t` on the device that its layouts are for.
    pub(crate) fn address_bits(&self) -> u32 {
        if self.is_32_bit { 32 } else { 64 }
    }

    /// The option for its language version, and its own.
    pub(crate) fn compiler_options(&self) -> Vec<String> {
        [&[self.language.option()], &self.options[..]].concat()
    }

    /// Whether it asks for a literal such as `0.1` to be a `float`.
    pub(crate) fn has_single_constants(&self) -> bool {
        self.options.iter().any(|option| option == SINGLE_CONSTANTS)
    }
}

/// The optional parts of OpenCL that some code needs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirements {
    /// It uses `double`.
    pub fp64: bool,
    /// It computes with `half`.
    pub fp16: bool,
    /// It uses images.
    pub images: bool,
    /// Other extensions and OpenCL C 3.0 features, by their macro names, sorted.
    pub extensions: Vec<String>,
}

/// A version of OpenCL, OpenCL C or SPIR-V.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The number before the dot.
    pub major: u32,
    /// The number after the dot.
    pub minor: u32,
}

impl Version {
    /// The version `major.minor`.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// The form that macros have it in, such as 120 for 1.2.
    pub(crate) fn number(self) -> u64 {
        u64::from(self.major) * 100 + u64::from(self.minor) * 10
    }

    /// The option that asks a compiler for this version of OpenCL C.
    pub(crate) fn option(self) -> String {
        format!("-cl-std=CL{self}")
    }

    /// Reads the first `major.minor` in a text such as `1.2`, `CL2.0` or `OpenCL 3.0 CUDA`.
    pub fn find(text: &str) -> Option<Self> {
        let mut words = text.split(|c: char| !c.is_ascii_digit() && c != '.');
        words.find_map(|word| {
            let mut numbers = word.split('.').map(|number| number.parse().ok());
            Some(Self::new(numbers.next()??, numbers.next()??))
        })
    }
}

/// 1.2, which every current driver takes.
impl Default for Version {
    fn default() -> Self {
        Self::new(1, 2)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
