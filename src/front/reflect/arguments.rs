//! What the host passes for each parameter of a kernel, and which parameters OpenCL forbids.

use super::Reflector;
use crate::front::parse::types::{LayoutError, Shape, Ty, Types};
use crate::interface::{Access, Arg, ArgKind, Type};
use crate::{front::Diagnostic, front::expr::Problem, front::parse::Parameter};

impl Reflector<'_> {
    pub(super) fn argument(&mut self, kernel: &str, parameter: &Parameter) -> Arg {
        let symbols = self.output.symbols;
        let name = parameter.name.map_or("", |name| symbols.text(name));
        let mut ty = parameter.ty;
        // These say something of the kernel's own copy, and nothing to its caller.
        (ty.qualifiers.is_const, ty.qualifiers.is_volatile) = (false, false);
        let mut spelling = self.types.spell(ty, symbols);
        let subject = match name {
            "" => format!("an argument of the kernel `{kernel}`"),
            _ => format!("the argument `{name}` of the kernel `{kernel}`"),
        };
        let kind = match self.forbidden(ty) {
            Some((reason, help)) => {
                let error = Diagnostic::error(format!("`{spelling}` cannot be a kernel argument"));
                self.problems
                    .push(Problem::new(parameter.at, error.label(&reason).help(help)));
                ArgKind::Raw(reason)
            }
            None => match self.opaque_pointee(parameter) {
                Some((written, mut pointee)) => {
                    spelling = Types::spell_pointer_to(&written, pointee, false);
                    let name = written.rsplit(' ').next().unwrap_or_default();
                    self.program.choices.opaque.push(name.to_owned());
                    pointee.shape = Shape::Void;
                    self.pointer(pointee, &subject)
                }
                None => self.kind(ty, &subject, parameter.at),
            },
        };
        Arg {
            name: name.to_owned(),
            doc: (self.output.parameter_doc(&parameter.tokens)).unwrap_or_default(),
            spelling,
            kind,
        }
    }

    /// What a parameter points to, as it is written and as a type, if that was declared opaque.
    pub(super) fn opaque_pointee(&self, parameter: &Parameter) -> Option<(String, Ty)> {
        let (Shape::Pointer(pointee), false) = (parameter.ty.shape, self.opaque.is_empty()) else {
            return None;
        };
        let is_declarator = |at: &usize| ["*", "["].contains(&self.word(*at));
        let end = parameter.tokens.clone().find(is_declarator)?;
        (parameter.tokens.start..end).find_map(|at| {
            let written = self.output.source(at);
            let written =
                written.map(|(file, it)| self.output.symbols.text(file.tokens[it].symbol));
            let mut names = self.opaque.iter();
            let name =
                names.find(|name| Some(name.as_str()) == written || *name == self.word(at))?;
            let name = match self.word(at - 1) {
                keyword @ ("struct" | "union" | "enum") => format!("{keyword} {name}"),
                _ => name.clone(),
            };
            (parameter.name.is_none() || at != parameter.at)
                .then(|| (name, self.types.inner[pointee]))
        })
    }

    fn kind(&mut self, ty: Ty, subject: &str, at: usize) -> ArgKind {
        let problem = match (ty.shape, self.types.layout(ty)) {
            (Shape::Image(shape), _) => {
                return ArgKind::Image(shape, ty.qualifiers.access.unwrap_or(Access::ReadOnly));
            }
            (Shape::Sampler, _) => return ArgKind::Sampler,
            (Shape::Pointer(pointee), _) => {
                return self.pointer(self.types.inner[pointee], subject);
            }
            (_, Ok(_)) => return ArgKind::Value(self.export(ty, "")),
            (_, Err(LayoutError::Problem(problem))) => self.types.problems[problem].clone(),
            (_, Err(LayoutError::Incomplete)) => {
                let spelling = self.types.spell(ty, self.output.symbols);
                Problem::warning(at, format!("`{spelling}` has no typed form"))
            }
        };
        let reason = problem.diagnostic.message.clone();
        self.needed(problem, subject, "is passed as raw bytes, unchecked");
        ArgKind::Raw(reason)
    }

    fn pointer(&mut self, pointee: Ty, subject: &str) -> ArgKind {
        let qualifiers = pointee.qualifiers;
        let pointee = match self.types.layout(pointee) {
            Ok(_) => self.export(pointee, ""),
            Err(LayoutError::Incomplete) => Type::Void,
            Err(LayoutError::Problem(problem)) => {
                self.needed(
                    self.types.problems[problem].clone(),
                    subject,
                    "takes memory of any type, unchecked",
                );
                Type::Void
            }
        };
        match qualifiers.space {
            Some(space) => ArgKind::Pointer {
                space,
                is_const: qualifiers.is_const,
                pointee,
            },
            None => ArgKind::Raw("its type is unknown".into()),
        }
    }

    /// Reports a deferred problem, now that a kernel needs the type.
    fn needed(&mut self, mut problem: Problem, subject: &str, consequence: &str) {
        problem
            .diagnostic
            .notes
            .push(if problem.diagnostic.is_error {
                format!("{subject} depends on this")
            } else {
                format!("so {subject} {consequence}")
            });
        self.problems.push(problem);
    }

    /// Why OpenCL C does not allow a parameter of this type, and what to do.
    fn forbidden(&self, ty: Ty) -> Option<(String, &'static str)> {
        let has_svm = self.program.language.major >= 2;
        let contents = self.types.contents(ty);
        if let Some(name) = contents.unportable {
            let reason = match ty.shape {
                Shape::Record(_) => {
                    format!("it holds a `{name}`, whose size differs between devices")
                }
                _ => "its size differs between devices".into(),
            };
            return Some((
                reason,
                if name == "bool" {
                    "use `uchar` or `int`"
                } else {
                    "use `uint` or `ulong`"
                },
            ));
        }
        let (reason, help) = match ty.shape {
            Shape::Pointer(pointee) => match self.types.inner[pointee].shape {
                Shape::Broken(_) => return None,
                Shape::Pointer(_) if !has_svm => (
                    "it points to a pointer",
                    "pass offsets, or use OpenCL C 2.0 with SVM",
                ),
                _ if self.types.inner[pointee].qualifiers.space.is_none() => (
                    "it has no address space",
                    "put `global`, `constant` or `local` before its type",
                ),
                _ => return None,
            },
            Shape::Number(_) | Shape::Vector(..) | Shape::Record(_) | Shape::Enum(_)
                if ty.qualifiers.space.is_some() =>
            {
                (
                    "a value has no address space",
                    "make it a pointer, or drop the address space",
                )
            }
            Shape::Record(_) if contents.pointer && !has_svm => (
                "it holds a pointer",
                "pass each buffer as an argument of its own",
            ),
            Shape::Void | Shape::Function(..) | Shape::Record(_) | Shape::Enum(_)
                if matches!(self.types.layout(ty), Err(LayoutError::Incomplete)) =>
            {
                ("it has no size", "define the type, or pass a pointer")
            }
            Shape::Opaque("event_t" | "clk_event_t" | "reserve_id_t" | "ndrange_t") => {
                ("the host cannot make one", "declare it inside the kernel")
            }
            _ => return None,
        };
        Some((reason.into(), help))
    }
}
