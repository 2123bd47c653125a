//! Whether a macro that has a value also means that value wherever the program uses it.
//!
//! Function bodies are not parsed, so this looks at each use's neighbours and errs towards no. It
//! reads the profile's tokens, where macros hide nothing, and the files, which have every branch.

use crate::front::preprocess::Preprocessed;
use crate::front::source::symbol::*;
use crate::front::source::{Kind, SymbolMap, Token};
use crate::{front::expr::precedence, front::parse::Parser, front::parse::types::Shape};
use std::collections::{HashMap, HashSet};

/// A macro that may be exported.
pub(super) struct Candidate<'a> {
    pub(super) name: Symbol,
    pub(super) expansion: &'a [Token],
    pub(super) is_integer: bool,
    /// Whether some devices would give it another value, so that it holds only if it is unused.
    pub(super) must_be_unused: bool,
}

/// The operators of an expansion that are outside all parentheses, as in `2 + 3`.
#[derive(Clone, Copy)]
struct Exposed {
    /// The precedence of the loosest. That of `?` is 0.
    loosest: u8,
    /// The one operator that they all are, if grouping makes no difference to it.
    associative: Option<Symbol>,
}

/// The names of the candidates that mean something else at some use.
pub(super) fn unsteady(
    output: &Preprocessed<'_>,
    parser: &Parser<'_>,
    candidates: &[Candidate<'_>],
) -> HashSet<Symbol> {
    let files = output.files();
    let files: Vec<_> = files.iter().map(|file| file.tokens.as_slice()).collect();
    let expanded = &output.tokens[..output.end];
    let mut unsteady = HashSet::new();

    let mut watched = SymbolMap::new();
    let mut by_start = HashMap::<_, Vec<_>>::new();
    let mut operands = SymbolMap::new();
    for candidate in candidates {
        let exposed = Exposed::of(candidate);
        if exposed.is_some() || candidate.must_be_unused {
            watched.insert(candidate.name, (exposed, candidate.must_be_unused));
        }
        if let (Some(exposed), [a, b, c, ..]) = (exposed, candidate.expansion) {
            let start = [a.symbol, b.symbol, c.symbol];
            by_start
                .entry(start)
                .or_default()
                .push((candidate, exposed));
        }
        for token in candidate.expansion.iter().filter(|token| token.is_name()) {
            if parser.declares(token.symbol) {
                operands.insert(token.symbol, ());
            }
        }
    }

    let define = output.symbols.intern("define");
    for tokens in files.iter().filter(|_| !watched.is_empty()) {
        for (at, (exposed, must_be_unused)) in watched.occurrences(tokens) {
            let is_definition = at > 0 && tokens[at - 1].symbol == define;
            let is_split = exposed.is_some_and(|exposed| exposed.is_split(tokens, at, at + 1));
            if !is_definition && (must_be_unused || is_split) {
                unsteady.insert(tokens[at].symbol);
            }
        }
    }

    let mut starts = SymbolMap::new();
    by_start
        .keys()
        .for_each(|start| starts.insert(start[0], ()));
    for (at, ()) in starts.occurrences(if starts.is_empty() { &[] } else { expanded }) {
        let [a, b, c, ..] = &expanded[at..] else {
            continue;
        };
        for (candidate, exposed) in by_start
            .get(&[a.symbol, b.symbol, c.symbol])
            .into_iter()
            .flatten()
        {
            let end = at + candidate.expansion.len();
            let symbol = |token: &Token| token.symbol;
            let here = expanded.get(at..end).unwrap_or_default().iter().map(symbol);
            if exposed.is_split(expanded, at, end)
                && here.eq(candidate.expansion.iter().map(symbol))
            {
                unsteady.insert(candidate.name);
            }
        }
    }

    if !operands.is_empty() {
        let mut shadowed = redeclared(&[expanded], &operands, parser, output);
        shadowed.extend(redeclared(&files, &operands, parser, output));
        let is_shadowed =
            |it: &&Candidate<'_>| it.expansion.iter().any(|t| shadowed.contains(&t.symbol));
        unsteady.extend(candidates.iter().filter(is_shadowed).map(|it| it.name));
    }
    unsteady
}

impl Exposed {
    fn of(candidate: &Candidate<'_>) -> Option<Self> {
        let mut exposed = None::<Self>;
        let (mut depth, mut follows_operand) = (0, false);
        for token in candidate.expansion {
            let symbol = token.symbol;
            depth += i32::from(symbol == OPEN_PAREN) - i32::from(symbol == CLOSE_PAREN);
            if depth == 0 && follows_operand && (symbol == QUESTION || precedence(symbol) > 0) {
                let is_associative = candidate.is_integer
                    && matches!(symbol, PLUS | STAR | AMPERSAND | BAR | CARET)
                    && exposed.is_none_or(|before| before.associative == Some(symbol));
                exposed = Some(Self {
                    loosest: precedence(symbol).min(exposed.map_or(u8::MAX, |it| it.loosest)),
                    associative: is_associative.then_some(symbol),
                });
            }
            follows_operand = token.kind != Kind::Punctuator || symbol == CLOSE_PAREN;
        }
        exposed
    }

    /// Whether a neighbour of `tokens[start..end]` takes a part of it as an operand.
    fn is_split(self, tokens: &[Token], start: usize, end: usize) -> bool {
        let before = start.checked_sub(1).map_or(END, |at| tokens[at].symbol);
        let after = tokens.get(end).map_or(END, |token| token.symbol);
        matches!(before, TILDE | NOT | SIZEOF | CLOSE_PAREN)
            || (precedence(before) >= self.loosest.max(1) && self.associative != Some(before))
            || precedence(after) > self.loosest
            || (after == QUESTION && self.loosest == 0)
    }
}

/// Those of `names` that seem to be declared more than once, as by a parameter or a local variable.
fn redeclared(
    streams: &[&[Token]],
    names: &SymbolMap<()>,
    parser: &Parser<'_>,
    output: &Preprocessed<'_>,
) -> HashSet<Symbol> {
    let (mut declared, mut again) = (HashSet::new(), HashSet::new());
    for tokens in streams {
        // For each open bracket: where its current statement starts, and whether it lists enumerators.
        let mut open = vec![(0, false)];
        for (at, token) in tokens.iter().enumerate() {
            match token.symbol {
                OPEN_PAREN | OPEN_BRACKET | OPEN_BRACE => {
                    let before = &tokens[at.saturating_sub(2)..at];
                    let is_enum =
                        token.symbol == OPEN_BRACE && before.iter().any(|t| t.symbol == ENUM);
                    open.push((at + 1, is_enum));
                }
                CLOSE_PAREN | CLOSE_BRACKET if open.len() > 1 => drop(open.pop()),
                CLOSE_BRACE | SEMICOLON => {
                    if token.symbol == CLOSE_BRACE && open.len() > 1 {
                        open.pop();
                    }
                    let last = open.len() - 1;
                    open[last].0 = at + 1;
                }
                name if names.get(name).is_some() => {
                    let (start, is_enum) = open[open.len() - 1];
                    // Headers for several languages declare `uint` and its kin at file scope.
                    let is_built_in = Shape::builtin(output.symbols.text(name)).is_some();
                    let mut is_again = || {
                        if is_built_in {
                            open.len() > 1
                        } else {
                            !declared.insert(name)
                        }
                    };
                    if is_declarator(tokens, at, start, is_enum, parser) && is_again() {
                        again.insert(name);
                    }
                }
                _ => {}
            }
        }
    }
    again
}

/// Whether the name at `at` is declared there, by the statement that begins at `start`.
fn is_declarator(
    tokens: &[Token],
    at: usize,
    start: usize,
    is_enum: bool,
    parser: &Parser<'_>,
) -> bool {
    let is_type = |token: &Token| token.is_name() && parser.is_type_word(token.symbol);
    let next = tokens.get(at + 1).map_or(END, |token| token.symbol);
    let mut before = tokens[..at].iter().rev();
    let Some(previous) =
        before.find(|token| token.symbol != STAR && class(token.symbol) != Class::Qualifier)
    else {
        return false;
    };
    match previous.symbol {
        DOT | ARROW => false,
        STRUCT | UNION | ENUM => next == OPEN_BRACE,
        // Constants are never assigned to.
        _ if next == ASSIGN => true,
        OPEN_BRACE => is_enum,
        // As in `int (name) = 5`.
        OPEN_PAREN => next == CLOSE_PAREN && before.next().is_some_and(is_type),
        COMMA => is_enum || (is_type(&tokens[start]) && !is_type(&tokens[at])),
        // As in `typedef struct { … } name;`.
        CLOSE_BRACE => next == SEMICOLON,
        // `global light *all` uses the type `light`, where `float light` hides it.
        word if matches!(class(word), Class::Specifier | Class::IgnoredSpecifier) => false,
        _ => is_type(previous) || (previous.is_name() && parser.declares_tag(previous.symbol)),
    }
}
