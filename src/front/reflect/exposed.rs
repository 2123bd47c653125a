//! Writes the kernel through which a test calls a function.
//!
//! For `float next(uint *state, global const float *table, float scale)`:
//!
//! ```c
//! __kernel void clforge_exposed_next(__global uint *clforge_0, __global const float *clforge_1,
//!                                    __global float *clforge_2, __global float *clforge_results) {
//!     __private uint clforge_own_0[CLFORGE_LENGTH_next_0];
//!     /* It is filled from this work-item's part of clforge_0. */
//!     float clforge_result = next(clforge_own_0, clforge_1, clforge_2[get_global_id(0)]);
//!     /* The result and the array are copied out. */
//! }
//! ```

use crate::front::parse::types::{LayoutError, Qualifiers, Shape, Ty, Types};
use crate::front::parse::{Parameter, Parser};
use crate::front::{Diagnostic, expr::Problem, preprocess::Preprocessed, source::Symbols};
use crate::interface::{Exposed, ExposedParameter, Passing, Scalar, Space};

const ID: &str = "get_global_id(0)";

/// Why something cannot cross between a test and the device, and what to do.
type Refusal = (String, &'static str);

const WRAP: &str = "expose a function of your own that calls it";

/// The function of this name, if the program defines one.
pub(super) fn expose(
    name: &str,
    parser: &mut Parser<'_>,
    output: &Preprocessed<'_>,
) -> Option<Result<Exposed, Problem>> {
    let symbol = output.symbols.find(name)?;
    let mut definitions = Vec::new();
    for (index, function) in parser.functions.iter().enumerate() {
        if output.tokens[function.name].symbol == symbol && !function.body.is_empty() {
            definitions.push((index, function.name));
        }
    }
    let refuse = |at, (reason, help): Refusal| {
        let error = Diagnostic::error(format!("cannot expose `{name}`: {reason}"));
        Problem::new(at, error.help(help))
    };
    let (index, at) = *definitions.first()?;
    if let [_, (_, second), ..] = definitions[..] {
        return Some(Err(refuse(second, ("it is overloaded".into(), WRAP))));
    }
    let parameters = match parser.parameters_of(index) {
        Ok(parameters) => parameters,
        Err(problem) => {
            let reason = format!(
                "its parameters cannot be read, since {}",
                problem.diagnostic.message
            );
            return Some(Err(refuse(problem.at, (reason, WRAP))));
        }
    };
    let mut kernel = Wrapper {
        function: name,
        types: &parser.types,
        symbols: output.symbols,
        parameters: Vec::new(),
        arguments: Vec::new(),
        before: String::new(),
        after: String::new(),
    };
    let function = &parser.functions[index];
    let mut exposed = Exposed {
        name: name.to_owned(),
        doc: output.doc(function.first, None),
        parameters: Vec::new(),
        returns_bool: is_bool(function.returns),
        kernel: String::new(),
    };
    for parameter in &parameters {
        let name = parameter
            .name
            .map_or("unnamed", |it| output.symbols.text(it));
        match kernel.add(parameter) {
            Ok(passing) => exposed.parameters.push(ExposedParameter {
                name: name.to_owned(),
                passing,
            }),
            Err((why, help)) => {
                return Some(Err(refuse(
                    parameter.at,
                    (format!("its parameter `{name}` {why}"), help),
                )));
            }
        }
    }
    Some(match kernel.finish(function.returns) {
        Ok(mut text) => {
            // A driver's own macro of that name must stay: PoCL renames functions with those.
            if output.macros.definition(symbol).is_some() {
                text.insert_str(0, &format!("#undef {name}\n"));
            }
            let conditions = Vec::from_iter(output.lasting_condition(at));
            exposed.kernel = match &conditions[..] {
                [] => text,
                _ => format!("#if {}\n{text}#endif\n", super::all_of(&conditions)),
            };
            Ok(exposed)
        }
        Err((why, help)) => Err(refuse(at, (format!("its result {why}"), help))),
    })
}

fn is_bool(ty: Ty) -> bool {
    matches!(ty.shape, Shape::Alias("bool", _))
}

/// The kernel, as far as it is written.
struct Wrapper<'a> {
    function: &'a str,
    types: &'a Types,
    symbols: &'a Symbols,
    parameters: Vec<String>,
    /// Those of the call.
    arguments: Vec<String>,
    /// The statements before the call and after it.
    before: String,
    after: String,
}

impl Wrapper<'_> {
    fn add(&mut self, parameter: &Parameter) -> Result<Passing, Refusal> {
        let position = self.parameters.len();
        let buffer = format!("clforge_{position}");
        let Shape::Pointer(pointee) = parameter.ty.shape else {
            self.add_buffer(parameter.ty, &buffer)?;
            self.arguments.push(format!("{buffer}[{ID}]"));
            return Ok(Passing::Value {
                is_bool: is_bool(parameter.ty),
            });
        };
        let pointee = self.types.inner[pointee];
        let through = |(why, help): Refusal| (format!("points to something that {why}"), help);
        let Qualifiers {
            is_const, space, ..
        } = pointee.qualifiers;
        if let Some(Space::Global | Space::Constant) = space {
            let mut element = pointee;
            if let Shape::Void = element.shape {
                element.shape = Shape::Number(Scalar::UChar);
            }
            self.check(element).map_err(through)?;
            self.parameters
                .push(self.declare(element, &format!("*{buffer}"))?);
            self.arguments.push(buffer);
            return Ok(Passing::Shared {
                is_const: is_const || space == Some(Space::Constant),
            });
        }
        self.add_buffer(pointee, &buffer).map_err(through)?;

        let own = format!("clforge_own_{position}");
        let length = match parameter.length {
            Some(length) => length.to_string(),
            None => Exposed::length_name(self.function, position),
        };
        let space = if space.is_some() {
            "__local"
        } else {
            "__private"
        };
        let element = bare(self.types.innermost(pointee).0);
        let (array, argument) = match pointee.shape {
            // Without an extension there can be pointers to halves, but no halves.
            Shape::Number(Scalar::Half) => (
                format!("unsigned short {own}[{length}]"),
                format!("({space} half *){own}"),
            ),
            _ => (
                self.declare(bare(pointee), &format!("{own}[{length}]"))?,
                own.clone(),
            ),
        };
        let (each, here, there) = self.copying(element, space, &own, &buffer)?;
        self.before += &format!("{space} {array};\n{each} {here} = {there};\n");
        if !is_const {
            self.after += &format!("{each} {there} = {here};\n");
        }
        self.arguments.push(argument);
        Ok(Passing::Own {
            is_const,
            length: parameter.length,
        })
    }

    /// A loop over `variable`, which is made of `element`s, with the place in it and that in `buffer`.
    fn copying(
        &self,
        element: Ty,
        space: &str,
        variable: &str,
        buffer: &str,
    ) -> Result<(String, String, String), Refusal> {
        // A struct with a `const` member cannot be assigned.
        let unit = match element.shape {
            Shape::Alias(..) => bare(element),
            _ => Shape::Number(Scalar::UChar).into(),
        };
        let (here, there) = (self.declare(unit, "")?, self.declare(stored(unit), "")?);
        let count = format!("(sizeof({variable}) / sizeof({here}))");
        Ok((
            format!("for (size_t clforge_k = 0; clforge_k < {count}; clforge_k++)"),
            format!("(({space} {here} *)&{variable})[clforge_k]"),
            format!("((__global {there} *){buffer})[{ID} * {count} + clforge_k]"),
        ))
    }

    /// Adds a parameter that has values of this type.
    fn add_buffer(&mut self, ty: Ty, name: &str) -> Result<(), Refusal> {
        let mut element = stored(bare(ty));
        self.check(element)?;
        element.qualifiers.space = Some(Space::Global);
        self.parameters
            .push(self.declare(element, &format!("*{name}"))?);
        Ok(())
    }

    /// Refuses a type that has no form in Rust.
    fn check(&self, ty: Ty) -> Result<(), Refusal> {
        let spelling = self.types.spell(bare(ty), self.symbols);
        let contents = self.types.contents(ty);
        let why = match (ty.shape, self.types.layout(ty)) {
            (_, Err(LayoutError::Problem(problem))) => {
                let cause = &self.types.problems[problem].diagnostic.message;
                format!("has no known layout: {cause}")
            }
            (Shape::Void | Shape::Record(_) | Shape::Enum(_), Err(_)) => {
                format!("is `{spelling}`, which has no size")
            }
            (_, Err(_)) => format!("is `{spelling}`, which only a kernel can be given"),
            (Shape::Pointer(_), _) => "is a pointer, which means nothing to the host".to_owned(),
            _ if contents.pointer => "holds a pointer, which means nothing to the host".to_owned(),
            _ => return Ok(()),
        };
        Err((why, WRAP))
    }

    fn declare(&self, ty: Ty, declarator: &str) -> Result<String, Refusal> {
        let declaration = self.types.declare(ty, declarator, self.symbols);
        declaration.ok_or((
            "has a type with no name".to_owned(),
            "give it a tag or a typedef",
        ))
    }

    fn finish(mut self, returns: Ty) -> Result<String, Refusal> {
        let mut call = format!("{}({})", self.function, self.arguments.join(", "));
        if !matches!(returns.shape, Shape::Void) {
            self.add_buffer(returns, "clforge_results")?;
            let (each, here, there) =
                self.copying(returns, "__private", "clforge_result", "clforge_results")?;
            call = format!(
                "{} = {call};\n{each} {there} = {here}",
                self.declare(bare(returns), "clforge_result")?
            );
        }
        // Each call has the local memory to itself, and PoCL keeps a whole group's arrays on one stack.
        let head = "__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void";
        let (name, parameters) = (
            Exposed::kernel_name(self.function),
            self.parameters.join(", "),
        );
        let Self { before, after, .. } = self;
        Ok(format!(
            "{head} {name}({parameters}) {{\n{before}{call};\n{after}}}\n"
        ))
    }
}

fn bare(mut ty: Ty) -> Ty {
    ty.qualifiers = Qualifiers::default();
    ty
}

/// The type in a buffer. A device chooses the size of `bool` and `size_t`, so those are converted.
fn stored(mut ty: Ty) -> Ty {
    if let Shape::Alias(_, number) = ty.shape {
        ty.shape = Shape::Number(number);
    }
    ty
}
