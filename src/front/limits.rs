//! What the front end refuses to go beyond. `docs/language.md` states the same numbers.

/// A fuzzer would spend most of its time on inputs that run up to a limit, such as a header that
/// includes itself. With lower limits those take the same paths sooner.
const SCALE: usize = if cfg!(fuzzing) { 20 } else { 1 };

/// Bytes in one file, and in a program once its includes are inlined.
pub(super) const TEXT_BYTES: usize = 64 << 20;
/// Files that are open at once.
pub(super) const INCLUDE_DEPTH: usize = 200 / SCALE;
/// Times that one program enters a file.
pub(super) const INCLUSIONS: usize = 20_000 / SCALE / SCALE;
/// Tokens that one use of a macro may handle, with every macro that it leads to.
pub(super) const EXPANSION_TOKENS: usize = 2_000_000 / SCALE / SCALE;
/// Tokens that one program may read and make.
pub(super) const PROGRAM_TOKENS: usize = 32_000_000 / SCALE / SCALE;
/// Levels of conditionals, macro calls in arguments, expressions, declarators and types.
pub(super) const NESTING: usize = 256;
/// Bytes in one type.
pub(super) const TYPE_BYTES: u64 = 1 << 40;
/// Errors, and warnings, that are kept for one program.
pub(super) const DIAGNOSTICS: usize = 100;
