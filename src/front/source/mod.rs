//! From files to tokens. What is here does not depend on macros, so programs share it.

mod comments;
mod decode;
mod definition;
mod directive;
mod file;
mod lexer;
mod library;
mod shelf;
pub(super) mod symbol;
mod token;

pub(super) use definition::Macro;
pub(super) use directive::{Directive, Keyword};
pub(super) use file::File;
pub(super) use lexer::single_token;
pub(super) use library::{Library, Lookup};
pub(super) use shelf::Shelf;
pub(super) use symbol::{Symbol, SymbolMap, Symbols};
pub(super) use token::{Kind, Level, Token};
