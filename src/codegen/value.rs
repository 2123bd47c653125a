//! Numbers, constants and enums.

use super::{TypeOptions, code::Code, doc, ident::Names};
use crate::interface::{Constant, Enum, MacroValue, Number, Scalar};

pub(super) fn scalar(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Char => "i8",
        Scalar::UChar => "u8",
        Scalar::Short => "i16",
        Scalar::UShort => "u16",
        Scalar::Int => "i32",
        Scalar::UInt => "u32",
        Scalar::Long => "i64",
        Scalar::ULong => "u64",
        Scalar::Half => "::clforge::types::Half",
        Scalar::Float => "f32",
        Scalar::Double => "f64",
    }
}

/// The Rust type of a constant. Rust has no 16-bit literals, and `f32` holds every `half`.
fn constant_type(constant: &Constant) -> &'static str {
    match constant.ty {
        Scalar::Half => "f32",
        ty => scalar(ty),
    }
}

pub(super) fn literal(constant: &Constant) -> String {
    let float = match (constant.value, constant.ty) {
        (Number::Integer(value), _) => return value.to_string(),
        (Number::Float(value), Scalar::Double) => value.to_rust(),
        (Number::Float(value), _) => (value as f32).to_rust(),
    };
    float.expect("a float is not text").expression
}

pub(super) fn write_constant(code: &mut Code, ident: &str, constant: &Constant) {
    let fact = format!("{} of the kernels' source.", doc::span(&constant.name));
    doc::write(code, &constant.doc, &fact);
    let (ty, value) = (constant_type(constant), literal(constant));
    code.line(&format!("pub const {ident}: {ty} = {value};"));
}

/// A device may store any number in an enum, which a Rust enum could not hold.
pub(super) fn write_enum(code: &mut Code, ident: &str, definition: &Enum, options: &TypeOptions) {
    let fact = format!("The enum {}.", doc::span(&definition.name));
    doc::write(code, &definition.doc, &fact);
    let usual = [
        "Clone",
        "Copy",
        "Debug",
        "PartialEq",
        "Eq",
        "PartialOrd",
        "Ord",
        "Hash",
    ];
    code.line(&options.derive(&definition.name, false, &usual));
    code.line("#[repr(transparent)]");
    code.line(&format!(
        "pub struct {ident}(pub {});",
        scalar(definition.repr)
    ));
    code.gap();
    code.open(&format!("impl {ident} {{"));
    let mut names = Names::default();
    for value in &definition.values {
        let (name, number) = (names.claim(&value.name), literal(value));
        doc::write(code, &value.doc, &format!("The value {number}."));
        code.line(&format!("pub const {name}: Self = Self({number});"));
    }
    code.close("}");
    code.gap();
    code.line("// SAFETY: it is a number.");
    code.line(&format!(
        "::clforge::__private::plain!(unsafe {ident}, {:?}, {:#x});",
        definition.name, definition.fingerprint
    ));
}
