//! Spellings as numbers, so that comparing and looking up tokens costs no hashing.

use super::{Shelf, Token};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A spelling. That of one ASCII character is its code.
///
/// It is a bare number because unoptimised builds pay a call for each comparison of a newtype.
pub(crate) type Symbol = u32;

/// Gives each spelling a symbol, in order. A name stands for the first spelling after it; the
/// others are matched only by ranges.
macro_rules! symbols {
    ($($single:ident $character:literal)*; $($name:ident $text:literal $($more:literal)*)*) => {
        $(pub(crate) const $single: Symbol = $character as Symbol;)*
        $(pub(crate) const $name: Symbol = known($text);)*
        const KNOWN: &[&str] = &[$($text, $($more,)*)*];
    };
}

const fn known(text: &str) -> Symbol {
    let (text, mut index, mut same) = (text.as_bytes(), 0, 0);
    while same < text.len() {
        let candidate = KNOWN[index].as_bytes();
        if candidate.len() == text.len() && candidate[same] == text[same] {
            same += 1;
        } else {
            (index, same) = (index + 1, 0);
        }
    }
    128 + index as Symbol
}

symbols! {
    END '\0' OPEN_PAREN '(' CLOSE_PAREN ')' OPEN_BRACKET '[' CLOSE_BRACKET ']' OPEN_BRACE '{' CLOSE_BRACE '}'
    COMMA ',' SEMICOLON ';' COLON ':' QUESTION '?' HASH '#' DOT '.' ASSIGN '=' ZERO '0' ONE '1'
    PLUS '+' MINUS '-' STAR '*' SLASH '/' PERCENT '%' LESS '<' GREATER '>'
    AMPERSAND '&' BAR '|' CARET '^' TILDE '~' NOT '!';

    PASTE "##" ELLIPSIS "..." AND "&&" OR "||" EQUAL "==" UNEQUAL "!=" AT_MOST "<=" AT_LEAST ">="
    SHIFT_LEFT "<<" SHIFT_RIGHT ">>" ARROW "->"

    DEFINED "defined" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" ONCE "once"
    LINE "__LINE__" FILE "__FILE__" COUNTER "__COUNTER__" INCLUDE_LEVEL "__INCLUDE_LEVEL__"
    PRAGMA "_Pragma" HAS_INCLUDE "__has_include" HAS_ATTRIBUTE "__has_attribute"
    "__has_builtin" "__has_feature" HAS_EXTENSION "__has_extension"

    TRUE "true" FALSE "false" SIZEOF "sizeof" VEC_STEP "vec_step" OFFSETOF "__builtin_offsetof"
    ALIGNOF "_Alignof" GNU_ALIGNOF "__alignof__" SHORT_ALIGNOF "__alignof" PIPE "pipe"

    TYPEDEF "typedef" STRUCT "struct" UNION "union" ENUM "enum" VOID "void" CHAR "char"
    SHORT "short" "int" LONG "long" SIGNED "signed" GNU_SIGNED "__signed__" UNSIGNED "unsigned"
    ALIGNAS "_Alignas" TYPEOF "__typeof__" SHORT_TYPEOF "__typeof"
    ATTRIBUTE "__attribute__" SHORT_ATTRIBUTE "__attribute" STATIC_ASSERT "_Static_assert"
    CONST "const" GNU_CONST "__const" VOLATILE "volatile" GNU_VOLATILE "__volatile__"
    KERNEL "kernel" RESERVED_KERNEL "__kernel" GLOBAL "global" RESERVED_GLOBAL "__global"
    LOCAL "local" RESERVED_LOCAL "__local" CONSTANT "constant" RESERVED_CONSTANT "__constant"
    READ_ONLY "read_only" RESERVED_READ_ONLY "__read_only" WRITE_ONLY "write_only"
    RESERVED_WRITE_ONLY "__write_only" READ_WRITE "read_write" RESERVED_READ_WRITE "__read_write"
    PRIVATE "private" "__private" "generic" "__generic"
    "restrict" "__restrict" "__restrict__" "static"
    "extern" "inline" "__inline" "__inline__"
    "_Noreturn" EXTENSION "__extension__"
}

/// Whether this is one of the words that declarations are made of, which come last above.
pub(crate) fn is_keyword(symbol: Symbol) -> bool {
    matches!(symbol, TYPEDEF..=EXTENSION)
}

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
    texts: Shelf<Box<str>>,
    index: Mutex<Index>,
}

impl Default for Symbols {
    fn default() -> Self {
        let symbols = Self {
            texts: Shelf::default(),
            index: Mutex::default(),
        };
        for code in 0..128u8 {
            symbols.texts.push(char::from(code).to_string().into());
        }
        for text in KNOWN {
            symbols.intern(text);
        }
        symbols
    }
}

impl Symbols {
    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        self.texts.get(symbol as usize)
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
            index: self.index.lock().unwrap_or_else(PoisonError::into_inner),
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
    texts: &'a Shelf<Box<str>>,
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

/// A map from symbols, in which a look-up is an index.
pub(crate) struct SymbolMap<T> {
    /// One more than the index in `values`, or 0.
    slots: Vec<u32>,
    values: Vec<T>,
}

impl<T: Copy> SymbolMap<T> {
    pub(crate) fn new() -> Self {
        Self {
            slots: Vec::new(),
            values: Vec::new(),
        }
    }

    /// The number of tokens at the front that are not keys, and not stray.
    pub(crate) fn absent_prefix(&self, tokens: &[Token]) -> usize {
        let slots = self.slots.as_slice();
        let (known, length) = (slots.len(), tokens.len());
        let mut count = 0;
        while count < length {
            let symbol = tokens[count].symbol as usize;
            if (symbol < known && slots[symbol] != 0)
                || matches!(tokens[count].kind, super::Kind::Stray)
            {
                break;
            }
            count += 1;
        }
        count
    }

    /// The position and value of each of `tokens` that is a key.
    pub(crate) fn occurrences(&self, tokens: &[Token]) -> Vec<(usize, T)> {
        let mut found = Vec::new();
        let mut at = self.absent_prefix(tokens);
        while at < tokens.len() {
            found.extend(self.get(tokens[at].symbol).map(|value| (at, value)));
            at += 1 + self.absent_prefix(&tokens[at + 1..]);
        }
        found
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub(crate) fn get(&self, symbol: Symbol) -> Option<T> {
        match self.slots.get(symbol as usize) {
            None | Some(0) => None,
            Some(slot) => Some(self.values[*slot as usize - 1]),
        }
    }

    pub(crate) fn insert(&mut self, symbol: Symbol, value: T) {
        let symbol = symbol as usize;
        if symbol >= self.slots.len() {
            // Fresh zeroed memory costs nothing until it is touched, unlike `resize`.
            let mut slots = vec![0; (symbol + 1).next_power_of_two()];
            slots[..self.slots.len()].copy_from_slice(&self.slots);
            self.slots = slots;
        }
        match self.slots[symbol] {
            0 => {
                self.values.push(value);
                self.slots[symbol] = self.values.len() as u32;
            }
            slot => self.values[slot as usize - 1] = value,
        }
    }
}
