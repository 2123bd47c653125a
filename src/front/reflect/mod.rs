//! From declarations to the interface: what the host needs of them, and what is wrong with that.

mod arguments;
mod calls;
mod constants;
mod exposed;
mod guard;
mod requirements;
mod types;
mod unread;
mod uses;

pub(super) use guard::Guards;
pub(super) use unread::{Unread, unread_kernels};

use super::parse::{self, Parser};
use super::table::{EnumId, RecordId};
use super::{expr::Problem, preprocess::Preprocessed, source::DependsOn};
use crate::drivers::language::GLOBAL_VARIABLES;
use crate::interface::{Kernel, Program};

use std::collections::HashMap;

/// Stands for a kernel's condition where that cannot be written down.
pub(super) const UNKNOWN_CONDITION: &str = "macros that depend on the device";

pub(super) struct Reflection {
    pub(super) program: Program,
    pub(super) problems: Vec<Problem>,
    /// Empty unless they were asked for.
    pub(super) guards: Guards,
    /// Whether a device macro has a part in some kernel's name.
    pub(super) has_varying_names: bool,
}

struct Reflector<'a> {
    output: &'a Preprocessed<'a>,
    types: &'a parse::types::Types,
    program: Program,
    problems: Vec<Problem>,
    /// The names of the pointees that may differ from load to load.
    opaque: &'a [String],
    has_varying_names: bool,
    /// The index in the interface of each record and enum that is in it, by the parser's index.
    records: HashMap<RecordId, usize>,
    enums: HashMap<EnumId, usize>,
    /// The exported integers that a driver may see with other values, by the parser's index of
    /// their enum. Macros have none.
    unsure: HashMap<Option<EnumId>, Vec<(String, i128)>>,
}

/// Completes `program`, which has its settings already. The guards leave out the kernels of an
/// `earlier` reading.
pub(super) fn reflect(
    output: &Preprocessed<'_>,
    mut program: Program,
    request: &super::Request,
    earlier: Option<&Program>,
    wants_guards: bool,
) -> Reflection {
    let scanner = requirements::Scanner::new(output, program.language);
    let mut requirements = scanner.program();
    let has_doubles = requirements.fp64 && !program.has_single_constants();
    let mut parser = Parser::parse(output, &program, has_doubles);
    if parser.has_global_variables && program.language.major == 2 {
        requirements.add_macro(GLOBAL_VARIABLES);
    }
    let mut problems = std::mem::take(&mut parser.problems);
    for name in &request.exposed {
        match exposed::expose(name, &mut parser, output) {
            Some(Ok(function)) => program.exposed.push(function),
            Some(Err(problem)) => problems.push(problem),
            None => {}
        }
    }
    let values = Vec::from_iter(output.constants.iter().map(|it| parser.constant(it.1)));
    let mut reflector = Reflector {
        output,
        types: &parser.types,
        program,
        problems,
        opaque: &request.opaque,
        has_varying_names: false,
        records: HashMap::new(),
        enums: HashMap::new(),
        unsure: HashMap::new(),
    };
    reflector.program.requirements = requirements;
    for kernel in &parser.kernels {
        reflector.kernel(kernel, &scanner);
    }
    let mut extras = Vec::from_iter(request.types.iter().filter_map(|it| parser.named_type(it)));
    extras.retain(|ty| reflector.wanted(*ty));
    reflector.enums_and_constants(&parser, &values);
    reflector.undefined_functions(&parser);
    let guards = wants_guards.then(|| guard::write(&reflector, &parser.kernels, &extras, earlier));
    Reflection {
        program: reflector.program,
        problems: reflector.problems,
        guards: guards.unwrap_or_default(),
        has_varying_names: reflector.has_varying_names,
    }
}

impl<'a> Reflector<'a> {
    fn kernel(&mut self, parsed: &parse::Kernel, scanner: &requirements::Scanner<'_>) {
        let name = self.word(parsed.name);
        let mut doc = self.output.doc(parsed.first, None);
        if doc.is_empty() {
            doc = self.output.doc(parsed.prototype, None);
        }
        let args = parsed.parameters.iter().map(|it| self.argument(name, it));
        let mut kernel = Kernel {
            name: name.to_owned(),
            doc,
            args: args.collect(),
            work_group_size: parsed.work_group_size,
            work_group_size_varies: parsed.work_group_size_varies,
            local_memory: parsed.local_memory,
            condition: self.condition(parsed),
            ..Kernel::default()
        };
        let mut needs = requirements::of_signature(self.types, parsed, self.program.language);
        if let Some(condition) = &kernel.condition {
            needs.add(&scanner.optional_kernel(parsed));
            for name in demanded_macros(condition) {
                needs.add_macro(name);
            }
            kernel.requirements = needs;
        } else {
            self.program.requirements.add(&needs);
        }
        let name_varies = self.output.tokens[parsed.name].depends_on == DependsOn::Device;
        let is_written = |(file, at): (&super::source::File, usize)| {
            file.tokens[at].symbol == self.output.tokens[parsed.name].symbol
        };
        if name_varies
            && !self.program.parameters.is_empty()
            && !self.output.source(parsed.name).is_some_and(is_written)
        {
            let warning = super::Diagnostic::warning(format!(
                "the name of the kernel `{name}` may depend on a run-time define"
            ));
            let help =
                "only this name is bound; for others, build variants or use `Build::reflect`";
            self.problems
                .push(Problem::new(parsed.name, warning.help(help)));
        }
        self.has_varying_names |= name_varies;
        self.program.kernels.push(kernel);
    }

    /// What must hold for a device to have this kernel, unless all have it.
    fn condition(&self, kernel: &parse::Kernel) -> Option<String> {
        let (output, brace) = (self.output, kernel.body.start);
        let mut group = output.run(kernel.name).group;
        if output.dependence_at(kernel.name) < DependsOn::Device {
            // A macro may make the kernel on some devices and nothing on others.
            // It may also give the kernel another name.
            let is_made = |at: &usize| output.tokens[*at].depends_on == DependsOn::Device;
            let (file, at) = output.source([brace, kernel.name].into_iter().find(is_made)?)?;
            group = output.macros.state(file.tokens[at].symbol).group;
        }
        let terms = Vec::from_iter(output.condition(group).into_iter().map(|it| it.0));
        Some(if terms.is_empty() {
            UNKNOWN_CONDITION.to_owned()
        } else {
            all_of(&terms)
        })
    }

    /// The spelling of the token with this index.
    fn word(&self, token: usize) -> &'a str {
        self.output.symbols.text(self.output.tokens[token].symbol)
    }
}

/// Joins conditions with `&&`.
fn all_of(terms: &[String]) -> String {
    let enclose = |term: &String| {
        if terms.len() > 1 && term.contains(['|', '?']) {
            format!("({term})")
        } else {
            term.clone()
        }
    };
    terms.iter().map(enclose).collect::<Vec<_>>().join(" && ")
}

/// The macros that must be defined for a condition to hold, where its form makes that plain.
fn demanded_macros(condition: &str) -> Vec<&str> {
    if condition.contains(['|', '?']) || condition.contains("!(") {
        return Vec::new();
    }
    let operands = condition
        .split("&&")
        .filter_map(|term| term.trim().strip_prefix("defined"));
    let names = operands.map(|operand| operand.trim_matches([' ', '(', ')']));
    names.filter(|name| !name.contains([' ', ')'])).collect()
}
