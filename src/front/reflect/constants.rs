//! The numbers that host and device can share: enumerators and macros.
//!
//! One that depends on the device or on a parameter is left out. One that only a `-D` option at
//! load time could change is left out too, unless a header declares it: headers are there to be
//! shared, so it is kept and the guard holds it to its value.

use super::Reflector;
use crate::front::expr::Value;
use crate::front::preprocess::Origin;
use crate::front::source::{Kind, Level, Token};
use crate::interface::{Constant, Number, Scalar};
use std::collections::HashSet;

impl Reflector<'_> {
    /// `values` are those of `output.constants`.
    pub(super) fn enums_and_constants(&mut self, values: &[Option<(Value, Level)>]) {
        for index in 0..self.types.enums.len() {
            self.enumerators(index);
        }
        let output = self.output;
        let has_single_constants = self
            .program
            .options
            .iter()
            .any(|option| option == "-cl-single-precision-constant");
        let enumerators: HashSet<_> = self
            .program
            .constants
            .iter()
            .map(|c| c.name.clone())
            .collect();
        for (&(definition, first), value) in output.constants.iter().zip(values) {
            let Some((value, level)) = *value else {
                continue;
            };
            let definition = &output.macros.definitions[definition];
            let inclusion = &output.inclusions[definition.inclusion];
            let name = output.symbols.text(definition.text.name.symbol);
            let is_shared = match level {
                Level::Fixed => true,
                Level::Open => {
                    inclusion.origin == Origin::Header && self.is_plainly_integral(first)
                }
                Level::Varying => false,
            };
            let has_rust_form = match value.number {
                Number::Float(_) if has_single_constants && value.ty == Scalar::Double => false,
                Number::Float(number) => number.is_finite() && value.ty != Scalar::Half,
                Number::Integer(_) => true,
            };
            let before = inclusion.file.directives[..definition.directive].last();
            let is_guard = before.is_some_and(|test| test.guard.is_some());
            if is_shared && has_rust_form && !is_guard && !enumerators.contains(name) {
                let directive = &inclusion.file.directives[definition.directive];
                let mut doc = inclusion
                    .file
                    .comment_above(directive.first, output.symbols);
                if doc.is_empty() {
                    doc = inclusion
                        .file
                        .comment_after(directive.operands.end - 1, output.symbols);
                }
                let constant = self.constant(name, doc, value, level, None);
                self.program.constants.push(constant);
            }
        }
    }

    fn enumerators(&mut self, index: usize) {
        let (parsed, output) = (&self.types.enums[index], self.output);
        let Some(open) = parsed
            .enumerators
            .first()
            .map(|enumerator| enumerator.first - 1)
        else {
            return;
        };
        let around = output.level_at(open);
        let is_in_header = output.inclusions[output.run(open).inclusion].origin == Origin::Header;
        let is_shared = |level| level == Level::Fixed || (level == Level::Open && is_in_header);
        let is_passed = self.enums.contains_key(&index);
        let is_wanted = is_passed || (is_shared(around) && !parsed.heading.is_local);
        if parsed.heading.problem.is_some() || !is_wanted {
            return;
        }
        let exported = self.enumeration(index);
        for enumerator in &parsed.enumerators {
            if is_shared(enumerator.level) {
                let value = exported.map_or(enumerator.value, |_| enumerator.value.to(parsed.repr));
                let doc = output.doc(enumerator.first, Some(enumerator.last));
                // Edited text must not renumber what the host passes.
                let level = if is_passed {
                    Level::Open
                } else {
                    enumerator.level.max(around)
                };
                let constant =
                    self.constant(self.word(enumerator.first), doc, value, level, Some(index));
                match exported {
                    Some(exported) => self.program.enums[exported].values.push(constant),
                    None => self.program.constants.push(constant),
                }
            }
        }
    }

    fn constant(
        &mut self,
        name: &str,
        doc: String,
        value: Value,
        level: Level,
        owner: Option<usize>,
    ) -> Constant {
        if let (Level::Open | Level::Varying, Some(value)) = (level, value.as_integer()) {
            self.unsure
                .entry(owner)
                .or_default()
                .push((name.to_owned(), value));
        }
        Constant {
            name: name.to_owned(),
            doc,
            ty: value.ty,
            value: value.number,
        }
    }

    /// Whether the tokens from `first` on are what every compiler takes as an integer constant.
    fn is_plainly_integral(&self, first: usize) -> bool {
        let is_plain = |token: &Token| {
            let text = self.output.symbols.text(token.symbol);
            let is_float = text.contains(['.', 'p', 'P'])
                || (text.contains(['e', 'E']) && !text.contains(['x', 'X']));
            token.kind == Kind::Punctuator || (token.kind == Kind::Number && !is_float)
        };
        self.output.tokens[first..]
            .iter()
            .take_while(|token| !token.is_end())
            .all(is_plain)
    }
}
