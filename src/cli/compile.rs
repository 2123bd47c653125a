//! `clforge compile`.

mod depfile;
mod hook;
mod inputs;

use super::check::SourceArgs;
use super::output::{Outcome, tell};
use crate::build;
use crate::build::ship::{order, order::Order, prebuilt::quoted};
use crate::codegen;
use crate::compile::{BodyCheck, Cache, Emit, Workshop};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::Version;
use crate::pack::{Entry, Kind, Pack};
use crate::{host::Env, store};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const KINDS: [Kind; 4] = [Kind::Source, Kind::Spirv, Kind::Spir, Kind::Binary];
/// Work that ends sooner than this needs no report of progress.
const QUIET_TIME: Duration = Duration::from_secs(2);

/// Make a pack from sources, or add artifacts to packs and merge them
#[derive(clap::Args)]
#[command(after_help = "\
A PATH may also be a pack, or a folder that holds only packs.

Examples:
  clforge compile kernels -o kernels.clpack --emit source,spirv
  clforge compile exported/kernels.clpack --device NVIDIA: -o prebuilt/nvidia.clpack
  clforge compile nvidia.clpack intel.clpack -o all.clpack
  clforge compile kernels -o kernels.clpack --c-header kernels.h --depfile kernels.d")]
pub(super) struct Args {
    #[command(flatten)]
    sources: Box<SourceArgs>,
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
    /// Make binaries with ocloc, for a family such as tgllp or a PCI id such as 0x9A49
    #[arg(long, value_name = "GPU")]
    intel_gpu: Vec<String>,
    /// Make binaries with the compiler that this TOML file describes
    #[arg(long, value_name = "FILE")]
    compiler: Vec<PathBuf>,
    /// The pointer widths of SPIR-V and SPIR: 32, 64 or both
    #[arg(long, value_name = "BITS", value_delimiter = ',', default_value = "64", value_parser = bits)]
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
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    let kind = |name: String| KINDS.into_iter().find(|kind| kind.name() == name);
    PossibleValuesParser::new(KINDS.map(Kind::name))
        .try_map(move |name| kind(name).ok_or("unknown"))
}

fn bits(text: &str) -> Result<u32, &'static str> {
    let bits = text.parse().ok().filter(|bits| matches!(bits, 32 | 64));
    bits.ok_or("expected 32 or 64")
}

fn local_size(text: &str) -> Result<[u64; 3], &'static str> {
    let numbers: Option<Vec<u64>> = text
        .split('x')
        .map(|n| n.parse().ok().filter(|&n| n > 0))
        .collect();
    match numbers.as_deref() {
        Some(&[x]) => Ok([x, 1, 1]),
        Some(&[x, y]) => Ok([x, y, 1]),
        Some(&[x, y, z]) => Ok([x, y, z]),
        _ => Err("expected a size such as 64 or 16x16"),
    }
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    args.check_usage();
    let without_source = !args.emit.is_empty() && !args.emit.contains(&Kind::Source);
    // Binaries that are about to be dropped need no warning.
    let keeps_binaries = args.emit.contains(&Kind::Binary);
    let inputs = inputs::read(&args.sources, without_source && keeps_binaries)?;
    let mut pack = inputs.pack;
    let requests = args.requests(&pack)?;
    let env = Env::current();
    let compilers = requests.iter().flat_map(|request| request.files(&env));
    let read: Vec<_> = inputs
        .sources
        .into_iter()
        .chain(args.compiler.clone())
        .chain(compilers)
        .collect();
    args.check_outputs(&read, &inputs.packs)?;
    // With no compiler to read the code, a mistake would first show on a user's machine.
    let is_unread = requests.is_empty() && inputs.packs.is_empty();
    let policy = BodyCheck::new(false, &env);
    if is_unread || policy == BodyCheck::Strict {
        policy
            .run(&pack, None, &env)?
            .warnings()
            .iter()
            .for_each(|text| tell(text));
    }
    add_artifacts(&mut pack, &requests, without_source, &env)?;
    args.keep_listed(&mut pack, without_source)?;

    // All is made before anything is written, and the pack goes last, so that a build tool that
    // finds a new pack can trust the rest.
    let mut files = Vec::new();
    if let Some(path) = &args.c_header {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        files.push((path, build::c_header(&name, &pack)?.into_bytes()));
    }
    if let Some(path) = &args.depfile {
        let read = [read, inputs.packs].concat();
        files.push((path, depfile::text(&args.output, &read)?.into_bytes()));
    }
    files.push((&args.output, pack.to_bytes()));
    for (path, bytes) in &files {
        store::write(path, bytes)?;
    }
    Ok(Outcome {
        text: summary(&pack, &args.output),
        ..super::inspect::describe(&pack)
    })
}

impl Args {
    fn names_binaries(&self) -> bool {
        !(self.device.is_empty() && self.intel_gpu.is_empty() && self.compiler.is_empty())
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

    /// An output may replace an earlier one of its sort. Only the pack may also be an input.
    fn check_outputs(&self, sources: &[PathBuf], packs: &[PathBuf]) -> Result<()> {
        let real = |path: &PathBuf| {
            path.canonicalize()
                .or_else(|_| std::path::absolute(path))
                .unwrap_or_default()
        };
        let mut taken: Vec<_> = sources
            .iter()
            .map(|path| (real(path), "one of the sources"))
            .collect();
        let outputs = [
            (Some(&self.output), Pack::starts as fn(&[u8]) -> bool),
            (self.c_header.as_ref(), codegen::is_c_header),
            (self.depfile.as_ref(), depfile::is_one),
        ];
        for (path, is_output) in outputs {
            let Some(path) = path else {
                continue;
            };
            let clash = taken
                .iter()
                .find(|(other, _)| *other == real(path) && !path.is_dir());
            if let Some((_, role)) = clash {
                let message = format!("cannot write `{}`: it is {role}", path.display());
                return Err(Error::new(ErrorKind::Config, message).help("choose another name"));
            }
            store::check_replaceable(path, &|old| self.force || is_output(old))?;
            taken.extend(
                packs
                    .iter()
                    .map(|pack| (real(pack), "one of the input packs")),
            );
            taken.push((real(path), "another of the outputs"));
        }
        Ok(())
    }

    fn requests(&self, pack: &Pack) -> Result<Vec<Emit>> {
        let mut requests = Vec::new();
        for &bits in &self.address_bits {
            if self.emit.contains(&Kind::Spirv) {
                let any = Emit::spirv().address_bits(bits);
                requests.push(match self.spirv_version {
                    Some(Version { major, minor }) => any.spirv_version(major, minor),
                    None => any,
                });
            }
            if self.emit.contains(&Kind::Spir) {
                requests.push(Emit::spir().address_bits(bits));
            }
        }
        let needs_default = self.emit.contains(&Kind::Binary)
            && !self.names_binaries()
            && !pack.programs.iter().all(|entry| has(entry, Kind::Binary));
        for selector in self
            .device
            .iter()
            .map(String::as_str)
            .chain(needs_default.then_some(""))
        {
            let sizes = self.local_size.iter().copied();
            requests.push(sizes.fold(Emit::binary(selector), Emit::local_size));
        }
        requests.extend(self.intel_gpu.iter().map(|gpu| Emit::intel_gpu(gpu)));
        for file in &self.compiler {
            requests.push(Emit::compiler(hook::read(file)?));
        }
        requests.iter().try_for_each(Emit::check)?;
        Ok(requests)
    }

    fn keep_listed(&self, pack: &mut Pack, without_source: bool) -> Result<()> {
        if self.emit.is_empty() {
            return Ok(());
        }
        for entry in &mut pack.programs {
            entry
                .artifacts
                .retain(|artifact| self.emit.contains(&artifact.kind()));
        }
        if without_source {
            order::leave_out_source(pack);
            return Ok(());
        }
        let lacking = pack
            .programs
            .iter()
            .filter(|entry| !has(entry, Kind::Source));
        let names: Vec<_> = lacking.map(|entry| &entry.interface.name).collect();
        if names.is_empty() {
            return Ok(());
        }
        let message = format!("the source of {} was left out of its pack", quoted(&names));
        Err(Error::new(ErrorKind::Pack, message).help("name the sources too"))
    }
}

fn add_artifacts(
    pack: &mut Pack,
    requests: &[Emit],
    without_source: bool,
    env: &Env,
) -> Result<()> {
    let started = Instant::now();
    let shop = Workshop {
        env,
        cache: Cache::new(None, env),
        folder: std::env::temp_dir(),
        progress: &|line| {
            if started.elapsed() > QUIET_TIME {
                tell(line);
            }
        },
    };
    let order = Order {
        shop: &shop,
        without_source,
        renews_binaries: true,
    };
    for request in requests {
        let mut warnings = Vec::new();
        let result = order.fulfil(pack, &request.output, &mut warnings);
        warnings
            .iter()
            .for_each(|text| tell(&format!("warning: {text}")));
        result?;
    }
    Ok(())
}

fn has(entry: &Entry, kind: Kind) -> bool {
    entry
        .artifacts
        .iter()
        .any(|artifact| artifact.kind() == kind)
}

fn summary(pack: &Pack, path: &Path) -> String {
    let all = pack.programs.len();
    let programs = if all == 1 { "program" } else { "programs" };
    let mut text = format!("wrote {} with {all} {programs}\n", path.display());
    for kind in KINDS {
        let artifacts = pack.programs.iter().flat_map(|entry| &entry.artifacts);
        let artifacts = artifacts.filter(|artifact| artifact.kind() == kind);
        let bytes: usize = artifacts.map(|artifact| artifact.blob.len()).sum();
        let count = pack
            .programs
            .iter()
            .filter(|entry| has(entry, kind))
            .count();
        if count > 0 {
            text += &format!("  {kind}: {count} of {all}, {bytes} bytes\n");
        }
    }
    text
}
