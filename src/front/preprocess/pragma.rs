//! The pragmas that bear on an interface. Drivers get all of them, whatever is done here.

use super::Preprocessor;
use super::macros::Meaning;
use crate::front::source::{DependsOn, File, Symbol, SymbolMap, Token, symbol};
use crate::sys::insert_sorted;
use std::collections::HashMap;

/// How the pragmas start that are known to leave the layout of structs alone.
const HARMLESS: [&str; 11] = [
    "OPENCL",
    "unroll",
    "nounroll",
    "push_macro",
    "pop_macro",
    "message",
    "region",
    "endregion",
    "STDC",
    "GCC",
    "clang",
];

#[derive(Default)]
pub(super) struct Pragmas {
    pub(super) packing: Option<u64>,
    packings: Vec<Option<u64>>,
    pushed_macros: HashMap<Symbol, Vec<(Meaning, DependsOn)>>,
}

impl<'a> Preprocessor<'a> {
    pub(super) fn pragma(&mut self, operands: &[Token]) {
        let words = self.words(operands);
        if words.first() == Some(&"pack") {
            self.out.packing.raise(self.out.macros.depends_on());
        }
        self.out.has_layout_pragma |= !words.first().is_none_or(|it| HARMLESS.contains(it));
        match words[..] {
            [action @ ("push_macro" | "pop_macro"), "(", name, ")"] => {
                self.push_or_pop(action == "push_macro", name.trim_matches('"'));
            }
            _ if self.out.macros.is_on_trial() => {}
            ["OPENCL", "EXTENSION", name, ":", "enable"]
                if self.out.macros.depends_on() < DependsOn::Device =>
            {
                insert_sorted(&mut self.out.extensions, name);
            }
            ["pack", "(", .., ")"] => {
                let mut arguments = Vec::new();
                self.expand_into(&operands[2..operands.len() - 1], false, &mut arguments);
                for argument in &arguments {
                    self.out.packing.raise(argument.depends_on);
                }
                for word in self.words(&arguments) {
                    self.pragmas.pack(word);
                }
                if arguments.is_empty() {
                    self.pragmas.packing = None;
                }
            }
            _ => {}
        }
    }

    /// A trial skips a `_Pragma`, and the macros that could make one. So a program that may spell
    /// `_Pragma("pack…")` is taken to do so under any of its conditions.
    pub(super) fn note_hidden_packing(&mut self) {
        let mut operators = SymbolMap::new();
        operators.insert(symbol::PRAGMA, ());
        let files = self.out.files();
        let is_pack = |it: &Token| {
            matches!(
                self.symbols.text(it.symbol).split(['(', ' ']).next(),
                Some("pack" | "\"pack")
            )
        };
        if files
            .iter()
            .any(|it| !operators.occurrences(&it.tokens).is_empty())
            && files.iter().any(|it| it.tokens.iter().any(is_pack))
        {
            for group in self.out.macros.groups.iter() {
                self.out.packing.raise(group.depends_on);
            }
        }
    }

    /// `_Pragma("...")`
    pub(super) fn pragma_operator(&mut self, operand: &[Token]) {
        let quoted = self.symbols.spell(operand);
        let text = quoted
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        let text = text.unwrap_or_default().replace("\\\"", "\"");
        if let Ok(mut file) = File::from_text(&text, self.symbols) {
            // Its offsets mean nothing in the current file.
            file.tokens.iter_mut().for_each(|token| token.offset = 0);
            self.pragma(&file.tokens);
            self.start_run();
        }
    }

    fn words(&self, tokens: &[Token]) -> Vec<&'a str> {
        tokens
            .iter()
            .map(|token| self.symbols.text(token.symbol))
            .collect()
    }

    fn push_or_pop(&mut self, is_push: bool, name: &str) {
        let Some(name) =
            crate::front::source::single_token(name, self.symbols).filter(Token::is_name)
        else {
            return;
        };
        let macros = &mut self.out.macros;
        let stack = self.pragmas.pushed_macros.entry(name.symbol).or_default();
        if is_push {
            let state = macros.state(name.symbol);
            stack.push((state.meaning, macros.dependence_of(&state)));
        } else if let Some((meaning, changed_by)) = stack.pop() {
            macros.change(name.symbol, meaning, changed_by);
        }
    }
}

impl Pragmas {
    /// Applies one argument of `#pragma pack`.
    fn pack(&mut self, word: &str) {
        let word = word.trim_end_matches(['U', 'L']);
        match word {
            "push" => self.packings.push(self.packing),
            "pop" => self.packing = self.packings.pop().unwrap_or(self.packing),
            "0" => self.packing = None,
            "1" | "2" | "4" | "8" | "16" => self.packing = word.parse().ok(),
            _ => {}
        }
    }
}
