//! A program's type, with a method for each of its kernels.

use super::catalog::{Catalog, Module};
use super::{code::Code, defines, doc, ident::Names};
use crate::interface::{ArgKind, Kernel, Space};

/// Methods of the prelude's traits, which a kernel's must not hide.
pub(super) const PRELUDE_METHODS: &str = "clone clone_into into to_owned try_into";

const PRIVATE: &str = "::clforge::__private";

/// The longest tuple that is `Arguments`.
const TUPLE: usize = 12;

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
    pub(super) result: String,
    /// The items of the tuple of arguments.
    values: Vec<String>,
}

impl Method {
    /// `types` has the type of each argument's value or pointee.
    pub(super) fn new(kernel: &Kernel, types: &[Option<String>], patterns: &Names) -> Self {
        let mut names = Names::default();
        let mut parameters = vec!["&'a self".to_owned()];
        let (mut values, mut held) = (Vec::new(), Vec::new());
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
            let as_it_is = |ty: String| (ty.clone(), ident.clone(), ty);
            let handle = |bound: &str, function: &str, handle: &str| {
                let value = format!("{PRIVATE}::{function}({ident})");
                (
                    format!("&'a impl ::clforge::arg::{bound}"),
                    value,
                    format!("{PRIVATE}::{handle}"),
                )
            };
            let (parameter, value, kept) = match &arg.kind {
                ArgKind::Value(_) => as_it_is(ty.to_owned()),
                ArgKind::Pointer {
                    space: Space::Local,
                    ..
                } => as_it_is(format!("::clforge::arg::Local<{ty}>")),
                ArgKind::Pointer { .. } => (
                    format!("impl ::clforge::arg::Global<{ty}> + 'a"),
                    format!("{ident}.memory()"),
                    format!("{PRIVATE}::Memory"),
                ),
                ArgKind::Image(..) => handle("AsImage", "image", "ImageHandle"),
                ArgKind::Sampler => handle("AsSampler", "sampler", "SamplerHandle"),
                ArgKind::Raw(_) => as_it_is("::clforge::arg::Raw<'a>".to_owned()),
            };
            parameters.push(format!("{ident}: {parameter}"));
            values.push(value);
            held.push(kept);
        }
        Self {
            parameters,
            result: format!("::clforge::Launch<'a, {}>", tuple(&nested(held))),
            values: nested(values),
        }
    }

    /// Writes it for the kernel at `index` in its program.
    pub(super) fn write(&self, code: &mut Code, head: &str, index: usize) {
        code.function(
            head,
            &self.parameters,
            &self.result,
            &|code| match &self.values[..] {
                [only] => code.line(&format!("self.0.launch({index}, {only})")),
                values => code.list(&format!("self.0.launch({index}, ("), values, "))"),
            },
        );
    }
}

/// The same items, in tuples as far as needed for there to be few enough.
fn nested(mut items: Vec<String>) -> Vec<String> {
    while items.len() > TUPLE {
        items = items.chunks(TUPLE).map(tuple).collect();
    }
    items
}

/// A tuple of the items, or the only one.
pub(super) fn tuple(items: &[String]) -> String {
    match items {
        [only] => only.clone(),
        _ => format!("({})", items.join(", ")),
    }
}
