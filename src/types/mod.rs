//! The Rust forms of OpenCL C's data types.
//!
//! | OpenCL C | Rust |
//! |---|---|
//! | `char`, `uchar`, … `long`, `ulong` | `i8`, `u8`, … `i64`, `u64` |
//! | `half`, `float`, `double` | [`Half`], `f32`, `f64` |
//! | `float4`, `uchar16`, … | [`Float4`], [`UChar16`], … |

pub(crate) mod layout;
pub(crate) mod mapped;
mod pixel;
mod vector;

pub use layout::{Padding, Unaligned};
pub use mapped::StandsFor;
pub use pixel::{Norm, Pixel};
pub use vector::{
    Char2, Char3, Char4, Char8, Char16, Double2, Double3, Double4, Double8, Double16, Float2,
    Float3, Float4, Float8, Float16, Half2, Half3, Half4, Half8, Half16, Int2, Int3, Int4, Int8,
    Int16, Long2, Long3, Long4, Long8, Long16, Short2, Short3, Short4, Short8, Short16, UChar2,
    UChar3, UChar4, UChar8, UChar16, UInt2, UInt3, UInt4, UInt8, UInt16, ULong2, ULong3, ULong4,
    ULong8, ULong16, UShort2, UShort3, UShort4, UShort8, UShort16,
};

/// A type whose bytes can be copied to and from a device.
///
/// Generated types have this already. Implement it for a type named in `Build::map_type`.
///
/// # Safety
/// The type has a fixed layout (`#[repr(C)]`), no pointers and no implicit padding, and every bit
/// pattern is a valid value, except as a field's [`StandsFor`] promises.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be copied to a device",
    note = "for a `#[repr(C)]` type of your own, implement `clforge::types::Plain`"
)]
pub unsafe trait Plain: Copy + 'static {
    /// Its name in OpenCL C, or its elements', for launches by name. Without one, only its size is checked.
    #[doc(hidden)]
    const NAME: &str = "";

    /// For a generated struct or enum, what tells it from another of that name.
    #[doc(hidden)]
    const FINGERPRINT: u64 = 0;

    /// The value whose bytes are all zero.
    fn zeroed() -> Self {
        // SAFETY: every bit pattern is valid, as the trait promises.
        unsafe { std::mem::zeroed() }
    }
}

/// Memory that holds `Self` may be passed where a kernel wants a pointer to `Pointee`.
///
/// A type serves for itself and for `void`. Numbers, and arrays of the right length, also serve
/// for their vectors, except for 3-vectors, whose fourth lane would shift the data.
#[diagnostic::on_unimplemented(
    message = "the kernel wants memory of `{Pointee}`, and this holds `{Self}`",
    note = "if that is meant, wrap the buffer in `clforge::cast`"
)]
pub trait Serves<Pointee> {}

impl<T: Plain> Serves<T> for T {}
impl<T> Serves<Void> for T {}

/// The pointee of `void *`, for which any memory serves.
#[derive(Debug)]
pub enum Void {}

/// The bits of a 16-bit floating-point number.
///
/// The `half` crate does the arithmetic: `Half(half::f16::from_f32(0.5).to_bits())`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Half(pub u16);

// SAFETY: it is a `u16`.
crate::__plain!(unsafe Half, "half");

macro_rules! numbers {
    ($($ty:ty: $name:literal),*) => {$(
        // SAFETY: a primitive number has no padding and no invalid values.
        unsafe impl Plain for $ty {
            const NAME: &str = $name;
        }

        impl mapped::MadeOf for $ty {
            type Number = Self;
        }
    )*};
}
numbers!(i8: "char", u8: "uchar", i16: "short", u16: "ushort", i32: "int", u32: "uint",
    i64: "long", u64: "ulong", f32: "float", f64: "double");

// SAFETY: an array adds nothing between or around its elements.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {
    const NAME: &str = T::NAME;
    const FINGERPRINT: u64 = T::FINGERPRINT;
}

/// Implements [`Plain`], a zero `Default`, and `bytemuck`'s traits where that feature is on.
#[doc(hidden)]
#[macro_export]
macro_rules! __plain {
    (unsafe $ty:ty, $name:expr, $fingerprint:literal, size = $size:literal) => {
        $crate::__plain!(unsafe $ty, $name, $fingerprint);
        const _: () = $crate::__private::assert_size::<$ty>($size);
    };
    (unsafe $ty:ty, $name:expr $(, $fingerprint:literal)?) => {
        // SAFETY: the caller vouches for the type.
        unsafe impl $crate::types::Plain for $ty {
            const NAME: &'static str = $name;
            $(const FINGERPRINT: u64 = $fingerprint;)?
        }

        impl ::core::default::Default for $ty {
            fn default() -> Self {
                <Self as $crate::types::Plain>::zeroed()
            }
        }

        $crate::__pod!($ty);
    };
}

// The feature is tested here, not by the generator, so that bindings do not depend on features.
#[cfg(feature = "bytemuck")]
#[doc(hidden)]
#[macro_export]
macro_rules! __pod {
    ($ty:ty) => {
        // SAFETY: `Plain` promises as much as `Zeroable`.
        unsafe impl $crate::__private::bytemuck::Zeroable for $ty {}
        // SAFETY: `Plain` promises as much as `Pod`.
        unsafe impl $crate::__private::bytemuck::Pod for $ty {}
    };
}

#[cfg(not(feature = "bytemuck"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __pod {
    ($ty:ty) => {};
}
