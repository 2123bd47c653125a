//! The Rust types of images' pixels.

use super::{Half, Plain};
use cl3::memory as cl;

/// The pixel of an [`Image`](crate::Image), which tells its format.
///
/// A number is `CL_R`. An array or vector of two is `CL_RG`, and of four `CL_RGBA`.
///
/// | Number | The kernel uses |
/// |---|---|
/// | `f32`, [`Half`] | `read_imagef`, `write_imagef` |
/// | `u8`, `i8`, `u16` or `i16` in a [`Norm`] | The same, with values from 0 or -1 to 1 |
/// | `i8`, `i16`, `i32` | `read_imagei`, `write_imagei` |
/// | `u8`, `u16`, `u32` | `read_imageui`, `write_imageui` |
///
/// # Safety
/// The type has the size of a pixel of that format.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a pixel of an OpenCL image",
    note = "use a number of up to 32 bits, or an array of two or four, such as `[f32; 4]` or `Norm<[u8; 4]>`"
)]
pub unsafe trait Pixel: Plain {
    /// Its `cl_channel_order`.
    const ORDER: u32;
    /// Its `cl_channel_type`.
    const CHANNEL: u32;
}

/// A pixel of integers that kernels see as fractions, as with most pictures: `Norm<[u8; 4]>`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Norm<T>(pub T);

impl<T> Norm<T> {
    /// The same pixels, with no copy.
    pub fn slice(pixels: &[T]) -> &[Self] {
        // SAFETY: the wrapper is transparent.
        unsafe { std::slice::from_raw_parts(pixels.as_ptr().cast(), pixels.len()) }
    }
}

// SAFETY: it has the bytes of a `T` and no others.
unsafe impl<T: Plain> Plain for Norm<T> {
    const NAME: &str = T::NAME;
}

macro_rules! pixels {
    ($($number:ty, $two:ident, $four:ident: $channel:ident $(, $fraction:ident)?;)*) => {$(
        pixels!(@each $channel $($fraction)?: $number, CL_R);
        pixels!(@each $channel $($fraction)?: [$number; 2], CL_RG);
        pixels!(@each $channel $($fraction)?: super::$two, CL_RG);
        pixels!(@each $channel $($fraction)?: [$number; 4], CL_RGBA);
        pixels!(@each $channel $($fraction)?: super::$four, CL_RGBA);
    )*};
    (@each $channel:ident $($fraction:ident)?: $pixel:ty, $order:ident) => {
        // SAFETY: it has one such number for each channel.
        unsafe impl Pixel for $pixel {
            const ORDER: u32 = cl::$order;
            const CHANNEL: u32 = cl::$channel;
        }
        $(pixels!(@each $fraction: Norm<$pixel>, $order);)?
    };
}

pixels! {
    f32, Float2, Float4: CL_FLOAT;
    Half, Half2, Half4: CL_HALF_FLOAT;
    i8, Char2, Char4: CL_SIGNED_INT8, CL_SNORM_INT8;
    u8, UChar2, UChar4: CL_UNSIGNED_INT8, CL_UNORM_INT8;
    i16, Short2, Short4: CL_SIGNED_INT16, CL_SNORM_INT16;
    u16, UShort2, UShort4: CL_UNSIGNED_INT16, CL_UNORM_INT16;
    i32, Int2, Int4: CL_SIGNED_INT32;
    u32, UInt2, UInt4: CL_UNSIGNED_INT32;
}
