//! Tokens, and what they depend on.

use super::Symbol;

/// What can make a driver see something else than the build did. Each number covers the lower ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DependsOn {
    /// It is the same everywhere.
    #[default]
    Nothing = 0,
    /// It changes only if a `-D` option that the build does not know of is given at load time.
    LoadOption = 1,
    /// It depends on the device or on a run-time define.
    Device = 2,
}

impl DependsOn {
    /// Adds what `other` depends on.
    pub(crate) fn raise(&mut self, other: Self) {
        if other as u8 > *self as u8 {
            *self = other;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Name,
    Number,
    Character,
    String,
    Punctuator,
    /// A character that C has no use for, or a literal that is not closed.
    Stray,
    /// The end of a file, a directive or a macro's argument.
    End,
    /// The end of the expansion of the definition whose index is `symbol`.
    EndOfMacro,
    /// In a macro's body: the argument whose index is `symbol`.
    Parameter,
    /// In a macro's body: that argument as a string.
    Stringify,
    /// In a macro's body: `##`.
    Paste,
    /// In a macro's body: `__VA_OPT__` around the next `symbol` tokens.
    Optional,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) symbol: Symbol,
    /// Its offset in its file, or that of the macro use that made it.
    pub(crate) offset: u32,
    pub(crate) kind: Kind,
    pub(crate) depends_on: DependsOn,
    /// Whether white space comes before it.
    pub(crate) spaced: bool,
    /// Whether it appeared inside the expansion of its own macro, and so is never expanded.
    pub(crate) painted: bool,
}

impl Token {
    pub(crate) const fn new(kind: Kind, symbol: Symbol, offset: u32) -> Self {
        Self {
            symbol,
            offset,
            kind,
            depends_on: DependsOn::Nothing,
            spaced: false,
            painted: false,
        }
    }

    pub(crate) const fn end(offset: u32) -> Self {
        Self::new(Kind::End, super::symbol::END, offset)
    }

    pub(crate) const fn is_end(&self) -> bool {
        matches!(self.kind, Kind::End)
    }

    pub(crate) const fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Name)
    }
}
