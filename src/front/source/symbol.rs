//! Spellings as numbers, so that comparing and looking up tokens costs no hashing.

/// A spelling. That of one ASCII character is its code.
///
/// It is a bare number because unoptimised builds pay a call for each comparison of a newtype.
pub(crate) type Symbol = u32;

/// What a word is to the preprocessor or the parser.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Other,
    BuiltInMacro,
    /// A word of an integer type, such as `unsigned`.
    IntegerWord,
    /// Another keyword that starts a type.
    TypeWord,
    /// `const` or `volatile`.
    Qualifier,
    /// An address space, an image's access, `kernel` or `typedef`.
    Specifier,
    /// A specifier that shows in no interface, such as `static`.
    IgnoredSpecifier,
    /// What starts an attribute or an assertion.
    Annotation,
}

/// Gives each spelling a symbol and a class. Those in brackets need no name.
macro_rules! symbols {
    ($($single:ident $character:literal)*; $($class:ident: { $($name:ident $text:literal)* } [$($more:literal)*])*) => {
        $(pub(crate) const $single: Symbol = $character as Symbol;)*
        $($(pub(crate) const $name: Symbol = known($text);)*)*
        pub(super) const KNOWN: &[(&str, Class)] = &[$($(($text, Class::$class),)* $(($more, Class::$class),)*)*];
    };
}

/// The symbol of the first of [`KNOWN`].
const FIRST_WORD: Symbol = 128;

const fn known(text: &str) -> Symbol {
    let (text, mut index, mut same) = (text.as_bytes(), 0, 0);
    while same < text.len() {
        let candidate = KNOWN[index].0.as_bytes();
        if candidate.len() == text.len() && candidate[same] == text[same] {
            same += 1;
        } else {
            (index, same) = (index + 1, 0);
        }
    }
    FIRST_WORD + index as Symbol
}

symbols! {
    END '\0' OPEN_PAREN '(' CLOSE_PAREN ')' OPEN_BRACKET '[' CLOSE_BRACKET ']' OPEN_BRACE '{' CLOSE_BRACE '}'
    COMMA ',' SEMICOLON ';' COLON ':' QUESTION '?' HASH '#' DOT '.' ASSIGN '=' ZERO '0' ONE '1'
    PLUS '+' MINUS '-' STAR '*' SLASH '/' PERCENT '%' LESS '<' GREATER '>'
    AMPERSAND '&' BAR '|' CARET '^' TILDE '~' NOT '!';

    Other: {
        PASTE "##" ELLIPSIS "..." AND "&&" OR "||" EQUAL "==" UNEQUAL "!=" AT_MOST "<=" AT_LEAST ">="
        SHIFT_LEFT "<<" SHIFT_RIGHT ">>" ARROW "->"
        DEFINED "defined" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" ONCE "once"
        TRUE "true" FALSE "false" SIZEOF "sizeof" VEC_STEP "vec_step" OFFSETOF "__builtin_offsetof"
        ALIGNOF "_Alignof" GNU_ALIGNOF "__alignof__" SHORT_ALIGNOF "__alignof" PIPE "pipe"
    } []
    BuiltInMacro: {
        LINE "__LINE__" FILE "__FILE__" COUNTER "__COUNTER__" INCLUDE_LEVEL "__INCLUDE_LEVEL__"
        PRAGMA "_Pragma" HAS_INCLUDE "__has_include" HAS_ATTRIBUTE "__has_attribute"
    } ["__has_builtin" "__has_feature" "__has_extension"]
    IntegerWord: {
        CHAR "char" SHORT "short" LONG "long" SIGNED "signed" GNU_SIGNED "__signed__" UNSIGNED "unsigned"
    } ["int"]
    TypeWord: {
        STRUCT "struct" UNION "union" ENUM "enum" VOID "void" TYPEOF "__typeof__" SHORT_TYPEOF "__typeof"
    } []
    Qualifier: { CONST "const" GNU_CONST "__const" VOLATILE "volatile" GNU_VOLATILE "__volatile__" } []
    Specifier: {
        TYPEDEF "typedef" KERNEL "kernel" RESERVED_KERNEL "__kernel" GLOBAL "global"
        RESERVED_GLOBAL "__global" LOCAL "local" RESERVED_LOCAL "__local" CONSTANT "constant"
        RESERVED_CONSTANT "__constant" READ_ONLY "read_only" RESERVED_READ_ONLY "__read_only"
        WRITE_ONLY "write_only" RESERVED_WRITE_ONLY "__write_only" READ_WRITE "read_write"
        RESERVED_READ_WRITE "__read_write"
    } []
    IgnoredSpecifier: {} [
        "private" "__private" "generic" "__generic" "restrict" "__restrict" "__restrict__"
        "static" "extern" "inline" "__inline" "__inline__" "_Noreturn" "__extension__"
    ]
    Annotation: {
        ALIGNAS "_Alignas" ATTRIBUTE "__attribute__" SHORT_ATTRIBUTE "__attribute"
        STATIC_ASSERT "_Static_assert"
    } []
}

pub(crate) fn class(symbol: Symbol) -> Class {
    const WORDS: usize = KNOWN.len();
    match symbol.wrapping_sub(FIRST_WORD) as usize {
        index @ ..WORDS => KNOWN[index].1,
        _ => Class::Other,
    }
}

/// The symbols of one class.
pub(crate) fn all_of_class(wanted: Class) -> impl Iterator<Item = Symbol> {
    let words = (FIRST_WORD..).take(KNOWN.len());
    words.filter(move |&symbol| class(symbol) == wanted)
}

/// Whether this is one of the words that declarations are made of.
pub(crate) fn is_keyword(symbol: Symbol) -> bool {
    !matches!(class(symbol), Class::Other | Class::BuiltInMacro)
}
