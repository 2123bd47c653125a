//! Reads `#define` lines.

use super::symbol::{self, Symbol};
use super::{Kind, Token};
use crate::sys::sort_by;

/// What is wrong with a line, and at which offset.
pub(crate) type Flaw = (u32, &'static str);

pub(crate) struct Macro {
    pub(crate) name: Token,
    /// How many parameters it has, if it is called like a function.
    pub(crate) parameters: Option<usize>,
    /// Whether the last parameter takes all further arguments.
    pub(crate) is_variadic: bool,
    pub(crate) body: Vec<Token>,
}

impl Macro {
    /// Reads the tokens after `define`. `offset` is that of the line.
    pub(super) fn parse(tokens: &[Token], offset: u32) -> Result<Self, Flaw> {
        let (name, mut rest) = match tokens.split_first() {
            Some((name, rest)) if name.is_name() && name.symbol != symbol::DEFINED => (*name, rest),
            Some((other, _)) => return Err((other.offset, "this cannot be the name of a macro")),
            None => return Err((offset, "`#define` needs a name")),
        };
        let mut definition = Self {
            name,
            parameters: None,
            is_variadic: false,
            body: Vec::with_capacity(rest.len()),
        };
        let mut names = Vec::new();
        if matches!(rest, [open, ..] if open.symbol == symbol::OPEN_PAREN && !open.spaced) {
            let close = closing(rest).ok_or((rest[0].offset, "this `(` is never closed"))?;
            names = definition.parameter_list(&rest[1..close])?;
            rest = &rest[close + 1..];
        }
        definition.read_body(rest, &names)?;
        Ok(definition)
    }

    /// Whether the two expand alike, spacing aside.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        let meaning = |token: &Token| (token.kind, token.symbol);
        let [ours, theirs] = [self, other].map(|it| it.body.iter().map(meaning));
        let takes_same =
            (self.parameters, self.is_variadic) == (other.parameters, other.is_variadic);
        std::ptr::eq(self, other) || (takes_same && ours.eq(theirs))
    }

    /// Gives each name with its position, sorted.
    fn parameter_list(&mut self, list: &[Token]) -> Result<Vec<(Symbol, u32)>, Flaw> {
        let mut names = Vec::new();
        let Some(first) = list.first() else {
            self.parameters = Some(0);
            return Ok(names);
        };
        let flaw = (
            first.offset,
            "parameters must be distinct names with commas between",
        );
        for parameter in list.split(|token| token.symbol == symbol::COMMA) {
            let name = match parameter {
                _ if self.is_variadic => return Err(flaw),
                [name] if name.is_name() => name.symbol,
                [dots] if dots.symbol == symbol::ELLIPSIS => symbol::VA_ARGS,
                [name, dots] if name.is_name() && dots.symbol == symbol::ELLIPSIS => name.symbol,
                _ => return Err(flaw),
            };
            self.is_variadic = parameter[parameter.len() - 1].symbol == symbol::ELLIPSIS;
            names.push((name, names.len() as u32));
        }
        sort_by(&mut names, Ord::cmp);
        if names.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(flaw);
        }
        self.parameters = Some(names.len());
        Ok(names)
    }

    fn read_body(&mut self, tokens: &[Token], names: &[(Symbol, u32)]) -> Result<(), Flaw> {
        for edge in [tokens.first(), tokens.last()].into_iter().flatten() {
            if edge.symbol == symbol::PASTE {
                return Err((edge.offset, "`##` needs a token on each side"));
            }
        }
        let position = |token: &Token| {
            let found = names.binary_search_by_key(&token.symbol, |name| name.0);
            found.ok().map(|index| names[index].1)
        };
        let mut at = 0;
        while at < tokens.len() {
            let mut token = tokens[at];
            at += 1;
            match token.symbol {
                symbol::PASTE => token.kind = Kind::Paste,
                symbol::HASH if self.parameters.is_some() => {
                    let flaw = (token.offset, "`#` must be followed by a parameter");
                    token.symbol = tokens.get(at).and_then(position).ok_or(flaw)?;
                    token.kind = Kind::Stringify;
                    at += 1;
                }
                symbol::VA_OPT if self.is_variadic => {
                    let flaw = (token.offset, "`__VA_OPT__` takes one pair of parentheses");
                    let close = at + closing(&tokens[at..]).ok_or(flaw)?;
                    let inner = &tokens[at + 1..close];
                    if inner.iter().any(|token| token.symbol == symbol::VA_OPT) {
                        return Err(flaw);
                    }
                    let start = self.body.len();
                    self.body.push(Token {
                        kind: Kind::Optional,
                        ..token
                    });
                    self.read_body(inner, names)?;
                    self.body[start].symbol = (self.body.len() - start - 1) as u32;
                    at = close + 1;
                    continue;
                }
                _ if !token.is_name() => {}
                _ => {
                    if let Some(index) = position(&token) {
                        (token.kind, token.symbol) = (Kind::Parameter, index);
                    }
                }
            }
            self.body.push(token);
        }
        Ok(())
    }
}

/// Where the `(` that `tokens` start with is closed.
fn closing(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.symbol {
            symbol::OPEN_PAREN => depth += 1,
            _ if depth == 0 => break,
            symbol::CLOSE_PAREN if depth == 1 => return Some(index),
            symbol::CLOSE_PAREN => depth -= 1,
            _ => {}
        }
    }
    None
}
