//! Functions, of which only kernels are looked into unasked.

use super::types::{Shape, Ty};
use super::{Parser, declarator::Declarator, specifiers::Specifiers};
use crate::front::expr::{Parsed, Problem};
use crate::front::source::symbol::*;
use crate::{front::Diagnostic, front::source::DependsOn, interface::Space};
use std::ops::Range;

/// A kernel's definition. `first`, `name`, `prototype` and `body` are indices of tokens.
#[derive(Default)]
pub(crate) struct Kernel {
    pub(crate) first: usize,
    pub(crate) name: usize,
    /// The first token of its first declaration, whose comment serves if it has none.
    pub(crate) prototype: usize,
    pub(crate) body: Range<usize>,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) work_group_size: Option<[u64; 3]>,
    pub(crate) work_group_size_varies: bool,
    pub(crate) local_memory: u64,
    /// Whether some device may see another signature, even with no edit or option.
    pub(crate) may_differ: bool,
}

/// A declaration or definition of a function that is not a kernel.
pub(crate) struct Function {
    /// The index of its name's token.
    pub(crate) name: usize,
    /// Empty for a prototype.
    pub(crate) body: Range<usize>,
    /// Its first token, and the one that opens its parameters.
    pub(crate) first: usize,
    open: usize,
    pub(crate) returns: Ty,
}

pub(crate) struct Parameter {
    pub(crate) name: Option<Symbol>,
    /// Its name's token, or else its first.
    pub(crate) at: usize,
    /// All its tokens. A parenthesis or comma stands on each side.
    pub(crate) tokens: Range<usize>,
    pub(crate) ty: Ty,
    /// The length of the array that it is written as.
    pub(crate) length: Option<u64>,
}

/// What the declarations of a kernel have said so far.
#[derive(Default)]
pub(super) struct Declared {
    first: usize,
    work_group_size: Option<[u64; 3]>,
    varies: bool,
    is_defined: bool,
}

impl Kernel {
    pub(super) fn unread(first: usize, name: usize) -> Self {
        Self {
            first,
            name,
            prototype: first,
            body: name..name,
            ..Self::default()
        }
    }
}

impl Parser<'_> {
    /// Reads on from a function's declarator, and tells whether a body ended the declaration.
    pub(super) fn function(
        &mut self,
        first: usize,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> bool {
        let (Some((name, at)), Shape::Function(returns, open)) =
            (declarator.name, declarator.ty.shape)
        else {
            return false;
        };
        let (start, has_body) = (self.cursor.at, self.cursor.is(OPEN_BRACE));
        if !specifiers.is_kernel && !self.declared_kernels.contains_key(&name) {
            if has_body {
                self.skip_brackets();
            }
            // Such a prototype may be that of a built-in function.
            if has_body || !declarator.attributes.is_renamed {
                self.functions.push(Function {
                    name: at,
                    body: start..self.cursor.at,
                    first,
                    open,
                    returns: self.types.inner[returns],
                });
            }
            return has_body;
        }
        // An attribute that only another device sees may stand right before the first token.
        let written = self.dependence_since(first);
        let depends_on = written.max(self.output.dependence_before(first));
        let declared = self.declared_kernels.entry(name).or_insert(Declared {
            first,
            ..Declared::default()
        });
        declared.work_group_size = declarator
            .attributes
            .work_group_size
            .or(declared.work_group_size);
        declared.varies |=
            depends_on != DependsOn::Nothing || declarator.attributes.problem.is_some();
        if let Some(problem) = declarator.attributes.problem {
            self.problems.push(self.types.problems[problem].clone());
        }
        if !has_body {
            return false;
        }
        let mut kernel = Kernel {
            prototype: declared.first,
            work_group_size: declared.work_group_size,
            work_group_size_varies: declared.varies,
            ..Kernel::unread(first, at)
        };
        let text = self.cursor.symbols.text(name);
        if std::mem::replace(&mut declared.is_defined, true) {
            self.problems.push(Problem::error(
                at,
                format!("the kernel `{text}` is defined twice"),
            ));
        }
        if !matches!(self.types.inner[returns].shape, Shape::Void) {
            let error = Diagnostic::error(format!("the kernel `{text}` must return `void`"));
            self.problems.push(Problem::new(
                at,
                error.help("write results through a `global` pointer"),
            ));
        }
        self.skip_brackets();
        kernel.body = start..self.cursor.at;
        (self.cursor.at, self.is_in_function) = (open, true);
        if let Err(problem) = self.parameters(&mut kernel.parameters) {
            self.problems.push(problem);
        }
        kernel.may_differ = written.max(self.cursor.depends_on) != DependsOn::Nothing;
        kernel.local_memory = self.local_memory(kernel.body.clone());
        (self.cursor.at, self.is_in_function) = (kernel.body.end, false);
        self.kernels.push(kernel);
        true
    }

    /// Reads the parameters of the function at `index`.
    pub(in crate::front) fn parameters_of(&mut self, index: usize) -> Parsed<Vec<Parameter>> {
        let mut parameters = Vec::new();
        (self.cursor.at, self.is_in_function) = (self.functions[index].open, true);
        self.parameters(&mut parameters).map(|()| parameters)
    }

    fn parameters(&mut self, parameters: &mut Vec<Parameter>) -> Parsed<()> {
        self.cursor.bump();
        if self.cursor.is(CLOSE_PAREN) {
            return Ok(());
        }
        loop {
            let first = self.cursor.at;
            if self.cursor.is(ELLIPSIS) {
                return Err(self
                    .cursor
                    .error("a kernel cannot take a variable number of arguments"));
            }
            let specifiers = self.specifiers()?;
            let Declarator { name, mut ty, .. } = self.declarator(&specifiers, true)?;
            let mut length = None;
            match ty.shape {
                Shape::Void if name.is_none() && parameters.is_empty() => {
                    return self.cursor.expect(CLOSE_PAREN);
                }
                Shape::Array(element, written) => {
                    length = Some(written.or_zero()).filter(|&length| length > 0);
                    ty = self.derive(self.types.element(ty, element), first, Shape::Pointer)
                }
                _ => {}
            }
            if !matches!(self.cursor.peek().symbol, COMMA | CLOSE_PAREN) {
                return Err(match ty.shape {
                    Shape::Broken(_) => self.second_type(Some(ty)),
                    _ => self.cursor.unexpected("`,` or `)`"),
                });
            }
            let (name, at) = name.unzip();
            parameters.push(Parameter {
                name,
                at: at.unwrap_or(first),
                tokens: first..self.cursor.at,
                ty,
                length,
            });
            if !self.cursor.eat(COMMA) {
                return Ok(());
            }
        }
    }

    /// The bytes that a body declares in `local` memory on every device. OpenCL C allows that only
    /// in a kernel's outermost block.
    fn local_memory(&mut self, body: Range<usize>) -> u64 {
        let mut bytes = 0u64;
        let mut statement = Some(body.start + 1);
        self.cursor.at = body.start + 1;
        while self.cursor.at < body.end {
            let at = self.cursor.at;
            match self.cursor.tokens[at].symbol {
                OPEN_PAREN => self.skip_brackets(),
                OPEN_BRACE => {
                    self.skip_brackets();
                    statement = Some(self.cursor.at);
                }
                SEMICOLON => (self.cursor.at, statement) = (at + 1, Some(at + 1)),
                LOCAL | RESERVED_LOCAL => {
                    let declared = statement
                        .take()
                        .and_then(|first| self.local_declaration(first));
                    bytes = bytes.saturating_add(declared.unwrap_or(0));
                    self.cursor.at = at + 1;
                }
                _ => self.cursor.at += 1,
            }
        }
        bytes
    }

    fn local_declaration(&mut self, first: usize) -> Option<u64> {
        (self.cursor.at, self.cursor.depends_on) = (first, DependsOn::Nothing);
        let specifiers = self
            .specifiers()
            .ok()
            .filter(|specifiers| !specifiers.is_typedef)?;
        let mut bytes = 0u64;
        loop {
            let ty = self.declarator(&specifiers, false).ok()?.ty;
            if ty.qualifiers.space == Some(Space::Local) {
                bytes = bytes.saturating_add(self.measure(ty, first).ok()?.size);
            }
            if !self.cursor.eat(COMMA) {
                return (self.dependence_since(first) < DependsOn::Device).then_some(bytes);
            }
        }
    }
}
