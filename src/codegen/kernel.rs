//! A program's loading functions, and a method for each of its kernels.

use super::catalog::{Catalog, Module};
use super::{code::Code, doc, ident::Names};
use crate::interface::{ArgKind, Kernel, Space};

/// Methods of the prelude's traits, which `program.NAME(…)` finds before one that takes `&mut self`.
const PRELUDE_METHODS: &str = "clone clone_into into to_owned try_into";

pub(super) fn write_program(code: &mut Code, module: &Module<'_>, catalog: &Catalog<'_>) {
    write_load(code, module);
    code.gap();
    let name = format!("{:?}", module.program.name);
    code.lines(&include_str!("../../templates/program.rs.in").replace("@NAME@", &name));
    code.gap();
    code.open("impl Program {");
    let mut methods = Names::reserving(PRELUDE_METHODS);
    for (index, kernel) in module.program.kernels.iter().enumerate() {
        code.gap();
        doc::write(code, &kernel.doc, &describe(kernel));
        let head = format!("pub fn {}<'a>", methods.claim(&kernel.name));
        write_method(code, &head, index, kernel, module, catalog);
    }
    code.close("}");
}

/// `load` takes a value for each run-time define, so that none can be forgotten.
fn write_load(code: &mut Code, module: &Module<'_>) {
    let mut names = Names::reserving("context load_with");
    let mut parameters = vec!["context: &impl ::clforge::AsContext".to_owned()];
    let mut calls = Vec::new();
    for define in &module.program.parameters {
        let ident = names.claim_beside(&define.name.to_lowercase(), &module.patterns);
        parameters.push(format!("{ident}: impl ::clforge::MacroValue"));
        calls.push(format!(".define({:?}, {ident})", define.name));
    }
    code.line("/// Loads the program on every device of `context`.");
    code.line("///");
    code.line("/// # Errors");
    code.line("/// If no form of the program builds on one of the devices.");
    code.function(
        "pub fn load",
        &parameters,
        "::clforge::Result<Program>",
        &|code| {
            code.chain("let options = ::clforge::LoadOptions::new()", &calls, ";");
            code.line("load_with(context, &options)");
        },
    );
}

fn describe(kernel: &Kernel) -> String {
    let mut text = format!("Prepares a launch of {}.\n", doc::span(&kernel.name));
    for arg in &kernel.args {
        text += &format!("\n- {}", doc::span(&arg.to_string()));
    }
    if let Some(condition) = &kernel.condition {
        let condition = doc::span(condition);
        text += &format!("\n\nA device may lack this kernel: it stands under {condition}.");
    }
    text
}

fn write_method(
    code: &mut Code,
    head: &str,
    index: usize,
    kernel: &Kernel,
    module: &Module<'_>,
    catalog: &Catalog<'_>,
) {
    let mut names = Names::default();
    let mut parameters = vec!["&'a mut self".to_owned()];
    let mut calls = Vec::new();
    for arg in &kernel.args {
        let name = if arg.name.is_empty() {
            "unnamed"
        } else {
            &arg.name
        };
        let ident = names.claim_beside(name, &module.patterns);
        let (ty, call) = match &arg.kind {
            ArgKind::Value(ty) => (catalog.rust_type(module, ty), "value(&"),
            ArgKind::Pointer { space, pointee, .. } => {
                let pointee = catalog.rust_type(module, pointee);
                match space {
                    Space::Local => (format!("::clforge::arg::Local<{pointee}>"), "local("),
                    Space::Global | Space::Constant => (
                        format!("impl ::clforge::arg::Global<{pointee}> + 'a"),
                        "global(&",
                    ),
                }
            }
            ArgKind::Image(..) => ("&'a impl ::clforge::arg::AsImage".to_owned(), "image("),
            ArgKind::Sampler => ("&'a impl ::clforge::arg::AsSampler".to_owned(), "sampler("),
            ArgKind::Raw(_) => ("::clforge::arg::Raw<'a>".to_owned(), "raw("),
        };
        parameters.push(format!("{ident}: {ty}"));
        calls.push(format!(".{call}{ident})"));
    }
    let result = "::clforge::Launch<'a, impl ::clforge::arg::Arguments + 'a>";
    let args = names.claim_beside("args", &module.patterns);
    let start = format!("self.0.launch({index}, move |{args}|");
    code.function(head, &parameters, result, &|code| {
        let line = format!("{start} {args}{})", calls.concat());
        if calls.len() < 2 || code.fits(&line) {
            return code.line(&line);
        }
        code.open(&format!("{start} {{"));
        code.chain(&format!("{args}{}", calls[0]), &calls[1..], "");
        code.close("})");
    });
}
