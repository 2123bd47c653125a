//! A trait for the variants of one source, with an associated type wherever they differ.

use super::catalog::{Catalog, Module};
use super::kernel::{self, Method, PRELUDE_METHODS};
use super::{code::Code, defines, doc, ident::Names};
use crate::interface::{ArgKind, Kernel, Space, Type};
use std::mem::discriminant;

/// Each function that loads: its name, its parameters, its arguments, and what its doc adds.
const LOADS: [[&str; 4]; 2] = [
    ["load", "", "context", ""],
    [
        "load_with",
        ", options: &::clforge::LoadOptions",
        "context, options",
        ", with options",
    ],
];

struct Family<'a> {
    name: &'a str,
    members: Vec<&'a Module<'a>>,
    /// Each associated type's name, and what it is in each member.
    types: Vec<(String, Vec<String>)>,
    type_names: Names,
}

/// A kernel that every member has, with arguments of the same sorts.
struct Shared<'a> {
    head: String,
    /// Its index in each member.
    indices: Vec<usize>,
    kernel: &'a Kernel,
    method: Method,
}

pub(super) fn write(code: &mut Code, catalog: &Catalog<'_>) {
    let mut families = Vec::<Family<'_>>::new();
    for module in &catalog.modules {
        let variant = module.program.choices.variant.as_ref();
        let Some(variant) = variant.filter(|_| !module.program.kernels.is_empty()) else {
            continue;
        };
        let is_own = |it: &&mut Family<'_>| {
            it.name == variant.of && it.members[0].program.file == module.program.file
        };
        match families.iter_mut().find(is_own) {
            Some(family) => family.members.push(module),
            None => families.push(Family {
                name: &variant.of,
                members: vec![module],
                types: Vec::new(),
                type_names: Names::reserving("Target"),
            }),
        }
    }
    // The kernels' own names come first.
    let mut names = catalog.names.clone();
    for mut family in families {
        let kernels = family.shared_kernels(catalog);
        code.gap();
        code.line(&format!(
            "/// What the variants of {} have in common.",
            doc::span(family.name)
        ));
        code.open(&format!("pub mod {} {{", names.claim(family.name)));
        family.write_trait(code, &kernels);
        (0..family.members.len()).for_each(|member| family.write_impl(code, member, &kernels));
        code.close("}");
    }
}

impl<'a> Family<'a> {
    fn shared_kernels(&mut self, catalog: &Catalog<'_>) -> Vec<Shared<'a>> {
        let mut names = Names::reserving(&format!("{PRELUDE_METHODS} load load_with"));
        let mut shared = Vec::new();
        for kernel in &self.members[0].program.kernels {
            let find = |it: &&Module<'_>| {
                it.program
                    .kernels
                    .iter()
                    .position(|it| is_alike(it, kernel))
            };
            let Some(indices) = self.members.iter().map(find).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let mut types = Vec::new();
            for arg in 0..kernel.args.len() {
                let members = self.members.iter().zip(&indices);
                let forms =
                    members.map(|(module, &index)| module.program.kernels[index].args[arg].ty());
                let forms = forms.collect::<Option<Vec<_>>>();
                types.push(
                    forms.map(|forms| self.type_for(&forms, &kernel.args[arg].name, catalog)),
                );
            }
            shared.push(Shared {
                head: format!("fn {}<'a>", names.claim(&kernel.name)),
                indices,
                kernel,
                method: Method::new(kernel, &types, &catalog.patterns),
            });
        }
        shared
    }

    /// The type of the argument `arg` in the trait, given its form in each member.
    fn type_for(&mut self, forms: &[&Type], arg: &str, catalog: &Catalog<'_>) -> String {
        let pairs = self.members.iter().zip(forms);
        let paths = Vec::from_iter(pairs.map(|(module, ty)| catalog.rust_path(module, ty)));
        if paths.iter().all(|it| *it == paths[0]) {
            return paths[0].clone();
        }
        if let Some((name, _)) = self.types.iter().find(|(_, known)| *known == paths) {
            return format!("Self::{name}");
        }
        let name = camel_case(self.common_name(forms).unwrap_or(arg));
        let name = self.type_names.claim(&name);
        self.types.push((name.clone(), paths));
        format!("Self::{name}")
    }

    /// What the source calls these types: a struct's name, or the define whose values they are.
    fn common_name(&self, forms: &[&Type]) -> Option<&'a str> {
        let defines = |module: &'a Module<'a>| {
            module
                .program
                .choices
                .variant
                .iter()
                .flat_map(|it| &it.defines)
        };
        let is_their_name = |name: &&String| {
            self.members.iter().zip(forms).all(|(module, &ty)| {
                defines(module)
                    .any(|it| it.0 == **name && Type::named(it.1.trim()).as_ref() == Some(ty))
            })
        };
        match forms[0] {
            Type::Record(index) => Some(&self.members[0].program.records[*index].name),
            _ => Some(
                defines(self.members[0])
                    .map(|it| &it.0)
                    .find(is_their_name)?,
            ),
        }
    }

    /// `load` is there only if it takes nothing else in any member.
    fn loads(&self) -> &'static [[&'static str; 4]] {
        let is_plain = self.members.iter().all(|it| defines::is_empty(it.program));
        &LOADS[usize::from(!is_plain)..]
    }

    fn write_trait(&self, code: &mut Code, kernels: &[Shared<'_>]) {
        code.line("/// A loaded program of any variant.");
        code.line("pub trait Variant:");
        code.line("    ::clforge::__private::std::ops::Deref<Target = ::clforge::Program> + Clone + Send + Sync");
        code.open("{");
        for (name, _) in &self.types {
            code.line("/// A type that differs between the variants.");
            code.line(&format!("type {name}: ::clforge::types::Plain;"));
        }
        for [name, more, _, doc] in self.loads() {
            code.gap();
            code.line(&format!(
                "/// Loads the variant on every device of `context`{doc}."
            ));
            code.lines("///\n/// # Errors\n/// If no form of it builds on one of the devices.");
            code.line(&format!(
                "fn {name}(context: &impl ::clforge::AsContext{more}) -> ::clforge::Result<Self>;"
            ));
        }
        for Shared {
            head,
            kernel,
            method,
            ..
        } in kernels
        {
            code.gap();
            kernel::write_doc(code, kernel);
            code.list(
                &format!("{head}("),
                &method.parameters,
                &format!(") -> {};", method.result),
            );
        }
        code.close("}");
    }

    fn write_impl(&self, code: &mut Code, member: usize, kernels: &[Shared<'_>]) {
        let module = format!("super::{}", self.members[member].ident);
        code.gap();
        code.open(&format!("impl Variant for {module}::Program {{"));
        for (name, paths) in &self.types {
            code.line(&format!("type {name} = {};", paths[member]));
        }
        for [name, more, arguments, _] in self.loads() {
            code.gap();
            let parameters = [format!("context: &impl ::clforge::AsContext{more}")];
            let call = |code: &mut Code| code.line(&format!("{module}::{name}({arguments})"));
            code.function(
                &format!("fn {name}"),
                &parameters,
                "::clforge::Result<Self>",
                &call,
            );
        }
        for shared in kernels {
            code.gap();
            (shared.method).write(code, &shared.head, shared.indices[member]);
        }
        code.close("}");
    }
}

/// Whether one method can stand for both.
fn is_alike(a: &Kernel, b: &Kernel) -> bool {
    let sort = |kind: &ArgKind| match kind {
        ArgKind::Pointer { space, pointee, .. } => (
            discriminant(kind),
            *space == Space::Local,
            *pointee == Type::Void,
        ),
        _ => (discriminant(kind), false, false),
    };
    a.name == b.name
        && (a.args.iter().map(|it| sort(&it.kind))).eq(b.args.iter().map(|it| sort(&it.kind)))
}

/// `REAL_TYPE` and `real_type` are `RealType`.
fn camel_case(name: &str) -> String {
    let mut result = String::new();
    for word in name.split('_') {
        let is_shouted = word == word.to_uppercase();
        let mut letters = word.chars();
        result.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        result += &if is_shouted {
            letters.as_str().to_lowercase()
        } else {
            letters.collect()
        };
    }
    if result.is_empty() {
        "Value".to_owned()
    } else {
        result
    }
}
