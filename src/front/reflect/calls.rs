//! Finds the functions that kernels call and nothing defines. A program is never linked with another.

use super::Reflector;
use crate::front::parse::{Function, Parser};
use crate::front::source::{DependsOn, SymbolMap};
use crate::front::{Diagnostic, expr::Problem};

impl Reflector<'_> {
    /// Reports only what is so on every device.
    pub(super) fn undefined_functions(&mut self, parser: &Parser<'_>) {
        let output = self.output;
        let symbol = |function: &Function| output.tokens[function.name].symbol;
        // Each function's definition, or else its prototype.
        let mut functions = SymbolMap::new();
        for function in &parser.functions {
            if !function.body.is_empty() || functions.get(symbol(function)).is_none() {
                functions.insert(symbol(function), function);
            }
        }
        let has_body = |it: &Function| {
            functions
                .get(symbol(it))
                .is_some_and(|it| !it.body.is_empty())
        };
        if parser.functions.iter().all(has_body) {
            return;
        }
        let mut seen = SymbolMap::new();
        for text in &output.skipped {
            for (_, function) in functions.occurrences(text.tokens) {
                // Another device may have a definition there.
                if function.body.is_empty() {
                    seen.insert(symbol(function), ());
                }
            }
        }
        let mut bodies = Vec::new();
        for kernel in &parser.kernels {
            bodies.push(kernel.body.clone());
        }
        while let Some(body) = bodies.pop() {
            for (offset, function) in functions.occurrences(&output.tokens[body.clone()]) {
                let at = body.start + offset;
                let depends_on = output.dependence_at(at).max(output.tokens[at].depends_on);
                let is_call = self.word(at + 1) == "(";
                if !is_call
                    || depends_on == DependsOn::Device
                    || seen.get(symbol(function)).is_some()
                {
                    continue;
                }
                seen.insert(symbol(function), ());
                bodies.push(function.body.clone());
                if function.body.is_empty() {
                    self.undefined(at);
                }
            }
        }
    }

    fn undefined(&mut self, call: usize) {
        let name = self.word(call);
        // A driver's other functions are overloadable.
        if !name.starts_with('_') && !name.ends_with("printf") {
            // Text that is edited at run time may still supply it, so this is no error yet.
            let warning = Diagnostic::warning(format!("the function `{name}` is never defined"))
                .help("include the file that defines it, or add that with `Source::join`");
            self.problems.push(Problem::new(call, warning));
            self.program.undefined.push(name.to_owned());
        }
    }
}
