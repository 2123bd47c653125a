//! Structs and unions, with explicit padding and assertions of their layout.

use super::catalog::{Catalog, Module};
use super::ident::{Names, bare};
use super::{TypeOptions, code::Code, doc, value::scalar};
use crate::interface::{Field, Program, Record, Scalar, Type};

struct Member<'a> {
    field: &'a Field,
    ident: String,
    ty: String,
    size: u64,
    /// Whether `packed` puts it where Rust would not.
    is_unaligned: bool,
}

/// A field of the Rust struct.
enum Slot<'a> {
    Member(&'a Member<'a>),
    Padding { ident: String, size: u64 },
}

/// A record, with the Rust forms of its members.
pub(super) struct RustRecord<'a> {
    ident: &'a str,
    record: &'a Record,
    members: Vec<Member<'a>>,
    names: Names,
    catalog: &'a Catalog<'a>,
}

impl<'a> RustRecord<'a> {
    pub(super) fn new(
        ident: &'a str,
        record: &'a Record,
        module: &Module<'_>,
        catalog: &'a Catalog<'a>,
    ) -> Self {
        let mut names = Names::default();
        let mut anonymous = 0;
        let members = record.fields.iter().map(|field| {
            let ident = if field.name.is_empty() {
                anonymous += 1;
                names.claim(&format!("anon{anonymous}"))
            } else {
                names.claim(&field.name)
            };
            let align = natural_align(&field.ty, module.program);
            Member {
                field,
                ident,
                ty: catalog.rust_type(module, &field.ty),
                size: field.ty.size(module.program),
                is_unaligned: align > record.align || !field.offset.is_multiple_of(align),
            }
        });
        Self {
            ident,
            record,
            members: members.collect(),
            names,
            catalog,
        }
    }

    pub(super) fn write(&self, code: &mut Code, options: &TypeOptions) {
        let (ident, record) = (self.ident, self.record);
        let kind = if record.is_union { "union" } else { "struct" };
        let fact = format!("The {kind} {}.", doc::span(&record.name));
        doc::write(code, &record.doc, &fact);
        if let Some(path) = options.mapping(&record.name) {
            code.line(&format!("pub type {ident} = {path};"));
            self.write_type_checks(code);
            return self.write_assertions(code);
        }
        let usual = ["Clone", "Copy", "Debug", "PartialEq"];
        code.line(&options.derive(&record.name, true, &usual));
        code.line(&format!("#[repr(C, align({}))]", record.align));
        if record.is_union {
            self.write_union(code);
        } else {
            self.write_struct(code);
        }
        code.gap();
        // With every byte in a field, the right size proves every offset.
        code.line("// SAFETY: every field is plain, and the padding is among the fields.");
        code.line(&format!(
            "::clforge::__private::plain!(unsafe {ident}, {:?}, {:#x}, size = {});",
            record.name, record.fingerprint, record.size
        ));
    }

    /// The fields that can be compared one by one.
    pub(super) fn fields(&self) -> impl Iterator<Item = &str> {
        let members = self.members.iter().filter(|_| !self.record.is_union);
        members.map(|member| &*member.ident)
    }

    fn slots(&self) -> Vec<Slot<'_>> {
        let mut names = self.names.clone();
        let (mut slots, mut end) = (Vec::new(), 0);
        for member in self.members.iter().map(Some).chain([None]) {
            let start = member.map_or(self.record.size, |member| member.field.offset);
            if start > end {
                let (ident, size) = (names.claim(&format!("_pad{end}")), start - end);
                slots.push(Slot::Padding { ident, size });
            }
            end = start + member.map_or(0, |member| member.size);
            slots.extend(member.map(Slot::Member));
        }
        slots
    }

    fn write_struct(&self, code: &mut Code) {
        let (mut parameters, mut values) = (Vec::new(), Vec::new());
        let mut names = Names::default();
        code.open(&format!("pub struct {} {{", self.ident));
        for slot in self.slots() {
            match slot {
                Slot::Padding { ident, size } => {
                    // It is public so that `..Default::default()` works.
                    code.line("#[doc(hidden)]");
                    code.line(&format!("pub {ident}: ::clforge::types::Padding<{size}>,"));
                    values.push(format!("{ident}: ::clforge::types::Padding::ZERO"));
                }
                Slot::Member(member) => {
                    let Member { ident, ty, .. } = member;
                    let fact = format!("At byte {}.", member.field.offset);
                    doc::write(code, &member.field.doc, &fact);
                    let name = names.claim_beside(bare(ident), &self.catalog.patterns);
                    parameters.push(format!("{name}: {ty}"));
                    if member.is_unaligned {
                        code.line(&format!("pub {ident}: ::clforge::types::Unaligned<{ty}>,"));
                        values.push(format!("{ident}: ::clforge::types::Unaligned({name})"));
                    } else {
                        code.line(&format!("pub {ident}: {ty},"));
                        let is_same = name == *ident;
                        values.push(if is_same {
                            name
                        } else {
                            format!("{ident}: {name}")
                        });
                    }
                }
            }
        }
        code.close("}");
        code.gap();
        code.open(&format!("impl {} {{", self.ident));
        code.line("/// The value with these fields and zero padding.");
        code.line("#[must_use]");
        code.function("pub const fn new", &parameters, "Self", &|code| {
            code.list("Self {", &values, "}");
        });
        code.close("}");
    }

    /// Bytes with accessors, since a Rust union would need `unsafe` and leave bytes undefined.
    fn write_union(&self, code: &mut Code) {
        code.open(&format!("pub struct {} {{", self.ident));
        code.line(&format!("bytes: [u8; {}],", self.record.size));
        code.close("}");
        code.gap();
        code.open(&format!("impl {} {{", self.ident));
        let mut names = self.names.clone();
        for member in &self.members {
            let name = bare(&member.ident);
            let text = include_str!("../../templates/union_member.rs.in")
                .replace("@MAKE@", &names.claim(&format!("from_{name}")))
                .replace("@SET@", &names.claim(&format!("set_{name}")))
                .replace("@GET@", &member.ident)
                .replace("@NAME@", name)
                .replace("@SIZE@", &self.record.size.to_string())
                .replace("@TYPE@", &member.ty);
            code.gap();
            doc::write(
                code,
                &member.field.doc,
                &format!("Reads the bytes as `{name}`."),
            );
            code.lines(&text);
        }
        code.close("}");
    }

    /// Checks that a type of the user's own is plain, since generated types that hold it are made
    /// from zeros and from a device's bytes, and that its arrays and vectors hold the right numbers.
    fn write_type_checks(&self, code: &mut Code) {
        let record = self.ident;
        code.gap();
        code.open(&format!("const _: fn({record}) = |_value| {{"));
        code.line("use ::clforge::__private::Unchecked as _;");
        code.line(&format!(
            "::clforge::__private::assert_plain::<{record}>();"
        ));
        for member in self.members.iter().filter(|_| !self.record.is_union) {
            let check = match lane_of(&member.field.ty).map(scalar) {
                Some(number) => format!("holds::<{number}>"),
                None if matches!(member.field.ty.innermost(), Type::Enum(_)) => {
                    "holds_integers".into()
                }
                None => continue,
            };
            let field = &member.ident;
            code.line(&format!(
                "::clforge::__private::Field(_value.{field}).{check}();"
            ));
        }
        code.close("};");
    }

    /// Checks the size of a type of the user's own, and each field's offset and type or size.
    fn write_assertions(&self, code: &mut Code) {
        let (record, size) = (self.ident, self.record.size);
        code.gap();
        code.open("const _: () = {");
        code.line(&format!(
            "assert!(::clforge::__private::std::mem::size_of::<{record}>() == {size});"
        ));
        for member in self.members.iter().filter(|_| !self.record.is_union) {
            let Member {
                ident, ty, size, ..
            } = member;
            let offset = member.field.offset;
            code.line(&format!(
                "assert!(::clforge::__private::std::mem::offset_of!({record}, {ident}) == {offset});"
            ));
            let field = format!("|value: {record}| value.{ident}");
            // Only the generated or mapped type of an inner struct has had its own fields checked.
            let needs_exact_type = matches!(member.field.ty.innermost(), Type::Record(_));
            match member.field.ty {
                Type::Scalar(_) => code.line(&format!(
                    "::clforge::__private::assert_number::<_, {ty}, _>({field});"
                )),
                _ if needs_exact_type => {
                    code.line(&format!("let _: fn({record}) -> {ty} = {field};"))
                }
                // Three lanes may be followed by a padding field.
                Type::Vector(lane, 3) => {
                    let least = 3 * lane.size();
                    code.line(&format!(
                        "assert!(::clforge::__private::field_size({field}) >= {least});"
                    ));
                }
                _ => code.line(&format!(
                    "assert!(::clforge::__private::field_size({field}) == {size});"
                )),
            }
        }
        code.close("};");
    }
}

/// The number that a vector or an array is made of. Halves are often kept as `u16`, and text as `u8`.
fn lane_of(ty: &Type) -> Option<Scalar> {
    match (ty, ty.innermost()) {
        (
            _,
            Type::Scalar(Scalar::Half | Scalar::Char)
            | Type::Vector(Scalar::Half | Scalar::Char, _),
        ) => None,
        (Type::Array(..), Type::Scalar(number)) | (_, Type::Vector(number, _)) => Some(*number),
        _ => None,
    }
}

/// The greatest alignment that any Rust target gives to the type.
fn natural_align(ty: &Type, program: &Program) -> u64 {
    match ty {
        Type::Array(element, _) => natural_align(element, program),
        Type::Record(index) => program.records[*index].align,
        _ => ty.size(program).max(1),
    }
}
