//! What a module expects from outside.

use super::{DECORATION_LINKAGE, LINKAGE_IMPORT, Module, OP_DECORATE, OP_ENTRY_POINT};
use super::{OP_FUNCTION, OP_FUNCTION_CALL};
use crate::{drivers::language::VENDOR_FUNCTIONS, toolchain::undefined::demangled};
use std::collections::HashSet;

impl Module<'_> {
    /// The functions and variables that its kernels need and no driver has. `source` is its text.
    pub(in crate::toolchain) fn unresolved(&self, source: &str) -> Vec<&str> {
        let mut names = Vec::new();
        for decoration in self.declared(OP_DECORATE) {
            if decoration.word(2) == DECORATION_LINKAGE
                && decoration.word(decoration.words() - 1) == LINKAGE_IMPORT
                && let Some(name) = users_name(decoration.string(3), source)
                && self.is_needed(decoration.word(1))
            {
                names.push(name);
            }
        }
        names
    }

    /// Whether this is a variable, or a function that a kernel can reach.
    fn is_needed(&self, id: u32) -> bool {
        let mut reached = HashSet::new();
        for entry in self.declared(OP_ENTRY_POINT) {
            reached.insert(entry.word(2));
        }
        let (mut count, mut is_function) = (0, false);
        while count < reached.len() {
            count = reached.len();
            let mut caller = 0;
            for instruction in &self.code {
                match instruction.opcode {
                    OP_FUNCTION => caller = instruction.word(2),
                    OP_FUNCTION_CALL if reached.contains(&caller) => {
                        reached.insert(instruction.word(3));
                    }
                    _ => {}
                }
                is_function |= caller == id;
            }
        }
        !is_function || reached.contains(&id)
    }
}

/// The name in the source of something that is imported, unless a driver may have that.
fn users_name<'a>(imported: &'a str, source: &str) -> Option<&'a str> {
    let is_drivers = |name: &str| VENDOR_FUNCTIONS.iter().any(|start| name.starts_with(start));
    let Some(name) = demangled(imported) else {
        let is_reserved =
            imported.contains('.') || (imported.starts_with('_') && is_drivers(imported));
        return (!is_reserved && source.contains(imported)).then_some(imported);
    };
    // Every built-in function has such a name. One of the user's has it only on request.
    (source.contains("overloadable") && source.contains(name) && !is_drivers(name)).then_some(name)
}
