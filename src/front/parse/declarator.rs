//! A name with the pointers, arrays and parameter lists around it.

use super::types::{Length, Qualifiers, Shape, Ty};
use super::{Parser, attributes::Attributes, specifiers::Specifiers};
use crate::front::expr::{Parsed, Problem};
use crate::front::source::symbol::*;
use crate::front::table::TypeId;
use crate::front::{Diagnostic, limits};

pub(super) struct Declarator {
    /// With the index of its token.
    pub(super) name: Option<(Symbol, usize)>,
    pub(super) ty: Ty,
    /// Its own, with those of the specifiers.
    pub(super) attributes: Attributes,
}

enum Step {
    Pointer(Qualifiers),
    Array(Length),
    Function(usize),
}

impl Parser<'_> {
    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers,
        may_be_unnamed: bool,
    ) -> Parsed<Declarator> {
        let at = self.cursor.at;
        let mut declarator = Declarator {
            name: None,
            ty: specifiers.ty,
            attributes: specifiers.attributes,
        };
        let steps = self.steps(&mut declarator, may_be_unnamed)?;
        let mut ty = declarator.ty;
        // The attributes of a function are not those of what it returns.
        if !matches!(steps.last(), Some(Step::Function(_))) {
            ty.shape = self.attributed(ty.shape, declarator.attributes, at);
        }
        for step in steps {
            ty = match step {
                Step::Pointer(qualifiers) => Ty {
                    qualifiers,
                    ..self.derive(ty, at, Shape::Pointer)
                },
                Step::Array(length) => self.array(ty, length, at),
                Step::Function(open) => {
                    self.derive(ty, at, |returns| Shape::Function(returns, open))
                }
            };
        }
        Ok(Declarator { ty, ..declarator })
    }

    fn attributed(&mut self, shape: Shape, attributes: Attributes, at: usize) -> Shape {
        match (attributes.problem, attributes.lanes, shape) {
            (Some(problem), ..) => Shape::Broken(problem),
            (_, Some(lanes @ (2..=4 | 8 | 16)), Shape::Number(scalar)) => {
                Shape::Vector(scalar, lanes as u8)
            }
            (_, Some(_), _) => {
                self.unsupported(at, "OpenCL C has no such vector type")
                    .shape
            }
            (None, None, _) => shape,
        }
    }

    /// Gives the steps in the order in which they apply to the base type.
    fn steps(&mut self, declarator: &mut Declarator, may_be_unnamed: bool) -> Parsed<Vec<Step>> {
        let mut steps = Vec::new();
        self.attributes(&mut declarator.attributes)?;
        while self.cursor.eat(STAR) || self.cursor.eat(CARET) {
            let mut qualifiers = Qualifiers::default();
            self.qualifiers(&mut qualifiers, &mut declarator.attributes)?;
            steps.push(Step::Pointer(qualifiers));
        }
        let (token, second) = (self.cursor.peek(), self.cursor.second());
        let mut inner = Vec::new();
        if token.is_name() && !is_keyword(token.symbol) {
            declarator.name = Some((token.symbol, self.cursor.at));
            self.cursor.bump();
        } else if token.symbol == OPEN_PAREN
            && second.symbol != CLOSE_PAREN
            && !self.starts_type(second)
        {
            self.cursor.bump();
            inner = self.nested(|parser| parser.steps(declarator, may_be_unnamed))?;
            self.cursor.expect(CLOSE_PAREN)?;
        } else if !may_be_unnamed {
            return Err(self.cursor.unexpected("a name"));
        }
        let suffixes = steps.len();
        loop {
            self.attributes(&mut declarator.attributes)?;
            let open = self.cursor.at;
            match self.cursor.peek().symbol {
                OPEN_PAREN => steps.push(Step::Function(open)),
                OPEN_BRACKET => steps.push(Step::Array(self.length())),
                _ => break,
            }
            self.cursor.at = open;
            self.skip_brackets();
        }
        steps[suffixes..].reverse();
        steps.append(&mut inner);
        Ok(steps)
    }

    fn length(&mut self) -> Length {
        self.cursor.bump();
        if self.cursor.is(CLOSE_BRACKET) {
            return Length::Omitted;
        }
        match self
            .count(0)
            .and_then(|length| self.cursor.expect(CLOSE_BRACKET).map(|()| length))
        {
            Ok(length) => Length::Known(length),
            Err(problem) => Length::Broken(self.types.problems.push(problem)),
        }
    }

    pub(super) fn array(&mut self, element: Ty, length: Length, at: usize) -> Ty {
        let mut array = self.derive(element, at, |element| Shape::Array(element, length));
        let is_long = length.or_zero() > limits::TYPE_BYTES;
        if is_long
            || self
                .types
                .layout(array)
                .is_ok_and(|layout| layout.size > limits::TYPE_BYTES)
        {
            array = self.types.broken(too_large(at));
        }
        Ty {
            qualifiers: element.qualifiers,
            ..array
        }
    }

    /// A type that is built on `inner`.
    pub(super) fn derive(
        &mut self,
        inner: Ty,
        at: usize,
        shape: impl FnOnce(TypeId) -> Shape,
    ) -> Ty {
        if inner.depth >= limits::NESTING {
            return self
                .types
                .broken(Problem::new(at, Diagnostic::too_deep("this type")));
        }
        Ty {
            depth: inner.depth + 1,
            ..shape(self.types.inner.push(inner)).into()
        }
    }
}

pub(super) fn too_large(at: usize) -> Problem {
    let limit = limits::TYPE_BYTES >> 40;
    Problem::error(at, format!("this type is over the limit of {limit} TiB"))
}
