//! The parts of constant expressions that need declarations: names, casts and `sizeof`.

use super::types::{Layout, LayoutError, Length, Shape, Ty, narrowed};
use super::{AssumedDevice, Name, Parser};
use crate::front::Diagnostic;
use crate::front::expr::{self, Caveat, Cursor, Parsed, Problem, Scope, Value};
use crate::front::source::symbol::*;
use crate::front::source::{DependsOn, Kind};
use crate::interface::Scalar;

impl<'a> Scope<'a> for Parser<'a> {
    fn cursor(&mut self) -> &mut Cursor<'a> {
        &mut self.cursor
    }

    fn operand(&mut self) -> Parsed<Option<Value>> {
        let (at, token) = (self.cursor.at, self.cursor.peek());
        if token.symbol == OPEN_PAREN && self.starts_type(self.cursor.second()) {
            return self.cast().map(Some);
        } else if matches!(token.symbol, AMPERSAND | STAR) || token.kind == Kind::String {
            return Err(not_worked_out(at));
        } else if !token.is_name() {
            return Ok(None);
        }
        self.cursor.bump();
        Ok(Some(match token.symbol {
            TRUE | FALSE => Value::boolean(Scalar::Int, token.symbol == TRUE),
            SIZEOF | ALIGNOF | GNU_ALIGNOF | SHORT_ALIGNOF => {
                let ty = self.type_operand()?;
                let layout = self.measure(ty, at)?;
                self.note_packing(ty);
                if layout.size == 0 && matches!(ty.shape, Shape::Array(..)) {
                    return Err(not_worked_out(at));
                }
                self.size(if token.symbol == SIZEOF {
                    layout.size
                } else {
                    layout.align
                })
            }
            VEC_STEP => {
                let lanes = match self.type_operand()?.shape {
                    Shape::Vector(_, lanes) => lanes.next_power_of_two(),
                    Shape::Number(_) => 1,
                    _ => return Err(not_worked_out(at)),
                };
                // It is an `int` by the specification, and a `size_t` to clang.
                self.size(lanes.into()).unspecified_if(true)
            }
            OFFSETOF => {
                let offset = self.offset_of()?;
                self.size(offset)
            }
            name => self.named_value(name, at)?,
        }))
    }

    fn int(&self) -> Scalar {
        Scalar::Int
    }

    fn double_literal(&mut self, value: Value) -> Value {
        self.depends_on_device |= !self.has_doubles;
        match self.device {
            _ if self.has_doubles => value,
            AssumedDevice::Any => value.unspecified_if(true),
            AssumedDevice::Profile => value,
            AssumedDevice::Other => value.to(Scalar::Float),
        }
    }
}

fn not_worked_out(at: usize) -> Problem {
    Problem::warning(at, "clforge cannot work out this value")
}

impl Parser<'_> {
    pub(super) fn integer(&mut self) -> Parsed<Value> {
        let at = self.cursor.at;
        let value = expr::evaluate(self)?;
        if value.is_unspecified() {
            self.cursor.depends_on.raise(DependsOn::Device);
        }
        match value.as_integer() {
            Some(_) => Ok(value),
            None => Err(Problem::error(at, "this must be an integer")),
        }
    }

    /// A struct's layout also depends on whatever decides which `#pragma pack` is in force.
    fn note_packing(&mut self, ty: Ty) {
        if let Shape::Record(_) = self.types.innermost(ty).0.shape {
            self.cursor.depends_on.raise(self.output.packing);
        }
    }

    /// A value of type `size_t`.
    fn size(&mut self, bytes: u64) -> Value {
        Value::integer(self.pointer_sized(Scalar::ULong), bytes.into())
    }

    /// What `size_t` or its kin is on the assumed device, if it is `wide` with 64-bit pointers.
    fn pointer_sized(&mut self, wide: Scalar) -> Scalar {
        self.depends_on_device = true;
        let is_other = matches!(self.device, AssumedDevice::Other);
        if self.types.is_32_bit == is_other {
            wide
        } else {
            narrowed(wide)
        }
    }

    /// Reads a number that is at least `least`.
    pub(super) fn count(&mut self, least: u64) -> Parsed<u64> {
        let at = self.cursor.at;
        let value = self.integer()?.as_integer().unwrap_or(0);
        u64::try_from(value)
            .ok()
            .filter(|count| *count >= least)
            .ok_or_else(|| {
                Problem::error(at, format!("this must be at least {least}, and is {value}"))
            })
    }

    /// The layout of a type that must have one, because of the token `at`.
    pub(super) fn measure(&mut self, ty: Ty, at: usize) -> Parsed<Layout> {
        self.cursor.depends_on.raise(self.types.depends_on(ty));
        self.types.layout(ty).map_err(|error| match error {
            LayoutError::Problem(problem) => self.types.problems[problem].clone(),
            LayoutError::Incomplete => {
                let message = format!(
                    "`{}` has no size",
                    self.types.spell(ty, self.cursor.symbols)
                );
                Problem::undeclared(at, Diagnostic::error(message))
            }
        })
    }

    /// Reads the operand of `sizeof` and its kin: a type in parentheses, or an expression.
    pub(super) fn type_operand(&mut self) -> Parsed<Ty> {
        let open = self.cursor.at;
        if !self.cursor.eat(OPEN_PAREN) {
            return self.nested(Self::expression_type);
        }
        let ty = if self.starts_type(self.cursor.peek()) {
            self.type_name()?
        } else {
            self.nested(Self::expression_type)?
        };
        if self.cursor.eat(CLOSE_PAREN) {
            Ok(ty)
        } else {
            Err(not_worked_out(open))
        }
    }

    /// The type of a constant, or of what members, elements and pointers lead to from a variable,
    /// a string or a cast.
    fn expression_type(&mut self) -> Parsed<Ty> {
        let (at, token) = (self.cursor.at, self.cursor.peek());
        let ty = if let Some((Name::Object(ty), depends_on)) = self.names.get(token.symbol) {
            self.cursor.bump();
            self.cursor.depends_on.raise(depends_on);
            ty
        } else if let Some(length) = self.string_length() {
            self.array(
                Shape::Number(Scalar::Char).into(),
                Length::Known(length),
                at,
            )
        } else if self.cursor.eat(STAR) {
            return match self.nested(Self::expression_type)?.shape {
                Shape::Pointer(inner) | Shape::Array(inner, _) => Ok(self.types.inner[inner]),
                _ => Err(not_worked_out(at)),
            };
        } else if token.symbol != OPEN_PAREN {
            let value = expr::unary(self).map_err(|_| not_worked_out(at))?;
            if matches!(value.caveat, Caveat::Boolean | Caveat::Unspecified) {
                self.cursor.depends_on.raise(DependsOn::Device);
            }
            Shape::Number(value.ty).into()
        } else if self.starts_type(self.cursor.second()) {
            let cast = self.type_operand()?;
            return self.nested(Self::expression_type).map(|_| cast);
        } else {
            self.type_operand()?
        };
        Ok(self.designators(ty, false)?.0)
    }

    /// Reads string literals that have no escapes, and gives their length with the NUL.
    fn string_length(&mut self) -> Option<u64> {
        let mut length = None;
        while self.cursor.peek().kind == Kind::String {
            let text = self.cursor.symbols.text(self.cursor.bump().symbol);
            if text.contains('\\') || !text.starts_with('"') {
                return None;
            }
            length = Some(length.unwrap_or(1) + text.len() as u64 - 2);
        }
        length
    }

    /// The length that the initializer at the cursor gives an array, where that is plain to see.
    pub(super) fn initialized_length(&mut self, element: Ty) -> Option<u64> {
        if !self.cursor.eat(OPEN_BRACE) {
            return self.string_length();
        }
        let is_compound = matches!(
            element.shape,
            Shape::Array(..) | Shape::Record(_) | Shape::Vector(..)
        );
        let mut length = 0;
        while !self.cursor.is(CLOSE_BRACE) {
            let token = self.cursor.peek();
            // A designator, a string or an element without its braces need not count as one.
            let is_unclear = token.symbol == OPEN_BRACKET || token.kind == Kind::String;
            if is_unclear || (is_compound && token.symbol != OPEN_BRACE) {
                return None;
            }
            let first = self.cursor.at;
            self.skip_to(&[COMMA]);
            for token in &self.cursor.tokens[first..self.cursor.at] {
                self.cursor.depends_on.raise(token.depends_on);
            }
            length += 1;
            if !self.cursor.eat(COMMA) {
                break;
            }
        }
        Some(length)
    }

    fn offset_of(&mut self) -> Parsed<u64> {
        let at = self.cursor.at;
        self.cursor.expect(OPEN_PAREN)?;
        let ty = self.type_name()?;
        self.measure(ty, at)?;
        self.note_packing(ty);
        self.cursor.expect(COMMA)?;
        let (_, offset) = self.designators(ty, true)?;
        self.cursor.expect(CLOSE_PAREN)?;
        Ok(offset)
    }

    /// Follows members and indices from a type, to the type and offset that they reach.
    fn designators(&mut self, mut ty: Ty, mut starts_with_member: bool) -> Parsed<(Ty, u64)> {
        let mut offset = 0u64;
        loop {
            let at = self.cursor.at;
            if let Shape::Pointer(pointee) = ty.shape
                && self.cursor.eat(ARROW)
            {
                (ty, starts_with_member) = (self.types.inner[pointee], true);
            }
            let step = match ty.shape {
                Shape::Record(index)
                    if std::mem::take(&mut starts_with_member) || self.cursor.eat(DOT) =>
                {
                    self.measure(ty, at)?;
                    let name = Some(self.cursor.bump().symbol);
                    let mut members = self.types.records[index].members.iter();
                    let member = members
                        .find(|member| member.name == name)
                        .ok_or_else(|| not_worked_out(at))?;
                    ty = member.ty;
                    member.offset
                }
                Shape::Array(element, _) if self.cursor.eat(OPEN_BRACKET) => {
                    let index = self.count(0)?;
                    self.cursor.expect(CLOSE_BRACKET)?;
                    ty = self.types.inner[element];
                    self.measure(ty, at)?.size.saturating_mul(index)
                }
                _ => return Ok((ty, offset)),
            };
            offset = offset.saturating_add(step);
        }
    }

    fn cast(&mut self) -> Parsed<Value> {
        let at = self.cursor.at;
        let ty = self.type_operand()?;
        if let Shape::Enum(_) = ty.shape {
            self.measure(ty, at)?;
        }
        let value = expr::unary(self)?;
        match ty.shape {
            Shape::Alias("bool", ty) => {
                Ok(Value::boolean(ty, value.is_true()).unspecified_if(value.taints()))
            }
            Shape::Alias(_, own) if self.types.contents(ty).unportable.is_some() => {
                let is_signed = matches!(own, Scalar::Int | Scalar::Long);
                let wide = if is_signed {
                    Scalar::Long
                } else {
                    Scalar::ULong
                };
                Ok(value.to(self.pointer_sized(wide)))
            }
            Shape::Number(scalar) | Shape::Alias(_, scalar) => Ok(value.to(scalar)),
            Shape::Enum(index) => Ok(value.to(self.types.enums[index].repr)),
            _ => Err(not_worked_out(at)),
        }
    }

    fn named_value(&mut self, name: Symbol, at: usize) -> Parsed<Value> {
        let text = self.cursor.symbols.text(name);
        match self.names.get(name) {
            Some((Name::Value(value), depends_on)) => {
                self.cursor.depends_on.raise(depends_on);
                Ok(value)
            }
            Some((Name::Broken(problem), _)) => Err(self.types.problems[problem].clone()),
            None if !text.starts_with('_') && !self.cursor.is(OPEN_PAREN) => {
                let error = Diagnostic::error(format!("`{text}` is not defined"));
                Err(Problem::undeclared(
                    at,
                    error.help("if the host gives it, name it as a define or a run-time define"),
                ))
            }
            _ => Err(not_worked_out(at)),
        }
    }
}
