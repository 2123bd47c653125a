//! `#if` and its kin: which branch the profile takes, and which others must be tried.

use super::macros::{Meaning, Test};
use super::{Edit, Preprocessor, Skipped};
use crate::front::expr::{self, Cursor, Parsed, Scope, Value};
use crate::front::source::symbol::{self, Symbol};
use crate::front::source::{DependsOn, Directive, Keyword, Kind, Symbols, Token};
use crate::front::{Diagnostic, limits, profile};
use crate::interface::Scalar;

#[derive(Default)]
pub(super) struct Conditional {
    /// The index of its `#if`.
    first: usize,
    /// What its conditions so far depend on.
    depends_on: DependsOn,
    /// Whether the profile has taken a branch.
    is_taken: bool,
    /// Whether every device has, so that later branches can never be read.
    is_settled: bool,
    has_group: bool,
    /// The mark of the current branch's trial.
    trial: Option<usize>,
}

impl Preprocessor<'_> {
    /// Carries out a directive that starts or ends a branch.
    pub(super) fn branch(&mut self, index: usize) {
        let (file, inclusion) = (self.frame().file, self.frame().inclusion);
        let directive = &file.directives[index];
        let mut conditional = match directive.keyword {
            Keyword::If if self.conditionals.len() == limits::NESTING => {
                return self.halt(
                    directive.span.start,
                    Diagnostic::too_deep("this conditional"),
                );
            }
            Keyword::If => Conditional {
                first: index,
                ..Conditional::default()
            },
            _ => self.end_branch(),
        };
        self.expansion.asks_compiler = false;
        let (holds, depends_on) = match directive.keyword {
            Keyword::Endif => return,
            _ if conditional.is_settled => (false, DependsOn::Nothing),
            Keyword::Else => (true, DependsOn::Nothing),
            _ => {
                self.muted += usize::from(conditional.is_taken);
                let verdict = self.test(directive, index);
                self.muted -= usize::from(conditional.is_taken);
                verdict
            }
        };
        if !holds && depends_on == DependsOn::Nothing {
            let frame = self.frame();
            frame.directive = directive.next;
            frame.token = file.directives[directive.next].first;
            return self.conditionals.push(conditional);
        }
        conditional.is_settled = depends_on == DependsOn::Nothing;
        conditional.depends_on.raise(depends_on);
        conditional.has_group = conditional.depends_on != DependsOn::Nothing;
        if conditional.has_group {
            let test = Test {
                inclusion,
                first: conditional.first,
                own: index,
            };
            self.out
                .macros
                .open_group(conditional.depends_on, Some(test));
        }
        if holds && !conditional.is_taken {
            conditional.is_taken = true;
        } else {
            conditional.trial = Some(self.begin_trial());
        }
        self.conditionals.push(conditional);
    }

    fn end_branch(&mut self) -> Conditional {
        let mut conditional = self
            .conditionals
            .pop()
            .expect("a file's conditionals are balanced");
        if let Some(mark) = conditional.trial.take() {
            self.end_trial(mark);
        }
        if std::mem::take(&mut conditional.has_group) {
            self.out.macros.close_group();
        }
        conditional
    }

    pub(super) fn begin_trial(&mut self) -> usize {
        if !self.out.macros.is_on_trial() {
            self.out
                .gaps
                .push((self.out.tokens.len(), self.out.macros.depends_on()));
        }
        self.muted += 1;
        let macros = &mut self.out.macros;
        let depends_on = macros.groups[macros.group].own_dependence;
        let asks_compiler = std::mem::take(&mut self.expansion.asks_compiler);
        self.trials
            .push(depends_on == DependsOn::Device || asks_compiler);
        macros.begin_trial()
    }

    pub(super) fn end_trial(&mut self, mark: usize) {
        self.muted -= 1;
        self.trials.pop();
        self.out.macros.end_trial(mark);
    }

    /// Notes the text up to the next directive, which a trial skips.
    pub(super) fn note_skipped_text(&mut self) {
        let (tokens, inclusion) = (self.frame().text(), self.frame().inclusion);
        let Some(last) = tokens.last() else {
            return;
        };
        if !matches!(last.symbol, symbol::SEMICOLON | symbol::CLOSE_BRACE) {
            self.out.open_gaps.push(self.out.tokens.len());
        }
        self.out.skipped.push(Skipped {
            tokens,
            inclusion,
            group: self.out.macros.group,
            is_for_devices: !self.trials.contains(&false),
        });
    }

    /// Whether a condition holds under the profile, and what that depends on.
    fn test(&mut self, directive: &Directive, index: usize) -> (bool, DependsOn) {
        // Either this reading of guarded text happens or an earlier one did, which is as good.
        if let Some(name) = directive.guard
            && self.out.macros.definition(name).is_none()
            && !profile::is_extension(self.symbols.text(name))
            && !(self.out.optional_defines.iter()).any(|it| it == self.symbols.text(name))
        {
            self.out.has_doubtful_guard |= self.frame().file.guard != Some(name);
            return (true, DependsOn::Nothing);
        }
        let operands = self.frame().file.operands(directive);
        let verdict = match (directive.wants_defined, operands) {
            (Some(wanted), [name, ..]) if name.is_name() => {
                let (is_defined, depends_on) = self.is_defined(name.symbol);
                Some((is_defined == wanted, depends_on))
            }
            (Some(_), _) => {
                self.error(directive.span.start, "this needs a macro's name");
                None
            }
            (None, _) => self.evaluate(operands, directive.span.start, index),
        };
        // A condition that cannot be read here may make sense under some option.
        verdict.unwrap_or((false, DependsOn::LoadOption))
    }

    fn evaluate(
        &mut self,
        operands: &[Token],
        offset: u32,
        index: usize,
    ) -> Option<(bool, DependsOn)> {
        let mut tokens = self.expand_operands(operands, true);
        for token in &mut tokens {
            if token.is_name() && token.symbol != symbol::DEFINED {
                let is_true = token.symbol == symbol::TRUE;
                if !is_true && token.symbol != symbol::FALSE {
                    token.depends_on.raise(self.is_defined(token.symbol).1);
                }
                *token = truth(is_true, *token);
            }
        }
        tokens.push(Token::end(offset));
        let mut scope = Condition(Cursor::new(&tokens, self.symbols));
        let holds = match scope.whole() {
            Ok(holds) => holds,
            Err(problem) => {
                self.report(tokens[problem.at].offset, *problem.diagnostic);
                return None;
            }
        };
        if !self.expansion.frozen.is_empty() {
            let condition = self
                .frozen_condition(operands)
                .unwrap_or(u8::from(holds).to_string());
            self.edit(index, Edit::Condition(condition));
        }
        Some((holds, scope.0.depends_on.max(self.expansion.vanished)))
    }

    /// The condition with values in place of what asks about files, unless a macro hides that.
    fn frozen_condition(&self, operands: &[Token]) -> Option<String> {
        let mut tokens = Vec::new();
        let mut frozen = self.expansion.frozen.iter().peekable();
        let mut rest = operands.iter();
        while let Some(token) = rest.next() {
            let Some((_, value)) = frozen.next_if(|(offset, _)| *offset == token.offset) else {
                tokens.push(*token);
                continue;
            };
            tokens.push(Token {
                symbol: *value,
                spaced: true,
                ..*token
            });
            if token.symbol == symbol::HAS_INCLUDE {
                let mut depth = 0;
                rest.find(|token| {
                    depth += i32::from(token.symbol == symbol::OPEN_PAREN);
                    depth -= i32::from(token.symbol == symbol::CLOSE_PAREN);
                    depth == 0
                });
            } else if token.symbol != symbol::INCLUDE_LEVEL {
                return None;
            }
        }
        frozen.next().is_none().then(|| self.symbols.spell(&tokens))
    }

    /// Reads the operand of `defined`. Without one, the operator itself comes back, to be refused.
    pub(super) fn defined_operator(&mut self, operator: Token) -> Token {
        let has_parentheses = self.take_open_paren();
        let name = self.next();
        let last = if has_parentheses && name.is_name() {
            self.next()
        } else {
            name
        };
        if !name.is_name() || (has_parentheses && last.symbol != symbol::CLOSE_PAREN) {
            self.pending.push(last);
            return operator;
        }
        let (is_defined, depends_on) = self.is_defined(name.symbol);
        let depends_on = depends_on.max(operator.depends_on);
        truth(
            is_defined,
            Token {
                depends_on,
                ..operator
            },
        )
    }

    fn is_defined(&mut self, name: Symbol) -> (bool, DependsOn) {
        let state = self.out.macros.state(name);
        let mut depends_on = self.out.macros.dependence_of(&state);
        if state.meaning == Meaning::Unknown {
            let is_device = profile::is_device_macro(self.symbols.text(name));
            depends_on.raise(if is_device {
                DependsOn::Device
            } else {
                DependsOn::LoadOption
            });
        }
        if depends_on == DependsOn::Device {
            self.note_device_macro(name);
        }
        (
            matches!(state.meaning, Meaning::Defined(_) | Meaning::Builtin),
            depends_on,
        )
    }
}

/// What `#if` makes of an expansion: there names are 0, and all arithmetic has 64 bits.
pub(crate) fn value_in_condition(expansion: &[Token], symbols: &Symbols) -> Option<Value> {
    let mut tokens = [expansion, &[Token::end(0)]].concat();
    for name in tokens.iter_mut().filter(|token| token.is_name()) {
        *name = truth(name.symbol == symbol::TRUE, *name);
    }
    expr::evaluate(&mut Condition(Cursor::new(&tokens, symbols))).ok()
}

fn truth(holds: bool, place: Token) -> Token {
    let symbol = if holds { symbol::ONE } else { symbol::ZERO };
    Token {
        kind: Kind::Number,
        symbol,
        ..place
    }
}

/// The scope of `#if`, where there are only 64-bit integers.
struct Condition<'a>(Cursor<'a>);

impl Condition<'_> {
    fn whole(&mut self) -> Parsed<bool> {
        let value = expr::evaluate(self)?;
        if !self.0.peek().is_end() {
            return Err(self.0.unexpected("an operator"));
        }
        match value.as_integer() {
            Some(_) => Ok(value.is_true()),
            None => Err(self.0.error("a condition takes only integers")),
        }
    }
}

impl<'a> Scope<'a> for Condition<'a> {
    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.0
    }

    fn operand(&mut self) -> Parsed<Option<Value>> {
        if self.0.is(symbol::DEFINED) {
            Err(self.0.error("`defined` needs a macro's name"))
        } else {
            Ok(None)
        }
    }

    fn int(&self) -> Scalar {
        Scalar::Long
    }
}
