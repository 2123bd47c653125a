//! Finds macro uses, and rescans what they give.

use super::macros::Meaning;
use super::substitute::Call;
use super::{ExpansionInfo, Origin, Preprocessor};
use crate::front::source::symbol::{self, Symbol};
use crate::front::source::{DependsOn, Kind, Macro, Token};
use crate::front::table::{DefinitionId, Id};
use crate::front::{Diagnostic, limits, profile};
use crate::sys::insert_sorted;
use crate::sys::text::count;

impl<'a> Preprocessor<'a> {
    /// Gives the token back if it is final. Otherwise its replacement is read next.
    pub(super) fn expand(&mut self, mut token: Token) -> Option<Token> {
        let Some(state) = self.out.macros.get(token.symbol) else {
            return Some(token);
        };
        let dependence_of = self.out.macros.dependence_of(&state);
        token.depends_on.raise(dependence_of);
        let index = match state.meaning {
            Meaning::Defined(index) if !token.painted => index,
            Meaning::Builtin => return self.builtin(token),
            _ => return Some(token),
        };
        let definition = &self.out.macros.definitions[index];
        let (text, depends_on) = (definition.text, definition.depends_on);
        token.painted = definition.is_active;
        if token.painted || (text.parameters.is_some() && !self.take_open_paren()) {
            return Some(token);
        }
        if !matches!(
            (dependence_of, depends_on),
            (DependsOn::Nothing, DependsOn::Nothing)
        ) {
            token.depends_on.raise(depends_on);
            self.note_device_macro(token.symbol);
            if self.expansion.is_in_directive {
                self.expansion.uncertain.push(token.symbol);
            }
        }
        if self.expansion.is_in_directive && !self.frames.is_empty() {
            self.out.in_directives.insert(token.symbol, ());
        }
        let mut call = self.spare_calls.pop().unwrap_or_default();
        call.clear();
        let has_arguments = text.parameters.is_none() || self.collect(text, token, &mut call);
        if has_arguments && self.substitute(text, token, &mut call) {
            self.rescan(index, token, &mut call.result);
        }
        self.spare_calls.push(call);
        None
    }

    fn rescan(&mut self, definition: DefinitionId, name: Token, result: &mut [Token]) {
        self.is_space_owed = result.is_empty() && name.spaced;
        match result.first_mut() {
            Some(first) => first.spaced = name.spaced,
            None if name.depends_on == DependsOn::Nothing => return,
            None if self.expansion.is_in_directive => {
                return self.expansion.vanished.raise(name.depends_on);
            }
            None => {
                self.out.open_gaps.push(self.out.tokens.len());
                return self.out.gaps.push((self.out.tokens.len(), name.depends_on));
            }
        }
        self.out.macros.definitions[definition].is_active = true;
        self.pending.push(Token::new(
            Kind::EndOfMacro,
            definition.index() as Symbol,
            0,
        ));
        result.reverse();
        self.pending.extend_from_slice(result);
    }

    /// Reads a `(` if that is next. One behind a directive or in another file does not count.
    pub(super) fn take_open_paren(&mut self) -> bool {
        while let Some(marker) = self
            .pending
            .pop_if(|token| matches!(token.kind, Kind::EndOfMacro))
        {
            self.out.macros.definitions[DefinitionId::new(marker.symbol as usize)].is_active =
                false;
        }
        let in_file = || self.frames.last()?.text().first();
        let next = self.pending.last().or_else(in_file);
        let found = next.is_some_and(|token| token.symbol == symbol::OPEN_PAREN);
        if found {
            self.next();
        }
        found
    }

    /// Reads a call's arguments up to its `)`, and tells whether there was one. After the last of
    /// `most` arguments, commas do not divide.
    pub(super) fn read_arguments(&mut self, name: Token, most: usize, call: &mut Call) -> bool {
        let mut depth = 0;
        loop {
            let mut token = self.next();
            match token.symbol {
                _ if token.is_end() => {
                    let word = self.symbols.text(name.symbol);
                    let message = format!("this call of the macro `{word}` has no `)`");
                    self.error(name.offset, message);
                    self.out.is_partial |= self.muted == 0;
                    self.pending.push(token);
                    return false;
                }
                symbol::CLOSE_PAREN if depth == 0 => {
                    call.end_argument();
                    return self.spend(call.written.len(), name.offset);
                }
                symbol::COMMA if depth == 0 && call.arguments.len() + 1 < most => {
                    call.end_argument();
                    continue;
                }
                symbol::OPEN_PAREN => depth += 1,
                symbol::CLOSE_PAREN => depth -= 1,
                // Its macro may have ended by the time that it is looked at again.
                word if token.is_name() => {
                    let definition = self.out.macros.definition(word);
                    token.painted |= definition.is_some_and(|it| it.is_active);
                }
                _ => {}
            }
            call.written.push(token);
        }
    }

    fn collect(&mut self, text: &Macro, name: Token, call: &mut Call) -> bool {
        let wanted = text.parameters.unwrap_or(0);
        let most = if text.is_variadic { wanted } else { usize::MAX };
        if !self.read_arguments(name, most, call) {
            return false;
        }
        let given = call.arguments.len();
        if text.is_variadic && given + 1 == wanted {
            call.end_argument();
        } else if given != wanted && !(wanted == 0 && given == 1 && call.written.is_empty()) {
            let word = self.symbols.text(name.symbol);
            let wanted = count(wanted, "argument");
            let message = format!("the macro `{word}` takes {wanted}, not {given}");
            self.error(name.offset, message);
            return false;
        }
        true
    }

    /// Expands `tokens` apart from what follows them.
    pub(super) fn expand_into(
        &mut self,
        tokens: &[Token],
        is_condition: bool,
        out: &mut Vec<Token>,
    ) {
        let plain = if is_condition {
            0
        } else {
            self.out.macros.plain_prefix(tokens)
        };
        out.extend_from_slice(&tokens[..plain]);
        let rest @ [first, ..] = &tokens[plain..] else {
            return;
        };
        if self.call_depth == limits::NESTING {
            return self.halt(first.offset, Diagnostic::too_deep("this macro call"));
        }
        if self.out.is_halted {
            return;
        }
        self.call_depth += 1;
        self.pending.push(Token::end(first.offset));
        let start = self.pending.len();
        self.pending.extend_from_slice(rest);
        self.pending[start..].reverse();
        self.is_space_owed = false;
        loop {
            let mut token = self.next();
            token.spaced |= std::mem::take(&mut self.is_space_owed);
            if token.is_end() {
                break;
            } else if is_condition && token.symbol == symbol::DEFINED {
                out.push(self.defined_operator(token));
            } else if let Some(token) = self.expand(token) {
                out.push(token);
            }
        }
        self.call_depth -= 1;
    }

    /// Expands a directive's operands, and leaves in `self.met` what that met.
    pub(super) fn expand_operands(&mut self, tokens: &[Token], is_condition: bool) -> Vec<Token> {
        self.expansion = ExpansionInfo {
            is_in_directive: true,
            ..ExpansionInfo::default()
        };
        self.expansion_fuel = limits::EXPANSION_TOKENS;
        let mut expanded = Vec::new();
        self.expand_into(tokens, is_condition, &mut expanded);
        self.expansion.is_in_directive = false;
        expanded
    }

    /// Records that the program depends on this name, if a device's compiler decides it.
    pub(super) fn note_device_macro(&mut self, name: Symbol) {
        let is_predefined = match self.out.macros.state(name).meaning {
            Meaning::Unknown => true,
            Meaning::Defined(index) => {
                let inclusion = self.out.macros.definitions[index].inclusion;
                self.out.inclusions[inclusion].origin == Origin::Profile
            }
            Meaning::Undefined | Meaning::Builtin => false,
        };
        if is_predefined
            && !self.frames.is_empty()
            && profile::is_device_macro(self.symbols.text(name))
        {
            insert_sorted(&mut self.out.device_macros, self.symbols.text(name));
        }
    }
}
