//! The checks that bindings make of a type of the user's own.

use super::Plain;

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
