//! The file that `include_kernels!` includes: shared items, then a module for each program.

use super::catalog::{Catalog, Definition, Item, Module};
use super::code::Code;
use super::ident::{Names, bare};
use super::record::RustRecord;
use super::{SharedType, TypeOptions, doc, exposed, kernel, value};
use crate::interface::Program;
use crate::sys::{RELEASE, sort_by};
use std::collections::HashMap;

/// What bindings are made of.
pub(crate) struct Interfaces<'a> {
    /// Those of the embedded pack, in its order.
    pub(crate) programs: Vec<&'a Program>,
    /// Those with no kernel, which get a module of types and constants.
    pub(crate) headers: &'a [Program],
    /// Those of the pack for tests, each named as one of the others.
    pub(crate) tests: Vec<&'a Program>,
}

/// The bindings, and their types with the paths that those have in them.
pub(crate) fn bindings(
    interfaces: &Interfaces<'_>,
    options: &TypeOptions,
) -> (String, Vec<SharedType>) {
    let mut public = interfaces.programs.clone();
    public.extend(interfaces.headers);
    let catalog = Catalog::new(&public, &interfaces.tests);
    let mut code = Code::default();
    code.lines(include_str!("../../templates/bindings_head.rs.in"));
    code.open("mod clforge_bindings {");
    code.lines(&include_str!("../../templates/bindings_top.rs.in").replace("@RELEASE@", RELEASE));
    write_load_all(
        &mut code,
        &catalog.modules[..interfaces.programs.len()],
        &catalog.patterns,
    );
    for item in catalog.items.iter().filter(|item| item.is_shared) {
        write_item(&mut code, item, &catalog, options);
    }
    for position in 0..catalog.public {
        write_module(&mut code, position, &catalog, options);
    }
    super::variants::write(&mut code, &catalog);
    write_tests(&mut code, &catalog, options);
    code.close("}");

    let mut types = Vec::new();
    for item in catalog.items.iter().filter(|it| it.first < catalog.public) {
        types.extend(item.definition.key().map(|key| {
            let path = format!("{}::{}", catalog.modules[item.first].ident, item.ident);
            SharedType { key, path }
        }));
    }
    (code.finish(), types)
}

fn write_load_all(code: &mut Code, modules: &[Module<'_>], patterns: &Names) {
    if modules.is_empty() {
        return;
    }
    code.gap();
    code.line("/// Every program, loaded.");
    code.line("#[derive(Clone, Debug)]");
    code.open("pub struct Loaded {");
    for module in modules {
        let (ident, name) = (&module.ident, doc::span(&module.program.name));
        code.line(&format!("/// The program {name}."));
        code.line(&format!("pub {ident}: {ident}::Program,"));
    }
    code.close("}");
    code.gap();
    code.line("/// Loads all the programs, in parallel.");
    code.line("///");
    code.line("/// # Errors");
    code.line("/// If one of them does not load.");
    let parameters = [
        "context: &impl ::clforge::AsContext",
        "options: &::clforge::LoadOptions",
    ];
    let (mut programs, mut fields) = (Vec::new(), Vec::new());
    let mut names = Names::reserving("context options");
    for Module { ident, .. } in modules {
        let program = names.claim_beside(bare(ident), patterns);
        fields.push(format!("{ident}: {ident}::Program({program})"));
        programs.push(program);
    }
    let result = "::clforge::Result<Loaded>";
    code.function(
        "pub fn load_all",
        &parameters.map(str::to_owned),
        result,
        &|code| {
            let call = "] = ::clforge::__private::Typed::load_all(&PROGRAMS, context, options)?;";
            code.list("let [", &programs, call);
            code.list("Ok(Loaded {", &fields, "})");
        },
    );
}

fn write_module(code: &mut Code, position: usize, catalog: &Catalog<'_>, options: &TypeOptions) {
    let module = &catalog.modules[position];
    let has_kernels = !module.program.kernels.is_empty();
    let what = if has_kernels {
        "kernels"
    } else {
        "types and constants"
    };
    code.gap();
    code.line(&format!(
        "/// The {what} of {}.",
        doc::span(&module.program.file)
    ));
    code.open(&format!("pub mod {} {{", module.ident));
    for tests in &catalog.modules[catalog.public..] {
        if tests.program.name == module.program.name {
            code.line("#[cfg(test)]");
            code.line(&format!("pub use super::{}::*;", tests.ident));
        }
    }
    write_items(code, position, catalog, options);
    if has_kernels {
        code.gap();
        kernel::write_program(code, module, catalog);
    }
    code.close("}");
}

/// The exposed functions, with the types that nothing else needs.
fn write_tests(code: &mut Code, catalog: &Catalog<'_>, options: &TypeOptions) {
    let mut comparable = Vec::new();
    for position in catalog.public..catalog.modules.len() {
        let module = &catalog.modules[position];
        code.gap();
        if position == catalog.public {
            code.line("#[cfg(test)]");
            code.line("static CLFORGE_TESTS: ::clforge::Programs =");
            code.line("    ::clforge::Programs::embedded(include_bytes!(\"tests.clpack\"));");
            code.gap();
        }
        for item in catalog.items.iter().filter(|it| it.first == position) {
            if catalog
                .items
                .iter()
                .filter(|it| it.ident == item.ident)
                .count()
                == 1
            {
                code.line("#[cfg(test)]");
                code.line(&format!("pub use self::{}::{};", module.ident, item.ident));
            }
        }
        code.line("#[cfg(test)]");
        code.open(&format!("mod {} {{", module.ident));
        write_items(code, position, catalog, options);
        exposed::write(code, module, catalog, options, &mut comparable);
        code.close("}");
    }
}

/// Defines the items that a module is the first to have, and imports its others.
fn write_items(code: &mut Code, position: usize, catalog: &Catalog<'_>, options: &TypeOptions) {
    let module = &catalog.modules[position];
    let (mut imports, mut own) = (HashMap::<_, Vec<_>>::new(), Vec::new());
    for item in module.items.iter().map(|&item| &catalog.items[item]) {
        let from = match item.is_shared {
            true => "super".to_owned(),
            false if item.first == position => {
                own.push(item);
                continue;
            }
            false => format!("super::{}", catalog.modules[item.first].ident),
        };
        imports.entry(from).or_default().push(item.ident.clone());
    }
    let mut imports = Vec::from_iter(imports);
    sort_by(&mut imports, |a, b| a.0.cmp(&b.0));
    for (from, idents) in imports {
        // rustc takes a time that grows with the square of one list's length.
        for idents in idents.chunks(8) {
            match idents {
                [ident] => code.line(&format!("pub use {from}::{ident};")),
                _ => code.list(&format!("pub use {from}::{{"), idents, "};"),
            }
        }
    }
    for item in own {
        write_item(code, item, catalog, options);
    }
}

fn write_item(code: &mut Code, item: &Item<'_>, catalog: &Catalog<'_>, options: &TypeOptions) {
    code.gap();
    if let Some(path) = options.import(item.definition) {
        return code.line(&format!("pub use {path} as {};", item.ident));
    }
    match item.definition {
        Definition::Constant(constant) => value::write_constant(code, &item.ident, constant),
        Definition::Enum(definition) => value::write_enum(code, &item.ident, definition, options),
        Definition::Record(record) => {
            let module = &catalog.modules[item.first];
            RustRecord::new(&item.ident, record, module, catalog).write(code, options);
        }
    }
}
