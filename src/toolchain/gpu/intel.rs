//! Binaries for Intel GPUs, from Intel's offline compiler.

use super::{CompiledKernel, Gpu, GpuBuild, GpuCompiler, Toolset, elf};
use crate::drivers::Driver;
use crate::drivers::gpus::{self, INTEL_ALL, INTEL_GPU_PLATFORM, INTEL_WITHOUT_FP64, intel_family};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::Version;
use crate::pack::{Artifact, Digest, Entry, Fit, wire};
use crate::sys::{Scratch, paths};
use crate::toolchain::tools::{Tool, ToolSearch};
use crate::toolchain::{BuildCache, CompileContext, Match, input};

pub(super) const COMPILER: GpuCompiler = GpuCompiler {
    vendor: "Intel",
    option: "intel-gpu",
    names: "a family such as tgllp, dg2 or bmg-g21, a PCI id such as 0x9A49",
    all: INTEL_ALL,
    without_fp64: INTEL_ALL.split_at(INTEL_WITHOUT_FP64).0,
    own_macros: &["cl_intel_"],
    is_name: |name| {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
        let is_family = name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain);
        pci_id(name).is_some() || (is_family && !name.starts_with("0x"))
    },
    judge,
    toolsets,
    installed: |context| {
        let mut found = Vec::new();
        for ocloc in OCLOC.find(context.env, &[])? {
            let version = query(&ocloc, VERSION_QUERY, context).unwrap_or_default();
            found.push((OCLOC.name, ocloc, version));
        }
        Ok(found)
    },
};

pub(super) const OCLOC: ToolSearch = ToolSearch {
    name: "ocloc",
    variable: "CLFORGE_OCLOC",
    folders: &["$ONEAPI_ROOT/ocloc/*/bin"],
};

const VERSION_QUERY: &str = "OCL_DRIVER_VERSION";
const ADDRESS_MODE: &str = "-stateful_address_mode";
/// The first version of a binary's metadata that tells spills from other private memory.
const REPORTS_SPILLS: Version = Version::new(1, 39);

struct Tools {
    ocloc: Tool,
    /// The GPU, as `ocloc` is asked for it.
    device: String,
    fit: Fit,
    producer: String,
    local_memory: Option<u64>,
    has_address_modes: bool,
    settings: Vec<Digest>,
}

fn pci_id(name: &str) -> Option<u32> {
    Some(
        u16::from_str_radix(name.strip_prefix("0x")?, 16)
            .ok()?
            .into(),
    )
}

fn judge(wanted: &str, fit: &Fit) -> Match {
    match fit {
        Fit::Intel { name, .. } => Match::when(name.eq_ignore_ascii_case(wanted)),
        // Format 1 has only PCI ids.
        Fit::Rule { device_ids, .. } => {
            let is_wanted = |&id: &u32| {
                pci_id(wanted) == Some(id)
                    || (device_ids.len() > 1 && intel_family(id).is_some_and(|it| it.0 == wanted))
            };
            if device_ids.iter().any(is_wanted) {
                Match::Fallback
            } else {
                Match::No
            }
        }
        _ => Match::No,
    }
}

fn toolsets<'a>(gpu: &'a Gpu, context: &'a CompileContext<'a>) -> Result<Vec<Toolset<'a>>> {
    let settings = Driver::of(INTEL_GPU_PLATFORM).settings(context.env);
    let (mut toolsets, mut failure) = (Vec::new(), None);
    // New releases have dropped old GPUs, so a machine may need two.
    for ocloc in OCLOC.find(context.env, &[])? {
        match Tools::new(ocloc, &gpu.name, &settings, context) {
            Ok(tools) => toolsets.push(Toolset {
                key: format!("{} {}", tools.ocloc.identity, wire::hash(&settings)),
                sees_spacing: !settings.is_empty(),
                run: Box::new(move |entry, text, scratch| tools.build(entry, text, scratch)),
            }),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    if toolsets.is_empty() {
        return Err(failure.unwrap_or_else(|| OCLOC.missing(context.env)));
    }
    Ok(toolsets)
}

impl Tools {
    fn new(ocloc: Tool, name: &str, settings: &[Digest], context: &CompileContext) -> Result<Self> {
        let release = query(&ocloc, VERSION_QUERY, context)?;
        // Given an id, `ocloc` would take the first stepping, whose code those that were sold refuse.
        let device = match pci_id(name).map(|id| (id, intel_family(id))) {
            Some((_, Some((family, _)))) => Some(family.to_owned()),
            Some((id, None)) => family_of(id, &ocloc, context),
            None => Some(name.to_owned()),
        };
        let device = device.unwrap_or_else(|| name.to_owned());
        let answer = ocloc.answer(&["ids", &device], &context.cache)?;
        let versions: Vec<_> = answer.lines().filter_map(ip_version).collect();
        let [ip_version] = versions[..] else {
            let path = ocloc.path.display();
            if versions.is_empty() {
                let message =
                    format!("`{name}` is not a known Intel GPU to `{path}`, of release {release}");
                return Err(Error::new(ErrorKind::Compile, message));
            }
            let texts: Vec<_> = versions.into_iter().map(gpus::ip_text).collect();
            let help = format!("name each by its family, or as {}", texts.join(", "));
            return Err(Error::config(format!("`{name}` stands for several GPUs")).help(help));
        };
        let help = ocloc.answer(&["compile", "--help"], &context.cache)?;
        Ok(Self {
            ocloc,
            device,
            fit: Fit::Intel {
                name: name.to_owned(),
                ip_version,
            },
            producer: format!(
                "ocloc {release} for {name}, IP version {}",
                gpus::ip_text(ip_version)
            ),
            local_memory: gpus::intel_local_memory(ip_version),
            has_address_modes: help.contains(ADDRESS_MODE),
            settings: settings.to_vec(),
        })
    }

    fn build(&self, entry: &Entry, text: &str, scratch: &Scratch) -> Result<GpuBuild> {
        let program = &entry.interface;
        scratch.write("program.cl", text.as_bytes())?;
        let mut command = self.ocloc.command();
        command.args(["compile", "-file", "program.cl", "-device", &self.device]);
        command.args(["-output", "program", "-output_no_suffix", "-exclude_ir"]);
        // Current drivers read no other format.
        command.args(["--format", "zebin"]);
        if self.has_address_modes {
            // The default suits Level Zero. The OpenCL driver would want the IR, to compile again.
            command.args([ADDRESS_MODE, "bindful"]);
        }
        let mut options = program.compiler_options();
        // It would put this folder's name in the binary.
        options.retain(|it| it != "-g");
        command.args(["-options", &options.join(" ")]);
        let log = match self.ocloc.compile(&mut command, scratch) {
            Err(error) if error.kind() == ErrorKind::Source => {
                return Err(Error::new(
                    ErrorKind::Source,
                    without_summary(error.message()),
                ));
            }
            result => without_summary(&result?),
        };
        // Newer versions add the extension in spite of `-output_no_suffix`.
        let mut bytes = scratch
            .read("program")
            .or_else(|_| scratch.read("program.bin"))?;
        let kernels = kernels(&bytes)?;
        self.check_as_driver(&bytes, &kernels)?;
        elf::hide_local_names(&mut bytes);
        let artifacts = vec![Artifact {
            settings: self.settings.clone(),
            ..input::binary(
                program,
                self.fit.clone(),
                self.producer.clone(),
                bytes,
                scratch,
            )
        }];
        Ok(GpuBuild {
            artifacts,
            log,
            kernels,
        })
    }

    /// Fails for what `ocloc` lets pass and the driver refuses when it links the binary.
    fn check_as_driver(&self, binary: &[u8], kernels: &[CompiledKernel]) -> Result<()> {
        let mut log = String::new();
        for symbol in elf::undefined_symbols(binary) {
            // The driver gives values to a few of its own.
            if !symbol.contains("INTEL_") && !symbol.starts_with("__") {
                log += &format!("error: undefined symbol: {symbol}\n");
            }
        }
        let limit = self.local_memory.unwrap_or(u64::MAX);
        for CompiledKernel {
            name, local_bytes, ..
        } in kernels
        {
            if *local_bytes > limit {
                log += &format!(
                    "error: local memory ({local_bytes}) exceeds limit ({limit}) in '{name}'\n"
                );
            }
        }
        log.is_empty()
            .then_some(())
            .ok_or_else(|| Error::new(ErrorKind::Source, log))
    }
}

/// Reads `12.55.8`.
fn ip_version(line: &str) -> Option<u32> {
    let mut numbers = line
        .trim()
        .split('.')
        .map(|it| it.parse::<u8>().ok().map(u32::from));
    Some(gpus::ip_version(
        numbers.next()??,
        numbers.next()??,
        numbers.next()??,
    ))
}

/// The name of the last stepping that has this PCI id, from a YAML file with items of
/// `ip: 0x…`, `revision_id` and `device_id: 0x…`, and then `acronym:` with lines of `NAME: 0x…`.
fn family_of(id: u32, ocloc: &Tool, context: &CompileContext) -> Option<String> {
    let devices = query(ocloc, "SUPPORTED_DEVICES", context).ok()?;
    let (items, names) = devices.split_once("acronym:")?;
    let ending = format!("device_id: {id:#x}");
    let items = items
        .split("- ip: ")
        .filter(|it| it.trim_end().ends_with(&ending));
    let name_of = |item: &str| {
        let version = format!(": {}", item.lines().next()?);
        Some(
            names
                .lines()
                .find_map(|it| it.strip_suffix(&version))?
                .trim()
                .to_owned(),
        )
    };
    items.filter_map(name_of).last()
}

/// What `ocloc query` writes to its one file.
fn query(ocloc: &Tool, name: &str, context: &CompileContext) -> Result<String> {
    let key = BuildCache::key(&[name, &ocloc.identity.to_string()]);
    if let Some(answer) = context.cache.text(key) {
        return Ok(answer);
    }
    let scratch = Scratch::new(&context.folder)?;
    ocloc.run_in(&scratch, &["query", name])?;
    let file = paths::list(scratch.path()).pop();
    let answer = scratch.read(file.as_deref().unwrap_or(name))?;
    let answer = String::from_utf8_lossy(&answer);
    let answer = answer.trim_matches(|c: char| c == '\0' || c.is_whitespace());
    context.cache.keep_text(key, answer);
    Ok(answer.to_owned())
}

fn without_summary(log: &str) -> String {
    let is_summary = |line: &str| {
        ["Build ", "Command was:"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    let lines = log
        .lines()
        .filter(|line| !line.is_empty() && !is_summary(line));
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// Reads the YAML of the section `.ze_info`, in which a figure that is 0 is left out.
fn kernels(binary: &[u8]) -> Result<Vec<CompiledKernel>> {
    let unusable = |why: &str| Error::new(ErrorKind::Compile, format!("ocloc made a binary {why}"));
    let section = elf::section(binary, ".ze_info").ok_or_else(|| unusable("with no metadata"))?;
    let text = String::from_utf8_lossy(section);
    let mut lines = text.lines().skip_while(|it| !it.starts_with("version:"));
    let reports_spills = lines.next().and_then(Version::find) >= Some(REPORTS_SPILLS);
    let mut kernels = Vec::<CompiledKernel>::new();
    for line in lines
        .skip_while(|it| *it != "kernels:")
        .skip(1)
        .take_while(|it| it.starts_with(' '))
    {
        let (key, value) = line.split_once(':').unwrap_or_default();
        let (value, number) = (value.trim(), value.trim().parse().ok());
        if key == "  - name" {
            kernels.push(CompiledKernel {
                name: value.trim_matches(['\'', '"']).to_owned(),
                spill_bytes: reports_spills.then_some(0),
                ..CompiledKernel::default()
            });
        }
        match (kernels.last_mut(), key.trim_start()) {
            (_, "addrmode") if value == "bindless" => {
                return Err(unusable(
                    "with bindless addresses, which the OpenCL driver refuses",
                ));
            }
            (Some(kernel), "grf_count") => kernel.registers = number,
            (Some(kernel), "spill_size") => kernel.spill_bytes = number,
            (Some(kernel), "slm_size") => kernel.local_bytes = number.unwrap_or(0),
            (Some(kernel), "private_size") => kernel.private_bytes = number.unwrap_or(0),
            _ => {}
        }
    }
    Ok(kernels)
}
