//! Puts arguments into a macro's body, with `#` and `##`.

use super::Preprocessor;
use crate::front::source::{DependsOn, Kind, Macro, Token, single_token, symbol};
use crate::front::{Diagnostic, profile};
use crate::interface::paste_hint;
use std::ops::Range;

/// The buffers for one use of a macro.
#[derive(Default)]
pub(super) struct Call {
    pub(super) arguments: Vec<Argument>,
    /// The arguments' tokens, one argument after the other.
    pub(super) written: Vec<Token>,
    expanded: Vec<Token>,
    pub(super) result: Vec<Token>,
}

pub(super) struct Argument {
    written: Range<usize>,
    /// Nothing until it is first needed.
    expanded: Option<Range<usize>>,
}

impl Call {
    pub(super) fn clear(&mut self) {
        self.arguments.clear();
        self.written.clear();
        self.expanded.clear();
        self.result.clear();
    }

    pub(super) fn end_argument(&mut self) {
        let start = self.arguments.last().map_or(0, |last| last.written.end);
        self.arguments.push(Argument {
            written: start..self.written.len(),
            expanded: None,
        });
    }
}

impl Preprocessor<'_> {
    /// Fills `call.result`, and tells whether that stayed within the limits.
    pub(super) fn substitute(&mut self, text: &Macro, name: Token, call: &mut Call) -> bool {
        let body = text.body.as_slice();
        // Where the tokens begin that a `##` would extend. They may be none.
        let mut left = 0;
        let (mut at, mut is_pasted, mut is_space_owed) = (0, false, false);
        while at < body.len() {
            let mut token = body[at];
            (token.offset, token.depends_on) = (name.offset, name.depends_on);
            at += 1;
            if matches!(token.kind, Kind::Paste) {
                is_pasted = true;
                continue;
            }
            token.spaced = is_space_owed || (token.spaced && !is_pasted);
            let start = call.result.len();
            match token.kind {
                Kind::Optional => {
                    if !self
                        .expanded_argument(call.arguments.len() - 1, call)
                        .is_empty()
                    {
                        is_space_owed = token.spaced;
                        continue;
                    }
                    at += token.symbol as usize;
                }
                Kind::Stringify => {
                    let written = call.arguments[token.symbol as usize].written.clone();
                    call.result
                        .push(self.stringify(&call.written[written], token));
                }
                Kind::Parameter => {
                    let index = token.symbol as usize;
                    if is_pasted || (at < body.len() && matches!(body[at].kind, Kind::Paste)) {
                        let written = call.arguments[index].written.clone();
                        call.result.extend_from_slice(&call.written[written]);
                    } else {
                        let expanded = self.expanded_argument(index, call);
                        call.result.extend_from_slice(&call.expanded[expanded]);
                    }
                    if !self.spend(call.result.len() - start, name.offset) {
                        return false;
                    }
                    // GNU's `, ## __VA_ARGS__` pastes nothing, and drops a comma left dangling.
                    let is_rest = text.is_variadic && index + 1 == call.arguments.len();
                    let follows_comma = is_pasted && is_rest && body[at - 3].is_comma();
                    is_pasted &= !follows_comma;
                    match call.result.get_mut(start) {
                        Some(first) => {
                            first.spaced = token.spaced || (follows_comma && first.spaced);
                            first.depends_on.raise(name.depends_on);
                        }
                        None if follows_comma => {
                            call.result.pop();
                            left = call.result.len();
                            continue;
                        }
                        None => {}
                    }
                }
                _ => call.result.push(token),
            }
            is_space_owed = token.spaced && call.result.len() == start;
            if !is_pasted {
                left = start;
            } else if left < start && start < call.result.len() {
                let right = call.result.remove(start);
                call.result[start - 1] = self.paste(call.result[start - 1], right, name);
            }
            is_pasted = false;
        }
        self.spend(body.len() + 1, name.offset)
    }

    fn expanded_argument(&mut self, index: usize, call: &mut Call) -> Range<usize> {
        let argument = &mut call.arguments[index];
        if let Some(expanded) = &argument.expanded {
            return expanded.clone();
        }
        let start = call.expanded.len();
        self.expand_into(
            &call.written[argument.written.clone()],
            false,
            &mut call.expanded,
        );
        argument.expanded.insert(start..call.expanded.len()).clone()
    }

    fn stringify(&mut self, tokens: &[Token], mut result: Token) -> Token {
        let mut text = String::from('"');
        for (index, token) in tokens.iter().enumerate() {
            let spelling = self.symbols.text(token.symbol);
            if !self.spend(spelling.len(), result.offset) {
                break;
            }
            if token.spaced && index > 0 {
                text.push(' ');
            }
            match token.kind {
                Kind::String | Kind::Character => {
                    text += &spelling.replace('\\', "\\\\").replace('"', "\\\"")
                }
                _ => text += spelling,
            }
            result.depends_on.raise(token.depends_on);
        }
        text.push('"');
        (result.kind, result.symbol) = (Kind::String, self.symbols.intern(&text));
        result
    }

    fn paste(&mut self, mut left: Token, right: Token, name: Token) -> Token {
        if self.out.is_halted {
            return left;
        }
        let [first, second] = [left, right].map(|token| self.symbols.text(token.symbol));
        // Where a device has that macro, its value is pasted.
        if profile::is_extension(first) || profile::is_extension(second) {
            left.depends_on = DependsOn::Device;
        }
        // Counting bytes keeps a token that doubles again and again within the limits.
        self.spend((first.len() + second.len()) / 8, name.offset);
        let pasted = single_token(&[first, second].concat(), self.symbols);
        let typed = self.typed_defines.iter();
        let typed = typed.copied().find(|define| {
            let ends = define.body.last().zip(define.body.first());
            ends.is_some_and(|(end, start)| {
                end.symbol == left.symbol || start.symbol == right.symbol
            })
        });
        let problem = match pasted {
            None => Some(Diagnostic::error(format!(
                "pasting `{first}` and `{second}` does not give one token"
            ))),
            Some(_) => typed.map(|_| {
                Diagnostic::warning(format!(
                    "this pastes a number with its suffix, to give `{first}{second}`"
                ))
            }),
        };
        if let Some(mut problem) = problem {
            problem.help = typed.map(|define| paste_hint(self.symbols.text(define.name.symbol)));
            self.report(name.offset, problem);
        }
        let Some(token) = pasted else {
            return left;
        };
        Token {
            offset: name.offset,
            depends_on: left.depends_on.max(right.depends_on),
            spaced: left.spaced,
            ..token
        }
    }
}

impl Token {
    fn is_comma(&self) -> bool {
        self.kind == Kind::Punctuator && self.symbol == symbol::COMMA
    }
}
