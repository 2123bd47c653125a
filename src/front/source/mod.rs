//! From files to tokens. What is here does not depend on macros, so programs share it.

mod comments;
mod decode;
mod definition;
mod directive;
mod file;
mod file_cache;
mod lexer;
pub(super) mod symbol;
mod symbol_map;
mod symbols;
mod token;

pub(super) use definition::Macro;
pub(super) use directive::{Directive, Keyword};
pub(super) use file::File;
pub(crate) use file_cache::Seen;
pub(super) use file_cache::{FileCache, Lookup};
pub(super) use lexer::single_token;
pub(super) use symbol::Symbol;
pub(super) use symbol_map::SymbolMap;
pub(super) use symbols::Symbols;
pub(super) use token::{DependsOn, Kind, Token};
