//! What a load must be told: as the parameters of `load`, and as the fields of a struct.

use super::catalog::{Catalog, Module};
use super::{code::Code, doc, ident::Names};
use crate::interface::Program;

const STD: &str = "::clforge::__private::std";

/// A run-time define or a place.
struct Setting<'a> {
    name: &'a str,
    doc: &'static str,
    parameter_type: String,
    field_type: String,
    sample: &'a str,
    /// The method of `LoadOptions` that takes it, and what turns the value into its argument.
    method: &'static str,
    conversion: &'static str,
}

fn settings(program: &Program) -> Vec<Setting<'_>> {
    // A struct of the kernels may have one of these names.
    let in_full = |ty: &str| {
        ty.replace("Option", &format!("{STD}::option::Option"))
            .replace("String", &format!("{STD}::string::String"))
    };
    let mut settings = Vec::new();
    for define in &program.parameters {
        let ty = &define.field.ty;
        let (method, parameter_type) = match define.is_optional {
            true => ("optional_define", in_full(&ty.replace("String", "&str"))),
            false => ("define", "impl ::clforge::MacroValue".to_owned()),
        };
        let is_flag = define.is_optional && ty == "bool";
        settings.push(Setting {
            name: &define.name,
            doc: if is_flag {
                "Whether to define"
            } else {
                "The value of"
            },
            parameter_type,
            field_type: in_full(ty),
            sample: &define.field.expression,
            method,
            conversion: if is_flag { ".then_some(1)" } else { "" },
        });
    }
    settings.extend(program.choices.places.iter().map(|place| Setting {
        name: place,
        doc: "The code for",
        parameter_type: format!("impl {STD}::convert::Into<::clforge::Fragment>"),
        field_type: "::clforge::Fragment".to_owned(),
        sample: "::clforge::Fragment::default()",
        method: "splice",
        conversion: "",
    }));
    settings
}

pub(super) fn is_empty(program: &Program) -> bool {
    program.parameters.is_empty() && program.choices.places.is_empty()
}

/// `load` takes a value for each, so that none can be forgotten.
pub(super) fn write_load(code: &mut Code, module: &Module<'_>) {
    let mut names = Names::reserving("context load_with");
    let mut parameters = vec!["context: &impl ::clforge::AsContext".to_owned()];
    let mut calls = Vec::new();
    for setting in settings(module.program) {
        let ident = names.claim_beside(&setting.name.to_lowercase(), &module.patterns);
        parameters.push(format!("{ident}: {}", setting.parameter_type));
        calls.push(setting.call(&ident));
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
            if calls.is_empty() {
                return code.line("load_with(context, &::clforge::LoadOptions::new())");
            }
            code.chain("let options = ::clforge::LoadOptions::new()", &calls, ";");
            code.line("load_with(context, &options)");
        },
    );
}

impl Setting<'_> {
    fn call(&self, value: &str) -> String {
        format!(
            ".{}({:?}, {value}{})",
            self.method, self.name, self.conversion
        )
    }
}

pub(super) fn write_struct(code: &mut Code, module: &Module<'_>, catalog: &Catalog<'_>) {
    if is_empty(module.program) {
        return;
    }
    let ident = Names::default().claim_beside("Defines", &catalog.names);
    let (mut names, mut samples, mut calls) = (Names::default(), Vec::new(), Vec::new());
    code.gap();
    code.line("/// What a load decides. The defaults are the samples.");
    code.line("#[derive(Clone, Debug, PartialEq)]");
    code.open(&format!("pub struct {ident} {{"));
    for setting in settings(module.program) {
        let field = names.claim(&setting.name.to_lowercase());
        code.line(&format!("/// {} {}.", setting.doc, doc::span(setting.name)));
        code.line(&format!("pub {field}: {},", setting.field_type));
        samples.push(format!("{field}: {}", setting.sample));
        let is_copy = !setting.field_type.contains("String") && setting.method != "splice";
        calls.push(setting.call(&format!(
            "self.{field}{}",
            if is_copy { "" } else { ".clone()" }
        )));
    }
    code.close("}");
    code.gap();
    code.open(&format!("impl {STD}::default::Default for {ident} {{"));
    code.function("fn default", &[], "Self", &|code| {
        code.list("Self {", &samples, "}")
    });
    code.close("}");
    code.gap();
    code.open(&format!("impl {ident} {{"));
    code.line("/// The options that give these values, to add others to.");
    let this = ["&self".to_owned()];
    code.function("pub fn options", &this, "::clforge::LoadOptions", &|code| {
        code.chain("::clforge::LoadOptions::new()", &calls, "");
    });
    code.gap();
    code.lines(include_str!("../../templates/defines_load.rs.in"));
    code.close("}");
}
