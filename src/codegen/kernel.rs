//! A program's type, with a method for each of its kernels.

use super::catalog::{Catalog, Module};
use super::{code::Code, defines, doc, ident::Names};
use crate::interface::{ArgKind, Kernel, Space};

/// Methods of the prelude's traits, which a kernel's must not hide.
pub(super) const PRELUDE_METHODS: &str = "clone clone_into into to_owned try_into";

pub(super) const LAUNCH: &str = "::clforge::Launch<'a, impl ::clforge::arg::Arguments + 'a>";

pub(super) fn write_program(code: &mut Code, module: &Module<'_>, catalog: &Catalog<'_>) {
    defines::write_load(code, module);
    code.gap();
    let name = format!("{:?}", module.program.name);
    code.lines(&include_str!("../../templates/program.rs.in").replace("@NAME@", &name));
    code.gap();
    code.open("impl Program {");
    let mut methods = Names::reserving(PRELUDE_METHODS);
    for (index, kernel) in module.program.kernels.iter().enumerate() {
        code.gap();
        write_doc(code, kernel);
        let head = format!("pub fn {}<'a>", methods.claim(&kernel.name));
        let types = kernel
            .args
            .iter()
            .map(|arg| Some(catalog.rust_type(module, arg.ty()?)));
        Method::new(kernel, &Vec::from_iter(types), &module.patterns).write(code, &head, index);
    }
    code.close("}");
    defines::write_struct(code, module, catalog);
}

pub(super) fn write_doc(code: &mut Code, kernel: &Kernel) {
    let mut text = format!("Prepares a launch of {}.\n", doc::span(&kernel.name));
    for arg in &kernel.args {
        text += &format!("\n- {}", doc::span(&arg.to_string()));
        if !arg.doc.is_empty() {
            text += &format!(": {}", doc::escape(&arg.doc));
        }
    }
    if let Some(condition) = &kernel.condition {
        let condition = doc::span(condition);
        text += &format!("\n\nA loaded program may lack this kernel: it stands under {condition}.");
    }
    doc::write(code, &kernel.doc, &text);
}

/// A kernel's method.
pub(super) struct Method {
    pub(super) parameters: Vec<String>,
    /// What sets each argument.
    calls: Vec<String>,
    /// The name of the setter.
    setter: String,
}

impl Method {
    /// `types` has the type of each argument's value or pointee.
    pub(super) fn new(kernel: &Kernel, types: &[Option<String>], patterns: &Names) -> Self {
        let mut names = Names::default();
        let mut parameters = vec!["&'a self".to_owned()];
        let mut calls = Vec::new();
        for (arg, ty) in kernel.args.iter().zip(types) {
            let name = if arg.name.is_empty() {
                "unnamed"
            } else {
                &arg.name
            };
            let (ident, ty) = (
                names.claim_beside(name, patterns),
                ty.as_deref().unwrap_or(""),
            );
            let (ty, call) = match &arg.kind {
                ArgKind::Value(_) => (ty.to_owned(), "value(&"),
                ArgKind::Pointer { space, .. } => match space {
                    Space::Local => (format!("::clforge::arg::Local<{ty}>"), "local("),
                    Space::Global | Space::Constant => (
                        format!("impl ::clforge::arg::Global<{ty}> + 'a"),
                        "global(&",
                    ),
                },
                ArgKind::Image(..) => ("&'a impl ::clforge::arg::AsImage".to_owned(), "image("),
                ArgKind::Sampler => ("&'a impl ::clforge::arg::AsSampler".to_owned(), "sampler("),
                ArgKind::Raw(_) => ("::clforge::arg::Raw<'a>".to_owned(), "raw("),
            };
            parameters.push(format!("{ident}: {ty}"));
            calls.push(format!(".{call}{ident})"));
        }
        Self {
            parameters,
            calls,
            setter: names.claim_beside("args", patterns),
        }
    }

    /// Writes it for the kernel at `index` in its program.
    pub(super) fn write(&self, code: &mut Code, head: &str, index: usize) {
        let Self { calls, setter, .. } = self;
        let start = format!("self.0.launch({index}, move |{setter}|");
        code.function(head, &self.parameters, LAUNCH, &|code| {
            let line = format!("{start} {setter}{})", calls.concat());
            if calls.len() < 2 || code.fits(&line) {
                return code.line(&line);
            }
            code.open(&format!("{start} {{"));
            code.chain(&format!("{setter}{}", calls[0]), &calls[1..], "");
            code.close("})");
        });
    }
}
