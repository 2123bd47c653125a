//! Holds a module's entry points against the interface.

use super::{
    Instruction, Module, OP_ENTRY_POINT, OP_EXECUTION_MODE, OP_FUNCTION, OP_TYPE_FUNCTION,
    with_opcode,
};
use crate::interface::{Kernel, Program};

const MODE_LOCAL_SIZE: u32 = 17;

struct EntryPoint<'a> {
    name: &'a str,
    arguments: Option<usize>,
    work_group_size: Option<[u64; 3]>,
}

impl Module<'_> {
    /// The first way in which the entry points differ from the program's kernels.
    pub(in crate::toolchain) fn mismatch(&self, program: &Program) -> Option<String> {
        let entry_points = self.entry_points();
        let differs = |kernel: &Kernel| {
            let (name, arguments) = (&kernel.name, kernel.args.len());
            match entry_points.iter().find(|entry| entry.name == name) {
                None if kernel.condition.is_some() => None,
                None => Some(format!("it lacks the kernel `{name}`")),
                Some(entry) if entry.arguments != Some(arguments) => {
                    Some(format!("its `{name}` does not have {arguments} arguments"))
                }
                Some(entry) if entry.work_group_size == kernel.work_group_size => None,
                Some(_) if kernel.work_group_size_varies => None,
                Some(_) => Some(format!("its `{name}` requires another work-group size")),
            }
        };
        let is_extra = |entry: &&EntryPoint| {
            // A device macro can add kernels that the bindings do not have, and so does a block
            // that is given to `enqueue_kernel`.
            program.device_macros.is_empty()
                && !entry.name.contains("_block_invoke")
                && program.kernels.iter().all(|k| k.name != entry.name)
        };
        program.kernels.iter().find_map(differs).or_else(|| {
            let extra = entry_points.iter().find(is_extra)?;
            Some(format!("it has the extra kernel `{}`", extra.name))
        })
    }

    fn entry_points(&self) -> Vec<EntryPoint<'_>> {
        let functions = with_opcode(&self.code, OP_FUNCTION);
        let types = self.declared(OP_TYPE_FUNCTION);
        let mut sizes = self.declared(OP_EXECUTION_MODE);
        sizes.retain(|mode| mode.word(2) == MODE_LOCAL_SIZE);
        let arguments = |id| {
            let function = functions.iter().find(|function| function.word(2) == id)?;
            let signature = types.iter().find(|ty| ty.word(1) == function.word(4))?;
            signature.words().checked_sub(3)
        };
        let work_group_size = |id| {
            let mode: &Instruction = sizes.iter().find(|mode| mode.word(1) == id)?;
            Some([3, 4, 5].map(|index| mode.word(index).into()))
        };
        let entries = self.declared(OP_ENTRY_POINT).into_iter();
        let entries = entries.map(|entry| EntryPoint {
            name: entry.string(3),
            arguments: arguments(entry.word(2)),
            work_group_size: work_group_size(entry.word(2)),
        });
        entries.collect()
    }
}
