//! The exported constants as a pack keeps them, so that edited text can be held to them.
//!
//! Each is a line: its name, its type or `enum`, and its value in OpenCL C.

use crate::interface::{MacroValue, Number, Program, Scalar};

/// One line.
pub(crate) struct Stored<'a> {
    pub(crate) name: &'a str,
    /// Nothing for an enumerator.
    pub(crate) ty: Option<Scalar>,
    pub(crate) value: &'a str,
}

pub(crate) fn write(program: &Program) -> String {
    let enumerators = program.enums.iter().flat_map(|it| &it.values);
    let mut text = String::new();
    for constant in program.constants.iter().chain(enumerators) {
        let value = match (constant.value, constant.ty) {
            (Number::Float(value), Scalar::Double) => value.into_text(),
            (Number::Float(value), _) => (value as f32).into_text(),
            (Number::Integer(value), _) => match (i32::try_from(value), i64::try_from(value)) {
                (Ok(value), _) => value.into_text(),
                (_, Ok(value)) => value.into_text(),
                _ => (value as u64).into_text(),
            },
        };
        let ty = if constant.is_macro {
            constant.ty.name()
        } else {
            "enum"
        };
        text.extend([&constant.name, " ", ty, " ", &value, "\n"]);
    }
    text
}

pub(crate) fn read(text: &str) -> impl Iterator<Item = Stored<'_>> {
    text.lines().filter_map(|line| {
        let (name, rest) = line.split_once(' ')?;
        let (ty, value) = rest.split_once(' ')?;
        let ty = Scalar::named(ty);
        Some(Stored { name, ty, value })
    })
}
