//! The Rust functions that run an exposed function on a device: for one input, and for many.

use super::catalog::{Catalog, Definition, Module};
use super::{TypeOptions, code::Code, doc, ident::Names, record::RustRecord};
use crate::interface::{Exposed, Passing, Type};

const STD: &str = "::clforge::__private::std";
/// The generated functions' own variables.
const LOCALS: &str = "on inputs input calls results";

/// One parameter.
struct Argument {
    ident: String,
    passing: Passing,
    /// The Rust type of its value or of its elements.
    element: String,
    /// How it is reached from one `input`, unless all calls share it.
    field: Option<String>,
}

struct Function<'a> {
    exposed: &'a Exposed,
    program: &'a str,
    arguments: Vec<Argument>,
    result: Option<String>,
}

/// `comparable` has the items that implement `Element` so far.
pub(super) fn write(
    code: &mut Code,
    module: &Module<'_>,
    catalog: &Catalog<'_>,
    options: &TypeOptions,
    comparable: &mut Vec<usize>,
) {
    // A glob import loses to the names that the program's module has.
    let mut modules = catalog.modules.iter();
    let owner = modules
        .find(|it| it.program.name == module.program.name)
        .unwrap_or(module);
    let mut names = owner.patterns.clone();
    module
        .items
        .iter()
        .for_each(|&it| names.reserve(&catalog.items[it].ident));
    ["load", "load_with"]
        .into_iter()
        .for_each(|it| names.reserve(it));
    let functions = &module.program.exposed;
    let idents = Vec::from_iter(functions.iter().map(|it| names.claim(&it.name)));
    for (exposed, one) in functions.iter().zip(idents) {
        let kernel = Exposed::kernel_name(&exposed.name);
        let kernel = module.program.kernels.iter().find(|it| it.name == kernel);
        let args = kernel.iter().flat_map(|kernel| &kernel.args);
        let types: Vec<&Type> = args.filter_map(|arg| arg.ty()).collect();
        let each = names.claim(&format!("{}_each", exposed.name));
        let function = Function::new(exposed, &types, module, catalog, &names);
        function.write_one(code, &one, &each);
        function.write_each(code, &each, &one);
        for (position, ty) in types.iter().enumerate() {
            if function
                .arguments
                .get(position)
                .is_none_or(Argument::is_written)
                && let Some(item) = module.item(ty)
            {
                make_comparable(code, item, catalog, options, comparable);
            }
        }
    }
}

/// Implements `Element` for an item and its parts, and tells whether it has that. A type that was not
/// generated here is left to its owner.
fn make_comparable(
    code: &mut Code,
    index: usize,
    catalog: &Catalog<'_>,
    options: &TypeOptions,
    comparable: &mut Vec<usize>,
) -> bool {
    let item = &catalog.items[index];
    if comparable.contains(&index) {
        return true;
    }
    if options.mapping(item.definition.name()).is_some()
        || options.import(item.definition).is_some()
        || !(item.parts.iter())
            .all(|&part| make_comparable(code, part, catalog, options, comparable))
    {
        return false;
    }
    let mut words = vec![item.ident.clone()];
    if let Definition::Record(record) = item.definition {
        let record = RustRecord::new(&item.ident, record, &catalog.modules[item.first], catalog);
        words.extend(record.fields().map(str::to_owned));
    }
    code.gap();
    code.line(&format!(
        "::clforge::__private::element!({});",
        words.join(", ")
    ));
    comparable.push(index);
    true
}

impl Argument {
    fn is_written(&self) -> bool {
        matches!(
            self.passing,
            Passing::Own {
                is_const: false,
                ..
            } | Passing::Shared { is_const: false }
        )
    }

    /// Its type in one input, or that of the slice that all share.
    fn ty(&self) -> String {
        let element = &self.element;
        match self.passing {
            Passing::Value { is_bool: true } => "bool".to_owned(),
            Passing::Value { .. } => element.clone(),
            Passing::Own {
                length: Some(length),
                ..
            } => format!("[{element}; {length}]"),
            Passing::Own { .. } => format!("impl ::clforge::verify::Elements<{element}>"),
            Passing::Shared { .. } => format!("[{element}]"),
        }
    }

    fn parameter(&self) -> String {
        let reference = match self.passing {
            Passing::Value { .. } => "",
            _ if self.is_written() => "&mut ",
            _ => "&",
        };
        format!("{}: {reference}{}", self.ident, self.ty())
    }

    fn send(&self) -> String {
        let Some(field) = &self.field else {
            return format!("calls.send({}.iter().copied())?;", self.ident);
        };
        let values = match self.passing {
            Passing::Value { is_bool: true } => {
                format!("inputs.iter().map(|input| u8::from({field}))")
            }
            _ if field == "*input" => "inputs.iter().copied()".to_owned(),
            _ => format!("inputs.iter().map(|input| {field})"),
        };
        match self.passing {
            Passing::Own { length: None, .. } => {
                format!("calls.send_arrays::<{}, _>({values})?;", self.element)
            }
            _ => format!("calls.send({values})?;"),
        }
    }

    fn receive(&self, position: usize) -> String {
        let places = match self.field.as_deref() {
            None => format!("{}.iter_mut()", self.ident),
            Some("*input") => "inputs.iter_mut()".to_owned(),
            Some(field) => format!("inputs.iter_mut().map(|input| &mut {field})"),
        };
        format!("calls.receive({position}, {places})?;")
    }
}

impl<'a> Function<'a> {
    /// `types` has those of its kernel's buffers.
    fn new(
        exposed: &'a Exposed,
        types: &[&Type],
        module: &Module<'a>,
        catalog: &Catalog<'_>,
        outer: &Names,
    ) -> Self {
        let is_own = |passing| !matches!(passing, Passing::Shared { .. });
        let own = exposed
            .parameters
            .iter()
            .filter(|it| is_own(it.passing))
            .count();
        let mut fields = (0..own).map(|index| match own {
            1 => "*input".to_owned(),
            _ => format!("input.{index}"),
        });
        let mut types = types.iter().map(|ty| catalog.rust_type(module, ty));
        let mut names = module.patterns.clone();
        LOCALS.split(' ').for_each(|it| names.reserve(it));
        let mut arguments = Vec::new();
        for (parameter, element) in exposed.parameters.iter().zip(types.by_ref()) {
            arguments.push(Argument {
                ident: names.claim_beside(&parameter.name, outer),
                passing: parameter.passing,
                element,
                field: is_own(parameter.passing).then(|| fields.next()).flatten(),
            });
        }
        let result = types.next().map(|ty| {
            if exposed.returns_bool {
                "bool".to_owned()
            } else {
                ty
            }
        });
        Self {
            exposed,
            program: &module.program.name,
            arguments,
            result,
        }
    }

    fn own(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(|it| it.field.is_some())
    }

    fn shared(&self) -> impl Iterator<Item = &Argument> {
        self.arguments.iter().filter(|it| it.field.is_none())
    }

    fn has_pointers(&self) -> bool {
        (self.arguments.iter()).any(|it| !matches!(it.passing, Passing::Value { .. }))
    }

    /// Writes the sections of a doc comment and the function itself.
    fn write(
        &self,
        code: &mut Code,
        ident: &str,
        parameters: Vec<String>,
        result: &str,
        body: &dyn Fn(&mut Code),
    ) {
        code.lines("///\n/// # Errors\n/// If the program does not load or run there.");
        let mut head = format!("pub fn {ident}<'a>");
        if self.has_pointers() {
            code.lines("///\n/// # Safety\n/// The function stays within the memory that it is given, with no data race.");
            head = head.replacen("fn", "unsafe fn", 1);
        }
        let on = format!("on: impl {STD}::convert::Into<::clforge::verify::On<'a>>");
        code.function(
            &head,
            &[vec![on], parameters].concat(),
            &format!("::clforge::Result<{result}>"),
            body,
        );
    }

    fn write_one(&self, code: &mut Code, ident: &str, each: &str) {
        code.gap();
        let fact = format!("Runs {} on a device.", doc::span(&self.exposed.name));
        doc::write(code, &self.exposed.doc, &fact);
        let parameters = self.arguments.iter().map(Argument::parameter).collect();
        self.write(
            code,
            ident,
            parameters,
            self.result.as_deref().unwrap_or("()"),
            &|code| {
                let value = |it: &Argument| match it.passing {
                    Passing::Value { .. } => it.ident.clone(),
                    _ => format!("*{}", it.ident),
                };
                let mutable = if self.own().any(Argument::is_written) {
                    "mut "
                } else {
                    ""
                };
                code.line(&format!(
                    "let {mutable}inputs = [{}];",
                    tuple(self.own().map(value))
                ));
                let shared: String = self.shared().map(|it| format!(", {}", it.ident)).collect();
                let mut call = format!("{each}(on, &{mutable}inputs{shared})");
                if self.has_pointers() {
                    code.line("// SAFETY: the caller makes the same promise.");
                    call = format!("unsafe {{ {call} }}");
                }
                self.finish(code, &call, "results[0]", &|_, argument| {
                    let field = argument.field.as_ref()?.replace("*input", "input");
                    Some(format!(
                        "*{} = {};",
                        argument.ident,
                        field.replace("input", "inputs[0]")
                    ))
                });
            },
        );
    }

    fn write_each(&self, code: &mut Code, ident: &str, one: &str) {
        code.gap();
        code.line(&format!("/// As `{one}`, for all the inputs at once."));
        let mutable = if self.own().any(Argument::is_written) {
            "mut "
        } else {
            ""
        };
        let mut parameters = vec![format!(
            "inputs: &{mutable}[{}]",
            tuple(self.own().map(Argument::ty))
        )];
        parameters.extend(self.shared().map(Argument::parameter));
        let result = self
            .result
            .as_ref()
            .map_or("()".to_owned(), |ty| format!("{STD}::vec::Vec<{ty}>"));
        self.write(code, ident, parameters, &result, &|code| {
            let names = format!("[{:?}, {:?}]", self.program, self.exposed.name);
            let arguments =
                ["&super::CLFORGE_TESTS", &names, "on", "inputs.len()"].map(str::to_owned);
            code.list(
                "let mut calls = ::clforge::__private::Calls::new(",
                &arguments,
                ");",
            );
            self.arguments.iter().for_each(|it| code.line(&it.send()));
            code.line(match self.has_pointers() {
                true => "// SAFETY: the caller makes the same promise.",
                false => "// SAFETY: the function is given no pointer.",
            });
            let (call, results) = match (&self.result, self.exposed.returns_bool) {
                (None, _) => ("run()", ""),
                (_, false) => ("results()", "results"),
                (_, true) => (
                    "results::<u8>()",
                    "results.iter().map(|input| *input != 0).collect()",
                ),
            };
            let call = format!("unsafe {{ calls.{call} }}");
            self.finish(code, &call, results, &|position, it| {
                Some(it.receive(position))
            });
        });
    }

    /// Writes the `call`, the line that `update` has for each argument that it writes, and the result.
    fn finish(
        &self,
        code: &mut Code,
        call: &str,
        result: &str,
        update: &dyn Fn(usize, &Argument) -> Option<String>,
    ) {
        let binding = if self.result.is_some() {
            "let results = "
        } else {
            ""
        };
        code.line(&format!("{binding}{call}?;"));
        for (position, argument) in self
            .arguments
            .iter()
            .enumerate()
            .filter(|it| it.1.is_written())
        {
            update(position, argument).inspect(|line| code.line(line));
        }
        code.line(&format!(
            "Ok({})",
            if self.result.is_some() { result } else { "()" }
        ));
    }
}

/// A tuple of the parts, or the only one.
fn tuple(parts: impl Iterator<Item = String>) -> String {
    super::kernel::tuple(&Vec::from_iter(parts))
}
