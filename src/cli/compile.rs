//! `clforge compile`.

use super::check::SourceArgs;
use super::output::{CommandResult, tell, warn};
use crate::artifacts::{self, ArtifactOptions, Emit, Outputs};
use crate::pack::{Kind, Pack};
use crate::sys::text::count;
use crate::toolchain::{BodyCheck, CompileContext, compiler_file};
use crate::{error::Result, interface::Version, sources::inputs, sys::Env};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const KINDS: [Kind; 4] = [Kind::Source, Kind::Spirv, Kind::Spir, Kind::Binary];
/// Work that ends sooner than this needs no report of progress.
const QUIET_TIME: Duration = Duration::from_secs(2);

/// Make a pack from sources, or add artifacts to packs and merge them
#[derive(clap::Args)]
#[command(after_help = "\
A PATH may also be a pack, or a folder that holds only packs. With none, the programs are those of the
crate's build.rs, and unless options name others, so are the artifacts.

Examples:
  clforge compile -o prebuilt/gpus.clpack --nvidia-gpu all
  clforge compile kernels -o kernels.clpack --emit source,spirv
  clforge compile kernels -o kernels.clpack --nvidia-gpu all --amd-gpu all --intel-gpu all
  clforge compile nvidia.clpack intel.clpack -o all.clpack
  clforge compile kernels -o kernels.clpack --c-header kernels.h --depfile kernels.d")]
pub(super) struct Args {
    /// The pack to write
    #[arg(short, long, value_name = "PACK")]
    output: PathBuf,
    /// Exactly the kinds that go in [default: source, what the input packs have, and binary if a
    /// device or compiler is named]
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = kinds())]
    emit: Vec<Kind>,
    /// Make binaries with the installed driver of each device that matches [PLATFORM:]DEVICE
    #[arg(long, value_name = "SEL")]
    device: Vec<String>,
    /// A work-group size that PoCL's binaries should be ready for
    #[arg(long, value_name = "X[xY[xZ]]", value_parser = local_size)]
    local_size: Vec<[u64; 3]>,
    #[command(flatten)]
    gpus: super::values::Gpus,
    /// Make binaries with the compiler that this TOML file describes
    #[arg(long, value_name = "FILE")]
    compiler: Vec<PathBuf>,
    /// The pointer widths of SPIR-V and SPIR: 32, 64 or both. Layouts are for the widest [default: each
    /// program's own]
    #[arg(long, value_name = "BITS", value_delimiter = ',', value_parser = super::values::bits)]
    address_bits: Vec<u32>,
    /// The version of SPIR-V [default: the lowest that works]
    #[arg(long, value_name = "X.Y", value_parser = super::values::version)]
    spirv_version: Option<Version>,
    /// Also write a C header with each artifact as an array
    #[arg(long, value_name = "FILE")]
    c_header: Option<PathBuf>,
    /// Also write the files that were read, for Make, Ninja or CMake
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// Replace outputs that hold something other than an earlier output
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    sources: Box<SourceArgs>,
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    let kind = |name: String| KINDS.into_iter().find(|kind| kind.name() == name);
    PossibleValuesParser::new(KINDS.map(Kind::name))
        .try_map(move |name| kind(name).ok_or("unknown"))
}

fn local_size(text: &str) -> Result<[u64; 3], &'static str> {
    let positive = |n: &str| n.parse().ok().filter(|&n| n > 0);
    let numbers: Option<Vec<u64>> = text.split('x').map(positive).collect();
    match numbers.as_deref() {
        Some(&[x]) => Ok([x, 1, 1]),
        Some(&[x, y]) => Ok([x, y, 1]),
        Some(&[x, y, z]) => Ok([x, y, z]),
        _ => Err("expected a size such as 64 or 16x16"),
    }
}

pub(super) fn run(args: Args) -> Result<CommandResult> {
    args.check_usage();
    let env = Env::current();
    let build = match args.sources.paths[..] {
        [] => Some(args.sources.cargo.load(&env)?.single()?),
        _ => None,
    };
    let without_source = match args.emit[..] {
        [] => build.as_ref().is_some_and(|it| it.without_source),
        _ => !args.emit.contains(&Kind::Source),
    };
    // Binaries that are about to be dropped need no warning.
    let keeps_binaries = args.emit.contains(&Kind::Binary);
    let (paths, settings) = (
        &args.sources.paths,
        args.sources
            .settings(args.address_bits.iter().max().copied()),
    );
    let inputs = match &build {
        Some(build) => build.inputs(args.emit.is_empty() && !args.names_binaries())?,
        None => inputs::read(paths, settings, without_source && keeps_binaries)?,
    };
    inputs.warnings.iter().for_each(|text| tell(text));
    let mut pack = inputs.pack;
    let requests = args.requests(&pack)?;
    let cache_dir = build.as_ref().map(|it| &*it.cache_dir);
    let mut read = [inputs.sources, args.compiler.clone()].concat();
    read.extend(requests.iter().flat_map(|request| request.files(&env)));
    let outputs = Outputs {
        pack: &args.output,
        c_header: args.c_header.as_deref(),
        depfile: args.depfile.as_deref(),
        force: args.force,
    };
    outputs.check(&read, &inputs.packs)?;
    // With no compiler to read the code, a mistake would first show on a user's machine.
    let is_unread = requests.is_empty() && inputs.packs.is_empty();
    let policy = BodyCheck::new(false, &env);
    if is_unread || policy == BodyCheck::Strict {
        let warnings = policy.run(&pack, cache_dir, &env)?.warnings(None, &env);
        warnings.iter().for_each(|text| tell(text));
    }
    let started = Instant::now();
    let options = ArtifactOptions {
        context: CompileContext::new(&env, cache_dir, std::env::temp_dir()),
        without_source,
        renews_binaries: true,
        progress: &|line| {
            if started.elapsed() > QUIET_TIME {
                tell(line);
            }
        },
    };
    let mut warnings = Vec::new();
    let made = artifacts::make(&mut pack, &requests, &options, &mut warnings);
    warn(&warnings);
    made?;
    if !args.emit.is_empty() {
        pack.keep_kinds(&args.emit)?;
    } else if without_source {
        pack.strip_source();
    }
    outputs.write(&pack, &[read, inputs.packs].concat())?;
    Ok(CommandResult {
        text: summary(&pack, &args.output),
        ..super::inspect::describe(&pack)
    })
}

impl Args {
    fn names_binaries(&self) -> bool {
        !(self.device.is_empty() && self.gpus.0.is_empty() && self.compiler.is_empty())
    }

    /// Ends the process, as clap does, if an option would have no effect.
    fn check_usage(&self) {
        let lists = |kind| self.emit.contains(&kind);
        let conflict = if self.names_binaries() && !self.emit.is_empty() && !lists(Kind::Binary) {
            "a device or compiler is named, but `--emit` does not list `binary`"
        } else if !self.local_size.is_empty() && self.device.is_empty() && !lists(Kind::Binary) {
            "`--local-size` needs `--device`"
        } else if self.spirv_version.is_some() && !lists(Kind::Spirv) {
            "`--spirv-version` needs `--emit spirv`"
        } else {
            return;
        };
        clap::Error::raw(
            clap::error::ErrorKind::ArgumentConflict,
            format!("{conflict}\n"),
        )
        .exit()
    }

    fn requests(&self, pack: &Pack) -> Result<Vec<Emit>> {
        let mut requests = Vec::new();
        let spirv = match self.spirv_version {
            Some(Version { major, minor }) => Emit::spirv().spirv_version(major, minor),
            None => Emit::spirv(),
        };
        for (kind, emit) in [(Kind::Spirv, spirv), (Kind::Spir, Emit::spir())] {
            if self.emit.contains(&kind) {
                let widths = self.address_bits.iter();
                requests.extend(widths.map(|&bits| emit.clone().address_bits(bits)));
                requests.extend(self.address_bits.is_empty().then_some(emit));
            }
        }
        let needs_default = self.emit.contains(&Kind::Binary)
            && !self.names_binaries()
            && !pack.programs.iter().all(|entry| entry.has(Kind::Binary));
        let selectors = self.device.iter().map(String::as_str);
        for selector in selectors.chain(needs_default.then_some("")) {
            let sizes = self.local_size.iter().copied();
            requests.push(sizes.fold(Emit::binary(selector), Emit::local_size));
        }
        requests.extend(self.gpus.0.clone());
        for file in &self.compiler {
            requests.push(Emit::compiler(compiler_file::read(file)?));
        }
        requests.iter().try_for_each(Emit::check)?;
        Ok(requests)
    }
}

fn summary(pack: &Pack, path: &Path) -> String {
    let all = pack.programs.len();
    let mut text = format!("wrote {} with {}\n", path.display(), count(all, "program"));
    for kind in KINDS {
        let artifacts = pack.programs.iter().flat_map(|entry| &entry.artifacts);
        let (mut bytes, mut stored) = (0, 0);
        for artifact in artifacts.filter(|artifact| artifact.kind() == kind) {
            bytes += artifact.len();
            stored += artifact.blob.len();
        }
        let count = pack.programs.iter().filter(|entry| entry.has(kind)).count();
        if count > 0 {
            text += &format!("  {kind}: {count} of {all}, {bytes} bytes");
            if stored < bytes {
                text += &format!(", stored in {stored}");
            }
            text.push('\n');
        }
    }
    text
}
