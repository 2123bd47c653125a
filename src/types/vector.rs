//! Vector types, aligned to their size as OpenCL C's are.

use super::{Half, Padding, Serves};
use std::fmt;
use std::ops::{Deref, DerefMut};

macro_rules! vector {
    ($name:ident, $lane:ty, $c:literal, $lanes:tt, $size:tt, $($derive:ident)*) => {
        #[doc = concat!(
            "A vector of ", $lanes, " `", stringify!($lane), "`, with a size and alignment of ",
            $size, " bytes. It converts from and dereferences to an array."
        )]
        #[derive(Clone, Copy, PartialEq, $($derive),*)]
        #[repr(C, align($size))]
        pub struct $name([$lane; $lanes], Padding<{ $size - size_of::<[$lane; $lanes]>() }>);

        impl $name {
            /// The vector with these lanes.
            pub const fn new(lanes: [$lane; $lanes]) -> Self {
                Self(lanes, Padding::ZERO)
            }

            /// The vector with `value` in every lane.
            pub const fn splat(value: $lane) -> Self {
                Self::new([value; $lanes])
            }
        }

        // SAFETY: its lanes are numbers, and the padding is a field.
        crate::__plain!(unsafe $name, concat!($c, $lanes));

        impl super::mapped::MadeOf for $name {
            type Number = $lane;
        }

        impl From<[$lane; $lanes]> for $name {
            fn from(lanes: [$lane; $lanes]) -> Self {
                Self::new(lanes)
            }
        }

        impl From<$name> for [$lane; $lanes] {
            fn from(vector: $name) -> Self {
                vector.0
            }
        }

        impl Deref for $name {
            type Target = [$lane; $lanes];

            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.0
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        served!($name, $lane, $lanes);
    };
}

macro_rules! served {
    ($name:ident, $lane:ty, 3) => {};
    ($name:ident, $lane:ty, $lanes:tt) => {
        impl Serves<$name> for $lane {}
        impl Serves<$name> for [$lane; $lanes] {}
    };
}

/// The five vectors of one lane type, each with its size.
macro_rules! vectors {
    ($lane:ty, $c:literal: $v2:ident $s2:tt, $v3:ident, $v4:ident $s4:tt, $v8:ident $s8:tt, $v16:ident $s16:tt
        $(; $($derive:ident)*)?) => {
        vector!($v2, $lane, $c, 2, $s2, $($($derive)*)?);
        vector!($v3, $lane, $c, 3, $s4, $($($derive)*)?);
        vector!($v4, $lane, $c, 4, $s4, $($($derive)*)?);
        vector!($v8, $lane, $c, 8, $s8, $($($derive)*)?);
        vector!($v16, $lane, $c, 16, $s16, $($($derive)*)?);
    };
}

vectors!(i8, "char": Char2 2, Char3, Char4 4, Char8 8, Char16 16; Eq Hash);
vectors!(u8, "uchar": UChar2 2, UChar3, UChar4 4, UChar8 8, UChar16 16; Eq Hash);
vectors!(i16, "short": Short2 4, Short3, Short4 8, Short8 16, Short16 32; Eq Hash);
vectors!(u16, "ushort": UShort2 4, UShort3, UShort4 8, UShort8 16, UShort16 32; Eq Hash);
vectors!(i32, "int": Int2 8, Int3, Int4 16, Int8 32, Int16 64; Eq Hash);
vectors!(u32, "uint": UInt2 8, UInt3, UInt4 16, UInt8 32, UInt16 64; Eq Hash);
vectors!(i64, "long": Long2 16, Long3, Long4 32, Long8 64, Long16 128; Eq Hash);
vectors!(u64, "ulong": ULong2 16, ULong3, ULong4 32, ULong8 64, ULong16 128; Eq Hash);
vectors!(Half, "half": Half2 4, Half3, Half4 8, Half8 16, Half16 32; Eq Hash);
vectors!(f32, "float": Float2 8, Float3, Float4 16, Float8 32, Float16 64);
vectors!(f64, "double": Double2 16, Double3, Double4 32, Double8 64, Double16 128);
