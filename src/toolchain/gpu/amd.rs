//! Code objects for AMD GPUs, from clang, lld and the ROCm device libraries.

use super::{Gpu, GpuBuild, GpuCompiler, Toolset, code_object};
use crate::drivers::gpus::{AMD_ALL, AMD_EXTENSIONS, AMD_WITHOUT_IMAGES};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Assumption, Entry, Fit};
use crate::toolchain::tools::{CLANG, LINKER, Tool, ToolSearch};
use crate::toolchain::{CompileContext, Match, input};
use crate::{interface::Program, sys::Scratch, sys::parallel, sys::sort_by};
use std::{path::Path, process::Command};

pub(super) const COMPILER: GpuCompiler = GpuCompiler {
    vendor: "AMD",
    option: "amd-gpu",
    names: "a processor such as gfx1100 or a generic target such as gfx11-generic",
    all: AMD_ALL,
    without_fp64: &[],
    own_macros: &["cl_amd_", "__AMD", "__gfx", "__GFX"],
    is_name: |name| {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        name.len() > 5 && name.starts_with("gfx") && name.chars().all(is_plain)
    },
    judge: |name, fit| Match::when(fit.gpu().as_deref() == Some(name)),
    toolsets,
    installed: |context| {
        let libraries = DEVICE_LIBRARIES.library(context.env)?;
        Ok(Vec::from_iter(
            libraries.map(|it| ("rocm-libs", it, String::new())),
        ))
    },
};

pub(super) const DEVICE_LIBRARIES: ToolSearch = ToolSearch {
    name: "ocml.bc",
    variable: "CLFORGE_ROCM_DEVICE_LIBS",
    folders: &[
        "$ROCM_PATH/amdgcn/bitcode",
        "$HIP_PATH/amdgcn/bitcode",
        "$CONDA_PREFIX/lib/amdgcn/bitcode",
        "/opt/rocm*/amdgcn/bitcode",
        "/usr/lib/*-linux-gnu/amdgcn/bitcode",
        "/usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode",
        "/usr/lib64/rocm/llvm/lib/clang/*/amdgcn/bitcode",
    ],
};

struct Tools<'a> {
    processor: &'a str,
    context: &'a CompileContext<'a>,
    libraries: Tool,
    clang: Tool,
    linker: Tool,
}

fn toolsets<'a>(gpu: &'a Gpu, context: &'a CompileContext<'a>) -> Result<Vec<Toolset<'a>>> {
    let env = context.env;
    let libraries = DEVICE_LIBRARIES.required_library(env)?;
    // ROCm and conda keep a clang for the libraries a few folders above them.
    let mut own_folders = Vec::new();
    for above in libraries.path.ancestors().skip(3).take(2) {
        own_folders.extend([above.join("llvm/bin"), above.join("bin")]);
    }
    own_folders.retain(|it| it != Path::new("/usr/bin") && it != Path::new("/bin"));
    let found = CLANG.find_from(env, own_folders.clone())?;
    let mut clangs = parallel(&found, |it| {
        let is_own = own_folders.iter().any(|folder| it.path.starts_with(folder));
        ((is_own, it.version(&context.cache)), it.clone())
    });
    sort_by(&mut clangs, |a, b| b.0.cmp(&a.0));
    let linker = LINKER.find_from(env, own_folders)?.into_iter().next();
    let linker = linker.ok_or_else(|| LINKER.missing(env))?;
    let mut toolsets = Vec::new();
    for (_, clang) in clangs {
        let key = format!(
            "{} {} {}",
            libraries.identity, clang.identity, linker.identity
        );
        let (libraries, linker) = (libraries.clone(), linker.clone());
        let tools = Tools {
            processor: &gpu.name,
            context,
            libraries,
            clang,
            linker,
        };
        toolsets.push(Toolset {
            key,
            sees_spacing: false,
            run: Box::new(move |entry, text, scratch| tools.build(entry, text, scratch)),
        });
    }
    if toolsets.is_empty() {
        return Err(CLANG.missing(env));
    }
    Ok(toolsets)
}

impl Tools<'_> {
    fn build(&self, entry: &Entry, text: &str, scratch: &Scratch) -> Result<GpuBuild> {
        let (program, processor) = (&entry.interface, self.processor);
        // Clang would leave out the kernels' code.
        if program.requirements.images && !self.has_images() {
            return Err(Error::new(
                ErrorKind::Source,
                "error: this GPU has no images",
            ));
        }
        scratch.write("program.cl", text.as_bytes())?;
        let version = self.clang.version(&self.context.cache).unwrap_or_default();
        let mut command = self.command(program);
        if version.major >= 19 && text.contains("printf") {
            // The optimiser turns it into calls of the libraries.
            command.args(["-Xclang", "-mlink-builtin-bitcode-postopt"]);
        }
        let log = self.clang.compile(&mut command, scratch)?;
        let bytes = self.link(scratch)?;
        let kernels = code_object::kernels(&bytes)?;
        let fit = Fit::Amd {
            processor: processor.to_owned(),
            code_object: self.code_object_version(),
        };
        let producer = format!("clang {version} for {processor}");
        let artifacts = vec![Artifact {
            assumptions: self.assumptions(program),
            ..input::binary(program, fit, producer, bytes, scratch)
        }];
        Ok(GpuBuild {
            artifacts,
            log,
            kernels,
        })
    }

    /// What `devprogram.cpp` of AMD's runtime gives its own clang.
    fn command(&self, program: &Program) -> Command {
        let mut command = self.clang.command();
        command.args([
            "-target",
            "amdgcn-amd-amdhsa",
            "-O3",
            "-fno-color-diagnostics",
        ]);
        command.arg(format!("-mcpu={}", self.processor));
        command.arg(format!(
            "-mcode-object-version={}",
            self.code_object_version()
        ));
        let mut libraries = std::ffi::OsString::from("--rocm-device-lib-path=");
        libraries.push(self.libraries.path.with_file_name(""));
        command.arg(libraries);
        command.args([
            "-cl-kernel-arg-info",
            "-mllvm",
            "-amdgpu-internalize-symbols",
        ]);
        command.args([
            "-Xclang",
            &format!("-cl-ext=+{}", AMD_EXTENSIONS.join(",+")),
        ]);
        command.arg(format!("-D__OPENCL_VERSION__={}", self.opencl_version()));
        command.args(self.has_images().then_some("-D__IMAGE_SUPPORT__=1"));
        // The driver's header defines this.
        command.args((program.language.major >= 2).then_some("-Dcl_khr_depth_images"));
        // The clang of ROCm 6 has these, and later ones have dropped them.
        let wave = if self.processor.starts_with("gfx1") {
            32
        } else {
            64
        };
        for name in ["__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__"] {
            command.args([format!("-U{name}"), format!("-D{name}={wave}")]);
        }
        for option in program.compiler_options() {
            match option.as_str() {
                "-cl-opt-disable" => command.arg("-O0"),
                "-w" | "-Werror" | "-O0" | "-O1" | "-O2" | "-O3" => command.arg(option),
                // Clang refuses another vendor's, as the driver would.
                _ if option.starts_with("-cl-") => command.arg(option),
                _ => continue,
            };
        }
        command.args(["-c", "-x", "cl", "program.cl", "-o", "program.o"]);
        command
    }

    /// Before version 19, lld refuses the header of a generic target's object. It does nothing else
    /// with the ABI version and the flags there, so it is shown an older one.
    fn link(&self, scratch: &Scratch) -> Result<Vec<u8>> {
        const ABI_VERSION: usize = 8;
        const FLAGS: std::ops::Range<usize> = 48..52;
        const VERSION_5: u8 = 3;
        let mut object = code_object::elf(scratch.read("program.o")?)?;
        let version = std::mem::replace(&mut object[ABI_VERSION], VERSION_5);
        scratch.write("program.o", &object)?;
        let mut command = self.linker.command();
        // The local symbols name functions and their variables.
        command.arg("--discard-all");
        command.args(["--no-undefined", "-shared", "program.o", "-o", "program.co"]);
        self.linker.compile(&mut command, scratch)?;
        let mut linked = code_object::elf(scratch.read("program.co")?)?;
        linked[ABI_VERSION] = version;
        linked[FLAGS].copy_from_slice(&object[FLAGS]);
        Ok(linked)
    }

    /// The macros that the program tests, and on which drivers for this processor differ.
    fn assumptions(&self, program: &Program) -> Vec<Assumption> {
        let mut assumptions = Vec::new();
        for name in &program.device_macros {
            let when = |is_defined: bool| is_defined.then(|| "1".to_owned());
            let value = match name.as_str() {
                "__OPENCL_VERSION__" => Some(self.opencl_version().to_string()),
                "__IMAGE_SUPPORT__" => when(self.has_images()),
                // This goes by the language, and not by the driver's list.
                "cl_khr_depth_images" => continue,
                _ if name.starts_with("cl_") => when(AMD_EXTENSIONS.contains(&name.as_str())),
                // Code for one processor of a generic target would be left out.
                _ if name.starts_with("__gfx") && self.is_generic() => None,
                _ => continue,
            };
            assumptions.push(Assumption {
                name: name.clone(),
                value,
            });
        }
        assumptions
    }

    fn is_generic(&self) -> bool {
        self.processor.ends_with("-generic")
    }

    fn code_object_version(&self) -> u32 {
        if self.is_generic() { 6 } else { 5 }
    }

    fn has_images(&self) -> bool {
        !AMD_WITHOUT_IMAGES
            .iter()
            .any(|it| self.processor.starts_with(it))
    }

    fn opencl_version(&self) -> u32 {
        let is_vega_or_later = ["gfx9", "gfx1"]
            .iter()
            .any(|it| self.processor.starts_with(it));
        if is_vega_or_later { 200 } else { 120 }
    }
}
