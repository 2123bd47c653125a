//! The macros that the preprocessor itself provides.

use super::{Preprocessor, macros::Meaning, substitute::Call};
use crate::front::source::symbol::*;
use crate::front::source::{DependsOn, Kind, Token};

/// The attributes that every OpenCL compiler has.
const ATTRIBUTES: [&str; 8] = [
    "aligned",
    "always_inline",
    "noinline",
    "packed",
    "reqd_work_group_size",
    "unused",
    "vec_type_hint",
    "work_group_size_hint",
];

impl Preprocessor<'_> {
    pub(super) fn define_builtins(&mut self) {
        for name in all_of_class(Class::BuiltInMacro) {
            self.out.macros.set(name, Meaning::Builtin);
        }
    }

    pub(super) fn builtin(&mut self, mut token: Token) -> Option<Token> {
        let name = token.symbol;
        let Some(frame) = self.frames.last() else {
            return Some(token);
        };
        let value = match name {
            LINE => {
                // A `#line` in another branch may shift it.
                token.depends_on.raise(DependsOn::LoadOption);
                (i64::from(frame.file.line(token.offset)) + frame.line_shift).to_string()
            }
            FILE => frame.quoted_name.clone(),
            INCLUDE_LEVEL => (self.frames.len() - 1).to_string(),
            COUNTER => {
                token.depends_on.raise(DependsOn::LoadOption);
                let value = self.counter;
                self.counter += u32::from(self.muted == 0);
                value.to_string()
            }
            // As with clang, a pragma in an argument waits until the argument has been put in.
            PRAGMA if self.call_depth > 0 => return Some(token),
            _ => {
                let mut call = Call::default();
                if !self.take_open_paren() {
                    return Some(token);
                } else if !self.read_arguments(token, 1, &mut call) {
                    return None;
                }
                u8::from(self.operator(&mut token, &call.written)?).to_string()
            }
        };
        token.kind = if name == FILE {
            Kind::String
        } else {
            Kind::Number
        };
        token.symbol = self.symbols.intern(&value);
        if matches!(name, HAS_INCLUDE | INCLUDE_LEVEL) {
            self.expansion.frozen.push((token.offset, token.symbol));
        }
        Some(token)
    }

    /// The truth of an operator that takes an operand, or nothing if it leaves no token.
    fn operator(&mut self, token: &mut Token, operand: &[Token]) -> Option<bool> {
        let mut expanded = Vec::new();
        if token.symbol == HAS_INCLUDE && self.header_name(operand).is_some() {
            expanded.extend(operand);
        } else {
            self.expand_into(operand, false, &mut expanded);
        }
        match token.symbol {
            PRAGMA => {
                self.pragma_operator(&expanded);
                None
            }
            HAS_INCLUDE => Some(self.has_include(&expanded, token.offset)),
            name => {
                // Compilers differ here, and no macro tells how.
                token.depends_on.raise(DependsOn::LoadOption);
                self.expansion.asks_compiler = true;
                let word = self.symbols.spell(operand);
                Some(name == HAS_ATTRIBUTE && ATTRIBUTES.contains(&word.trim_matches('_')))
            }
        }
    }
}
