//! Enums: their values, and the integer type that holds them.

use super::types::{Enum, Enumerator, Shape, Ty};
use super::{Name, Parser, attributes::Attributes};
use crate::front::expr::{Parsed, Value};
use crate::front::source::symbol::*;
use crate::interface::Scalar::{self, Char, Int, Long, Short, UChar, UInt, ULong, UShort};
use crate::{front::source::DependsOn, front::table::ProblemId};

impl Parser<'_> {
    /// Reads what follows `enum`.
    pub(super) fn enumeration(&mut self) -> Parsed<Ty> {
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let (shape, tag_info) = self.tagged(Shape::Enum(self.types.enums.next_id()))?;
        if let Some(tag_info) = tag_info {
            self.types.enums.push(Enum {
                tag_info,
                repr: UInt,
                enumerators: Vec::new(),
            });
        }
        let mut fixed = None;
        if self.cursor.is(COLON) && self.starts_type(self.cursor.second()) {
            self.cursor.bump();
            match self.specifiers()?.ty.shape {
                Shape::Number(scalar) | Shape::Alias(_, scalar) if !scalar.is_float() => {
                    fixed = Some(scalar)
                }
                _ => return Err(self.cursor.error("an enum's type must be an integer")),
            }
        }
        let (Shape::Enum(index), true) = (shape, self.cursor.is(OPEN_BRACE)) else {
            return Ok(shape.into());
        };
        let (open, first) = (self.cursor.at, self.first);
        let mut enumerators = Vec::new();
        let problem = self.enumerators(fixed, &mut enumerators);
        self.cursor.at = open;
        self.skip_brackets();
        self.attributes(&mut attributes)?;
        let depends_on = self.dependence_since(first);
        let repr = fixed.unwrap_or_else(|| smallest(&enumerators, attributes.is_packed));
        // An enumerator that is too large for an `int` gets the type of the whole enum. Since C23, and
        // in newer compilers for any language, so do the others of that enum.
        if fixed.is_none() && enumerators.iter().any(|it| it.value.ty != Int) {
            for enumerator in &mut enumerators {
                let was_int = enumerator.value.ty == Int;
                enumerator.value = enumerator.value.to(repr).unspecified_if(was_int);
                let name = self.cursor.tokens[enumerator.first].symbol;
                if let Some((Name::Value(_), own)) =
                    self.names.get(name).filter(|_| !self.is_in_function)
                {
                    self.names
                        .insert(name, (Name::Value(enumerator.value), own.max(depends_on)));
                }
            }
        }
        let entry = &mut self.types.enums[index];
        entry.repr = repr;
        entry.enumerators = enumerators;
        let tag_info = &mut entry.tag_info;
        (tag_info.first, tag_info.is_complete, tag_info.depends_on) = (first, true, depends_on);
        tag_info.problem = problem.or(attributes.problem);
        Ok(Ty {
            align: attributes.aligned,
            ..shape.into()
        })
    }

    /// Gives the first problem. The enumerators that do not depend on it are still read.
    fn enumerators(
        &mut self,
        fixed: Option<Scalar>,
        list: &mut Vec<Enumerator>,
    ) -> Option<ProblemId> {
        let open = self.cursor.at;
        let mut first_problem = None;
        let mut outer = std::mem::take(&mut self.cursor.depends_on);
        // The value, dependence and token of the enumerator before.
        let mut before = Ok((Value::integer(Int, -1), DependsOn::Nothing, open));
        self.cursor.bump();
        while self.cursor.peek().is_name() && !is_keyword(self.cursor.peek().symbol) {
            let first = self.cursor.at;
            let name = self.cursor.bump().symbol;
            let has_value =
                self.attributes(&mut Attributes::default()).is_ok() && self.cursor.eat(ASSIGN);
            let own = if has_value {
                let value = self
                    .integer()
                    .map_err(|problem| self.types.problems.push(problem));
                value.map(|value| (value, DependsOn::Nothing, first))
            } else {
                before.map(|(value, depends_on, at)| (successor(value), depends_on, at))
            };
            let is_ended = matches!(self.cursor.peek().symbol, COMMA | CLOSE_BRACE);
            let own = own.and_then(|own| {
                if is_ended {
                    Ok(own)
                } else {
                    Err(self
                        .types
                        .problems
                        .push(self.cursor.unexpected("`,` or `}`")))
                }
            });
            self.cursor.at = first;
            self.skip_to(&[COMMA]);
            let last = self.cursor.at - usize::from(!self.cursor.is(COMMA));
            before = own.map(|(value, mut depends_on, since)| {
                depends_on.raise(self.cursor.depends_on);
                depends_on.raise(self.output.dependence_within(since..last + 1));
                if self.output.run(first).group != self.output.run(open).group {
                    depends_on.raise(self.output.dependence_at(first));
                }
                let narrow = value
                    .as_integer()
                    .and_then(|value| Value::fitting(&[Int], value));
                let value = fixed.map(|ty| value.to(ty)).or(narrow).unwrap_or(value);
                list.push(Enumerator {
                    first,
                    last,
                    value,
                    depends_on,
                });
                (value, depends_on, first)
            });
            let meaning = match before {
                Ok((value, depends_on, _)) => (
                    Name::Value(value),
                    depends_on.max(self.output.dependence_at(first)),
                ),
                Err(problem) => (Name::Broken(problem), DependsOn::Nothing),
            };
            if !self.is_in_function {
                self.names.insert(name, meaning);
            }
            first_problem = first_problem.or(before.err());
            self.cursor.eat(COMMA);
            outer.raise(std::mem::take(&mut self.cursor.depends_on));
        }
        self.cursor.depends_on = outer;
        let unclosed = self.cursor.expect(CLOSE_BRACE).err();
        first_problem.or(unclosed.map(|problem| self.types.problems.push(problem)))
    }
}

fn successor(value: Value) -> Value {
    let next = value.as_integer().unwrap_or(0) + 1;
    Value::fitting(&[value.ty, Long], next).unwrap_or(Value::integer(ULong, next))
}

/// Unsigned unless a value is negative, and no narrower than `int` unless it is packed.
fn smallest(enumerators: &[Enumerator], is_packed: bool) -> Scalar {
    let values = || {
        enumerators
            .iter()
            .filter_map(|enumerator| enumerator.value.as_integer())
    };
    let types = if values().any(i128::is_negative) {
        [Char, Short, Int, Long]
    } else {
        [UChar, UShort, UInt, ULong]
    };
    let holds_all = |ty: &Scalar| values().all(|value| Value::fitting(&[*ty], value).is_some());
    let allowed = if is_packed { &types[..] } else { &types[2..] };
    allowed.iter().copied().find(holds_all).unwrap_or(Long)
}
