//! The parts from which generated types get OpenCL C's layouts.

use super::Plain;
use std::hash::{Hash, Hasher};
use std::{cmp::Ordering, fmt};

/// `N` bytes between or after a struct's fields.
///
/// The host makes them zero. A device may leave anything there, so comparisons ignore them.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Padding<const N: usize>([u8; N]);

impl<const N: usize> Padding<N> {
    /// Zero bytes.
    pub const ZERO: Self = Self([0; N]);
}

// SAFETY: it is an array of bytes.
unsafe impl<const N: usize> Plain for Padding<N> {}

impl<const N: usize> fmt::Debug for Padding<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl<const N: usize> PartialEq for Padding<N> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const N: usize> Eq for Padding<N> {}

impl<const N: usize> PartialOrd for Padding<N> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<const N: usize> Ord for Padding<N> {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl<const N: usize> Hash for Padding<N> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// A field of a `packed` struct, which may lie at any address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(C, packed)]
pub struct Unaligned<T: Copy>(pub T);

impl<T: Copy> Unaligned<T> {
    /// A copy of the value.
    pub const fn get(self) -> T {
        self.0
    }
}

impl<T: Copy> From<T> for Unaligned<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

// SAFETY: it has the bytes of a `T` and no others.
unsafe impl<T: Plain> Plain for Unaligned<T> {
    const NAME: &str = T::NAME;
    const FINGERPRINT: u64 = T::FINGERPRINT;
}

/// Reads a member from the bytes of a union.
pub fn read_member<T: Plain>(bytes: &[u8]) -> T {
    let member = &bytes[..size_of::<T>()];
    // SAFETY: `member` is as long as a `T`, and any bytes are a valid `T`.
    unsafe { member.as_ptr().cast::<T>().read_unaligned() }
}

/// Writes a member into the bytes of a union.
pub fn write_member<T: Plain>(bytes: &mut [u8], value: T) {
    let member = &mut bytes[..size_of::<T>()];
    // SAFETY: `member` is as long as a `T`, which has no uninitialised bytes.
    unsafe { member.as_mut_ptr().cast::<T>().write_unaligned(value) }
}

/// Stops the build if a generated type has not the size that the device gives it.
pub const fn assert_size<T>(size: usize) {
    assert!(
        size_of::<T>() == size,
        "this type has another size in OpenCL C"
    );
}
