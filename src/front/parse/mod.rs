//! Reads the declarations at file scope. Bodies are skipped.
//!
//! A declaration that cannot be read is passed over, and its problem is kept with whatever it
//! declares. So it fails the build only if a kernel needs it.

mod attributes;
mod declarator;
mod enums;
mod kernel;
mod operand;
mod record;
mod skip;
mod specifiers;
mod spelling;
pub(super) mod types;

pub(super) use kernel::{Function, Kernel, Parameter};

use super::expr::{self, Caveat, Cursor, Parsed, Problem, Value};
use super::source::symbol::*;
use super::source::{DependsOn, SymbolMap};
use super::{preprocess::Preprocessed, table::ProblemId};
use crate::interface::{Program, Scalar, Space};
use declarator::Declarator;
use std::collections::HashMap;
use types::{Length, Shape, Ty, Types};

pub(super) struct Parser<'a> {
    output: &'a Preprocessed<'a>,
    cursor: Cursor<'a>,
    has_pipes: bool,
    /// Whether a literal such as `0.1` is a `double` wherever the program loads.
    has_doubles: bool,
    device: AssumedDevice,
    /// Whether the constant at hand has met something that [`AssumedDevice`] bears on.
    depends_on_device: bool,
    pub(super) types: Types,
    pub(super) kernels: Vec<Kernel>,
    pub(super) functions: Vec<Function>,
    /// Whether every device sees a variable at program scope that is not `constant`.
    pub(super) has_global_variables: bool,
    /// What must be reported whether or not a kernel needs it.
    pub(super) problems: Vec<Problem>,
    names: SymbolMap<(Name, DependsOn)>,
    tags: SymbolMap<Shape>,
    /// The names of types that may get attributes from a declaration that is not followed.
    redeclared: SymbolMap<()>,
    /// The kernels that have been declared, with what their prototypes say.
    declared_kernels: HashMap<Symbol, kernel::Declared>,
    /// The first token of the declaration at hand.
    first: usize,
    /// Whether tags that are declared now end with a function, and so cannot be named later.
    is_in_function: bool,
    /// Whether a bracket was found to have no partner.
    is_unbalanced: bool,
}

/// The device for which an expression is worked out.
#[derive(Clone, Copy)]
enum AssumedDevice {
    /// Any at all, so that what depends on it is unspecified.
    Any,
    /// One with doubles, and the bindings' width of pointers.
    Profile,
    /// One with the other width, and no doubles unless the program needs them.
    Other,
}

/// The value of a macro.
#[derive(Clone, Copy)]
pub(super) struct Evaluated {
    pub(super) value: Value,
    pub(super) depends_on: DependsOn,
    /// Whether it is the same without doubles and with the other width of pointers.
    pub(super) is_portable: bool,
}

/// What an ordinary identifier means.
#[derive(Clone, Copy)]
enum Name {
    Type(Ty),
    /// An enumerator, or a constant with a known value.
    Value(Value),
    Object(Ty),
    /// An enumerator whose value could not be worked out.
    Broken(ProblemId),
}

/// The names in those declarations of types, with no braces, that only another device sees. One with
/// braces would be a second definition.
fn declared_in_skipped_text(output: &Preprocessed<'_>) -> SymbolMap<()> {
    let (mut names, mut keywords) = (SymbolMap::new(), SymbolMap::new());
    for keyword in [TYPEDEF, STRUCT, UNION] {
        keywords.insert(keyword, ());
    }
    for text in &output.skipped {
        for (at, ()) in keywords.occurrences(text.tokens) {
            for token in &text.tokens[at..] {
                if matches!(token.symbol, SEMICOLON | OPEN_BRACE) {
                    break;
                }
                names.insert(token.symbol, ());
            }
        }
    }
    names
}

impl<'a> Parser<'a> {
    pub(super) fn parse(
        output: &'a Preprocessed<'a>,
        program: &Program,
        has_doubles: bool,
    ) -> Self {
        let mut parser = Self {
            output,
            cursor: Cursor::new(&output.tokens, output.symbols),
            has_pipes: program.language.major >= 2,
            has_doubles,
            device: AssumedDevice::Any,
            depends_on_device: false,
            types: Types {
                is_32_bit: program.is_32_bit,
                ..Types::default()
            },
            kernels: Vec::new(),
            functions: Vec::new(),
            has_global_variables: false,
            problems: Vec::new(),
            names: SymbolMap::new(),
            tags: SymbolMap::new(),
            redeclared: declared_in_skipped_text(output),
            declared_kernels: HashMap::new(),
            first: 0,
            is_in_function: false,
            is_unbalanced: false,
        };
        while !parser.cursor.peek().is_end() {
            let first = parser.cursor.at;
            (parser.first, parser.cursor.depends_on) = (first, DependsOn::Nothing);
            if let Err(problem) = parser.declaration() {
                parser.recover(first, problem);
            }
        }
        parser
    }

    /// The type with this typedef name or tag. `struct`, `union` or `enum` may stand before it.
    pub(super) fn named_type(&self, name: &str) -> Option<Ty> {
        let mut words = name.split_whitespace();
        let symbol = self.output.symbols.intern(words.next_back()?);
        match (self.names.get(symbol), words.next()) {
            (Some((Name::Type(ty), _)), None) => Some(ty),
            _ => self.tags.get(symbol).map(Ty::from),
        }
    }

    /// The value of the tokens from `first` to the next end token, if they are one constant whose
    /// value and type the language fixes.
    pub(super) fn constant(&mut self, first: usize) -> Option<Evaluated> {
        self.depends_on_device = false;
        let value = self.constant_on(AssumedDevice::Profile, first)?;
        let depends_on = self.cursor.depends_on;
        let is_same = |other: Value| {
            let is_size = |ty| matches!(ty, Scalar::ULong | Scalar::UInt);
            other.number == value.number
                && (other.ty == value.ty || is_size(value.ty) && is_size(other.ty))
        };
        let is_portable = !self.depends_on_device
            || self
                .constant_on(AssumedDevice::Other, first)
                .is_some_and(is_same);
        Some(Evaluated {
            value,
            depends_on,
            is_portable,
        })
    }

    fn constant_on(&mut self, device: AssumedDevice, first: usize) -> Option<Value> {
        self.device = device;
        self.is_in_function = true;
        (self.cursor.at, self.cursor.depends_on) = (first, DependsOn::Nothing);
        let value = expr::evaluate(self).ok()?;
        let is_specified = !matches!(value.caveat, Caveat::Boolean | Caveat::Unspecified);
        (is_specified && self.cursor.peek().is_end()).then_some(value)
    }

    /// Whether the program declares this name, as a type, a variable or an enumerator.
    pub(super) fn declares(&self, name: Symbol) -> bool {
        self.declares_tag(name) || self.names.get(name).is_some()
    }

    pub(super) fn declares_tag(&self, name: Symbol) -> bool {
        self.tags.get(name).is_some()
    }

    /// Whether a declaration can start with this word.
    pub(super) fn is_type_word(&self, name: Symbol) -> bool {
        match self.names.get(name) {
            Some((meaning, _)) => matches!(meaning, Name::Type(_)),
            None => is_keyword(name) || Shape::builtin(self.output.symbols.text(name)).is_some(),
        }
    }

    fn declaration(&mut self) -> Parsed<()> {
        let first = self.first;
        match self.cursor.peek().symbol {
            SEMICOLON => return self.cursor.expect(SEMICOLON),
            CLOSE_BRACE => {
                self.problems
                    .push(self.cursor.error("this `}` closes nothing"));
                return self.cursor.expect(CLOSE_BRACE);
            }
            _ => {}
        }
        let specifiers = self.specifiers()?;
        if !specifiers.is_kernel && self.cursor.eat(SEMICOLON) {
            return Ok(());
        }
        loop {
            let declarator = self.declarator(&specifiers, false)?;
            if specifiers.is_typedef {
                self.typedef(first, &declarator);
            } else if let Shape::Function(..) = declarator.ty.shape {
                if self.function(first, &specifiers, &declarator) {
                    return Ok(());
                }
            } else if specifiers.is_kernel {
                return Err(self.cursor.unexpected("a kernel's parameters"));
            } else {
                self.object(first, &declarator);
            }
            if !self.cursor.eat(COMMA) {
                return self.cursor.expect(SEMICOLON);
            }
        }
    }

    /// What the declaration from `first` up to the cursor depends on.
    fn dependence_since(&self, first: usize) -> DependsOn {
        let within = self.output.dependence_within(first..self.cursor.at + 1);
        self.output
            .dependence_at(first)
            .max(within)
            .max(self.cursor.depends_on)
    }

    fn typedef(&mut self, first: usize, declarator: &Declarator) {
        let Some((name, at)) = declarator.name else {
            return;
        };
        let mut depends_on = self.dependence_since(first);
        // Only something odd, such as `unsigned` or `aligned`, would change it from there.
        if self.output.may_start_before(first) || self.redeclared.get(name).is_some() {
            depends_on.raise(DependsOn::LoadOption);
        }
        let mut ty = declarator.ty;
        ty.align = declarator.attributes.aligned.or(ty.align);
        if let Shape::Record(index) = ty.shape {
            let record = &mut self.types.records[index];
            record.contents.may_differ |= depends_on != DependsOn::Nothing || ty.align.is_some();
            // With no other name, the type is never seen with another alignment.
            if let (None, None, Some(align)) =
                (record.tag_info.tag, record.tag_info.typedef, ty.align)
                && record.layout.size.is_multiple_of(align)
            {
                record.layout.align = align.max(record.layout.align);
            }
        }
        // A name that brings an address space with it cannot stand for the bare type.
        if let (Some(tag_info), None) = (self.types.tag_info_mut(ty.shape), ty.qualifiers.space) {
            tag_info.typedef.get_or_insert((name, at));
        }
        self.names.insert(name, (Name::Type(ty), depends_on));
    }

    /// A variable. Compilers let a constant number stand in the length of an array.
    fn object(&mut self, first: usize, declarator: &Declarator) {
        let mut meaning = Name::Object(declarator.ty);
        self.has_global_variables |= declarator.ty.qualifiers.space == Some(Space::Global)
            && self.dependence_since(first) < DependsOn::Device;
        if self.cursor.eat(ASSIGN) {
            let (start, qualifiers) = (self.cursor.at, declarator.ty.qualifiers);
            if let Shape::Number(scalar) = declarator.ty.shape
                && (qualifiers.is_const || qualifiers.space == Some(Space::Constant))
                && let Ok(value) = expr::evaluate(self)
                && matches!(self.cursor.peek().symbol, COMMA | SEMICOLON)
            {
                meaning = Name::Value(value.to(scalar));
            }
            if let Shape::Array(element, Length::Omitted) = declarator.ty.shape
                && let Some(length) = self.initialized_length(self.types.inner[element])
            {
                let shape = Shape::Array(element, Length::Known(length));
                meaning = Name::Object(Ty {
                    shape,
                    ..declarator.ty
                });
            }
            self.cursor.at = start;
            self.skip_to(&[COMMA, SEMICOLON]);
        }
        if let Some((name, _)) = declarator.name {
            self.names
                .insert(name, (meaning, self.dependence_since(first)));
        }
    }

    /// Reads something that may hold itself, within the limit on nesting.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.cursor.descend(2)?;
        let result = read(self);
        self.cursor.depth -= 2;
        result
    }

    /// Reads a type as it stands in a cast.
    fn type_name(&mut self) -> Parsed<Ty> {
        self.nested(|parser| {
            let specifiers = parser.specifiers()?;
            Ok(parser.declarator(&specifiers, true)?.ty)
        })
    }
}
