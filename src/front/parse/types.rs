//! C's types, with their layouts on the bindings' device.

use crate::front::expr::{Problem, Value};
use crate::front::source::{DependsOn, Symbol};
use crate::front::table::{EnumId, ProblemId, RecordId, Table, TypeId};
use crate::interface::{Access, ImageShape, Scalar, Space, Type};

#[derive(Clone, Copy)]
pub(crate) struct Ty {
    pub(crate) shape: Shape,
    /// Those of an array are those of its elements.
    pub(crate) qualifiers: Qualifiers,
    /// What a typedef's `aligned` has set, which may be less than is natural.
    pub(super) align: Option<u64>,
    /// How many types it is built of, one in the other.
    pub(super) depth: usize,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Qualifiers {
    pub(crate) is_const: bool,
    pub(crate) is_volatile: bool,
    /// Nothing for private and generic memory.
    pub(crate) space: Option<Space>,
    pub(crate) access: Option<Access>,
}

/// The indices are those of [`Types`].
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Void,
    Number(Scalar),
    /// A type that is stored as this number but is not the same to C, such as `size_t`.
    Alias(&'static str, Scalar),
    Vector(Scalar, u8),
    Image(ImageShape),
    Sampler,
    /// A handle that has no typed form, such as `queue_t`.
    Opaque(&'static str),
    Pipe(TypeId),
    Pointer(TypeId),
    Array(TypeId, Length),
    /// What it returns, and the token that opens its parameters.
    Function(TypeId, usize),
    Record(RecordId),
    Enum(EnumId),
    /// A type that could not be read. The problem is reported only if a kernel needs the type.
    Broken(ProblemId),
}

#[derive(Clone, Copy)]
pub(crate) enum Length {
    Known(u64),
    Omitted,
    Broken(ProblemId),
}

/// What structs, unions and enums have in common.
#[derive(Default)]
pub(crate) struct TagInfo {
    /// Its tag and its first typedef name, each with the token that declares it at file scope.
    pub(crate) tag: Option<(Symbol, usize)>,
    pub(crate) typedef: Option<(Symbol, usize)>,
    /// The first token of the declaration that defines it.
    pub(crate) first: usize,
    /// Whether it is declared in a function, where nothing else can name it.
    pub(crate) is_local: bool,
    /// Whether the start of its definition has been read, and whether the end has.
    pub(super) is_begun: bool,
    pub(crate) is_complete: bool,
    pub(crate) problem: Option<ProblemId>,
    /// What its definition depends on.
    pub(crate) depends_on: DependsOn,
}

#[derive(Default)]
pub(crate) struct Record {
    pub(crate) tag_info: TagInfo,
    pub(crate) is_union: bool,
    pub(crate) layout: Layout,
    pub(crate) members: Vec<Member>,
    pub(crate) contents: Contents,
    pub(super) depth: usize,
}

pub(crate) struct Member {
    pub(crate) name: Option<Symbol>,
    pub(crate) ty: Ty,
    pub(crate) offset: u64,
    /// The first token of its declaration, and the `,` or `;` after it.
    pub(crate) first: usize,
    pub(crate) last: usize,
}

pub(crate) struct Enum {
    pub(crate) tag_info: TagInfo,
    pub(crate) repr: Scalar,
    pub(crate) enumerators: Vec<Enumerator>,
}

pub(crate) struct Enumerator {
    /// The token of its name, and its last token, which may be a comma.
    pub(crate) first: usize,
    pub(crate) last: usize,
    pub(crate) value: Value,
    /// What its value depends on, where the enum is read at all.
    pub(crate) depends_on: DependsOn,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Layout {
    pub(crate) size: u64,
    pub(crate) align: u64,
}

/// What a value holds, however deep.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    pub(crate) double: bool,
    pub(crate) half: bool,
    pub(crate) pointer: bool,
    /// A type whose size each device chooses.
    pub(crate) unportable: Option<&'static str>,
    /// Whether some compiler may see it or lay it out otherwise, even with no edit or option.
    pub(crate) may_differ: bool,
}

/// Why a type has no layout.
pub(crate) enum LayoutError {
    Incomplete,
    Problem(ProblemId),
}

#[derive(Default)]
pub(crate) struct Types {
    /// The types that others are built on.
    pub(crate) inner: Table<TypeId, Ty>,
    pub(crate) records: Table<RecordId, Record>,
    pub(crate) enums: Table<EnumId, Enum>,
    pub(crate) problems: Table<ProblemId, Problem>,
    pub(super) is_32_bit: bool,
}

/// What stands for a `long` or `ulong` that is as wide as a pointer, where pointers have 32 bits.
pub(super) fn narrowed(wide: Scalar) -> Scalar {
    if wide == Scalar::Long {
        Scalar::Int
    } else {
        Scalar::UInt
    }
}

const UNPORTABLE: [(&str, Scalar); 5] = [
    ("bool", Scalar::UChar),
    ("size_t", Scalar::ULong),
    ("ptrdiff_t", Scalar::Long),
    ("intptr_t", Scalar::Long),
    ("uintptr_t", Scalar::ULong),
];

const ALIASES: [(&str, Scalar); 14] = [
    ("atomic_int", Scalar::Int),
    ("atomic_uint", Scalar::UInt),
    ("atomic_long", Scalar::Long),
    ("atomic_ulong", Scalar::ULong),
    ("atomic_half", Scalar::Half),
    ("atomic_float", Scalar::Float),
    ("atomic_double", Scalar::Double),
    ("atomic_flag", Scalar::Int),
    ("atomic_size_t", Scalar::ULong),
    ("atomic_ptrdiff_t", Scalar::Long),
    ("atomic_intptr_t", Scalar::Long),
    ("atomic_uintptr_t", Scalar::ULong),
    ("cl_mem_fence_flags", Scalar::UInt),
    ("clk_profiling_info", Scalar::Int),
];

const OPAQUE: [&str; 8] = [
    "queue_t",
    "event_t",
    "clk_event_t",
    "reserve_id_t",
    "ndrange_t",
    "memory_order",
    "memory_scope",
    "kernel_enqueue_flags_t",
];

impl Shape {
    /// The type that OpenCL C has under this name.
    pub(crate) fn builtin(name: &str) -> Option<Self> {
        match Type::named(name) {
            Some(Type::Scalar(scalar)) => return Some(Self::Number(scalar)),
            Some(Type::Vector(scalar, lanes)) => return Some(Self::Vector(scalar, lanes)),
            _ => {}
        }
        if let Some((name, scalar)) = UNPORTABLE
            .iter()
            .chain(&ALIASES)
            .find(|known| known.0 == name)
        {
            return Some(Self::Alias(name, *scalar));
        }
        if let Some(shape) = ImageShape::named(name) {
            return Some(Self::Image(shape));
        }
        match name {
            "sampler_t" => Some(Self::Sampler),
            _ => OPAQUE
                .into_iter()
                .find(|known| *known == name)
                .map(Self::Opaque),
        }
    }
}

impl From<Shape> for Ty {
    fn from(shape: Shape) -> Self {
        Self {
            shape,
            qualifiers: Qualifiers::default(),
            align: None,
            depth: 0,
        }
    }
}

impl Qualifiers {
    pub(super) fn add(&mut self, other: Self) {
        self.is_const |= other.is_const;
        self.is_volatile |= other.is_volatile;
        self.space = other.space.or(self.space);
        self.access = other.access.or(self.access);
    }
}

impl Contents {
    pub(super) fn add(&mut self, other: Self) {
        self.double |= other.double;
        self.half |= other.half;
        self.pointer |= other.pointer;
        self.may_differ |= other.may_differ;
        self.unportable = self.unportable.or(other.unportable);
    }
}

impl Types {
    /// As [`Shape::builtin`], on this device.
    pub(super) fn builtin(&self, name: &str) -> Option<Shape> {
        Some(match Shape::builtin(name)? {
            // Only those that are as wide as a pointer have this ending.
            Shape::Alias(name, wide) if self.is_32_bit && name.ends_with("_t") => {
                Shape::Alias(name, narrowed(wide))
            }
            shape => shape,
        })
    }

    pub(super) fn broken(&mut self, problem: Problem) -> Ty {
        Shape::Broken(self.problems.push(problem)).into()
    }

    /// The type that is left when all array dimensions are taken off, and how many there were.
    pub(crate) fn innermost(&self, mut ty: Ty) -> (Ty, usize) {
        let mut dimensions = 0;
        while let Shape::Array(element, _) = ty.shape {
            ty = self.element(ty, element);
            dimensions += 1;
        }
        (ty, dimensions)
    }

    pub(crate) fn element(&self, array: Ty, element: TypeId) -> Ty {
        Ty {
            qualifiers: array.qualifiers,
            ..self.inner[element]
        }
    }

    pub(crate) fn tag_info(&self, ty: Ty) -> Option<&TagInfo> {
        match ty.shape {
            Shape::Record(index) => Some(&self.records[index].tag_info),
            Shape::Enum(index) => Some(&self.enums[index].tag_info),
            _ => None,
        }
    }

    pub(super) fn tag_info_mut(&mut self, shape: Shape) -> Option<&mut TagInfo> {
        match shape {
            Shape::Record(index) => Some(&mut self.records[index].tag_info),
            Shape::Enum(index) => Some(&mut self.enums[index].tag_info),
            _ => None,
        }
    }

    pub(crate) fn layout(&self, ty: Ty) -> Result<Layout, LayoutError> {
        match self.tag_info(ty) {
            Some(TagInfo {
                problem: Some(problem),
                ..
            }) => return Err(LayoutError::Problem(*problem)),
            Some(tag_info) if !tag_info.is_complete => return Err(LayoutError::Incomplete),
            _ => {}
        }
        let natural = |size| Layout { size, align: size };
        let layout = match ty.shape {
            Shape::Number(scalar) | Shape::Alias(_, scalar) => natural(scalar.size()),
            Shape::Vector(scalar, lanes) => {
                natural(scalar.size() * u64::from(lanes).next_power_of_two())
            }
            Shape::Pointer(_) => natural(if self.is_32_bit { 4 } else { 8 }),
            Shape::Enum(index) => natural(self.enums[index].repr.size()),
            Shape::Record(index) => self.records[index].layout,
            Shape::Broken(problem) | Shape::Array(_, Length::Broken(problem)) => {
                return Err(LayoutError::Problem(problem));
            }
            Shape::Array(element, length) => {
                let Layout { size, align } = self.layout(self.inner[element])?;
                let size = size.saturating_mul(length.or_zero());
                Layout { size, align }
            }
            _ => return Err(LayoutError::Incomplete),
        };
        let align = ty.align.unwrap_or(layout.align);
        Ok(Layout { align, ..layout })
    }

    pub(crate) fn contents(&self, ty: Ty) -> Contents {
        let mut contents = Contents::default();
        let element = self.innermost(ty).0;
        match element.shape {
            Shape::Record(index) => contents = self.records[index].contents,
            Shape::Pointer(_) => contents.pointer = true,
            Shape::Number(Scalar::Half) => contents.half = true,
            Shape::Number(Scalar::Double)
            | Shape::Vector(Scalar::Double, _)
            | Shape::Alias(_, Scalar::Double) => {
                contents.double = true;
            }
            Shape::Alias(name, _) if UNPORTABLE.iter().any(|known| known.0 == name) => {
                contents.unportable = Some(name);
            }
            _ => {}
        }
        // OpenCL fixes the sizes and alignments of numbers and vectors only.
        contents.may_differ |= ty.align.or(element.align).is_some()
            || matches!(
                element.shape,
                Shape::Pointer(_) | Shape::Enum(_) | Shape::Alias(..)
            );
        contents
    }

    /// Whether a type is built on a vector of halves or on an atomic type that is optional.
    pub(crate) fn needs_extension(&self, ty: Ty) -> bool {
        match ty.shape {
            Shape::Pointer(inner) | Shape::Array(inner, _) => {
                self.needs_extension(self.inner[inner])
            }
            Shape::Vector(lane, _) => lane == Scalar::Half,
            Shape::Alias(name, scalar) => name.starts_with("atomic_") && scalar.size() != 4,
            _ => false,
        }
    }

    /// What the layout of a type depends on, beyond the tokens that name it.
    pub(super) fn depends_on(&self, ty: Ty) -> DependsOn {
        let contents = self.contents(ty);
        if contents.pointer || contents.unportable.is_some() {
            return DependsOn::Device;
        }
        self.tag_info(self.innermost(ty).0)
            .map_or(DependsOn::Nothing, |tag_info| tag_info.depends_on)
    }
}

impl Length {
    /// An array with no length takes no room at the end of a struct.
    pub(crate) fn or_zero(self) -> u64 {
        match self {
            Self::Known(length) => length,
            Self::Omitted | Self::Broken(_) => 0,
        }
    }
}
