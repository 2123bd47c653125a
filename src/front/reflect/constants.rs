//! The numbers that host and device can share: enumerators and macros.
//!
//! One is exported only if every device gives it that value and type wherever it is used. One that
//! only a `-D` option at load time could change is left out too, unless a header declares it:
//! headers are there to be shared, so it is kept and the guard holds it to its value.

use super::{Reflector, uses};
use crate::front::expr::Value;
use crate::front::parse::{Evaluated, Parser};
use crate::front::preprocess::{Origin, value_in_condition};
use crate::front::source::{DependsOn, Kind, Symbol, Token};
use crate::front::table::EnumId;
use crate::interface::Constant;
use std::collections::HashSet;

impl Reflector<'_> {
    /// `values` are those of `output.constants`.
    pub(super) fn enums_and_constants(
        &mut self,
        parser: &Parser<'_>,
        values: &[Option<Evaluated>],
    ) {
        for index in self.types.enums.ids() {
            self.enumerators(index);
        }
        self.macros(parser, values);
        self.program.unexported = self.unexported();
    }

    fn macros(&mut self, parser: &Parser<'_>, values: &[Option<Evaluated>]) {
        let output = self.output;
        let (mut candidates, mut found) = (Vec::new(), Vec::new());
        for (&(definition, first), evaluated) in output.constants.iter().zip(values) {
            let Some(evaluated) = *evaluated else {
                continue;
            };
            let definition = &output.macros.definitions[definition];
            let inclusion = &output.inclusions[definition.inclusion];
            let name = definition.text.name.symbol;
            let expansion = output.tokens[first..]
                .split(Token::is_end)
                .next()
                .unwrap_or_default();
            let is_shared = match evaluated.depends_on {
                DependsOn::Nothing => true,
                DependsOn::LoadOption => {
                    inclusion.origin == Origin::Header && self.is_plainly_integral(expansion)
                }
                DependsOn::Device => false,
            };
            let before = inclusion.file.directives[..definition.directive].last();
            let is_guard = before.is_some_and(|test| test.guard.is_some());
            let is_same_in_conditions = output.in_directives.get(name).is_none()
                || value_in_condition(expansion, output.symbols)
                    .is_some_and(|it| it.number == evaluated.value.number);
            let has_one_value = is_same_in_conditions
                && (evaluated.is_portable || !self.program.has_single_constants());
            // A name that is declared too meant something else before the macro did.
            if is_shared && has_one_value && !is_guard && !parser.declares(name) {
                found.push((definition, evaluated));
                candidates.push(uses::Candidate {
                    name,
                    expansion,
                    is_integer: !evaluated.value.ty.is_float(),
                    must_be_unused: !evaluated.is_portable,
                });
            }
        }
        let unsteady = uses::unsteady(output, parser, &candidates);
        for (
            definition,
            Evaluated {
                value, depends_on, ..
            },
        ) in found
        {
            let name = definition.text.name.symbol;
            if unsteady.contains(&name) {
                continue;
            }
            let file = output.inclusions[definition.inclusion].file;
            let directive = &file.directives[definition.directive];
            let mut doc = file.comment_above(directive.first, output.symbols);
            if doc.is_empty() {
                doc = file.comment_after(directive.operands.end - 1, output.symbols);
            }
            let constant = self.constant(output.symbols.text(name), doc, value, depends_on, None);
            self.program.constants.push(constant);
        }
    }

    /// The names that could be taken for another program's constants.
    fn unexported(&self) -> Vec<String> {
        let output = self.output;
        let constants = self.program.constants.iter();
        let exported: HashSet<_> = constants.map(|constant| constant.name.as_str()).collect();
        let macros = output.macros.definitions.iter().filter(|definition| {
            output.inclusions[definition.inclusion].origin != Origin::Profile
                && definition.text.parameters.is_none()
        });
        let macros = macros.map(|definition| output.symbols.text(definition.text.name.symbol));
        let enums = self.types.enums.iter();
        let unnamed = enums.filter(|it| it.tag_info.tag.or(it.tag_info.typedef).is_none());
        let mut names: Vec<_> = macros.collect();
        unnamed.for_each(|it| names.extend(it.enumerators.iter().map(|it| self.word(it.first))));
        let names = names.iter().filter(|name| !exported.contains(*name));
        names.map(|name| name.to_string()).collect()
    }

    /// Whether a macro in any branch gives this enumerator's name another meaning.
    fn is_hidden_by_macro(&self, name: Symbol) -> bool {
        self.output.macros.history(name).any(|definition| {
            let text = definition.text;
            text.parameters.is_none() && !matches!(text.body[..], [only] if only.symbol == name)
        })
    }

    fn enumerators(&mut self, index: EnumId) {
        let (parsed, output) = (&self.types.enums[index], self.output);
        let Some(open) = parsed
            .enumerators
            .first()
            .map(|enumerator| enumerator.first - 1)
        else {
            return;
        };
        let around = output.dependence_at(open);
        let is_in_header = output.inclusions[output.run(open).inclusion].origin == Origin::Header;
        let is_shared = |depends_on| {
            depends_on == DependsOn::Nothing
                || (depends_on == DependsOn::LoadOption && is_in_header)
        };
        let is_passed = self.enums.contains_key(&index);
        let is_wanted = is_passed || (is_shared(around) && !parsed.tag_info.is_local);
        if parsed.tag_info.problem.is_some() || !is_wanted {
            return;
        }
        let exported = self.enumeration(index);
        for enumerator in &parsed.enumerators {
            let name = output.tokens[enumerator.first].symbol;
            let has_type = exported.is_some() || !enumerator.value.is_unspecified();
            if is_shared(enumerator.depends_on) && has_type && !self.is_hidden_by_macro(name) {
                let value = exported.map_or(enumerator.value, |_| enumerator.value.to(parsed.repr));
                let doc = output.doc(enumerator.first, Some(enumerator.last));
                // Edited text must not renumber what the host passes.
                let depends_on = if is_passed {
                    DependsOn::LoadOption
                } else {
                    enumerator.depends_on.max(around)
                };
                let constant = self.constant(
                    self.word(enumerator.first),
                    doc,
                    value,
                    depends_on,
                    Some(index),
                );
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
        depends_on: DependsOn,
        owner: Option<EnumId>,
    ) -> Constant {
        if let (DependsOn::LoadOption | DependsOn::Device, Some(value)) =
            (depends_on, value.as_integer())
        {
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
            is_macro: owner.is_none(),
        }
    }

    /// Whether these tokens are what every compiler takes as an integer constant.
    fn is_plainly_integral(&self, tokens: &[Token]) -> bool {
        let is_plain = |token: &Token| {
            let text = self.output.symbols.text(token.symbol);
            let is_float = text.contains(['.', 'p', 'P'])
                || (text.contains(['e', 'E']) && !text.contains(['x', 'X']));
            token.kind == Kind::Punctuator || (token.kind == Kind::Number && !is_float)
        };
        tokens.iter().all(is_plain)
    }
}
