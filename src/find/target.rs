//! The machine that a build is for.

use crate::error::{Error, Result};
use crate::sys::{Env, System};
use object::{Architecture, Endianness, elf};

/// A processor family.
pub(super) struct Arch {
    /// How its target triples start.
    starts: &'static [&'static str],
    /// Its name in the folders of a multiarch system.
    multiarch: &'static str,
    pub(super) kind: Architecture,
    pub(super) endian: Endianness,
    pub(super) elf_machine: u16,
    /// Linkers refuse a library whose flags name another calling convention.
    pub(super) elf_flags: u32,
}

const fn arch(
    starts: &'static [&'static str],
    multiarch: &'static str,
    kind: Architecture,
    elf_machine: u16,
) -> Arch {
    Arch {
        starts,
        multiarch,
        kind,
        endian: Endianness::Little,
        elf_machine,
        elf_flags: 0,
    }
}

#[rustfmt::skip]
const ARCHES: &[Arch] = &[
    arch(&["x86_64"], "x86_64", Architecture::X86_64, elf::EM_X86_64),
    arch(&["i386", "i586", "i686"], "i386", Architecture::I386, elf::EM_386),
    arch(&["aarch64-", "arm64e-"], "aarch64", Architecture::Aarch64, elf::EM_AARCH64),
    Arch {
        elf_flags: elf::EF_ARM_EABI_VER5,
        ..arch(&["arm-", "armv", "thumbv"], "arm", Architecture::Arm, elf::EM_ARM)
    },
    Arch {
        elf_flags: elf::EF_RISCV_RVC | elf::EF_RISCV_FLOAT_ABI_DOUBLE,
        ..arch(&["riscv64"], "riscv64", Architecture::Riscv64, elf::EM_RISCV)
    },
    Arch {
        elf_flags: elf::EF_LARCH_ABI_DOUBLE_FLOAT | elf::EF_LARCH_OBJABI_V1,
        ..arch(&["loongarch64"], "loongarch64", Architecture::LoongArch64, elf::EM_LOONGARCH)
    },
    arch(&["powerpc64le"], "powerpc64le", Architecture::PowerPc64, elf::EM_PPC64),
    Arch {
        endian: Endianness::Big,
        ..arch(&["powerpc64"], "powerpc64", Architecture::PowerPc64, elf::EM_PPC64)
    },
    Arch {
        endian: Endianness::Big,
        ..arch(&["s390x"], "s390x", Architecture::S390x, elf::EM_S390)
    },
];

/// A part of a triple, and the system that it shows. The first match counts.
const SYSTEMS: [(&str, System); 7] = [
    ("-android", System::Android),
    ("-linux", System::Linux),
    ("-windows", System::Windows),
    ("-apple-darwin", System::Apple),
    ("bsd", System::Bsd),
    ("-dragonfly", System::Bsd),
    ("-illumos", System::Bsd),
];

#[derive(Clone)]
pub(super) struct BuildTarget {
    pub(super) triple: String,
    pub(super) system: System,
    pub(super) arch: &'static Arch,
    /// The triple's last part, such as `gnueabihf`, `musl` or `msvc`.
    pub(super) abi: String,
    /// Whether the C library is linked statically, as `crt-static` asks.
    pub(super) has_static_runtime: bool,
    /// The triplet that the user chose for vcpkg.
    vcpkg_triplet: Option<String>,
    /// Whether the user prefers vcpkg's DLLs.
    vcpkg_dynamic: bool,
}

impl BuildTarget {
    pub(super) fn parse(triple: &str) -> Result<Self> {
        let arch = ARCHES
            .iter()
            .find(|arch| arch.starts.iter().any(|start| triple.starts_with(start)));
        let system = SYSTEMS.iter().find(|(part, _)| triple.contains(part));
        let plain = triple
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let (Some(arch), Some(&(_, system)), true) = (arch, system, plain) else {
            let message = format!("clforge knows of no OpenCL for the target {triple:?}");
            return Err(Error::config(message).help(
                "name a Rust target for Linux, Windows, macOS, Android or a BSD, \
                 such as `x86_64-pc-windows-msvc`",
            ));
        };
        let abi = match triple.rsplit('-').next() {
            // Yocto's triples end at the system.
            Some("linux") | None => "gnu",
            Some(last) => last,
        };
        Ok(Self {
            triple: triple.to_owned(),
            system,
            arch,
            abi: abi.to_owned(),
            has_static_runtime: false,
            vcpkg_triplet: None,
            vcpkg_dynamic: false,
        })
    }

    /// The target as a build's variables refine it.
    pub(super) fn with_settings(self, env: &Env) -> Self {
        let features = env.text("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
        Self {
            has_static_runtime: features.split(',').any(|it| it == "crt-static"),
            vcpkg_triplet: env.text("VCPKGRS_TRIPLET"),
            vcpkg_dynamic: env.raw("VCPKGRS_DYNAMIC").is_some(),
            ..self
        }
    }

    /// The machine that this process runs on.
    pub(super) fn host() -> Result<Self> {
        let cpu = match std::env::consts::ARCH {
            "x86" => "i686",
            "powerpc64" if cfg!(target_endian = "little") => "powerpc64le",
            cpu => cpu,
        };
        let rest = match System::CURRENT {
            System::Windows if cfg!(target_env = "msvc") => "pc-windows-msvc",
            System::Windows => "pc-windows-gnu",
            System::Apple => "apple-darwin",
            System::Android => "linux-android",
            System::Linux if cfg!(target_env = "musl") => "unknown-linux-musl",
            System::Linux => "unknown-linux-gnu",
            System::Bsd => &format!("unknown-{}", std::env::consts::OS),
        };
        let float = if cfg!(target_abi = "eabihf") {
            "eabihf"
        } else {
            ""
        };
        Self::parse(&format!("{cpu}-{rest}{float}"))
    }

    /// Whether what is installed on `host` can be meant for this target. Windows and Apple SDKs
    /// serve every architecture, and 64-bit x86 systems hold 32-bit libraries too.
    pub(super) fn is_served_by(&self, host: &Self) -> bool {
        let kinds = (self.arch.kind, host.arch.kind);
        let runs = kinds.0 == kinds.1 || kinds == (Architecture::I386, Architecture::X86_64);
        self.system == host.system && (!self.is_elf() || runs && self.abi == host.abi)
    }

    pub(super) fn is_elf(&self) -> bool {
        !matches!(self.system, System::Windows | System::Apple)
    }

    pub(super) fn is_msvc(&self) -> bool {
        self.abi == "msvc"
    }

    pub(super) fn bits(&self) -> u32 {
        match self.arch.kind {
            Architecture::I386 | Architecture::Arm => 32,
            _ => 64,
        }
    }

    /// Patterns for the files of the library called `stem`, the best kind first.
    pub(super) fn library_patterns(&self, stem: &str) -> Vec<String> {
        let patterns: &[&str] = match self.system {
            System::Windows if self.is_msvc() => &["%.lib", "lib%.dll.a", "lib%.a", "%.dll"],
            System::Windows => &["lib%.dll.a", "lib%.a", "%.lib", "%.dll"],
            System::Apple => &["%.framework", "lib%.dylib", "lib%.*.dylib", "lib%.a"],
            _ => &["lib%.so", "lib%.so.1", "lib%.so.*", "lib%.a"],
        };
        patterns
            .iter()
            .map(|pattern| pattern.replace('%', stem))
            .collect()
    }

    /// The files that the linker takes for `-lSTEM`: first the shared one, then the static one.
    pub(super) fn linker_names(&self, stem: &str) -> [String; 2] {
        let patterns = match self.system {
            System::Windows if self.is_msvc() => ["%.lib", "%.lib"],
            System::Windows => ["lib%.dll.a", "lib%.a"],
            System::Apple => ["lib%.dylib", "lib%.a"],
            _ => ["lib%.so", "lib%.a"],
        };
        patterns.map(|pattern| pattern.replace('%', stem))
    }

    /// vcpkg's names for this target. The vcpkg crate's choice is first, and the DLL serves too.
    fn vcpkg_triplets(&self) -> Vec<String> {
        if let Some(chosen) = &self.vcpkg_triplet {
            return vec![chosen.clone()];
        }
        let cpu = match self.arch.kind {
            Architecture::X86_64 => "x64",
            Architecture::I386 => "x86",
            Architecture::Aarch64 => "arm64",
            _ => self.arch.multiarch,
        };
        let systems: &[&str] = match self.system {
            System::Windows if !self.is_msvc() => &["mingw-dynamic", "mingw-static"],
            // A static library must agree with the program on the C library.
            System::Windows if self.has_static_runtime => &["windows-static", "windows"],
            System::Windows if self.vcpkg_dynamic => &["windows"],
            System::Windows => &["windows-static-md", "windows"],
            System::Apple => &["osx-dynamic", "osx"],
            System::Android => &["android"],
            System::Linux => &["linux-dynamic", "linux"],
            System::Bsd => &[&self.abi],
        };
        let names = |system| ["", "-release"].map(|end| format!("{cpu}-{system}{end}"));
        systems.iter().flat_map(names).collect()
    }

    /// The names that a pattern of the search table stands for on this target.
    pub(super) fn fill(&self, pattern: &str) -> Vec<String> {
        let Some((before, rest)) = pattern.split_once('{') else {
            return vec![pattern.to_owned()];
        };
        let (key, after) = rest.split_once('}').unwrap_or((rest, ""));
        let cpu = self.arch.multiarch;
        // Only Debian's library folders say `i386`.
        let toolchain_cpu = cpu.replace("i386", "i686");
        let values = match key {
            "triple" => {
                let underscored = self.triple.replace(['-', '.'], "_");
                vec![
                    self.triple.clone(),
                    underscored.clone(),
                    underscored.to_uppercase(),
                ]
            }
            "cpu" => vec![cpu.replace("aarch64", "sbsa"), cpu.to_owned()],
            "multiarch" => vec![format!("{cpu}-linux-{}", self.abi)],
            "toolchain" if self.is_elf() => vec![format!("{toolchain_cpu}-linux-{}", self.abi)],
            "toolchain" => vec![format!("{toolchain_cpu}-w64-mingw32")],
            "vcpkg" => self.vcpkg_triplets(),
            _ => unreachable!("the search table has no placeholder `{key}`"),
        };
        values
            .iter()
            .map(|value| format!("{before}{value}{after}"))
            .collect()
    }
}
