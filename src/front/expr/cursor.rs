//! A position in a list of tokens, and errors at such a position.

use crate::front::source::{DependsOn, Symbol, Symbols, Token};
use crate::front::{Diagnostic, limits};

/// A diagnostic with the index of its token. Most are never shown, so none is given a place yet.
#[derive(Clone)]
pub(crate) struct Problem {
    pub(crate) at: usize,
    pub(crate) diagnostic: Box<Diagnostic>,
    /// Whether a missing header could be all that is wrong.
    pub(crate) is_undeclared: bool,
}

impl Problem {
    pub(crate) fn new(at: usize, diagnostic: Diagnostic) -> Self {
        let diagnostic = Box::new(diagnostic);
        Self {
            at,
            diagnostic,
            is_undeclared: false,
        }
    }

    pub(crate) fn error(at: usize, message: impl Into<String>) -> Self {
        Self::new(at, Diagnostic::error(message))
    }

    pub(crate) fn warning(at: usize, message: impl Into<String>) -> Self {
        Self::new(at, Diagnostic::warning(message))
    }

    pub(crate) fn undeclared(at: usize, diagnostic: Diagnostic) -> Self {
        Self {
            is_undeclared: true,
            ..Self::new(at, diagnostic)
        }
    }
}

pub(crate) type Parsed<T> = Result<T, Problem>;

pub(crate) struct Cursor<'a> {
    /// They end with an end token, which the cursor never passes.
    pub(crate) tokens: &'a [Token],
    pub(crate) symbols: &'a Symbols,
    pub(crate) at: usize,
    /// What the tokens that were read since its last reset depend on.
    pub(crate) depends_on: DependsOn,
    /// In halves of a level of nesting.
    pub(crate) depth: usize,
    pub(crate) is_evaluated: bool,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(tokens: &'a [Token], symbols: &'a Symbols) -> Self {
        Self {
            tokens,
            symbols,
            at: 0,
            depends_on: DependsOn::Nothing,
            depth: 0,
            is_evaluated: true,
        }
    }

    pub(crate) fn peek(&self) -> Token {
        self.tokens[self.at]
    }

    /// The token after the next.
    pub(crate) fn second(&self) -> Token {
        self.tokens[self.at + usize::from(!self.peek().is_end())]
    }

    pub(crate) fn is(&self, symbol: Symbol) -> bool {
        self.tokens[self.at].symbol == symbol
    }

    pub(crate) fn bump(&mut self) -> Token {
        let token = self.tokens[self.at];
        if !token.is_end() {
            self.at += 1;
            self.depends_on.raise(token.depends_on);
        }
        token
    }

    pub(crate) fn eat(&mut self, symbol: Symbol) -> bool {
        let found = self.is(symbol);
        if found {
            self.bump();
        }
        found
    }

    pub(crate) fn expect(&mut self, symbol: Symbol) -> Parsed<()> {
        if self.eat(symbol) {
            return Ok(());
        }
        Err(self.unexpected(&format!("`{}`", self.symbols.text(symbol))))
    }

    /// Goes `halves` deeper. The caller takes them off again.
    pub(crate) fn descend(&mut self, halves: usize) -> Parsed<()> {
        if self.depth + halves > 2 * limits::NESTING {
            return Err(Problem::new(self.at, Diagnostic::too_deep("this")));
        }
        self.depth += halves;
        Ok(())
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Problem {
        Problem::error(self.at, message)
    }

    pub(crate) fn unexpected(&self, wanted: &str) -> Problem {
        let token = self.peek();
        if token.is_end() {
            let message = format!("expected {wanted} after this");
            return Problem::error(self.at.saturating_sub(1), message);
        }
        let found = self.symbols.text(token.symbol);
        self.error(format!("expected {wanted}, found `{found}`"))
    }
}
