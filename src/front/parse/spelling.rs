//! Types written out in OpenCL C, with typedefs resolved.

use super::types::{Length, Qualifiers, Shape, Ty, Types};
use crate::front::source::Symbols;
use crate::interface::{Access, Space};

impl Types {
    /// The type as people would write it.
    pub(crate) fn spell(&self, ty: Ty, symbols: &Symbols) -> String {
        self.write(ty, String::new(), symbols, false)
            .unwrap_or_default()
    }

    /// The type as a compiler would take it after the program's last line, if it can be named.
    pub(crate) fn spell_exactly(&self, ty: Ty, symbols: &Symbols) -> Option<String> {
        self.write(ty, String::new(), symbols, true)
    }

    /// As [`Types::spell_exactly`], around a declarator such as `*p`.
    pub(crate) fn declare(&self, ty: Ty, declarator: &str, symbols: &Symbols) -> Option<String> {
        self.write(ty, declarator.to_owned(), symbols, true)
    }

    /// A pointer to `name`, with the qualifiers of `pointee`.
    pub(crate) fn spell_pointer_to(name: &str, pointee: Ty, is_exact: bool) -> String {
        let prefix = if is_exact { "__" } else { "" };
        format!("{}{name} *", words(pointee.qualifiers, prefix))
    }

    pub(super) fn keyword(&self, ty: Ty) -> &'static str {
        match ty.shape {
            Shape::Record(index) if self.records[index].is_union => "union",
            Shape::Record(_) => "struct",
            _ => "enum",
        }
    }

    /// Writes `ty` around the declarator `inner`.
    fn write(&self, ty: Ty, inner: String, symbols: &Symbols, is_exact: bool) -> Option<String> {
        // Programs for several languages often define the short words away.
        let prefix = if is_exact { "__" } else { "" };
        let mut qualifiers = ty.qualifiers;
        let base = match ty.shape {
            Shape::Pointer(pointee) => {
                let inner = format!("*{}{inner}", words(qualifiers, prefix));
                return self.write(self.inner[pointee], inner, symbols, is_exact);
            }
            Shape::Array(element, length) => {
                let length = match length {
                    Length::Known(length) => length.to_string(),
                    Length::Broken(_) if is_exact => return None,
                    _ => String::new(),
                };
                let inner = if inner.starts_with('*') {
                    format!("({inner})")
                } else {
                    inner
                };
                return self.write(
                    self.element(ty, element),
                    format!("{inner}[{length}]"),
                    symbols,
                    is_exact,
                );
            }
            Shape::Void => "void".into(),
            Shape::Number(scalar) => scalar.name().into(),
            Shape::Alias(name, _) | Shape::Opaque(name) => name.into(),
            Shape::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
            Shape::Sampler => "sampler_t".into(),
            Shape::Image(shape) => {
                qualifiers.access.get_or_insert(Access::ReadOnly);
                shape.name().into()
            }
            Shape::Pipe(packet) => format!(
                "pipe {}",
                self.write(self.inner[packet], String::new(), symbols, is_exact)?
            ),
            Shape::Record(_) | Shape::Enum(_) => {
                let tag_info = self.tag_info(ty)?;
                let tag = tag_info
                    .tag
                    .map(|(tag, _)| format!("{} {}", self.keyword(ty), symbols.text(tag)));
                let typedef = tag_info
                    .typedef
                    .map(|(name, _)| symbols.text(name).to_owned());
                if is_exact {
                    tag.or(typedef)?
                } else {
                    typedef.or(tag).unwrap_or_else(|| self.keyword(ty).into())
                }
            }
            Shape::Broken(_) | Shape::Function(..) if is_exact => return None,
            Shape::Broken(_) | Shape::Function(..) => "?".into(),
        };
        let text = format!("{}{base} {inner}", words(qualifiers, prefix));
        Some(text.trim_end().to_owned())
    }
}

/// The qualifiers, each with a space after it.
fn words(qualifiers: Qualifiers, prefix: &str) -> String {
    let space = qualifiers.space.map(|space| match space {
        Space::Global => "global",
        Space::Constant => "constant",
        Space::Local => "local",
    });
    let access = qualifiers.access.map(|access| match access {
        Access::ReadOnly => "read_only",
        Access::WriteOnly => "write_only",
        Access::ReadWrite => "read_write",
    });
    let mut text = String::new();
    for word in space.into_iter().chain(access) {
        text += &format!("{prefix}{word} ");
    }
    text += if qualifiers.is_const { "const " } else { "" };
    text + if qualifiers.is_volatile {
        "volatile "
    } else {
        ""
    }
}
