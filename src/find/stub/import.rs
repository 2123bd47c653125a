//! A Windows import library, in the short form that the linkers of MSVC, LLVM and GNU all read.
//!
//! It holds a record for each function, and three objects from which a linker makes the DLL's
//! entry in the import directory and the ends of its tables.

use super::{Export, add_string};
use crate::error::{Error, Result};
use crate::find::target::BuildTarget;
use object::{Architecture, LittleEndian as LE, U16, U16Bytes, U32, U32Bytes, bytes_of, pe};
use std::io;

/// A member of the archive, and the symbols that it defines.
struct Member {
    bytes: Vec<u8>,
    symbols: Vec<String>,
}

struct Section<'a> {
    name: &'a [u8; 8],
    content: &'a [u8],
    align: u32,
    /// The offset of an address in the content, and the index of its symbol.
    relocations: &'a [(u32, u32)],
}

/// The name, the number of the section that defines it or 0, and the storage class.
type Symbol<'a> = (&'a str, u16, u8);

struct Machine {
    id: u16,
    /// The relocation that gives an address relative to the image.
    relocation: u16,
    pointer_size: usize,
}

pub(super) fn library(target: &BuildTarget, dll: &str, exports: &[Export]) -> Result<Vec<u8>> {
    let (id, relocation) = match target.arch.kind {
        Architecture::X86_64 => (pe::IMAGE_FILE_MACHINE_AMD64, pe::IMAGE_REL_AMD64_ADDR32NB),
        Architecture::I386 => (pe::IMAGE_FILE_MACHINE_I386, pe::IMAGE_REL_I386_DIR32NB),
        Architecture::Aarch64 => (pe::IMAGE_FILE_MACHINE_ARM64, pe::IMAGE_REL_ARM64_ADDR32NB),
        _ => {
            let message = format!(
                "clforge cannot write an import library for {}",
                target.triple
            );
            return Err(Error::config(message).help("set CLFORGE_LIBRARY to one"));
        }
    };
    let machine = Machine {
        id,
        relocation,
        pointer_size: target.bits() as usize / 8,
    };
    let mut members = Vec::from(machine.descriptors(dll));
    members.extend(exports.iter().map(|export| machine.import(dll, *export)));
    Ok(archive(dll, &members).expect("writing to memory cannot fail"))
}

impl Machine {
    fn import(&self, dll: &str, Export { name, stack, .. }: Export) -> Member {
        // On x86 the linker sees the `stdcall` name, and the DLL exports the plain one.
        let (symbol, name_type) = match self.id {
            pe::IMAGE_FILE_MACHINE_I386 => (
                format!("_{name}@{stack}"),
                pe::IMPORT_OBJECT_NAME_UNDECORATE,
            ),
            _ => (name.to_owned(), pe::IMPORT_OBJECT_NAME),
        };
        let names = format!("{symbol}\0{dll}\0");
        let header = pe::ImportObjectHeader {
            sig1: U16::new(LE, pe::IMAGE_FILE_MACHINE_UNKNOWN),
            sig2: U16::new(LE, pe::IMPORT_OBJECT_HDR_SIG2),
            version: U16::default(),
            machine: U16::new(LE, self.id),
            time_date_stamp: U32::default(),
            size_of_data: U32::new(LE, names.len() as u32),
            ordinal_or_hint: U16::default(),
            name_type: U16::new(
                LE,
                (name_type << pe::IMPORT_OBJECT_NAME_SHIFT) | pe::IMPORT_OBJECT_CODE,
            ),
        };
        Member {
            bytes: [bytes_of(&header), names.as_bytes()].concat(),
            symbols: vec![format!("__imp_{symbol}"), symbol],
        }
    }

    fn descriptors(&self, dll: &str) -> [Member; 3] {
        use pe::{IMAGE_SYM_CLASS_EXTERNAL as EXTERNAL, IMAGE_SYM_CLASS_SECTION as SECTION};
        let stem = dll.trim_end_matches(".dll");
        let descriptor = format!("__IMPORT_DESCRIPTOR_{stem}");
        let last_descriptor = "__NULL_IMPORT_DESCRIPTOR";
        let last_thunk = format!("\x7f{stem}_NULL_THUNK_DATA");
        let entry = [0; size_of::<pe::ImageImportDescriptor>()];
        let section = |name, content, align| Section {
            name,
            content,
            align,
            relocations: &[],
        };

        let name = format!("{dll}\0");
        let own = [
            // The entry points to the DLL's name, to its table of names and to that of addresses.
            Section {
                relocations: &[(12, 2), (0, 3), (16, 4)],
                ..section(b".idata$2", &entry, pe::IMAGE_SCN_ALIGN_4BYTES)
            },
            section(b".idata$6", name.as_bytes(), pe::IMAGE_SCN_ALIGN_2BYTES),
        ];
        let own_symbols = [
            (&*descriptor, 1, EXTERNAL),
            (".idata$2", 1, SECTION),
            (".idata$6", 2, pe::IMAGE_SYM_CLASS_STATIC),
            (".idata$4", 0, SECTION),
            (".idata$5", 0, SECTION),
            (last_descriptor, 0, EXTERNAL),
            (&last_thunk, 0, EXTERNAL),
        ];
        let directory_end = [section(b".idata$3", &entry, pe::IMAGE_SCN_ALIGN_4BYTES)];
        let align = if self.pointer_size == 8 {
            pe::IMAGE_SCN_ALIGN_8BYTES
        } else {
            pe::IMAGE_SCN_ALIGN_4BYTES
        };
        let table_ends = [b".idata$5", b".idata$4"]
            .map(|name| section(name, &entry[..self.pointer_size], align));
        [
            self.object(&own, &own_symbols),
            self.object(&directory_end, &[(last_descriptor, 1, EXTERNAL)]),
            self.object(&table_ends, &[(&last_thunk, 1, EXTERNAL)]),
        ]
    }

    /// A COFF object of writable data, which defines the first of its symbols for others.
    fn object(&self, sections: &[Section<'_>], symbols: &[Symbol<'_>]) -> Member {
        let start =
            size_of::<pe::ImageFileHeader>() + sections.len() * size_of::<pe::ImageSectionHeader>();
        let (mut table, mut body) = (Vec::new(), Vec::<u8>::new());
        for section in sections {
            let content_at = (start + body.len()) as u32;
            body.extend(section.content);
            let relocations_at = if section.relocations.is_empty() {
                0
            } else {
                start + body.len()
            };
            for &(offset, symbol) in section.relocations {
                body.extend(bytes_of(&pe::ImageRelocation {
                    virtual_address: U32Bytes::new(LE, offset),
                    symbol_table_index: U32Bytes::new(LE, symbol),
                    typ: U16Bytes::new(LE, self.relocation),
                }));
            }
            let flags = pe::IMAGE_SCN_CNT_INITIALIZED_DATA
                | pe::IMAGE_SCN_MEM_READ
                | pe::IMAGE_SCN_MEM_WRITE;
            table.extend(bytes_of(&pe::ImageSectionHeader {
                name: *section.name,
                size_of_raw_data: U32::new(LE, section.content.len() as u32),
                pointer_to_raw_data: U32::new(LE, content_at),
                pointer_to_relocations: U32::new(LE, relocations_at as u32),
                number_of_relocations: U16::new(LE, section.relocations.len() as u16),
                characteristics: U32::new(LE, flags | section.align),
                ..Default::default()
            }));
        }
        let header = pe::ImageFileHeader {
            machine: U16::new(LE, self.id),
            number_of_sections: U16::new(LE, sections.len() as u16),
            time_date_stamp: U32::default(),
            pointer_to_symbol_table: U32::new(LE, (start + body.len()) as u32),
            number_of_symbols: U32::new(LE, symbols.len() as u32),
            size_of_optional_header: U16::default(),
            characteristics: U16::new(
                LE,
                if self.pointer_size == 4 {
                    pe::IMAGE_FILE_32BIT_MACHINE
                } else {
                    0
                },
            ),
        };
        Member {
            bytes: [bytes_of(&header), &table, &body, &symbol_table(symbols)].concat(),
            symbols: vec![symbols[0].0.to_owned()],
        }
    }
}

/// The symbols, and after them the names that do not fit in one.
fn symbol_table(symbols: &[Symbol<'_>]) -> Vec<u8> {
    let (mut table, mut strings) = (Vec::new(), vec![0; 4]);
    for &(name, section, storage_class) in symbols {
        let long = |_| (u64::from(add_string(&mut strings, name)) << 32).to_le_bytes();
        table.extend(bytes_of(&pe::ImageSymbol {
            name: name.as_bytes().try_into().unwrap_or_else(long),
            value: U32Bytes::default(),
            section_number: U16Bytes::new(LE, section),
            typ: U16Bytes::default(),
            storage_class,
            number_of_aux_symbols: 0,
        }));
    }
    let size = strings.len() as u32;
    strings[..4].copy_from_slice(&size.to_le_bytes());
    [table, strings].concat()
}

/// The members, after an index of their symbols.
fn archive(dll: &str, members: &[Member]) -> io::Result<Vec<u8>> {
    let span = |size: usize| size_of::<object::archive::Header>() + size.next_multiple_of(2);
    let symbols: Vec<_> = members.iter().flat_map(|member| &member.symbols).collect();
    let mut names = Vec::new();
    for symbol in &symbols {
        add_string(&mut names, symbol);
    }
    let mut index = (symbols.len() as u32).to_be_bytes().to_vec();
    let mut offset = object::archive::MAGIC.len() + span(4 + 4 * symbols.len() + names.len());
    for member in members {
        index.extend((offset as u32).to_be_bytes().repeat(member.symbols.len()));
        offset += span(member.bytes.len());
    }
    index.extend(names);

    let mut archive = ar::Builder::new(Vec::new());
    archive.append(&ar::Header::new("/".into(), index.len() as u64), &*index)?;
    for Member { bytes, .. } in members {
        // GNU's linker knows an import library by members that are named after the DLL.
        archive.append(
            &ar::Header::new(format!("{dll}/").into(), bytes.len() as u64),
            &**bytes,
        )?;
    }
    archive.into_inner()
}
