//! Comparing results within a tolerance.

use crate::error::{Error, ErrorKind, Result};
use crate::sys::text::count;
use crate::types::{self, Half};
use std::fmt;

/// How far a result may be from the expected one. It passes if it is within either bound.
///
/// ULPs apply to floating-point numbers only. A NaN matches any NaN, the two zeros match, and an
/// infinity matches only itself.
///
/// ```
/// let tolerance = clforge::verify::Tolerance::ulps(4).or_absolute(1e-6);
/// tolerance.compare(&[0.1_f32 + 0.2, 1e-7], &[0.3, 0.0])?;
/// # Ok::<(), clforge::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    ulps: u64,
    absolute: f64,
}

impl Tolerance {
    /// No difference at all, which is the default.
    pub const EXACT: Self = Self::ulps(0);

    /// At most this many steps from one representable number to the next.
    pub const fn ulps(ulps: u64) -> Self {
        Self {
            ulps,
            absolute: 0.0,
        }
    }

    /// At most this difference.
    pub const fn absolute(absolute: f64) -> Self {
        Self::EXACT.or_absolute(absolute)
    }

    /// Also allows this difference, for results near zero, where ULPs are tiny.
    #[must_use]
    pub const fn or_absolute(self, absolute: f64) -> Self {
        Self { absolute, ..self }
    }

    /// Compares two results.
    ///
    /// # Errors
    /// If their lengths or any elements differ. The error names the first such element.
    pub fn compare<T: Element>(self, found: &[T], expected: &[T]) -> Result<()> {
        let wrong = |message| Err(Error::new(ErrorKind::Verify, message));
        let (length, wanted) = (found.len(), expected.len());
        if length != wanted {
            return wrong(format!("the result has {length} elements, not {wanted}"));
        }
        let pairs = found.iter().zip(expected).enumerate();
        let mut differing = pairs.filter_map(|(index, (found, expected))| {
            Some((index, found, expected, found.difference(expected, self)?))
        });
        let Some((index, found, expected, difference)) = differing.next() else {
            return Ok(());
        };
        let count = 1 + differing.count();
        wrong(format!(
            "element {index} is {found:?}, not {expected:?}: {difference}; \
             {count} of {length} differ by more than {self}"
        ))
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.ulps, self.absolute) {
            (0, 0.0) => f.write_str("0"),
            (0, absolute) => write!(f, "{absolute:?}"),
            (ulps, 0.0) => f.write_str(&count(ulps, "ULP")),
            (ulps, absolute) => write!(f, "{} and {absolute:?}", count(ulps, "ULP")),
        }
    }
}

/// One element of a result: a number, a vector or an array. Implement it for a struct by asking
/// each field in turn.
pub trait Element: fmt::Debug {
    /// How this differs from `expected`, such as "off by 3", unless it is within the tolerance.
    fn difference(&self, expected: &Self, tolerance: Tolerance) -> Option<String>;
}

/// A floating-point number of any width.
struct Float {
    value: f64,
    /// Its place among the numbers of its width, with both zeros at 0.
    rank: i128,
}

impl Float {
    fn new(value: f64, magnitude: impl Into<i128>) -> Self {
        let sign = if value.is_sign_negative() { -1 } else { 1 };
        let rank = sign * magnitude.into();
        Self { value, rank }
    }

    fn difference(self, expected: Self, tolerance: Tolerance) -> Option<String> {
        let (found, wanted) = (self.value, expected.value);
        if !found.is_finite() || !wanted.is_finite() {
            let same = found == wanted || (found.is_nan() && wanted.is_nan());
            return (!same).then(|| "one of them is not finite".to_owned());
        }
        let (ulps, absolute) = (self.rank.abs_diff(expected.rank), (found - wanted).abs());
        let near = ulps <= tolerance.ulps.into() || absolute <= tolerance.absolute;
        (!near).then(|| format!("off by {absolute:.2e}, or {}", count(ulps, "ULP")))
    }
}

impl Element for f32 {
    fn difference(&self, expected: &Self, tolerance: Tolerance) -> Option<String> {
        let float = |x: &Self| Float::new((*x).into(), x.abs().to_bits());
        float(self).difference(float(expected), tolerance)
    }
}

impl Element for f64 {
    fn difference(&self, expected: &Self, tolerance: Tolerance) -> Option<String> {
        let float = |x: &Self| Float::new(*x, x.abs().to_bits());
        float(self).difference(float(expected), tolerance)
    }
}

impl Element for Half {
    fn difference(&self, expected: &Self, tolerance: Tolerance) -> Option<String> {
        let float = |&Half(bits): &Self| {
            let (exponent, fraction) = (i32::from(bits >> 10 & 0x1f), f64::from(bits & 0x3ff));
            let size = match exponent {
                0 => fraction * 2f64.powi(-24),
                31 if fraction == 0.0 => f64::INFINITY,
                31 => f64::NAN,
                _ => (1024.0 + fraction) * 2f64.powi(exponent - 25),
            };
            Float::new(if bits >> 15 == 1 { -size } else { size }, bits & 0x7fff)
        };
        float(self).difference(float(expected), tolerance)
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Element for $ty {
            fn difference(&self, expected: &Self, tolerance: Tolerance) -> Option<String> {
                let distance = self.abs_diff(*expected);
                let near = distance as u64 <= tolerance.absolute as u64;
                (!near).then(|| format!("off by {distance}"))
            }
        }
    )*};
}
integers!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

impl Element for bool {
    fn difference(&self, expected: &Self, _: Tolerance) -> Option<String> {
        (self != expected).then(|| "the opposite".to_owned())
    }
}

impl<T: Element + Copy> Element for types::Unaligned<T> {
    fn difference(&self, expected: &Self, tolerance: Tolerance) -> Option<String> {
        self.get().difference(&expected.get(), tolerance)
    }
}

/// Implements [`Element`] for a generated struct by its fields, or for a union or enum by equality.
#[doc(hidden)]
#[macro_export]
macro_rules! __element {
    ($ty:ty $(, $field:ident)+) => {
        impl $crate::verify::Element for $ty {
            fn difference(&self, expected: &Self, tolerance: $crate::verify::Tolerance) -> ::core::option::Option<::std::string::String> {
                ::core::option::Option::None$(.or_else(|| {
                    let how = $crate::verify::Element::difference(&self.$field, &expected.$field, tolerance)?;
                    ::core::option::Option::Some(::std::format!("in `{}`, {how}", stringify!($field)))
                }))+
            }
        }
    };
    ($ty:ty) => {
        impl $crate::verify::Element for $ty {
            fn difference(&self, expected: &Self, _: $crate::verify::Tolerance) -> ::core::option::Option<::std::string::String> {
                (self != expected).then(|| "another value".into())
            }
        }
    };
}

impl<T: Element, const N: usize> Element for [T; N] {
    fn difference(&self, expected: &Self, tolerance: Tolerance) -> Option<String> {
        let mut lanes = self.iter().zip(expected).enumerate();
        lanes.find_map(|(lane, (found, expected))| {
            let difference = found.difference(expected, tolerance)?;
            Some(format!("at [{lane}], {difference}"))
        })
    }
}

macro_rules! vectors {
    ($($name:ident)*) => {$(
        impl Element for types::$name {
            fn difference(&self, expected: &Self, tolerance: Tolerance) -> Option<String> {
                (**self).difference(expected, tolerance)
            }
        }
    )*};
}
vectors! {
    Char2 Char3 Char4 Char8 Char16 UChar2 UChar3 UChar4 UChar8 UChar16
    Short2 Short3 Short4 Short8 Short16 UShort2 UShort3 UShort4 UShort8 UShort16
    Int2 Int3 Int4 Int8 Int16 UInt2 UInt3 UInt4 UInt8 UInt16
    Long2 Long3 Long4 Long8 Long16 ULong2 ULong3 ULong4 ULong8 ULong16
    Half2 Half3 Half4 Half8 Half16 Float2 Float3 Float4 Float8 Float16
    Double2 Double3 Double4 Double8 Double16
}

#[cfg(test)]
mod tests {
    use super::*;

    fn near<T: Element>(found: T, expected: T, tolerance: Tolerance) -> bool {
        tolerance.compare(&[found], &[expected]).is_ok()
    }

    #[test]
    fn ulps_count_steps_across_zero_and_powers_of_two() {
        for start in [1f32.next_down(), -f32::from_bits(1), -2.0] {
            let end = start.next_up().next_up().next_up();
            assert!(near(start, end, Tolerance::ulps(3)) && !near(end, start, Tolerance::ulps(2)));
        }
        assert!(!near(f64::MIN, f64::MAX, Tolerance::ulps(u64::MAX / 2)));
        assert!(near(
            Half(0x3c00),
            Half(0x3bff),
            Tolerance::absolute(1.0 / 2048.0)
        ));
        assert!(!near(
            Half(0x3c00),
            Half(0x3c01),
            Tolerance::absolute(1.0 / 2048.0)
        ));
    }

    #[test]
    fn no_tolerance_lets_a_nan_or_an_infinity_pass_for_a_number() {
        let any = Tolerance::ulps(u64::MAX).or_absolute(f64::INFINITY);
        assert!(!near(f32::NAN, 1.0, any) && !near(f32::MAX, f32::INFINITY, any));
        assert!(near(f32::NAN, -f32::NAN, Tolerance::EXACT) && near(0.0, -0.0, Tolerance::EXACT));
        assert!(!near(1.0, 2.0, Tolerance::absolute(f64::NAN)));
    }

    #[test]
    fn integers_take_only_the_absolute_bound() {
        assert!(
            near(254u8, 255, Tolerance::absolute(1.0)) && !near(254u8, 255, Tolerance::ulps(4))
        );
        assert!(!near(i64::MAX, i64::MAX - 1, Tolerance::absolute(0.5)));
    }

    #[test]
    fn the_first_difference_is_named_down_to_its_lane() {
        let expected = [types::Int2::splat(1); 3];
        let found = [[1, 1], [1, 4], [0, 1]].map(types::Int2::new);
        let error = Tolerance::EXACT.compare(&found, &expected).unwrap_err();
        assert_eq!(
            error.message(),
            "element 1 is [1, 4], not [1, 1]: at [1], off by 3; 2 of 3 differ by more than 0"
        );
        assert!(Tolerance::EXACT.compare(&expected[..2], &expected).is_err());
    }
}
