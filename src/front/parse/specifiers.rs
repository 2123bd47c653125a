//! The part of a declaration before its names: a type, qualifiers and attributes in any order.

use super::attributes::Attributes;
use super::types::{Qualifiers, Shape, Ty};
use super::{Name, Parser};
use crate::drivers::DRIVERS;
use crate::front::Diagnostic;
use crate::front::expr::{Parsed, Problem};
use crate::front::source::symbol::*;
use crate::front::source::{DependsOn, Token};
use crate::interface::{Access, Scalar, Space};

pub(super) struct Specifiers {
    pub(super) ty: Ty,
    pub(super) is_typedef: bool,
    pub(super) is_kernel: bool,
    pub(super) attributes: Attributes,
}

/// The words of an integer type, such as `unsigned long int`.
#[derive(Default)]
struct IntegerWords {
    any: bool,
    is_signed: Option<bool>,
    is_char: bool,
    is_short: bool,
    longs: usize,
}

impl Parser<'_> {
    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let first = self.cursor.at;
        let (mut is_typedef, mut is_kernel, mut is_pipe) = (false, false, false);
        let mut attributes = Attributes::default();
        let mut qualifiers = Qualifiers::default();
        let mut words = IntegerWords::default();
        let mut base: Option<Ty> = None;
        loop {
            self.qualifiers(&mut qualifiers, &mut attributes)?;
            let token = self.cursor.peek();
            let is_first_type = base.is_none() && !words.any;
            match token.symbol {
                TYPEDEF => is_typedef = true,
                KERNEL | RESERVED_KERNEL => is_kernel = true,
                PIPE if self.has_pipes => is_pipe = true,

                word if class(word) == Class::IntegerWord && base.is_none() => {
                    words.add(token.symbol)
                }
                word if !is_first_type
                    && matches!(class(word), Class::IntegerWord | Class::TypeWord) =>
                {
                    return Err(self.second_type(base));
                }
                _ if is_first_type && token.is_name() => {
                    base = Some(self.base_type(token)?);
                    continue;
                }
                _ => break,
            }
            self.cursor.bump();
        }
        let mut ty = match base {
            Some(ty) => ty,
            None if words.longs > 1 => {
                self.unsupported(first, "`long long` is reserved in OpenCL C")
            }
            None if words.any => words.shape().into(),
            None => return Err(self.cursor.unexpected("a type")),
        };

        if is_pipe {
            ty = self.derive(ty, first, Shape::Pipe);
        }
        ty.qualifiers.add(qualifiers);
        Ok(Specifiers {
            ty,
            is_typedef,
            is_kernel,
            attributes,
        })
    }

    /// Reads what may also follow a `*`.
    pub(super) fn qualifiers(
        &mut self,
        qualifiers: &mut Qualifiers,
        attributes: &mut Attributes,
    ) -> Parsed<()> {
        loop {
            self.attributes(attributes)?;
            match self.cursor.peek().symbol {
                CONST | GNU_CONST => qualifiers.is_const = true,
                VOLATILE | GNU_VOLATILE => qualifiers.is_volatile = true,
                GLOBAL | RESERVED_GLOBAL => qualifiers.space = Some(Space::Global),
                LOCAL | RESERVED_LOCAL => qualifiers.space = Some(Space::Local),
                CONSTANT | RESERVED_CONSTANT => qualifiers.space = Some(Space::Constant),
                READ_ONLY | RESERVED_READ_ONLY => qualifiers.access = Some(Access::ReadOnly),
                WRITE_ONLY | RESERVED_WRITE_ONLY => qualifiers.access = Some(Access::WriteOnly),
                READ_WRITE | RESERVED_READ_WRITE => qualifiers.access = Some(Access::ReadWrite),
                word if class(word) == Class::IgnoredSpecifier => {}
                _ => return Ok(()),
            }
            self.cursor.bump();
        }
    }

    /// Whether a type starts with this token.
    pub(super) fn starts_type(&mut self, token: Token) -> bool {
        is_keyword(token.symbol) || (token.is_name() && self.named(token.symbol).is_some())
    }

    fn named(&mut self, name: Symbol) -> Option<(Ty, DependsOn)> {
        match self.names.get(name) {
            Some((Name::Type(ty), depends_on)) => Some((ty, depends_on)),
            Some(_) => None,
            None => {
                let ty = self.types.builtin(self.cursor.symbols.text(name))?.into();
                self.names
                    .insert(name, (Name::Type(ty), DependsOn::Nothing));
                Some((ty, DependsOn::Nothing))
            }
        }
    }

    fn base_type(&mut self, token: Token) -> Parsed<Ty> {
        let at = self.cursor.at;
        self.cursor.bump();
        match token.symbol {
            VOID => Ok(Shape::Void.into()),
            STRUCT | UNION => self.nested(|parser| parser.record(token.symbol == UNION)),
            ENUM => self.nested(Self::enumeration),
            TYPEOF | SHORT_TYPEOF => self.type_operand(),
            name => match self.named(name) {
                Some((ty, depends_on)) => {
                    self.cursor.depends_on.raise(depends_on);
                    Ok(ty)
                }
                None => Ok(self.unknown_type(name, at)),
            },
        }
    }

    fn unknown_type(&mut self, name: Symbol, at: usize) -> Ty {
        let text = self.cursor.symbols.text(name);
        let mut prefixes = DRIVERS.iter().filter_map(|driver| driver.type_prefix);
        if text.starts_with("__") || prefixes.any(|prefix| text.starts_with(prefix)) {
            return self.unsupported(at, &format!("`{text}` is not a type of standard OpenCL C"));
        }
        let mut error = Diagnostic::error(format!("unknown type `{text}`"));
        if let Some(tagged) = self.tags.get(name) {
            let keyword = self.types.keyword(tagged.into());
            error = error.help(format!("write `{keyword} {text}`, or declare a typedef"));
        } else if let Some(rest) = text
            .strip_prefix("cl_")
            .filter(|rest| Shape::builtin(rest).is_some())
        {
            error = error.help(format!("that is the host's name for `{rest}`"));
        }
        self.types.broken(Problem::undeclared(at, error))
    }

    /// The problem with a type that follows another, which is the first if that one is unknown.
    pub(super) fn second_type(&self, first: Option<Ty>) -> Problem {
        match first.map(|ty| ty.shape) {
            Some(Shape::Broken(problem)) => {
                let mut problem = self.types.problems[problem].clone();
                problem.diagnostic.is_error = true;
                problem
            }
            _ => {
                let error = Diagnostic::error("this declaration has two types");
                Problem::new(self.cursor.at, error.help("a `;` may be missing before it"))
            }
        }
    }

    /// A type that a compiler may accept, but that clforge cannot lay out.
    pub(super) fn unsupported(&mut self, at: usize, reason: &str) -> Ty {
        self.types.broken(Problem::warning(at, reason))
    }
}

impl IntegerWords {
    fn add(&mut self, word: Symbol) {
        self.any = true;
        match word {
            CHAR => self.is_char = true,
            SHORT => self.is_short = true,
            LONG => self.longs += 1,
            SIGNED | GNU_SIGNED | UNSIGNED => self.is_signed = Some(word != UNSIGNED),
            _ => {}
        }
    }

    fn shape(&self) -> Shape {
        let (signed, unsigned) = match (self.is_char, self.is_short) {
            (true, _) if self.is_signed == Some(true) => {
                return Shape::Alias("signed char", Scalar::Char);
            }
            (true, _) => (Scalar::Char, Scalar::UChar),
            (_, true) => (Scalar::Short, Scalar::UShort),
            _ if self.longs == 0 => (Scalar::Int, Scalar::UInt),
            _ => (Scalar::Long, Scalar::ULong),
        };
        Shape::Number(if self.is_signed == Some(false) {
            unsigned
        } else {
            signed
        })
    }
}
