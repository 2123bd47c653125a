//! How values are written: in a pack's records, in messages between processes, and in keys.

use super::{Blob, Bytes};
use crate::sys::Hash;
use std::path::PathBuf;

/// The record that values are written to, and the body that takes their blobs.
pub(crate) struct Encoder<'a> {
    pub(crate) record: Vec<u8>,
    pub(super) body: &'a mut Vec<u8>,
    /// Whether it takes the fields that packs skip.
    pub(crate) is_whole: bool,
}

/// Where a value is read from.
pub(crate) struct Decoder<'a> {
    record: &'a [u8],
    depth: u32,
    /// The format version that it was written in.
    pub(crate) version: u32,
    pub(super) pack: &'a Bytes,
    pub(super) body_start: usize,
    /// Whether it has the fields that packs skip.
    pub(crate) is_whole: bool,
}

/// A value that a record can hold. Reading gives `None` for bytes that no writer makes.
pub(crate) trait Wire: Sized {
    fn put(&self, out: &mut Encoder<'_>);
    fn take(input: &mut Decoder<'_>) -> Option<Self>;
}

/// The format version that is written.
pub(super) const VERSION: u32 = 2;

/// The deepest nesting of array types, which bounds the reader's recursion.
const MAX_DEPTH: u32 = 256;

/// Writes one record, and appends its blobs to `body`.
pub(super) fn encode(value: &impl Wire, body: &mut Vec<u8>) -> Vec<u8> {
    let record = Vec::new();
    let mut out = Encoder {
        record,
        body,
        is_whole: false,
    };
    value.put(&mut out);
    out.record
}

/// Reads one record, whose blobs are in `pack`.
pub(super) fn decode<T: Wire>(
    record: &[u8],
    pack: &Bytes,
    body_start: usize,
    version: u32,
) -> Option<T> {
    let mut input = Decoder {
        version,
        record,
        depth: 0,
        pack,
        body_start,
        is_whole: false,
    };
    T::take(&mut input).filter(|_| input.record.is_empty())
}

/// One value on its own: the length of its record, the record, and its blobs.
pub(crate) fn to_bytes(value: &impl Wire) -> Vec<u8> {
    let mut body = Vec::new();
    let record = encode(value, &mut body);
    [&(record.len() as u64).to_le_bytes()[..], &record, &body].concat()
}

/// Reads what [`to_bytes`] wrote.
pub(crate) fn from_bytes<T: Wire>(bytes: Vec<u8>) -> Option<T> {
    let bytes = Bytes::from(bytes);
    let (length, rest) = bytes.split_first_chunk::<8>()?;
    let record = rest.get(..u64::from_le_bytes(*length).try_into().ok()?)?;
    decode(record, &bytes, length.len() + record.len(), VERSION)
}

/// Names a value by its written form, which no release of Rust can change.
pub(crate) fn hash(value: &impl Wire) -> Hash {
    Hash::of([to_bytes(value)])
}

/// A value with the fields that packs skip. Only the executable that wrote it may read it.
pub(crate) struct Whole<T>(pub(crate) T);

impl<T: Wire> Wire for Whole<T> {
    fn put(&self, out: &mut Encoder<'_>) {
        out.is_whole = true;
        self.0.put(out);
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        input.is_whole = true;
        T::take(input).map(Self)
    }
}

impl Decoder<'_> {
    /// Reads a field that a record may end without.
    pub(crate) fn unless_at_end<T: Wire + Default>(&mut self) -> Option<T> {
        match self.record {
            [] => Some(T::default()),
            _ => T::take(self),
        }
    }
    pub(super) fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (bytes, rest) = self.record.split_first_chunk()?;
        self.record = rest;
        Some(*bytes)
    }
}

impl Wire for u8 {
    fn put(&self, out: &mut Encoder<'_>) {
        out.record.push(*self);
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        let [byte, rest @ ..] = input.record else {
            return None;
        };
        input.record = rest;
        Some(*byte)
    }
}

/// Unsigned LEB128.
impl Wire for u64 {
    fn put(&self, out: &mut Encoder<'_>) {
        let mut rest = *self;
        while rest >= 0x80 {
            out.record.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        out.record.push(rest as u8);
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        let (mut value, mut shift) = (0, 0);
        while shift < 64 {
            let byte = u8::take(input)?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(value);
            }
            shift += 7;
        }
        None
    }
}

macro_rules! wire_as_u64 {
    ($($ty:ty),*) => {$(
        impl Wire for $ty {
            fn put(&self, out: &mut Encoder<'_>) {
                (*self as u64).put(out);
            }

            fn take(input: &mut Decoder<'_>) -> Option<Self> {
                u64::take(input)?.try_into().ok()
            }
        }
    )*};
}
wire_as_u64!(u32, usize);

impl Wire for bool {
    fn put(&self, out: &mut Encoder<'_>) {
        u8::from(*self).put(out);
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        Some(u8::take(input)? != 0)
    }
}

impl Wire for String {
    fn put(&self, out: &mut Encoder<'_>) {
        self.len().put(out);
        out.record.extend_from_slice(self.as_bytes());
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        let length = usize::take(input)?;
        let (text, rest) = input.record.split_at_checked(length)?;
        input.record = rest;
        Some(str::from_utf8(text).ok()?.to_owned())
    }
}

/// As text, which is all that Cargo can tell of a path.
impl Wire for PathBuf {
    fn put(&self, out: &mut Encoder<'_>) {
        self.to_string_lossy().into_owned().put(out);
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        String::take(input).map(Self::from)
    }
}

/// A record holds a blob's place and checksum; the bytes go to the pack's body.
impl Wire for Blob {
    fn put(&self, out: &mut Encoder<'_>) {
        out.body.len().put(out);
        self.len().put(out);
        out.record.extend(self.checksum().to_le_bytes());
        out.body.extend_from_slice(&self.bytes[self.range.clone()]);
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        let start = input.body_start.checked_add(usize::take(input)?)?;
        let end = start.checked_add(usize::take(input)?)?;
        let checksum = u64::from_le_bytes(input.array()?);
        (end <= input.pack.len()).then(|| Self::stored(input.pack, start..end, checksum))
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, out: &mut Encoder<'_>) {
        self.len().put(out);
        self.iter().for_each(|item| item.put(out));
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        // The count may lie, so memory grows only with the items that are really there.
        let count = usize::take(input)?;
        let mut items = Vec::with_capacity(count.min(32));
        while items.len() < count {
            items.push(T::take(input)?);
        }
        Some(items)
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, out: &mut Encoder<'_>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        Some(if bool::take(input)? {
            Some(T::take(input)?)
        } else {
            None
        })
    }
}

impl<T: Wire> Wire for Box<T> {
    fn put(&self, out: &mut Encoder<'_>) {
        T::put(self, out);
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        input.depth = Some(input.depth + 1).filter(|&depth| depth <= MAX_DEPTH)?;
        let value = T::take(input)?;
        input.depth -= 1;
        Some(Box::new(value))
    }
}

impl<T: Wire> Wire for [T; 3] {
    fn put(&self, out: &mut Encoder<'_>) {
        self.iter().for_each(|item| item.put(out));
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        Some([T::take(input)?, T::take(input)?, T::take(input)?])
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn put(&self, out: &mut Encoder<'_>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        Some((A::take(input)?, B::take(input)?))
    }
}

/// Stores a struct's fields in the order given. Those that an older format lacks, and those that
/// are skipped, are read as their defaults. `then` adds a field's own field at the record's end.
macro_rules! wire_struct {
    ($ty:ty: $($field:ident),* $(; since $version:literal: $($newer:ident),*)?
     $(; if present: $($last:ident),*)? $(; then: $outer:ident.$inner:ident)?
     $(; skip: $($skipped:ident),*)?) => {
        impl $crate::pack::wire::Wire for $ty {
            fn put(&self, out: &mut $crate::pack::wire::Encoder<'_>) {
                $(self.$field.put(out);)*
                $($(self.$newer.put(out);)*)?
                $($(self.$last.put(out);)*)?
                $(if out.is_whole { $(self.$skipped.put(out);)* })?
                $(self.$outer.$inner.put(out);)?
            }

            fn take(input: &mut $crate::pack::wire::Decoder<'_>) -> Option<Self> {
                #[allow(unused_mut)]
                let mut value = Self {
                    $($field: $crate::pack::wire::Wire::take(input)?,)*
                    $($($newer: if input.version >= $version {
                        $crate::pack::wire::Wire::take(input)?
                    } else {
                        Default::default()
                    },)*)?
                    $($($last: input.unless_at_end()?,)*)?
                    $($($skipped: if input.is_whole {
                        $crate::pack::wire::Wire::take(input)?
                    } else {
                        Default::default()
                    },)*)?
                };
                $(value.$outer.$inner = input.unless_at_end()?;)?
                Some(value)
            }
        }
    };
}

/// Stores an enum as a tag byte, followed by that variant's fields.
macro_rules! wire_enum {
    ($ty:ty: $($(#[$only:meta])? $tag:literal $variant:ident $({ $($field:ident),* })? $(( $($item:ident),* ))?),*) => {
        impl $crate::pack::wire::Wire for $ty {
            fn put(&self, out: &mut $crate::pack::wire::Encoder<'_>) {
                match self {$(
                    $(#[$only])?
                    Self::$variant $({ $($field),* })? $(( $($item),* ))? => {
                        out.record.push($tag);
                        $($($field.put(out);)*)?
                        $($($item.put(out);)*)?
                    }
                )*}
            }

            fn take(input: &mut $crate::pack::wire::Decoder<'_>) -> Option<Self> {
                match <u8 as $crate::pack::wire::Wire>::take(input)? {
                    $($(#[$only])? $tag => {
                        $($(let $field = $crate::pack::wire::Wire::take(input)?;)*)?
                        $($(let $item = $crate::pack::wire::Wire::take(input)?;)*)?
                        Some(Self::$variant $({ $($field),* })? $(( $($item),* ))?)
                    })*
                    _ => None,
                }
            }
        }
    };
}

pub(crate) use {wire_enum, wire_struct};
