//! The types that cross between host and device, with their layouts.

use super::Program;

/// A type whose values or elements the host handles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Type {
    /// A number. An atomic type is the number that it holds.
    Scalar(Scalar),
    /// A vector of 2, 3, 4, 8 or 16 numbers.
    Vector(Scalar, u8),
    /// An array of a fixed length.
    Array(Box<Type>, u64),
    /// A struct or union, by its index in [`Program::records`].
    Record(usize),
    /// An enum, by its index in [`Program::enums`].
    Enum(usize),
    /// `void`, or another pointee with no layout. Any memory serves for it.
    Void,
}

impl Type {
    /// The number or vector type that OpenCL C calls `name`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let scalar = Scalar::named(stem)?;
        match &name[stem.len()..] {
            "" => Some(Self::Scalar(scalar)),
            lanes @ ("2" | "3" | "4" | "8" | "16") => {
                Some(Self::Vector(scalar, lanes.parse().ok()?))
            }
            _ => None,
        }
    }
    /// What is left when all array dimensions are taken off.
    pub(crate) fn innermost(&self) -> &Self {
        match self {
            Self::Array(element, _) => element.innermost(),
            _ => self,
        }
    }

    /// Its size in bytes, or 0 for [`Type::Void`].
    ///
    /// # Panics
    /// If this type does not belong to `program`.
    pub fn size(&self, program: &Program) -> u64 {
        match self {
            Self::Scalar(scalar) => scalar.size(),
            Self::Vector(scalar, lanes) => scalar.size() * u64::from(*lanes).next_power_of_two(),
            Self::Array(element, length) => element.size(program).saturating_mul(*length),
            Self::Record(index) => program.records[*index].size,
            Self::Enum(index) => program.enums[*index].repr.size(),
            Self::Void => 0,
        }
    }
}

/// The number types of OpenCL C.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the OpenCL C type of the same name")]
#[non_exhaustive]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Scalar {
    /// Every scalar with its name in OpenCL C.
    const ALL: [(Self, &str); 11] = [
        (Self::Char, "char"),
        (Self::UChar, "uchar"),
        (Self::Short, "short"),
        (Self::UShort, "ushort"),
        (Self::Int, "int"),
        (Self::UInt, "uint"),
        (Self::Long, "long"),
        (Self::ULong, "ulong"),
        (Self::Half, "half"),
        (Self::Float, "float"),
        (Self::Double, "double"),
    ];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(Self::ALL.iter().find(|row| row.1 == name)?.0)
    }

    /// Its name in OpenCL C.
    pub fn name(self) -> &'static str {
        let row = Self::ALL.iter().find(|row| row.0 == self);
        row.expect("every scalar has a row").1
    }

    /// Its size in bytes, which is also its alignment.
    pub fn size(self) -> u64 {
        match self {
            Self::Char | Self::UChar => 1,
            Self::Short | Self::UShort | Self::Half => 2,
            Self::Int | Self::UInt | Self::Float => 4,
            Self::Long | Self::ULong | Self::Double => 8,
        }
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    pub(crate) fn is_signed_integer(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::Long)
    }

    /// The type that C converts two operands to: a float wins, then the larger, then the unsigned.
    pub(crate) fn common(self, other: Self) -> Self {
        let rank = |ty: Self| (ty.is_float(), ty.size(), !ty.is_signed_integer());
        if self == other || rank(self) > rank(other) {
            self
        } else {
            other
        }
    }
}

/// A struct or a union.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// Its typedef name, or else its tag, or else `OUTER_FIELD` after the field that has this type.
    pub name: String,
    /// How OpenCL C names it at file scope, such as `struct light`, if it can.
    pub spelling: Option<String>,
    /// The comment above it, without comment markers. Packs do not store this.
    pub(crate) doc: String,
    /// Whether it is a union.
    pub is_union: bool,
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment in bytes.
    pub align: u64,
    /// Its members, in source order.
    pub fields: Vec<Field>,
    /// Equal for two records only if they mean the same, or 0 if that is not known.
    pub(crate) fingerprint: u64,
}

/// A member of a struct or union.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Its name, or nothing for an anonymous struct or union.
    pub name: String,
    /// The comment above or after it, without comment markers. Packs do not store this.
    pub(crate) doc: String,
    /// Its type. A `bool` is a `uchar`, and a pointer or `size_t` an integer of its width.
    pub ty: Type,
    /// Its distance in bytes from the start of the record.
    pub offset: u64,
}

/// An enum.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Enum {
    /// Its typedef name, or else its tag. An enum with neither gives constants instead.
    pub name: String,
    /// The comment above it, without comment markers. Packs do not store this.
    pub(crate) doc: String,
    /// The integer type that holds it.
    pub repr: Scalar,
    /// Its enumerators. Packs do not store these.
    pub(crate) values: Vec<Constant>,
    /// Equal for two enums only if they mean the same, or 0 if that is not known.
    pub(crate) fingerprint: u64,
}

/// A named number that is the same on every device.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Constant {
    /// Its name in the source.
    pub(crate) name: String,
    /// The comment above or after it, without comment markers.
    pub(crate) doc: String,
    /// Its type in OpenCL C.
    pub(crate) ty: Scalar,
    /// Its value.
    pub(crate) value: Number,
    /// Whether it is a macro, and not an enumerator.
    pub(crate) is_macro: bool,
}

/// The value of a [`Constant`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    /// A value of an integer type.
    Integer(i128),
    /// A value of a floating-point type.
    Float(f64),
}
