//! The parser's types as the interface has them.

use super::Reflector;
use crate::front::parse::types::{LayoutError, Shape, TagInfo, Ty};
use crate::front::table::{EnumId, RecordId};
use crate::interface::{Enum, Field, Record, Scalar, Type};

impl<'a> Reflector<'a> {
    /// Exports a type that the user asked for, and tells whether it has a layout.
    pub(super) fn wanted(&mut self, ty: Ty) -> bool {
        match self.types.layout(ty) {
            Ok(_) => drop(self.export(ty, "")),
            Err(LayoutError::Problem(problem)) => {
                self.problems.push(self.types.problems[problem].clone())
            }
            Err(LayoutError::Incomplete) => {}
        }
        self.types.layout(ty).is_ok()
    }

    /// Converts a type that has a layout. A record with no name of its own takes `fallback`.
    pub(super) fn export(&mut self, ty: Ty, fallback: &str) -> Type {
        match ty.shape {
            Shape::Number(scalar) | Shape::Alias(_, scalar) => Type::Scalar(scalar),
            Shape::Vector(scalar, lanes) => Type::Vector(scalar, lanes),
            Shape::Pointer(_) if self.program.is_32_bit => Type::Scalar(Scalar::UInt),
            Shape::Pointer(_) => Type::Scalar(Scalar::ULong),
            Shape::Array(element, length) => Type::Array(
                Box::new(self.export(self.types.inner[element], fallback)),
                length.or_zero(),
            ),
            Shape::Record(index) => Type::Record(self.record(index, fallback)),
            Shape::Enum(index) => self
                .enumeration(index)
                .map_or(Type::Scalar(self.types.enums[index].repr), Type::Enum),
            _ => Type::Void,
        }
    }

    fn name(&self, tag_info: &TagInfo) -> Option<&'a str> {
        tag_info
            .typedef
            .or(tag_info.tag)
            .map(|(name, _)| self.output.symbols.text(name))
    }

    fn record(&mut self, index: RecordId, fallback: &str) -> usize {
        if let Some(exported) = self.records.get(&index) {
            return *exported;
        }
        let (record, symbols) = (&self.types.records[index], self.output.symbols);
        let fallback = if fallback.is_empty() {
            "anonymous"
        } else {
            fallback
        };
        let name = self.name(&record.tag_info).unwrap_or(fallback);
        let mut fields = Vec::new();
        for (position, member) in record.members.iter().enumerate() {
            let field = member.name.map_or("", |name| symbols.text(name));
            let inner = match field {
                "" => format!("{name}_{position}"),
                _ => format!("{name}_{field}"),
            };
            fields.push(Field {
                name: field.to_owned(),
                doc: self.output.doc(member.first, Some(member.last)),
                ty: self.export(member.ty, &inner),
                offset: member.offset,
            });
        }
        self.program.records.push(Record {
            name: name.to_owned(),
            spelling: self
                .types
                .spell_exactly(Shape::Record(index).into(), symbols),
            doc: self.output.doc(record.tag_info.first, None),
            is_union: record.is_union,
            size: record.layout.size,
            align: record.layout.align,
            fields,
            fingerprint: 0,
        });
        self.records.insert(index, self.program.records.len() - 1);
        self.program.records.len() - 1
    }

    /// The enum's index in the interface, unless it has no name. Its values are added later.
    pub(super) fn enumeration(&mut self, index: EnumId) -> Option<usize> {
        let parsed = &self.types.enums[index];
        let name = self.name(&parsed.tag_info)?;
        let enums = &mut self.program.enums;
        Some(*self.enums.entry(index).or_insert_with(|| {
            enums.push(Enum {
                name: name.to_owned(),
                doc: self.output.doc(parsed.tag_info.first, None),
                repr: parsed.repr,
                values: Vec::new(),
                fingerprint: 0,
            });
            enums.len() - 1
        }))
    }
}
