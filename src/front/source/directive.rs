//! The directives of a file, with its conditionals paired so that a dead branch is one jump.

use super::definition::{Flaw, Macro};
use super::symbol::{self, Symbol};
use super::{Kind, Symbols, Token, lexer::Lexed};
use std::ops::Range;

pub(crate) enum Keyword {
    If,
    Elif,
    Else,
    Endif,
    Define(Box<Result<Macro, Flaw>>),
    Undef,
    Include,
    IncludeNext,
    Line,
    Error,
    Warning,
    Once,
    Pragma,
    /// A line that has no effect.
    Ignored,
    Unknown,
}

pub(crate) struct Directive {
    pub(crate) keyword: Keyword,
    /// For `#ifdef`, `#ifndef` and their `#elif` forms: whether the name must be defined.
    pub(crate) wants_defined: Option<bool>,
    /// The index of its `#` token.
    pub(crate) first: usize,
    /// The tokens after its name.
    pub(crate) operands: Range<usize>,
    /// Its text, from the `#` to the start of the next line.
    pub(crate) span: Range<u32>,
    /// For a branch, the directive that ends it.
    pub(crate) next: usize,
    /// The macro with which this conditional keeps its text from being read twice.
    pub(crate) guard: Option<Symbol>,
}

/// Reads the directives. Conditionals come out balanced even where `flaws` says they are not.
pub(super) fn read(lexed: &Lexed, symbols: &Symbols, flaws: &mut Vec<Flaw>) -> Vec<Directive> {
    let mut directives: Vec<Directive> = Vec::with_capacity(lexed.directives.len());
    // The first and the latest directive of each open conditional.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for (range, end) in &lexed.directives {
        let mut directive = Directive::new(&lexed.tokens, range.clone(), *end, symbols);
        let index = directives.len();
        let mut flaw = None;
        match (&directive.keyword, open.last_mut()) {
            (Keyword::If, _) => open.push((index, index)),
            (Keyword::Elif | Keyword::Else | Keyword::Endif, None) => {
                flaw = Some("no `#if` is open here");
            }
            (Keyword::Elif | Keyword::Else, Some((_, latest))) => {
                if matches!(directives[*latest].keyword, Keyword::Else) {
                    flaw = Some("this conditional already has an `#else`");
                } else {
                    directives[*latest].next = index;
                    *latest = index;
                }
            }
            (Keyword::Endif, Some(&mut (first, latest))) => {
                open.pop();
                directives[latest].next = index;
                if first == latest {
                    directives[first].guard =
                        guard(&directives[first..], &directive, &lexed.tokens);
                }
            }
            _ => {}
        }
        if let Some(flaw) = flaw {
            flaws.push((directive.span.start, flaw));
            directive.keyword = Keyword::Ignored;
        }
        directives.push(directive);
    }
    while let Some((first, latest)) = open.pop() {
        let (start, count) = (directives[first].span.start, lexed.tokens.len());
        flaws.push((start, "this conditional has no `#endif`"));
        directives[latest].next = directives.len();
        directives.push(Directive {
            keyword: Keyword::Endif,
            wants_defined: None,
            first: count,
            operands: count..count,
            span: start..start,
            next: 0,
            guard: None,
        });
    }
    directives
}

impl Directive {
    fn new(tokens: &[Token], range: Range<usize>, end: u32, symbols: &Symbols) -> Self {
        let start = tokens[range.start].offset;
        let mut operands = (range.start + 2).min(range.end)..range.end;
        let name = tokens[range.start + 1..range.end].first();
        let word = name.map_or("", |name| symbols.text(name.symbol));
        let keyword = match word {
            "define" => Keyword::Define(Box::new(Macro::parse(&tokens[operands.clone()], start))),
            "if" | "ifdef" | "ifndef" => Keyword::If,
            "elif" | "elifdef" | "elifndef" => Keyword::Elif,
            "else" => Keyword::Else,
            "endif" => Keyword::Endif,
            "undef" => Keyword::Undef,
            "include" => Keyword::Include,
            "include_next" => Keyword::IncludeNext,
            "line" => Keyword::Line,
            "error" => Keyword::Error,
            "warning" => Keyword::Warning,
            "pragma" => match &tokens[operands.clone()] {
                [word, ..] if word.symbol == symbol::ONCE => Keyword::Once,
                _ => Keyword::Pragma,
            },
            "" | "ident" => Keyword::Ignored,
            // Other preprocessors write `# 12 "file"`.
            _ if name.is_some_and(|name| name.kind == Kind::Number) => {
                operands.start -= 1;
                Keyword::Line
            }
            _ => Keyword::Unknown,
        };
        Self {
            keyword,
            wants_defined: match word {
                "ifdef" | "elifdef" => Some(true),
                "ifndef" | "elifndef" => Some(false),
                _ => None,
            },
            first: range.start,
            operands,
            span: start..end,
            next: 0,
            guard: None,
        }
    }
}

/// Recognises a conditional that starts with `#ifndef X` and `#define X`.
fn guard(conditional: &[Directive], endif: &Directive, tokens: &[Token]) -> Option<Symbol> {
    use symbol::{CLOSE_PAREN, DEFINED, NOT, OPEN_PAREN};
    let [test, define, ..] = conditional else {
        return None;
    };
    let Keyword::Define(definition) = &define.keyword else {
        return None;
    };
    let definition = definition.as_ref().as_ref().ok()?;
    let name = definition.name.symbol;
    let operands: Vec<_> = tokens[test.operands.clone()]
        .iter()
        .map(|t| t.symbol)
        .collect();
    let tests_it = match (test.wants_defined, operands.as_slice()) {
        (Some(false), [tested])
        | (None, [NOT, DEFINED, tested] | [NOT, DEFINED, OPEN_PAREN, tested, CLOSE_PAREN]) => {
            *tested == name
        }
        _ => false,
    };
    let is_flag = match definition.body.as_slice() {
        [] => true,
        // With nothing more in the conditional, it gives `X` a default.
        [value] => [symbol::ONE, name].contains(&value.symbol) && define.operands.end < endif.first,
        _ => false,
    };
    let leads = define.first == test.operands.end;
    (tests_it && is_flag && leads && definition.parameters.is_none()).then_some(name)
}
