//! Machine code for NVIDIA GPUs: the driver's own compiler writes PTX, and `ptxas` assembles it.

use super::kernels::{CompiledArg, CompiledKernel};
use super::{Gpu, GpuBuild, GpuCompiler, Toolset, nvvm};
use crate::drivers::Driver;
use crate::drivers::gpus::{NVIDIA_ALL, NVIDIA_PLATFORM, PTX_DRIVERS};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Entry, Fit, Target};
use crate::sys::text::{after, is_in_name};
use crate::toolchain::ptxas::{self, PTXAS};
use crate::toolchain::tools::{Tool, ToolSearch};
use crate::toolchain::{CompileContext, Match, input};
use crate::{interface::Version, sys::Scratch};

pub(super) const COMPILER: GpuCompiler = GpuCompiler {
    vendor: "NVIDIA",
    option: "nvidia-gpu",
    names: "an architecture such as sm_86",
    all: NVIDIA_ALL,
    without_fp64: &[],
    own_macros: &["cl_nv_", "__NV"],
    is_name: |name| architecture(name).is_some(),
    judge: |name, fit| Match::when(fit.gpu().as_deref() == Some(name)),
    toolsets,
    installed,
};

pub(super) const NVVM: ToolSearch = ToolSearch {
    name: "libnvidia-nvvm.so.4",
    variable: "CLFORGE_NVVM",
    folders: &[
        "$CONDA_PREFIX/cuda-compat",
        "/usr/lib/*-linux-gnu",
        "/usr/lib/*-linux-gnu/nvidia/current",
        "/usr/lib64",
        "/usr/lib",
        "/usr/local/nvidia/lib64",
        "/usr/local/cuda*/compat",
    ],
};

/// What the driver compiles as when it is asked for no version.
const DEFAULT_LANGUAGE: Version = Version::new(3, 0);

struct Tools<'a> {
    gpu: &'a Gpu,
    context: &'a CompileContext<'a>,
    library: Tool,
    ptxas: Tool,
    /// The driver's variables that are set here. Users' machines will not have them.
    hidden: Vec<String>,
    keeps_ptx: bool,
}

fn architecture(name: &str) -> Option<u32> {
    let number = name.strip_prefix("sm_")?.parse().ok()?;
    (name == format!("sm_{number}")).then_some(number)
}

fn toolsets<'a>(gpu: &'a Gpu, context: &'a CompileContext<'a>) -> Result<Vec<Toolset<'a>>> {
    let env = context.env;
    let library = NVVM.required_library(env)?;
    let variables = Driver::of(NVIDIA_PLATFORM).variables(env).into_iter();
    let hidden: Vec<_> = variables.map(|(name, _)| name).collect();
    let is_older = |other: &String| architecture(other) < architecture(&gpu.name);
    let keeps_ptx = !gpu.together_with.iter().any(is_older);
    let mut toolsets = Vec::new();
    for ptxas in PTXAS.find(env, &[])? {
        let key = format!("{} {} {keeps_ptx}", library.identity, ptxas.identity);
        let (library, hidden) = (library.clone(), hidden.clone());
        let tools = Tools {
            gpu,
            context,
            library,
            ptxas,
            hidden,
            keeps_ptx,
        };
        toolsets.push(Toolset {
            key,
            sees_spacing: false,
            run: Box::new(move |entry, text, scratch| tools.build(entry, text, scratch)),
        });
    }
    if toolsets.is_empty() {
        return Err(PTXAS.missing(env));
    }
    Ok(toolsets)
}

fn installed(context: &CompileContext<'_>) -> Result<super::Installed> {
    let mut found = Vec::new();
    found.extend(
        NVVM.library(context.env)?
            .map(|it| ("nvvm", it, String::new())),
    );
    for ptxas in PTXAS.find(context.env, &[])? {
        let version = ptxas.version(&context.cache).map(|it| it.to_string());
        found.push((PTXAS.name, ptxas, version.unwrap_or_default()));
    }
    Ok(found)
}

/// The second has the GPU convert pixels as it writes them. Without it, each write of an image gets
/// code for every format, and darktable's machine code doubles.
const DRIVERS_OPTIONS: &str = "-nv-m64 -cl-nv-use-sust-p";

/// Before driver 580 the compiler works out global ids and sizes in 32 bits. Its code runs on later
/// drivers too, where source gets 64. An id that is cut to an `int` compiles as it would without this.
const WIDE_IDS: &str = include_str!("../../../templates/nvidia_ids.h");

impl Tools<'_> {
    /// Tries the language versions that a load from source would.
    fn build(&self, entry: &Entry, text: &str, scratch: &Scratch) -> Result<GpuBuild> {
        let mut first_failure = None;
        for language in entry.languages() {
            match self.build_as(language.unwrap_or(DEFAULT_LANGUAGE), entry, text, scratch) {
                Err(error) if error.kind() == ErrorKind::Source => {
                    first_failure.get_or_insert(error);
                }
                result => return result,
            }
        }
        Err(first_failure.expect("there is a language"))
    }

    fn build_as(
        &self,
        language: Version,
        entry: &Entry,
        text: &str,
        scratch: &Scratch,
    ) -> Result<GpuBuild> {
        let (program, name) = (&entry.interface, &self.gpu.name);
        let options = program.options.join(" ");
        // Such a target has all that the GPU has, and its code runs on no later one.
        let has_own_target = architecture(name) >= Some(90);
        let target = format!("{name}{}", if has_own_target { "a" } else { "" });
        let text = &[WIDE_IDS, text].concat();
        let call = nvvm::Call {
            library: self.library.path.to_string_lossy().into_owned(),
            options: format!(
                "-cl-nv-cstd=CL{language} -cl-nv-arch {target} {DRIVERS_OPTIONS} {options}"
            ),
            text: text.to_owned(),
        };
        let reply = (self.gpu.call_nvvm)(call, &self.hidden, self.library.timeout)?;
        let log = crate::interface::lines::with_origins(&reply.log, text);
        let Some(ptx) = reply.ptx else {
            return Err(Error::new(ErrorKind::Source, log));
        };
        let ptx = &without_local_names(ptx.text()?);
        let driver = writing_driver(ptx, &target)?;

        let mut command = ptxas::command(&self.ptxas, ptx, &options, scratch)?;
        for name in &self.hidden {
            command.env_remove(name);
        }
        let report = self.ptxas.compile(command.arg("--verbose"), scratch)?;
        let mut kernels = entry_points(ptx);
        read_usage(&report, &mut kernels);

        let (fit, cuda) = ptxas::fit(&self.ptxas, ptx, driver, self.context)?;
        let producer = format!("the compiler of NVIDIA's driver {driver}");
        let cubin = scratch.read(ptxas::CUBIN)?;
        let both = format!("{producer} and ptxas {cuda}, for {name}");
        let mut artifacts = vec![input::binary(program, fit, both, cubin, scratch)];
        if self.keeps_ptx {
            let fit = Fit::Ptx {
                architecture: architecture(name).unwrap_or_default(),
                min_driver: driver,
            };
            let portable =
                ptx.replacen(&format!(".target {target}"), &format!(".target {name}"), 1);
            // The driver's own PTX ends so.
            let bytes = (portable + "\0").into_bytes();
            artifacts.push(input::binary(program, fit, producer, bytes, scratch));
        }
        for artifact in &mut artifacts {
            // The language may not be the program's, and the driver has no use for it any more.
            if let Target::Binary {
                options: recorded, ..
            } = &mut artifact.target
            {
                recorded.clone_from(&options);
            }
        }
        Ok(GpuBuild {
            artifacts,
            log,
            kernels,
        })
    }
}

/// Gives numbers for names to functions' own variables, which the compiler calls `FUNCTION_$_NAME`.
fn without_local_names(mut ptx: &str) -> String {
    let (mut hidden, mut names) = (String::with_capacity(ptx.len()), Vec::new());
    while let Some(rest) = after(ptx.as_bytes(), b"$_") {
        let (before, rest) = ptx.split_at(ptx.len() - rest.len());
        hidden += before;
        ptx = rest;
        if before.ends_with("_$_") {
            ptx = rest.trim_start_matches(is_in_name);
            let name = &rest[..rest.len() - ptx.len()];
            if !names.contains(&name) {
                names.push(name);
            }
            hidden.extend(
                names
                    .iter()
                    .position(|it| *it == name)
                    .map(|it| it.to_string()),
            );
        }
    }
    hidden + ptx
}

/// The first driver that writes this version of PTX. It is an error if it is not what was asked for.
fn writing_driver(ptx: &str, name: &str) -> Result<u32> {
    let version = ptxas::directive(ptx, ".version").and_then(Version::find);
    let row = PTX_DRIVERS.iter().rfind(|row| Some(row.0) <= version);
    let is_asked_for =
        ptxas::target(ptx) == Some(name) && ptxas::directive(ptx, ".address_size") == Some("64");
    row.filter(|_| is_asked_for)
        .map(|row| row.1)
        .ok_or_else(|| {
            let message =
                format!("NVIDIA's compiler did not write 64-bit PTX 7 or later for {name}");
            Error::new(ErrorKind::Compile, message)
        })
}

/// Each `.entry NAME(`, with the `.param` lines after it.
fn entry_points(ptx: &str) -> Vec<CompiledKernel> {
    let mut kernels = Vec::new();
    let mut lines = ptx.lines();
    while let Some(line) = lines.next() {
        let line = line.strip_prefix(".visible ").unwrap_or(line);
        let Some((name, rest)) = line
            .strip_prefix(".entry ")
            .and_then(|it| it.split_once('('))
        else {
            continue;
        };
        let mut args = Vec::new();
        while !rest.contains(')')
            && let Some(line) = lines.next()
            && let Some(declaration) = line.trim().strip_prefix(".param ")
        {
            args.push(parameter(declaration));
        }
        kernels.push(CompiledKernel {
            name: name.to_owned(),
            args: Some(args),
            ..CompiledKernel::default()
        });
    }
    kernels
}

/// Reads `.u64 .ptr .global p`, `.texref p`, `.f32 p` or `.align 16 .b8 p[32]`.
fn parameter(declaration: &str) -> CompiledArg {
    let bits = |word: &str| word.strip_prefix('.')?.get(1..)?.parse::<u64>().ok();
    let bits = declaration.split(' ').find_map(bits);
    let length = declaration
        .split(['[', ']'])
        .nth(1)
        .and_then(|it| it.parse().ok());
    CompiledArg {
        is_value: bits.is_some() && !declaration.contains(".ptr"),
        size: bits.unwrap_or(0) / 8 * length.unwrap_or(1),
        offset: None,
    }
}

/// Reads what `ptxas --verbose` says of each kernel, and then of the functions that it calls.
fn read_usage(report: &str, kernels: &mut [CompiledKernel]) {
    for section in report.split("Compiling entry function '").skip(1) {
        let name = section.split('\'').next();
        let Some(kernel) = kernels.iter_mut().find(|it| Some(&*it.name) == name) else {
            continue;
        };
        let total = |unit: &str| {
            let before = |(at, _)| section[..at].rsplit(' ').next()?.parse::<u64>().ok();
            section
                .match_indices(unit)
                .filter_map(before)
                .reduce(|a, b| a + b)
        };
        kernel.registers = total(" registers");
        kernel.spill_bytes = total(" bytes spill stores");
        kernel.local_bytes = total(" bytes smem").unwrap_or(0);
        kernel.private_bytes = total(" bytes stack frame").unwrap_or(0);
    }
}
