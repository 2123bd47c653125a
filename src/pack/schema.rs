//! The stored form of a program. A change here is a new format version.

use super::Entry;
use super::wire::{Decoder, Encoder, Wire, wire_enum, wire_struct};
use crate::interface::{
    Access, Arg, ArgKind, Choices, Constant, Enum, Exposed, ExposedParameter, Field, ImageShape,
    Kernel, Number, Parameter, Passing, Program, Record, Requirements, RustValue, Scalar, Space,
    Type, Variant, Version,
};
use crate::sys::Hash;

wire_struct!(Entry: interface, content, prelude, guard, artifacts; since 2: constants;
    if present: needed_guard, sets_language; then: interface.is_32_bit);
wire_struct!(Program: name, file, language, options, parameters, device_macros, requirements,
    kernels, records, enums; skip: constants, unexported, undefined, choices, exposed, is_32_bit);
wire_struct!(Version: major, minor);
wire_struct!(Requirements: fp64, fp16, images, extensions);
wire_struct!(Kernel: name, args, work_group_size, work_group_size_varies, local_memory, condition,
    requirements; skip: doc);
wire_struct!(Arg: name, spelling, kind; skip: doc);
wire_struct!(Record: name, spelling, is_union, size, align, fields; since 2: fingerprint; skip: doc);
wire_struct!(Field: name, ty, offset; skip: doc);
wire_struct!(Enum: name, repr; since 2: fingerprint; skip: doc, values);

wire_enum!(ArgKind: 0 Value(ty), 1 Pointer { space, is_const, pointee }, 2 Image(shape, access),
    3 Sampler, 4 Raw(reason));
wire_enum!(Type: 0 Scalar(scalar), 1 Vector(scalar, lanes), 2 Array(element, length),
    3 Record(index), 4 Enum(index), 5 Void);
wire_enum!(Space: 0 Global, 1 Constant, 2 Local);
wire_enum!(Access: 0 ReadOnly, 1 WriteOnly, 2 ReadWrite);
wire_enum!(Scalar: 0 Char, 1 UChar, 2 Short, 3 UShort, 4 Int, 5 UInt, 6 Long, 7 ULong, 8 Half,
    9 Float, 10 Double);
wire_enum!(ImageShape: 0 Image1d, 1 Image1dArray, 2 Image1dBuffer, 3 Image2d, 4 Image2dArray,
    5 Image2dDepth, 6 Image2dArrayDepth, 7 Image2dMsaa, 8 Image2dArrayMsaa, 9 Image2dMsaaDepth,
    10 Image2dArrayMsaaDepth, 11 Image3d);

impl Wire for Parameter {
    fn put(&self, out: &mut Encoder<'_>) {
        self.declaration().put(out);
        self.sample.put(out);
        if out.is_whole {
            self.field.put(out);
        }
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        let mut parameter = Self::declared(&String::take(input)?, String::take(input)?);
        if input.is_whole {
            parameter.field = Wire::take(input)?;
        }
        Some(parameter)
    }
}

// Packs skip these, so they are no part of the format.
wire_struct!(Constant: name, doc, ty, value, is_macro);
wire_struct!(Choices: places, opaque, variant);
wire_struct!(Variant: of, defines);
wire_struct!(RustValue: ty, expression);
wire_struct!(Exposed: name, doc, parameters, returns_bool, kernel);
wire_struct!(ExposedParameter: name, passing);
wire_enum!(Passing: 0 Value { is_bool }, 1 Own { is_const, length }, 2 Shared { is_const });

impl Wire for Number {
    fn put(&self, out: &mut Encoder<'_>) {
        match *self {
            Self::Integer(number) => (false, Hash(number.cast_unsigned())),
            Self::Float(number) => (true, Hash(number.to_bits().into())),
        }
        .put(out);
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        Some(match Wire::take(input)? {
            (false, Hash(bits)) => Self::Integer(bits.cast_signed()),
            (true, Hash(bits)) => Self::Float(f64::from_bits(bits as u64)),
        })
    }
}

impl Wire for Hash {
    fn put(&self, out: &mut Encoder<'_>) {
        out.record.extend(self.0.to_le_bytes());
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        Some(Self(u128::from_le_bytes(input.array()?)))
    }
}

/// Whether every type refers to a record or enum that exists, and no record to itself or a later
/// one. The rest of the crate indexes and recurses on that promise.
pub(super) fn is_closed(program: &Program) -> bool {
    let is_known = |ty: &Type, records: usize| match ty.innermost() {
        Type::Record(index) => *index < records,
        Type::Enum(index) => *index < program.enums.len(),
        Type::Vector(_, lanes) => matches!(lanes, 2 | 3 | 4 | 8 | 16),
        _ => true,
    };
    let mut records = program.records.iter().enumerate();
    records.all(|(index, record)| record.fields.iter().all(|it| is_known(&it.ty, index)))
        && (program.used_types()).all(|ty| is_known(ty, program.records.len()))
}
