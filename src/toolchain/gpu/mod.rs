//! Vendors' compilers for GPUs that need not be present, a file each.

mod amd;
mod code_object;
mod elf;
#[cfg(feature = "cli")]
pub(crate) mod fetch;
mod intel;
mod kernels;
mod messages;
mod nvidia;
pub(crate) mod nvvm;

pub(crate) use kernels::CompiledKernel;

use super::compiler::{Compilation, Match, OfflineCompiler};
use super::{CompileContext, findings, input, tools::Tool};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::Program;
use crate::pack::{Artifact, Entry, Fit};
use crate::sys::Scratch;
use std::{fmt, sync::OnceLock};

/// A line here gives a compiler its option on the command line, its place in the doctor's report,
/// and its key for `Emit::gpu`.
pub(crate) const GPU_COMPILERS: &[GpuCompiler] =
    &[nvidia::COMPILER, amd::COMPILER, intel::COMPILER];

/// A vendor's compiler that takes the name of a GPU.
#[derive(Debug)]
pub(crate) struct GpuCompiler {
    pub(crate) vendor: &'static str,
    /// Its option on the command line, such as `intel-gpu`.
    pub(crate) option: &'static str,
    /// What names it takes, for help and errors.
    pub(crate) names: &'static str,
    /// What `all` stands for.
    all: &'static [&'static str],
    /// Those of `all` that have no `double`.
    without_fp64: &'static [&'static str],
    /// How the names start of the extensions and macros that only its GPUs have.
    own_macros: &'static [&'static str],
    is_name: fn(&str) -> bool,
    /// How far a binary serves for the GPU of a name.
    judge: fn(&str, &Fit) -> Match,
    /// The installed tools that might compile for a GPU, best first. There is at least one set.
    toolsets: for<'a> fn(&'a Gpu, &'a CompileContext<'a>) -> Result<Vec<Toolset<'a>>>,
    /// The tools that are its alone, for the doctor.
    pub(super) installed: fn(&CompileContext<'_>) -> Result<Installed>,
}

/// The name, file and version of each of some tools.
type Installed = Vec<(&'static str, Tool, String)>;

/// One GPU to compile for.
#[derive(Clone, Debug)]
pub(crate) struct Gpu {
    pub(crate) compiler: &'static GpuCompiler,
    pub(crate) name: String,
    /// Whether it was asked for by name, and not as one of `all`.
    is_named: bool,
    /// The names of all that were asked of its compiler.
    pub(crate) together_with: Vec<String>,
    call_nvvm: nvvm::Caller,
}

/// Tools that together compile for one GPU.
struct Toolset<'a> {
    /// All that a result depends on, apart from its program and the GPU's name.
    key: String,
    sees_spacing: bool,
    /// Compiles a program's text. If a tool refuses it, the error is its log, of the kind `Source`.
    run: Box<Run<'a>>,
}

type Run<'a> = dyn Fn(&Entry, &str, &Scratch) -> Result<GpuBuild> + Sync + 'a;

/// Why some tools cannot compile OpenCL C 1, 2 and 3 for a GPU, once that has been tried.
type Faults = [OnceLock<Option<Error>>; 3];

/// A program that fails only by its tools' fault. From 2.0 on, its pointer is a generic one.
const PROBE: &str = "kernel void probe(global float *x) { float c; *x = sincos(*x, &c); }\n";

/// What a vendor's tools made of one program.
pub(crate) struct GpuBuild {
    artifacts: Vec<Artifact>,
    /// Their warnings, in the form that clang's have.
    pub(crate) log: String,
    pub(crate) kernels: Vec<CompiledKernel>,
}

/// The tools for one GPU, ready to run on any number of programs at once.
pub(crate) struct GpuTools<'a> {
    gpu: &'a Gpu,
    context: &'a CompileContext<'a>,
    toolsets: Vec<(Toolset<'a>, Faults)>,
}

impl GpuCompiler {
    /// Refuses a name that is wrong whatever tools there are.
    pub(crate) fn check(&self, name: &str) -> Result<()> {
        if name == "all" || (self.is_name)(name) {
            return Ok(());
        }
        let message = format!("{name:?} is not a known {} GPU", self.vendor);
        Err(Error::config(message).help(format!("give {}, or all", self.names)))
    }

    /// The GPUs that a name stands for.
    pub(crate) fn gpus(&'static self, name: &str, call_nvvm: nvvm::Caller) -> Vec<Gpu> {
        let (is_named, alone) = (name != "all", [name]);
        let mut gpus = Vec::new();
        for name in if is_named { &alone } else { self.all } {
            gpus.push(Gpu {
                compiler: self,
                name: (*name).to_owned(),
                is_named,
                together_with: Vec::new(),
                call_nvvm,
            });
        }
        gpus
    }

    /// How to get its tools.
    pub(crate) fn remedy(&self) -> String {
        let vendor = self.vendor.to_lowercase();
        format!(
            "`clforge fetch-tools DIR --only {vendor}` fetches the tools, and prints what to set"
        )
    }
}

impl Gpu {
    /// Finds the tools.
    pub(crate) fn tools<'a>(&'a self, context: &'a CompileContext<'a>) -> Result<GpuTools<'a>> {
        let found =
            (self.compiler.toolsets)(self, context).map_err(|error| match error.remedy() {
                None => error.help(self.compiler.remedy()),
                Some(_) => error,
            })?;
        let mut toolsets = Vec::new();
        for toolset in found {
            toolsets.push((toolset, Faults::default()));
        }
        Ok(GpuTools {
            gpu: self,
            context,
            toolsets,
        })
    }
}

impl GpuTools<'_> {
    /// Compiles with the first tools that work. An error of the kind `Source` says that the program
    /// does not build for this GPU, and has the vendor's messages.
    pub(crate) fn build(&self, entry: &Entry) -> Result<GpuBuild> {
        let (program, text) = (&entry.interface, input::text(entry, &[])?);
        let mut unusable = None;
        for (toolset, faults) in &self.toolsets {
            let fault = &faults[program.language.major.clamp(1, 3) as usize - 1];
            let failure = match (toolset.run)(entry, &text, &Scratch::new(&self.context.folder)?) {
                Ok(build) => {
                    return checked(build, program).map_err(|it| messages::failure(entry, &it));
                }
                Err(failure) if failure.kind() == ErrorKind::Io => return Err(failure),
                Err(failure) => failure,
            };
            let has_place = findings(failure.message()).iter().any(|it| it.is_error);
            if !has_place
                && let Some(error) = fault.get_or_init(|| self.probe(toolset, program).err())
            {
                unusable.get_or_insert(error);
            } else if failure.kind() == ErrorKind::Source {
                return Err(messages::rejection(entry, &text, failure.message()));
            } else {
                return Err(messages::failure(entry, &failure));
            }
        }
        Err(unusable.expect("there is a set of tools").clone())
    }

    /// Tells a fault of the tools from one of `program`.
    fn probe(&self, toolset: &Toolset<'_>, program: &Program) -> Result<()> {
        let (mut entry, language) = (Entry::default(), program.language);
        entry.interface.language = language;
        let scratch = Scratch::new(&self.context.folder)?;
        let Err(cause) = (toolset.run)(&entry, PROBE, &scratch) else {
            return Ok(());
        };
        let message = format!(
            "the installed tools cannot compile OpenCL C {language} for {}",
            self.gpu.name
        );
        let help = format!("check that name; {}", self.gpu.compiler.remedy());
        Err(Error::new(ErrorKind::Compile, message)
            .note(cause.message())
            .help(help))
    }
}

impl GpuBuild {
    /// Frees the binaries, for a caller that wants only the report.
    pub(crate) fn without_code(mut self) -> Self {
        self.artifacts = Vec::new();
        self
    }
}

/// Holds what was made against the interface, and keeps only the messages that have a place.
fn checked(mut build: GpuBuild, program: &Program) -> Result<GpuBuild> {
    build.kernels = kernels::matching(program, build.kernels)?;
    let placed = findings(&build.log).into_iter();
    build.log = placed.map(|it| it.text + "\n").collect();
    Ok(build)
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "a binary for the {} GPU `{}`",
            self.compiler.vendor, self.name
        )
    }
}

impl OfflineCompiler for Gpu {
    fn matcher(&self) -> Box<dyn Fn(&Artifact) -> Match + '_> {
        let judge = |fit: &Fit| (self.compiler.judge)(&self.name, fit);
        Box::new(move |artifact| artifact.fit().map_or(Match::No, judge))
    }

    fn excuses(&self, program: &Program) -> bool {
        let needs = &program.requirements;
        let is_foreign = |name: &String| {
            let is_own = self
                .compiler
                .own_macros
                .iter()
                .any(|it| name.starts_with(it));
            !is_own
                && !["cl_khr_", "cl_ext_", "__opencl_c_"]
                    .iter()
                    .any(|it| name.starts_with(it))
        };
        let lacks_fp64 = needs.fp64 && self.compiler.without_fp64.contains(&self.name.as_str());
        !self.is_named && (lacks_fp64 || needs.extensions.iter().any(is_foreign))
    }

    fn prepare<'a>(&'a self, context: &'a CompileContext<'a>) -> Result<Compilation<'a>> {
        let tools = self.tools(context)?;
        let (mut key, mut sees_spacing) = (self.name.clone(), false);
        for (toolset, _) in &tools.toolsets {
            key.extend([" ", &toolset.key]);
            sees_spacing |= toolset.sees_spacing;
        }
        Ok(Compilation {
            product: format!("binary for {}", self.name),
            key,
            sees_spacing,
            compile: Box::new(move |entry| Ok(tools.build(entry)?.artifacts)),
        })
    }
}
