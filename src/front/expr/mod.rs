//! Constant expressions, for `#if` and for declarations alike.

mod cursor;
mod literal;
mod value;

pub(super) use cursor::{Cursor, Parsed, Problem};
pub(super) use value::{Caveat, Value};

use super::source::symbol::{self, Symbol};
use super::source::{DependsOn, Kind};
use crate::interface::Scalar;

/// The context of an expression: `#if`, or a declaration.
pub(super) trait Scope<'a> {
    fn cursor(&mut self) -> &mut Cursor<'a>;

    /// Reads an operand that only this scope understands, such as a cast or a name.
    fn operand(&mut self) -> Parsed<Option<Value>>;

    /// The narrowest type that arithmetic is done in.
    fn int(&self) -> Scalar;

    /// What a literal of type `double` is here.
    fn double_literal(&mut self, value: Value) -> Value {
        value
    }
}

/// Reads a conditional expression. The cursor then says what the value depends on.
pub(super) fn evaluate(scope: &mut dyn Scope<'_>) -> Parsed<Value> {
    nested(scope, |scope| {
        let condition = binary(scope, 1)?;
        if !scope.cursor().eat(symbol::QUESTION) {
            return Ok(condition);
        }
        let holds = condition.is_true();
        let yes = evaluated_if(holds, scope, &evaluate)?;
        scope.cursor().expect(symbol::COLON)?;
        let no = evaluated_if(!holds, scope, &evaluate)?;
        Ok(Value::choose(condition, yes, no, scope.int()))
    })
}

pub(super) fn unary(scope: &mut dyn Scope<'_>) -> Parsed<Value> {
    nested(scope, |scope| {
        if let Some(value) = scope.operand()? {
            return Ok(value);
        }
        let int = scope.int();
        let cursor = scope.cursor();
        let (at, token) = (cursor.at, cursor.peek());
        match token.symbol {
            symbol::OPEN_PAREN => {
                cursor.bump();
                let value = evaluate(scope)?;
                scope.cursor().expect(symbol::CLOSE_PAREN)?;
                Ok(value)
            }
            symbol::PLUS | symbol::MINUS | symbol::TILDE | symbol::NOT => {
                cursor.bump();
                let value = unary(scope)?.unary(token.symbol, int);
                value.map_err(|reason| Problem::error(at, reason))
            }
            _ if matches!(token.kind, Kind::Number | Kind::Character) => {
                let text = cursor.symbols.text(token.symbol);
                let Some(value) = literal::parse(text, int) else {
                    return Err(cursor.error(format!("`{text}` is not a valid number here")));
                };
                cursor.bump();
                Ok(match value.ty {
                    Scalar::Double => scope.double_literal(value),
                    _ => value,
                })
            }
            _ => Err(cursor.unexpected("a value")),
        }
    })
}

type Reader<'r> = &'r dyn Fn(&mut dyn Scope<'_>) -> Parsed<Value>;

fn nested(
    scope: &mut dyn Scope<'_>,
    read: fn(&mut dyn Scope<'_>) -> Parsed<Value>,
) -> Parsed<Value> {
    // A pair of parentheses passes here twice, so it counts half each time.
    scope.cursor().descend(1)?;
    let value = read(scope);
    scope.cursor().depth -= 1;
    value
}

/// Reads an operand in which, unless it is `needed`, dividing by zero does no harm.
fn evaluated_if(needed: bool, scope: &mut dyn Scope<'_>, read: Reader<'_>) -> Parsed<Value> {
    let outer = scope.cursor().is_evaluated;
    scope.cursor().is_evaluated &= needed;
    let value = read(scope);
    scope.cursor().is_evaluated = outer;
    value
}

/// How tightly a binary operator binds, or 0 for any other token.
pub(super) fn precedence(operator: Symbol) -> u8 {
    use symbol::*;
    match operator {
        STAR | SLASH | PERCENT => 10,
        PLUS | MINUS => 9,
        SHIFT_LEFT | SHIFT_RIGHT => 8,
        LESS | GREATER | AT_MOST | AT_LEAST => 7,
        EQUAL | UNEQUAL => 6,
        AMPERSAND => 5,
        CARET => 4,
        BAR => 3,
        AND => 2,
        OR => 1,
        _ => 0,
    }
}

fn binary(scope: &mut dyn Scope<'_>, lowest: u8) -> Parsed<Value> {
    let outer = std::mem::take(&mut scope.cursor().depends_on);
    let mut left = unary(scope)?;
    loop {
        let cursor = scope.cursor();
        let (at, operator) = (cursor.at, cursor.peek().symbol);
        let rank = precedence(operator);
        if rank < lowest {
            cursor.depends_on.raise(outer);
            return Ok(left);
        }
        cursor.bump();
        if matches!(operator, symbol::AND | symbol::OR) {
            left = logical(scope, left, operator)?;
            continue;
        }
        let right = binary(scope, rank + 1)?;
        left = match left.binary(operator, right, scope.int()) {
            Ok(value) => value,
            // Only its type matters.
            Err(value::DIVIDES_BY_ZERO) if !scope.cursor().is_evaluated => left
                .to(left.ty.common(right.ty).common(scope.int()))
                .unspecified_if(right.taints()),
            Err(reason) => return Err(Problem::error(at, reason)),
        };
    }
}

/// `&&` and `||`. One operand that decides the result everywhere makes the other's dependence irrelevant.
fn logical(scope: &mut dyn Scope<'_>, left: Value, operator: Symbol) -> Parsed<Value> {
    let deciding = operator == symbol::OR;
    let left_decides = left.is_true() == deciding;
    let left_dependence = std::mem::take(&mut scope.cursor().depends_on);
    let rank = precedence(operator) + 1;
    let right = evaluated_if(!left_decides, scope, &|scope| binary(scope, rank))?;
    let right_decides = right.is_true() == deciding;
    let depends_on = &mut scope.cursor().depends_on;
    if (left_decides && left_dependence == DependsOn::Nothing)
        || (right_decides && *depends_on == DependsOn::Nothing)
    {
        *depends_on = DependsOn::Nothing;
    } else {
        depends_on.raise(left_dependence);
    }
    let holds = (left_decides || right_decides) == deciding;
    let is_unspecified = left.taints() || (!left_decides && right.taints());
    Ok(Value::integer(scope.int(), holds.into()).unspecified_if(is_unspecified))
}
