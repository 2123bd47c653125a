//! The metadata of an AMD code object: an ELF note that holds MessagePack.

use super::kernels::{CompiledArg, CompiledKernel};
use crate::error::{Error, ErrorKind, Result};
use crate::sys::text::after;

/// The note's type and its owner's name, which come just before its content.
const NOTE: &[u8] = b"\x20\0\0\0AMDGPU\0\0";
const ELF_HEADER_LEN: usize = 64;

/// The values that LLVM writes there. A map is a list of keys and values in turn.
enum Value<'a> {
    Number(u64),
    Text(&'a str),
    List(Vec<Value<'a>>),
}

/// The same bytes, if they start with an ELF header.
pub(super) fn elf(bytes: Vec<u8>) -> Result<Vec<u8>> {
    let is_elf = bytes.starts_with(b"\x7fELF") && bytes.len() >= ELF_HEADER_LEN;
    is_elf.then_some(bytes).ok_or_else(unreadable)
}

pub(super) fn kernels(object: &[u8]) -> Result<Vec<CompiledKernel>> {
    let notes = super::elf::section(object, ".note").unwrap_or_default();
    let metadata = after(notes, NOTE).and_then(|mut note| Value::read(&mut note));
    let metadata = metadata.ok_or_else(unreadable)?;
    let kernels = metadata.list("amdhsa.kernels").iter().map(kernel);
    kernels.collect::<Option<_>>().ok_or_else(unreadable)
}

fn kernel(map: &Value<'_>) -> Option<CompiledKernel> {
    let mut args = Vec::new();
    for arg in map.list(".args") {
        let kind = arg.text(".value_kind")?;
        // The runtime gives these itself.
        if !kind.starts_with("hidden_") {
            args.push(CompiledArg {
                is_value: kind == "by_value",
                size: arg.number(".size")?,
                offset: Some(arg.number(".offset")?),
            });
        }
    }
    Some(CompiledKernel {
        name: map.text(".name")?.to_owned(),
        args: Some(args),
        registers: map.number(".vgpr_count"),
        spill_bytes: map
            .number(".vgpr_spill_count")
            .map(|registers| registers * 4),
        local_bytes: map.number(".group_segment_fixed_size")?,
        private_bytes: map.number(".private_segment_fixed_size")?,
    })
}

fn unreadable() -> Error {
    Error::new(
        ErrorKind::Compile,
        "the tools did not make an AMD code object",
    )
}

impl<'a> Value<'a> {
    fn read(input: &mut &'a [u8]) -> Option<Self> {
        let tag = *input.split_off_first()?;
        let mut number = |width: usize| {
            let digits = input.split_off(..width)?.iter();
            Some(digits.fold(0, |sum, &digit| sum << 8 | u64::from(digit)))
        };
        let (is_text, length) = match tag {
            ..0x80 => return Some(Self::Number(tag.into())),
            0xc2 | 0xc3 => return Some(Self::Number((tag & 1).into())),
            0xcc..=0xcf => return Some(Self::Number(number(1 << (tag - 0xcc))?)),
            0x80..0x90 => (false, u64::from(tag & 0xf) * 2),
            0xde | 0xdf => (false, number(2 << (tag - 0xde))? * 2),
            0x90..0xa0 => (false, (tag & 0xf).into()),
            0xdc | 0xdd => (false, number(2 << (tag - 0xdc))?),
            0xa0..0xc0 => (true, (tag & 0x1f).into()),
            0xd9..=0xdb => (true, number(1 << (tag - 0xd9))?),
            _ => return None,
        };
        if is_text {
            // The format strings of `printf` are here too, and may be any bytes.
            let bytes = input.split_off(..usize::try_from(length).ok()?)?;
            return Some(Self::Text(str::from_utf8(bytes).unwrap_or_default()));
        }
        let mut items = Vec::new();
        for _ in 0..length {
            items.push(Self::read(input)?);
        }
        Some(Self::List(items))
    }

    fn get(&self, key: &str) -> Option<&Self> {
        let Self::List(items) = self else {
            return None;
        };
        let is_key = |pair: &&[Self]| matches!(pair[0], Self::Text(text) if text == key);
        items.chunks(2).find(is_key)?.get(1)
    }

    fn number(&self, key: &str) -> Option<u64> {
        match self.get(key)? {
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        match self.get(key)? {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    fn list(&self, key: &str) -> &[Self] {
        match self.get(key) {
            Some(Self::List(items)) => items,
            _ => &[],
        }
    }
}
