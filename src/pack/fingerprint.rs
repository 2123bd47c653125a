//! Numbers that tell apart two types of one name, for launches by name.

use crate::interface::{Number, Program, Type};
use crate::sys::checksum;

/// Gives each enum and record its fingerprint. An enum whose enumerators are not known gets none,
/// and nor does a record that holds it.
pub(crate) fn fingerprint_types(program: &mut Program) {
    for definition in program.enums.iter_mut().filter(|it| !it.values.is_empty()) {
        let mut text = format!("enum {} {}", definition.name, definition.repr.name());
        for value in &definition.values {
            if let Number::Integer(number) = value.value {
                text += &format!(",{}={number}", value.name);
            }
        }
        definition.fingerprint = checksum(text.as_bytes());
    }
    for index in 0..program.records.len() {
        let text = describe_record(program, index);
        program.records[index].fingerprint = text.map_or(0, |text| checksum(text.as_bytes()));
    }
}

fn describe_record(program: &Program, index: usize) -> Option<String> {
    let record = &program.records[index];
    let mut text = format!("{} {} {}", record.name, record.is_union, record.size);
    for field in &record.fields {
        text += &format!(
            ",{} {} {}",
            describe(program, &field.ty)?,
            field.name,
            field.offset
        );
    }
    Some(text)
}

fn describe(program: &Program, ty: &Type) -> Option<String> {
    let known = |fingerprint: u64| (fingerprint != 0).then(|| fingerprint.to_string());
    match ty {
        Type::Scalar(number) => Some(number.name().to_owned()),
        Type::Vector(lane, lanes) => Some(format!("{}{lanes}", lane.name())),
        Type::Array(element, length) => Some(format!("{}[{length}]", describe(program, element)?)),
        Type::Record(index) => known(program.records[*index].fingerprint),
        Type::Enum(index) => known(program.enums[*index].fingerprint),
        Type::Void => None,
    }
}
