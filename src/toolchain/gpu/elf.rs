//! The little of 64-bit, little-endian ELF that is needed of GPUs' binaries.

use std::ops::Range;

const SYMBOL_LEN: usize = 24;
const SECTION_HEADER_LEN: usize = 64;

fn number(bytes: &[u8], offset: usize, width: usize) -> Option<usize> {
    let mut digits = [0; 8];
    digits[..width].copy_from_slice(bytes.get(offset..)?.get(..width)?);
    u64::from_le_bytes(digits).try_into().ok()
}

fn string(table: &[u8], offset: usize) -> Option<&str> {
    std::ffi::CStr::from_bytes_until_nul(table.get(offset..)?)
        .ok()?
        .to_str()
        .ok()
}

/// The content of the first section of this name.
pub(super) fn section<'a>(file: &'a [u8], name: &str) -> Option<&'a [u8]> {
    file.get(place(file, name)?)
}

fn place(file: &[u8], name: &str) -> Option<Range<usize>> {
    file.strip_prefix(b"\x7fELF\x02\x01")?;
    let headers = file
        .get(number(file, 0x28, 8)?..)?
        .chunks_exact(SECTION_HEADER_LEN);
    let mut headers = headers.take(number(file, 0x3c, 2)?);
    let range = |header| {
        let start = number(header, 0x18, 8)?;
        Some(start..start.checked_add(number(header, 0x20, 8)?)?)
    };
    let names = file.get(range(headers.clone().nth(number(file, 0x3e, 2)?)?)?)?;
    range(headers.find(|it| number(it, 0, 4).and_then(|at| string(names, at)) == Some(name))?)
}

/// Each symbol's record, with the place of its name in the file and that name.
fn symbols(file: &[u8]) -> Vec<(&[u8], usize, &str)> {
    let names = place(file, ".strtab").unwrap_or_default();
    let mut symbols = Vec::new();
    for record in section(file, ".symtab")
        .unwrap_or_default()
        .chunks_exact(SYMBOL_LEN)
    {
        let at = names.start + number(record, 0, 4).unwrap_or(0);
        symbols.extend(
            string(file, at)
                .filter(|it| !it.is_empty())
                .map(|it| (record, at, it)),
        );
    }
    symbols
}

/// The symbols that the file uses and does not define.
pub(super) fn undefined_symbols(file: &[u8]) -> Vec<&str> {
    let undefined = symbols(file)
        .into_iter()
        .filter(|it| number(it.0, 6, 2) == Some(0));
    undefined.map(|it| it.2).collect()
}

/// Gives numbers for names to functions' own variables, which clang calls `FUNCTION.NAME`.
pub(super) fn hide_local_names(file: &mut [u8]) {
    const OBJECT: u8 = 1;
    let mut names = Vec::new();
    for (record, at, name) in symbols(file) {
        if record[4] & 0xf == OBJECT && name.contains('.') {
            names.push(at..at + name.len());
        }
    }
    for (index, name) in names.into_iter().enumerate() {
        let number = format!(".{index:x}");
        if number.len() <= name.len() {
            file[name.clone()].fill(0);
            file[name][..number.len()].copy_from_slice(number.as_bytes());
        }
    }
}
