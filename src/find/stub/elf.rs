//! An ELF shared object that has a soname and unversioned symbols.
//!
//! It has sections, which linkers read, and no segments, so nothing can load it by mistake.

use super::add_string;
use crate::find::target::BuildTarget;
use object::elf::{self, Ident};
use object::{Endianness, U16, U32, U64, bytes_of, bytes_of_slice};

/// In the order of their headers, which follow the null one.
const SECTIONS: [&str; 5] = [".text", ".dynsym", ".dynstr", ".dynamic", ".shstrtab"];
const TEXT: u16 = 1;
const DYNSTR: u32 = 3;
/// Every section starts at a multiple of this, and every function has this many bytes.
const ALIGN: usize = 8;

pub(super) fn shared_object(target: &BuildTarget, soname: &str, functions: &[&str]) -> Vec<u8> {
    match target.bits() {
        64 => write_64(target, soname, functions),
        _ => write_32(target, soname, functions),
    }
}

/// The structs of the two classes have the same fields, but no trait through which to set them.
macro_rules! writer {
    ($name:ident, $class:ident, $Word:ident, $Header:ident, $Section:ident, $Sym:ident, $Dyn:ident) => {
        fn $name(target: &BuildTarget, soname: &str, functions: &[&str]) -> Vec<u8> {
            let endian = target.arch.endian;
            let half = |value: usize| U16::new(endian, value as u16);
            let int = |value: u32| U32::new(endian, value);
            let word = |value: usize| $Word::new(endian, value as _);
            let header_size = size_of::<elf::$Header<Endianness>>();
            let text_address = header_size.next_multiple_of(ALIGN);

            let mut strings = vec![0];
            let dynamic = [
                (elf::DT_SONAME, add_string(&mut strings, soname)),
                (elf::DT_NULL, 0),
            ]
            .map(|(tag, value)| elf::$Dyn {
                d_tag: word(tag as usize),
                d_val: word(value as usize),
            });
            let mut symbols = vec![elf::$Sym::default()];
            for (index, function) in functions.iter().enumerate() {
                symbols.push(elf::$Sym {
                    st_name: int(add_string(&mut strings, function)),
                    st_info: (elf::STB_GLOBAL << 4) | elf::STT_FUNC,
                    st_other: elf::STV_DEFAULT,
                    st_shndx: half(TEXT.into()),
                    st_value: word(text_address + index * ALIGN),
                    st_size: word(ALIGN),
                });
            }
            let mut names = vec![0];
            let name_offsets = SECTIONS.map(|name| add_string(&mut names, name));
            let text = vec![0; functions.len() * ALIGN];
            // Type, flags, content, and the size of one entry.
            let sections: [(u32, u32, &[u8], usize); 5] = [
                (
                    elf::SHT_PROGBITS,
                    elf::SHF_ALLOC | elf::SHF_EXECINSTR,
                    &text,
                    0,
                ),
                (
                    elf::SHT_DYNSYM,
                    elf::SHF_ALLOC,
                    bytes_of_slice(&symbols),
                    size_of_val(&symbols[0]),
                ),
                (elf::SHT_STRTAB, elf::SHF_ALLOC, &strings, 0),
                (
                    elf::SHT_DYNAMIC,
                    elf::SHF_ALLOC,
                    bytes_of_slice(&dynamic),
                    size_of_val(&dynamic[0]),
                ),
                (elf::SHT_STRTAB, 0, &names, 0),
            ];

            let section_size = size_of::<elf::$Section<Endianness>>();
            let mut file = vec![0; text_address];
            let mut table = vec![0; section_size];
            for ((kind, flags, content, entry_size), name) in sections.into_iter().zip(name_offsets)
            {
                table.extend(bytes_of(&elf::$Section {
                    sh_name: int(name),
                    sh_type: int(kind),
                    sh_flags: word(flags as usize),
                    sh_addr: word(if flags == 0 { 0 } else { file.len() }),
                    sh_offset: word(file.len()),
                    sh_size: word(content.len()),
                    sh_link: int(if entry_size == 0 { 0 } else { DYNSTR }),
                    // The index of the first symbol that is not local.
                    sh_info: int(u32::from(kind == elf::SHT_DYNSYM)),
                    sh_addralign: word(ALIGN),
                    sh_entsize: word(entry_size),
                }));
                file.extend(content);
                file.resize(file.len().next_multiple_of(ALIGN), 0);
            }
            let header = elf::$Header {
                e_ident: ident(elf::$class, endian),
                e_type: half(elf::ET_DYN.into()),
                e_machine: half(target.arch.elf_machine.into()),
                e_version: int(elf::EV_CURRENT.into()),
                e_entry: word(0),
                e_phoff: word(0),
                e_shoff: word(file.len()),
                e_flags: int(target.arch.elf_flags),
                e_ehsize: half(header_size),
                e_phentsize: half(0),
                e_phnum: half(0),
                e_shentsize: half(section_size),
                e_shnum: half(SECTIONS.len() + 1),
                e_shstrndx: half(SECTIONS.len()),
            };
            file[..header_size].copy_from_slice(bytes_of(&header));
            file.extend(table);
            file
        }
    };
}

writer! { write_32, ELFCLASS32, U32, FileHeader32, SectionHeader32, Sym32, Dyn32 }
writer! { write_64, ELFCLASS64, U64, FileHeader64, SectionHeader64, Sym64, Dyn64 }

fn ident(class: u8, endian: Endianness) -> Ident {
    Ident {
        magic: elf::ELFMAG,
        class,
        data: match endian {
            Endianness::Little => elf::ELFDATA2LSB,
            Endianness::Big => elf::ELFDATA2MSB,
        },
        version: elf::EV_CURRENT,
        os_abi: elf::ELFOSABI_NONE,
        abi_version: 0,
        padding: [0; 7],
    }
}
