//! The file that `include_kernels!` includes: shared items, then a module for each program.

use super::catalog::{Catalog, Definition, Item};
use super::code::Code;
use super::record::RustRecord;
use super::{TypeOptions, doc, kernel, value};
use crate::interface::Program;
use crate::sys::{RELEASE, sort_by};
use std::collections::HashMap;

/// The bindings of a pack that holds these programs in this order.
pub(crate) fn bindings(programs: &[&Program], options: &TypeOptions) -> String {
    let catalog = Catalog::new(programs);
    let mut code = Code::default();
    code.lines(include_str!("../../templates/bindings_head.rs.in"));
    code.open("mod clforge_bindings {");
    code.lines(&include_str!("../../templates/bindings_top.rs.in").replace("@RELEASE@", RELEASE));
    write_load_all(&mut code, &catalog);
    for item in catalog.items.iter().filter(|item| item.is_shared) {
        write_item(&mut code, item, &catalog, options);
    }
    for position in 0..programs.len() {
        write_module(&mut code, position, &catalog, options);
    }
    super::variants::write(&mut code, &catalog);
    code.close("}");
    code.finish()
}

fn write_load_all(code: &mut Code, catalog: &Catalog<'_>) {
    code.gap();
    code.line("/// Every program, loaded.");
    code.line("#[derive(Clone, Debug)]");
    code.open("pub struct Loaded {");
    for module in &catalog.modules {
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
    let fields = catalog.modules.iter().map(|module| &module.ident);
    let fields: Vec<_> = fields
        .map(|ident| format!("{ident}: {ident}::Program(programs.remove(0).into())"))
        .collect();
    let result = "::clforge::Result<Loaded>";
    code.function(
        "pub fn load_all",
        &parameters.map(str::to_owned),
        result,
        &|code| {
            code.line("let mut programs = PROGRAMS.load_all(context, options)?;");
            code.list("Ok(Loaded {", &fields, "})");
        },
    );
}

fn write_module(code: &mut Code, position: usize, catalog: &Catalog<'_>, options: &TypeOptions) {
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
    code.gap();
    code.line(&format!(
        "/// The kernels of {}.",
        doc::span(&module.program.file)
    ));
    code.open(&format!("pub mod {} {{", module.ident));
    let mut imports = Vec::from_iter(imports);
    sort_by(&mut imports, |a, b| a.0.cmp(&b.0));
    for (from, idents) in imports {
        match &idents[..] {
            [ident] => code.line(&format!("pub use {from}::{ident};")),
            _ => code.list(&format!("pub use {from}::{{"), &idents, "};"),
        }
    }
    for item in own {
        write_item(code, item, catalog, options);
    }
    code.gap();
    kernel::write_program(code, module, catalog);
    code.close("}");
}

fn write_item(code: &mut Code, item: &Item<'_>, catalog: &Catalog<'_>, options: &TypeOptions) {
    code.gap();
    match item.definition {
        Definition::Constant(constant) => value::write_constant(code, &item.ident, constant),
        Definition::Enum(definition) => value::write_enum(code, &item.ident, definition, options),
        Definition::Record(record) => {
            let module = &catalog.modules[item.first];
            RustRecord::new(&item.ident, record, module, catalog).write(code, options);
        }
    }
}
