//! The changes that are made to a compiler's module before it is validated.
//!
//! The names of helper functions and variables are taken out. And a choice between vectors gets a
//! vector for its condition: clang writes `c ? u : v` with a scalar, which SPIR-V allows only from
//! version 1.4 on. `printf` gets a pointer to the first character of its format, where LLVM's back
//! end gives it one to the whole array. A module that is asked to have a higher version than it needs is given that.

use super::{
    DECORATION_LINKAGE, Instruction, LINKAGE_IMPORT, Module, OP_BITCAST, OP_COMPOSITE_CONSTRUCT,
    OP_DECORATE, OP_ENTRY_POINT, OP_EXT_INST, OP_EXTENSION, OP_MEMBER_NAME, OP_NAME, OP_SELECT,
    OP_TYPE_ARRAY, OP_TYPE_BOOL, OP_TYPE_POINTER, OP_TYPE_VECTOR, OP_VARIABLE, RELAXED_PRINTF,
};
use crate::interface::Version;
use std::collections::{HashMap, HashSet};

/// Its number among OpenCL's extended instructions.
const PRINTF: u32 = 184;
/// From this version on, an entry point lists every global variable that it uses, not only inputs.
const LISTS_ALL_VARIABLES: Version = Version::new(1, 4);
/// The header's word that has the version.
const VERSION: usize = 1;
/// The header's word that is greater than every id.
const BOUND: usize = 3;

/// Drivers know built-ins and intrinsics by name, and report the names of argument types.
const KEPT_NAMES: [&str; 4] = ["__spirv_", "spirv.", "struct.", "union."];

/// A module that is being written. Its types can grow while its code is.
struct Writer {
    declarations: Vec<u8>,
    code: Vec<u8>,
    next_id: u32,
    /// The type of a pointer to a character of a format, once it is needed.
    format_type: Option<u32>,
}

impl Module<'_> {
    /// The module as it is shipped, in `version`, which is no lower than its own.
    pub(in crate::toolchain) fn finished(&self, version: Version) -> Vec<u8> {
        let mut writer = Writer {
            declarations: self.header.bytes.to_vec(),
            code: Vec::new(),
            next_id: self.header.word(BOUND),
            format_type: None,
        };
        let number = version.major << 16 | version.minor << 8;
        writer.declarations[VERSION * 4..][..4].copy_from_slice(&number.to_le_bytes());
        self.copy_declarations(&mut writer.declarations, version);
        self.copy_code(&mut writer);
        writer.declarations[BOUND * 4..][..4].copy_from_slice(&writer.next_id.to_le_bytes());
        [writer.declarations, writer.code].concat()
    }

    fn copy_declarations(&self, out: &mut Vec<u8>, version: Version) {
        let lacks_variables =
            self.version() < LISTS_ALL_VARIABLES && version >= LISTS_ALL_VARIABLES;
        let entry_points = self.declared(OP_ENTRY_POINT);
        let kernels: Vec<_> = entry_points.iter().map(|entry| entry.string(3)).collect();
        let is_linkage =
            |it: Instruction| it.opcode == OP_DECORATE && it.word(2) == DECORATION_LINKAGE;
        let mut imports = self.declared(OP_DECORATE);
        imports.retain(|&it| is_linkage(it) && it.word(it.words() - 1) == LINKAGE_IMPORT);
        let is_needed = |id, name: &str| {
            KEPT_NAMES.iter().any(|start| name.starts_with(start))
                || kernels.contains(&name)
                || imports.iter().any(|import| import.word(1) == id)
        };
        for &declaration in &self.declarations {
            let id = declaration.word(1);
            match declaration.opcode {
                OP_MEMBER_NAME => {}
                OP_EXTENSION if declaration.string(1) == RELAXED_PRINTF => {}
                OP_ENTRY_POINT if lacks_variables => {
                    // The model, the function and the name stay.
                    let kept = 3 + declaration.string(3).len() / 4 + 1;
                    let mut operands: Vec<_> =
                        (1..kept).map(|index| declaration.word(index)).collect();
                    operands.extend(
                        self.declared(OP_VARIABLE)
                            .iter()
                            .map(|variable| variable.word(2)),
                    );
                    push(out, OP_ENTRY_POINT, &operands);
                }
                OP_NAME if !is_needed(id, declaration.string(2)) => {
                    // A `local` array is `KERNEL.NAME`, and PoCL finds it by the first part.
                    let (owner, _) = declaration.string(2).split_once('.').unwrap_or_default();
                    if kernels.contains(&owner) {
                        push_name(out, id, &format!("{owner}.{id}"));
                    }
                }
                // What is not exported is private to the module, and needs no name.
                _ if is_linkage(declaration) && !is_needed(id, declaration.string(3)) => {}
                _ => out.extend_from_slice(declaration.bytes),
            }
        }
    }

    /// Writes nothing unless the format is a pointer to an array.
    fn copy_printf(&self, call: Instruction<'_>, writer: &mut Writer) -> Option<()> {
        let (format, pointers) = (call.word(5), self.declared(OP_TYPE_POINTER));
        let pointer_type = |it: &Instruction<'_>| {
            pointers
                .iter()
                .find(|ty| it.word(2) == format && ty.word(1) == it.word(1))
        };
        let pointer = self.declared(OP_VARIABLE).iter().find_map(pointer_type);
        let pointer = pointer.or_else(|| self.code.iter().find_map(pointer_type))?;
        let arrays = self.declared(OP_TYPE_ARRAY);
        let array = arrays.iter().find(|it| it.word(1) == pointer.word(3))?;
        let ty = writer.format_type.unwrap_or_else(|| {
            let id = writer.new_id();
            push(
                &mut writer.declarations,
                OP_TYPE_POINTER,
                &[id, pointer.word(2), array.word(2)],
            );
            id
        });
        writer.format_type = Some(ty);
        let first = writer.new_id();
        push(&mut writer.code, OP_BITCAST, &[ty, first, format]);
        let start = writer.code.len();
        writer.code.extend_from_slice(call.bytes);
        writer.code[start + 5 * 4..][..4].copy_from_slice(&first.to_le_bytes());
        Some(())
    }

    fn copy_code(&self, writer: &mut Writer) {
        let bool_type = self.declared(OP_TYPE_BOOL).pop().map(|ty| ty.word(1));
        let bool_type = bool_type.unwrap_or(u32::MAX);
        // Where a type is the first operand, it is the type of the result that follows.
        let results = self.declarations.iter().chain(&self.code);
        let bools = results.filter(|it| it.opcode > OP_TYPE_BOOL && it.word(1) == bool_type);
        let bools: HashSet<_> = bools.map(|result| result.word(2)).collect();

        let vectors = self.declared(OP_TYPE_VECTOR);
        let lanes_of = |ty| Some(vectors.iter().find(|v| v.word(1) == ty)?.word(3).min(16));
        let bool_vectors = vectors.iter().filter(|ty| ty.word(2) == bool_type);
        let mut bool_vectors: HashMap<_, _> =
            bool_vectors.map(|v| (v.word(3), v.word(1))).collect();

        for &instruction in &self.code {
            if instruction.opcode == OP_EXT_INST
                && instruction.word(4) == PRINTF
                && self.copy_printf(instruction, writer).is_some()
            {
                continue;
            }
            let by_scalar = instruction.opcode == OP_SELECT && bools.contains(&instruction.word(3));
            let lanes = if by_scalar {
                lanes_of(instruction.word(1))
            } else {
                None
            };
            let Some(lanes) = lanes else {
                writer.code.extend_from_slice(instruction.bytes);
                continue;
            };
            let condition_type = *bool_vectors.entry(lanes).or_insert_with(|| {
                let id = writer.new_id();
                push(
                    &mut writer.declarations,
                    OP_TYPE_VECTOR,
                    &[id, bool_type, lanes],
                );
                id
            });
            let [ty, result, scalar, yes, no] = [1, 2, 3, 4, 5].map(|i| instruction.word(i));
            let condition = writer.new_id();
            let mut operands = vec![condition_type, condition];
            operands.extend((0..lanes).map(|_| scalar));
            push(&mut writer.code, OP_COMPOSITE_CONSTRUCT, &operands);
            push(
                &mut writer.code,
                OP_SELECT,
                &[ty, result, condition, yes, no],
            );
        }
    }
}

impl Writer {
    fn new_id(&mut self) -> u32 {
        let id = self.next_id;
        self.next_id = id.saturating_add(1);
        id
    }
}

fn push(out: &mut Vec<u8>, opcode: u32, operands: &[u32]) {
    let first = (operands.len() as u32 + 1) << 16 | opcode;
    out.extend(first.to_le_bytes());
    (operands.iter()).for_each(|word| out.extend(word.to_le_bytes()));
}

fn push_name(out: &mut Vec<u8>, id: u32, name: &str) {
    // A string ends with a NUL and is padded to whole words.
    let padded = format!("{name}\0\0\0\0");
    let words = padded.as_bytes().as_chunks().0.iter();
    let mut operands = vec![id];
    operands.extend(words.map(|word| u32::from_le_bytes(*word)));
    push(out, OP_NAME, &operands);
}
