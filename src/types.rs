//! The Rust forms of OpenCL C's data types.

/// A type whose bytes can be copied to and from a device.
///
/// # Safety
/// The type has a fixed layout and no pointers, and every bit pattern is a valid value.
pub unsafe trait Plain: Copy + 'static {}

/// Memory that holds `Self` may be passed where a kernel wants a pointer to `Pointee`.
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

macro_rules! plain {
    ($($ty:ty),*) => {$(
        // SAFETY: a primitive number has no padding and no invalid values.
        unsafe impl Plain for $ty {}
    )*};
}
plain!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);

// SAFETY: an array adds nothing between or around its elements.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}
