//! Reading SPIR-V modules. The numbers are those of the SPIR-V specification.

mod finish;
mod imports;
mod kernels;

use crate::{drivers::language::SPIRV_EXTENSIONS, interface::Version};

pub(super) const MAGIC: &[u8] = &0x0723_0203_u32.to_le_bytes();
/// LLVM's back end may demand this for any `printf`, though OpenCL C has no use for it.
pub(super) const RELAXED_PRINTF: &str = "SPV_EXT_relaxed_printf_string_address_space";
const HEADER_BYTES: usize = 20;

const OP_NAME: u32 = 5;
const OP_MEMBER_NAME: u32 = 6;
const OP_EXTENSION: u32 = 10;
const OP_EXT_INST: u32 = 12;
const OP_ENTRY_POINT: u32 = 15;
const OP_EXECUTION_MODE: u32 = 16;
const OP_CAPABILITY: u32 = 17;
const OP_TYPE_BOOL: u32 = 20;
const OP_TYPE_VECTOR: u32 = 23;
const OP_TYPE_ARRAY: u32 = 28;
const OP_TYPE_POINTER: u32 = 32;
const OP_TYPE_FUNCTION: u32 = 33;
const OP_FUNCTION: u32 = 54;
const OP_FUNCTION_CALL: u32 = 57;
const OP_VARIABLE: u32 = 59;
const OP_DECORATE: u32 = 71;
const OP_COMPOSITE_CONSTRUCT: u32 = 80;
const OP_BITCAST: u32 = 124;
const OP_SELECT: u32 = 169;

const CAPABILITY_FLOAT64: u32 = 10;
const DECORATION_LINKAGE: u32 = 41;
const LINKAGE_IMPORT: u32 = 1;

/// A little-endian module whose instructions fill it exactly.
pub(super) struct Module<'a> {
    header: Instruction<'a>,
    /// All that comes before the first function.
    declarations: Vec<Instruction<'a>>,
    code: Vec<Instruction<'a>>,
}

/// One instruction's words. They stay bytes, because converting them all is slow in a build script.
#[derive(Clone, Copy)]
struct Instruction<'a> {
    opcode: u32,
    bytes: &'a [u8],
}

impl<'a> Instruction<'a> {
    /// A word past the end is 0, which is not an id.
    fn word(self, index: usize) -> u32 {
        let (bytes, at) = (self.bytes, index * 4);
        if at < bytes.len() {
            u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
        } else {
            0
        }
    }

    fn words(self) -> usize {
        self.bytes.len() / 4
    }

    fn string(self, index: usize) -> &'a str {
        let bytes = self.bytes.get(index * 4..).unwrap_or_default();
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        str::from_utf8(text).unwrap_or_default()
    }
}

impl<'a> Module<'a> {
    pub(super) fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (bytes, mut rest) = bytes.split_at_checked(HEADER_BYTES)?;
        let mut module = Self {
            header: Instruction { opcode: 0, bytes },
            declarations: Vec::new(),
            code: Vec::new(),
        };
        let mut section = &mut module.declarations;
        let mut code = Some(&mut module.code);
        while let &[a, b, c, d, ..] = rest {
            let (opcode, words) = (a as u32 | (b as u32) << 8, c as usize | (d as usize) << 8);
            if words == 0 {
                return None;
            }
            if opcode == OP_FUNCTION {
                section = code.take().unwrap_or(section);
            }
            let (bytes, after) = rest.split_at_checked(words * 4)?;
            section.push(Instruction { opcode, bytes });
            rest = after;
        }
        (bytes.starts_with(MAGIC) && rest.is_empty()).then_some(module)
    }

    pub(super) fn version(&self) -> Version {
        let [_, minor, major, _] = self.header.word(1).to_le_bytes();
        Version::new(major.into(), minor.into())
    }

    /// The extensions of OpenCL that its instructions need.
    pub(super) fn needs(&self) -> Vec<&'static str> {
        let mut needs = Vec::new();
        for declaration in &self.declarations {
            match declaration.opcode {
                OP_CAPABILITY if declaration.word(1) == CAPABILITY_FLOAT64 => {
                    needs.push("cl_khr_fp64")
                }
                OP_EXTENSION => {
                    let row = SPIRV_EXTENSIONS
                        .iter()
                        .find(|it| it.0 == declaration.string(1));
                    needs.extend(row.map(|it| it.2));
                }
                _ => {}
            }
        }
        needs
    }

    fn declared(&self, opcode: u32) -> Vec<Instruction<'a>> {
        with_opcode(&self.declarations, opcode)
    }
}

fn with_opcode<'a>(section: &[Instruction<'a>], opcode: u32) -> Vec<Instruction<'a>> {
    let found = section.iter().filter(|found| found.opcode == opcode);
    found.copied().collect()
}
