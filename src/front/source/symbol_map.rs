//! Values by symbol, for the tables that every token is looked up in.

use super::{Symbol, Token};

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
