//! The checks that bindings make of a type of the user's own.

use super::Plain;

/// A type that a field of a mapped struct may have where OpenCL C has the number `N`.
///
/// [`newtype!`](crate::newtype) implements it for a tuple struct, with no `unsafe`.
///
/// ```
/// #[derive(Clone, Copy)]
/// #[repr(i32)]
/// enum Mode { Nearest = 0, Bilinear = 1 }
///
/// // SAFETY: zero is a variant, and the kernels only read this field.
/// unsafe impl clforge::types::StandsFor<i32> for Mode {}
/// ```
///
/// # Safety
/// It has the layout of `N`. If some numbers are not valid for it, as with an enum, then zero is
/// valid, and no memory that is read back as a struct with such a field ever has those numbers there.
#[diagnostic::on_unimplemented(
    message = "the kernels have `{N}` in this field, and the mapped type has `{Self}`",
    note = "for a wrapper of `{N}`, use `clforge::newtype!`; for an enum, implement `clforge::types::StandsFor<{N}>`"
)]
pub unsafe trait StandsFor<N> {}

// SAFETY: it is that number.
unsafe impl<N: Plain> StandsFor<N> for N {}

/// Lets a tuple struct of one number stand for it, in a mapped struct and in a buffer.
///
/// ```
/// #[derive(Clone, Copy)]
/// struct Flags(u32);
///
/// clforge::newtype!(Flags(u32));
/// ```
#[macro_export]
macro_rules! newtype {
    ($name:ident($number:ty)) => {
        const _: () = {
            let _: fn($number) -> $name = $name;
            $crate::__private::assert_wraps::<$name, $number>(|$name(number)| number);
        };
        // SAFETY: any such number makes one, and it has no other bytes.
        unsafe impl $crate::types::Plain for $name {
            const NAME: &'static str = <$number as $crate::types::Plain>::NAME;
        }
        // SAFETY: as above.
        unsafe impl $crate::types::StandsFor<$number> for $name {}
        impl $crate::types::Serves<$number> for $name {}
    };
}

/// Compiles only if a `T` is as large as the number that it holds.
pub const fn assert_wraps<T, N: Plain>(_: fn(T) -> N) {
    assert!(size_of::<T>() == size_of::<N>());
}

/// Compiles only if the field that a function picks can stand for the number `N`.
pub const fn assert_number<T, N, F: StandsFor<N>>(_: fn(T) -> F) {
    assert!(size_of::<F>() == size_of::<N>());
}

/// Compiles only for a plain type.
pub const fn assert_plain<T: Plain>() {}

/// The size of the field that a function picks.
pub const fn field_size<T, F>(_: fn(T) -> F) -> usize {
    size_of::<F>()
}

/// A number, or an array or vector of one.
pub trait MadeOf {
    /// That number.
    type Number;
}

impl<T: MadeOf, const N: usize> MadeOf for [T; N] {
    type Number = T::Number;
}

/// A field of such a type.
pub struct Field<T>(pub T);

impl<T: MadeOf> Field<T> {
    /// Compiles only if the field's numbers are `N`.
    pub fn holds<N>(self)
    where
        T: MadeOf<Number = N>,
    {
    }

    /// Compiles only if the field's numbers are integers.
    pub fn holds_integers(self)
    where
        T: MadeOf<Number: Ord>,
    {
    }
}

/// Takes the place of [`Field::holds`] for other types, such as another crate's vectors.
pub trait Unchecked: Sized {
    /// Always compiles.
    fn holds<N>(self) {}

    /// Always compiles.
    fn holds_integers(self) {}
}

impl<T> Unchecked for Field<T> {}
