//! Judging a library by its content.

use super::target::BuildTarget;
use crate::{drivers::Driver, interface::Version, sys::System, sys::paths::file_name};
use object::read::archive::ArchiveFile;
use object::read::coff::ImportFile;
use object::read::elf::{Dyn, ElfFile, FileHeader};
use object::read::macho::{FatArch, MachOFatFile32};
use object::{Architecture, BinaryFormat, File, Object, ObjectKind, ObjectSymbol};
use std::path::{Path, PathBuf};
use std::{collections::BTreeSet, fmt, fs};

/// Each version of OpenCL, and a function that came with it.
pub(super) const VERSIONS: [(Version, &str); 8] = [
    (Version::new(1, 0), "clGetPlatformIDs"),
    (Version::new(1, 1), "clCreateSubBuffer"),
    (Version::new(1, 2), "clCreateImage"),
    (Version::new(2, 0), "clCreateCommandQueueWithProperties"),
    (Version::new(2, 1), "clCreateProgramWithIL"),
    (Version::new(2, 2), "clSetProgramSpecializationConstant"),
    (Version::new(3, 0), "clCreateBufferWithProperties"),
    (Version::new(3, 1), "clGetKernelSuggestedLocalWorkSize"),
];

/// Apple's OpenCL ended here.
pub(super) const FRAMEWORK_VERSION: Version = Version::new(1, 2);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Shared,
    Import,
    Static,
    Framework,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Shared => "shared library",
            Self::Import => "import library",
            Self::Static => "static library",
            Self::Framework => "framework",
        })
    }
}

/// A library that serves the target.
pub(super) struct Library {
    pub(super) path: PathBuf,
    pub(super) kind: Kind,
    pub(super) version: Version,
    /// The name that a program records, to open it at run time.
    pub(super) soname: Option<String>,
    pub(super) functions: BTreeSet<String>,
}

/// Why a file does not serve.
pub(super) enum Unfit {
    /// It is the driver of this vendor.
    Driver(&'static str),
    /// It is built for another machine.
    Foreign(String),
    Other(String),
}

impl fmt::Display for Unfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Driver(vendor) => write!(f, "it is {vendor}'s driver, not a loader"),
            Self::Foreign(why) | Self::Other(why) => f.write_str(why),
        }
    }
}

impl Library {
    pub(super) fn judge(path: &Path, target: &BuildTarget) -> Result<Self, Unfit> {
        let name = file_name(path);
        if name.ends_with(".framework") && target.system == System::Apple && path.is_dir() {
            return Ok(Self::framework(path));
        }
        if let Some(vendor) =
            Driver::vendor_of(&file_name(&path.canonicalize().unwrap_or_default()))
        {
            return Err(Unfit::Driver(vendor));
        }
        check_folder(path, target)?;
        if !path.is_file() {
            return Err(Unfit::Other("it is not a file".to_owned()));
        }
        let bytes =
            fs::read(path).map_err(|cause| Unfit::Other(format!("it cannot be read: {cause}")))?;
        let mut library = Self {
            path: path.to_owned(),
            kind: Kind::Shared,
            version: VERSIONS[0].0,
            soname: None,
            functions: BTreeSet::new(),
        };
        let bytes = slice_for(&bytes, target);
        match ArchiveFile::parse(bytes) {
            Ok(archive) => library.read_archive(&archive, bytes, target)?,
            Err(_) => library.read_shared(bytes, target)?,
        }
        library.check_role(&name, target)?;
        library.version = library.version_shown();
        Ok(library)
    }

    /// An SDK describes the framework in a text file, and macOS itself has it in a cache.
    fn framework(folder: &Path) -> Self {
        let mut files = ["OpenCL.tbd", "OpenCL"]
            .into_iter()
            .map(|name| folder.join(name));
        Self {
            path: files
                .find(|file| file.exists())
                .unwrap_or_else(|| folder.to_owned()),
            kind: Kind::Framework,
            version: FRAMEWORK_VERSION,
            soname: None,
            functions: BTreeSet::new(),
        }
    }

    fn read_shared(&mut self, bytes: &[u8], target: &BuildTarget) -> Result<(), Unfit> {
        let damaged = |_| Unfit::Other("it is not a library, or is damaged".to_owned());
        let file = File::parse(bytes).map_err(damaged)?;
        check_machine(file.format(), file.architecture(), target)?;
        if file.kind() != ObjectKind::Dynamic {
            return Err(Unfit::Other("it is not a shared library".to_owned()));
        }
        self.soname = match &file {
            File::Elf32(elf) => soname(elf),
            File::Elf64(elf) => soname(elf),
            _ => None,
        };
        if target.is_elf() {
            self.add_defined(file.dynamic_symbols());
        } else {
            for export in file.exports().map_err(damaged)? {
                self.add(export.name());
            }
        }
        Ok(())
    }

    fn read_archive(
        &mut self,
        archive: &ArchiveFile<'_>,
        bytes: &[u8],
        target: &BuildTarget,
    ) -> Result<(), Unfit> {
        self.kind = Kind::Static;
        for member in archive.members() {
            let member = member.and_then(|member| member.data(bytes));
            let member = member.map_err(|_| Unfit::Other("it is a damaged archive".to_owned()))?;
            if let Ok(import) = ImportFile::parse(member) {
                check_machine(BinaryFormat::Coff, import.architecture(), target)?;
                self.kind = Kind::Import;
                self.add(import.symbol());
            } else if let Ok(object) = File::parse(member) {
                check_machine(object.format(), object.architecture(), target)?;
                self.add_defined(object.symbols());
            }
        }
        // Objects that wait for link-time optimisation show their names only in the index.
        if let Ok(Some(index)) = archive.symbols() {
            index
                .map_while(Result::ok)
                .for_each(|symbol| self.add(symbol.name()));
        }
        Ok(())
    }

    fn add_defined(&mut self, symbols: object::SymbolIterator<'_, '_>) {
        for symbol in symbols.filter(|symbol| symbol.is_global() && !symbol.is_undefined()) {
            self.add(symbol.name_bytes().unwrap_or_default());
        }
    }

    /// Takes note of a symbol, which may be decorated as in `__imp__clFlush@4`.
    fn add(&mut self, symbol: &[u8]) {
        let symbol = String::from_utf8_lossy(symbol);
        let imported = symbol.strip_prefix("__imp_");
        let name = imported.unwrap_or(&symbol).trim_start_matches('_');
        let name = name.split('@').next().unwrap_or(name);
        if matches!(name.as_bytes(), [b'c', b'l', b'A'..=b'Z', ..]) {
            self.functions.insert(name.to_owned());
            // GNU's import libraries are made of ordinary objects.
            if imported.is_some() {
                self.kind = Kind::Import;
            }
        }
    }

    fn check_role(&self, name: &str, target: &BuildTarget) -> Result<(), Unfit> {
        let own_name = self.soname.as_deref().unwrap_or(name);
        if let Some(vendor) = Driver::vendor_of(own_name) {
            return Err(Unfit::Driver(vendor));
        }
        let lower = own_name.to_lowercase();
        // On many boards one library is both the driver and what programs link to.
        let is_linked_to = ["libopencl.", "opencl.", "mali", "alteracl"]
            .iter()
            .any(|part| lower.contains(part));
        let has_api = self.functions.contains(VERSIONS[0].1);
        if self.functions.contains("clIcdGetPlatformIDsKHR") && !(has_api && is_linked_to) {
            return Err(Unfit::Driver("a vendor"));
        }
        if !has_api {
            return Err(Unfit::Other(format!(
                "it does not export {}",
                VERSIONS[0].1
            )));
        }
        let windows_code = self.kind == Kind::Static && target.system == System::Windows;
        if windows_code && lower.ends_with(".lib") != target.is_msvc() {
            return Err(Unfit::Other(
                "it is a static library of another toolchain".to_owned(),
            ));
        }
        Ok(())
    }

    /// The last version before the first gap, since a program may use all that came before it.
    fn version_shown(&self) -> Version {
        let has = |(_, function): &&(Version, &str)| self.functions.contains(*function);
        let (early, late) = VERSIONS.split_at(2);
        let shown = early.iter().filter(has).chain(late.iter().take_while(has));
        shown.last().map_or(VERSIONS[0].0, |(version, _)| *version)
    }
}

/// The target's part of one of Apple's universal files, or else all of `bytes`.
fn slice_for<'a>(bytes: &'a [u8], target: &BuildTarget) -> &'a [u8] {
    let slices = MachOFatFile32::parse(bytes).map_or(&[][..], |fat| fat.arches());
    let own = slices
        .iter()
        .find(|slice| slice.architecture() == target.arch.kind);
    own.or(slices.first())
        .and_then(|slice| slice.data(bytes).ok())
        .unwrap_or(bytes)
}

/// Content does not tell glibc's libraries from musl's or Android's, but their folders do.
fn check_folder(library: &Path, target: &BuildTarget) -> Result<(), Unfit> {
    for folder in library.ancestors().skip(1).take(2).map(file_name) {
        let abi = folder.split_once("-linux-").map_or("", |(_, abi)| abi);
        let names_libc = ["gnu", "musl", "android"]
            .iter()
            .any(|libc| abi.starts_with(libc));
        if names_libc && !abi.contains('-') && abi != target.abi {
            return Err(Unfit::Foreign(format!("it belongs to {folder}")));
        }
    }
    Ok(())
}

fn check_machine(
    format: BinaryFormat,
    arch: Architecture,
    target: &BuildTarget,
) -> Result<(), Unfit> {
    let fits = match target.system {
        System::Windows => matches!(format, BinaryFormat::Coff | BinaryFormat::Pe),
        System::Apple => format == BinaryFormat::MachO,
        _ => format == BinaryFormat::Elf,
    };
    let wanted = target.arch.kind;
    if !fits {
        Err(Unfit::Foreign(format!(
            "its format, {format:?}, is another system's"
        )))
    } else if arch != wanted {
        let name = |arch| format!("{arch:?}").to_lowercase();
        Err(Unfit::Foreign(format!(
            "its architecture is {}, not {}",
            name(arch),
            name(wanted)
        )))
    } else {
        Ok(())
    }
}

fn soname<Elf: FileHeader>(file: &ElfFile<'_, Elf>) -> Option<String> {
    let (endian, data, sections) = (file.endian(), file.data(), file.elf_section_table());
    let (entries, strings) = sections.dynamic(endian, data).ok()??;
    let strings = sections.strings(endian, data, strings).ok()?;
    let entry = entries
        .iter()
        .find(|entry| entry.tag32(endian) == Some(object::elf::DT_SONAME))?;
    Some(String::from_utf8_lossy(entry.string(endian, strings).ok()?).into_owned())
}
