//! The table of all spellings that a session has met.

use super::Token;
use super::symbol::{KNOWN, Symbol};
use crate::sys::threads::locked;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::{Mutex, MutexGuard};

/// FNV-1a, which is quick on short words even when it is not optimised.
#[derive(Default)]
struct Fnv(u64);

impl Hasher for Fnv {
    fn write(&mut self, mut bytes: &[u8]) {
        while let [byte, rest @ ..] = bytes {
            self.0 = (self.0 ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
            bytes = rest;
        }
    }

    fn finish(&self) -> u64 {
        self.0 ^ (self.0 >> 29)
    }
}

type Index = HashMap<Box<str>, Symbol, BuildHasherDefault<Fnv>>;

/// Every spelling that a session has met.
pub(crate) struct Symbols {
    texts: boxcar::Vec<Box<str>>,
    index: Mutex<Index>,
}

impl Default for Symbols {
    fn default() -> Self {
        let symbols = Self {
            texts: boxcar::Vec::new(),
            index: Mutex::default(),
        };
        for code in 0..128u8 {
            symbols.texts.push(char::from(code).to_string().into());
        }
        for (text, _) in KNOWN {
            symbols.intern(text);
        }
        symbols
    }
}

impl Symbols {
    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol as usize]
    }

    pub(crate) fn intern(&self, text: &str) -> Symbol {
        self.interner().intern(text)
    }

    /// The symbol of a spelling, if it has one yet.
    pub(crate) fn find(&self, text: &str) -> Option<Symbol> {
        match text.as_bytes() {
            [code] => Some(*code as Symbol),
            _ => self.interner().index.get(text).copied(),
        }
    }

    /// Takes the lock once for many spellings.
    pub(crate) fn interner(&self) -> Interner<'_> {
        Interner {
            texts: &self.texts,
            index: locked(&self.index),
        }
    }

    /// The tokens as they were written, with one space wherever there was any.
    pub(crate) fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            if token.spaced && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.text(token.symbol));
        }
        text
    }
}

pub(crate) struct Interner<'a> {
    texts: &'a boxcar::Vec<Box<str>>,
    index: MutexGuard<'a, Index>,
}

impl Interner<'_> {
    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        if let [code] = text.as_bytes() {
            return *code as Symbol;
        }
        if let Some(symbol) = self.index.get(text) {
            return *symbol;
        }
        let symbol = self.texts.push(text.into()) as Symbol;
        self.index.insert(text.into(), symbol);
        symbol
    }
}
