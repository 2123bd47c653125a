//! Whether the macros that were frozen into an artifact are what the device would define.

use super::{BuildSettings, build};
use crate::{drivers::names_compiler, pack::Assumption, sys::threads::locked};
use opencl3::{context::Context, kernel::Kernel};

/// What a device's queries tell of a macro.
enum Known {
    Defined(bool),
    Number(u64),
    Nothing,
}

impl BuildSettings<'_> {
    /// Assumptions about one name are alternatives, and one of them must hold.
    pub(super) fn check_assumptions(
        &self,
        context: &Context,
        assumptions: &[Assumption],
    ) -> Result<(), String> {
        let mut names: Vec<_> = assumptions.iter().map(|a| a.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        // Packs of format 1 have these.
        names.retain(|name| !names_compiler(name));
        for name in names {
            let alternatives = assumptions.iter().filter(|a| a.name == name);
            let values: Vec<_> = alternatives.map(|a| a.value.as_deref()).collect();
            let holds = match self.known(name) {
                // Code that is for an extension runs where a feature has replaced that.
                Known::Defined(defined) => Some(values.iter().any(|value| match value {
                    Some(_) => defined || self.info.provides(name),
                    None => !defined,
                })),
                Known::Number(number) => Some(values.contains(&Some(&number.to_string()))),
                Known::Nothing => self.ask_compiler(context, condition(name, &values)),
            };
            let doubt = match holds {
                Some(true) => continue,
                Some(false) => "that is not so on this device",
                None => "the device's compiler cannot confirm that",
            };
            let states: Vec<_> = values.iter().map(|v| v.unwrap_or("undefined")).collect();
            let states = states.join(" or ");
            return Err(format!("it was made with `{name}` {states}, and {doubt}"));
        }
        Ok(())
    }

    /// Only what the specification fixes is answered here.
    fn known(&self, name: &str) -> Known {
        let info = self.info;
        let language = self.entry.interface.language;
        match name {
            "__OPENCL_VERSION__" => Known::Number(info.version.number()),
            "__OPENCL_C_VERSION__" => Known::Number(language.number()),
            "__IMAGE_SUPPORT__" => Known::Defined(info.images),
            "__ENDIAN_LITTLE__" => Known::Defined(info.little_endian),
            "__EMBEDDED_PROFILE__" => Known::Defined(info.embedded_profile),
            _ if name.starts_with("cl_") || name.starts_with("cles_") => {
                Known::Defined(info.has(name))
            }
            // Compilers differ on whether earlier languages see the features.
            _ if name.starts_with("__opencl_c_") && language.major >= 3 => {
                Known::Defined(info.has(name))
            }
            _ => Known::Nothing,
        }
    }

    /// Has the device's compiler evaluate `condition`, since no query tells a vendor's macros.
    fn ask_compiler(&self, context: &Context, condition: String) -> Option<bool> {
        let source = format!(
            "#if {condition}\nkernel void yes(global int *p) {{ *p = 1; }}\n\
             #else\nkernel void no(global int *p) {{ *p = 0; }}\n#endif\n"
        );
        let options = self.options();
        let question = (options.clone(), condition);
        let mut answers = locked(&self.info.answers);
        if let Some(&answer) = answers.get(&question) {
            return Some(answer);
        }
        let program = build::compile(context, self.info, &source, &options).ok()?;
        let has = |kernel| Kernel::create(&program, kernel).is_ok();
        let answer = has("yes");
        if !answer && !has("no") {
            return None;
        }
        answers.insert(question, answer);
        Some(answer)
    }
}

/// The `#if` condition under which the macro `name` has one of `values`.
fn condition(name: &str, values: &[Option<&str>]) -> String {
    let tests = values.iter().map(|value| match value {
        None => format!("!defined({name})"),
        Some(value) => format!("(defined({name}) && ({name} + 0) == ({value} + 0))"),
    });
    tests.collect::<Vec<_>>().join(" || ")
}
