//! Binaries for Intel GPUs, from Intel's offline compiler.

use super::compiler::{Compilation, GpuCompiler, Match, OfflineCompiler};
use super::tools::{Tool, ToolSearch};
use super::{BuildCache, CompileContext, input};
use crate::drivers::Driver;
use crate::drivers::gpus::{INTEL_FAMILIES, INTEL_GPU_PLATFORM, INTEL_PLATFORMS};
use crate::error::{Error, Result};
use crate::pack::{Artifact, Entry, Fit, wire};
use crate::sys::Scratch;
use std::{fmt, sync::Arc};

pub(super) const COMPILER: GpuCompiler = GpuCompiler {
    option: "intel-gpu",
    help: "Make binaries with ocloc, for a family such as tgllp or a PCI id such as 0x9A49",
    tool: ToolSearch {
        name: "ocloc",
        variable: "CLFORGE_OCLOC",
        folders: &["$ONEAPI_ROOT/ocloc/*/bin"],
    },
    version: driver_version,
    for_gpu: |device| Arc::new(IntelGpu(device.to_owned())),
};

/// A family, or a PCI id such as `0x9A49`.
#[derive(Debug)]
struct IntelGpu(String);

impl IntelGpu {
    fn device_ids(&self) -> Result<Vec<u32>> {
        let id = self.0.strip_prefix("0x");
        if let Some(id) = id.and_then(|id| u16::from_str_radix(id, 16).ok()) {
            return Ok(vec![id.into()]);
        }
        let family = INTEL_FAMILIES.iter().find(|(name, _)| *name == self.0);
        family.map(|(_, ids)| ids.to_vec()).ok_or_else(|| {
            let names: Vec<_> = INTEL_FAMILIES.iter().map(|(name, _)| *name).collect();
            let names = names.join(", ");
            let message = format!("{:?} is not a known Intel GPU", self.0);
            let help = format!("give a PCI device id such as 0x9A49, or one of {names}");
            Error::config(message).help(help)
        })
    }
}

impl fmt::Display for IntelGpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a binary for the Intel GPU `{}`", self.0)
    }
}

impl OfflineCompiler for IntelGpu {
    fn check(&self) -> Result<()> {
        self.device_ids().map(drop)
    }

    fn matcher(&self) -> Box<dyn Fn(&Artifact) -> Match + '_> {
        let wanted = self.device_ids().ok();
        Box::new(move |artifact| match artifact.fit() {
            Some(Fit::Rule { device_ids, .. }) => Match::when(wanted.as_ref() == Some(device_ids)),
            _ => Match::No,
        })
    }

    fn prepare<'a>(&'a self, context: &'a CompileContext<'a>) -> Result<Compilation<'a>> {
        let device = &self.0;
        let ocloc = COMPILER.tool.first(context.env)?.ok_or_else(|| {
            let help = "install Intel's compute runtime; Debian's package is `intel-opencl-icd`";
            COMPILER.tool.missing(context.env).help(help)
        })?;
        let driver = driver_version(&ocloc, context)?;
        let producer = format!("ocloc {driver} for {device}");
        // Without its IR, a driver of another version could not rebuild the binary.
        let fit = Fit::Rule {
            platform: INTEL_PLATFORMS.to_owned(),
            device: "*".to_owned(),
            driver,
            device_ids: self.device_ids()?,
        };
        let settings = Driver::of(INTEL_GPU_PLATFORM).settings(context.env);
        let key = format!("{device} {} {}", ocloc.identity, wire::hash(&settings));
        let (product, sees_spacing) = (producer.clone(), !settings.is_empty());
        let compile = Box::new(move |entry: &Entry| {
            let scratch = Scratch::new(&context.folder)?;
            scratch.write("program.cl", input::text(entry, &[])?.as_bytes())?;
            let options = entry.interface.compiler_options().join(" ");
            let input = ["compile", "-file", "program.cl", "-device", device];
            let output = ["-output", "program", "-output_no_suffix", "-exclude_ir"];
            ocloc.run_in(
                &scratch,
                &[&input[..], &output, &["-options", &options]].concat(),
            )?;
            // Newer versions add the extension in spite of `-output_no_suffix`.
            let bytes = scratch
                .read("program")
                .or_else(|_| scratch.read("program.bin"))?;
            Ok(vec![Artifact {
                settings: settings.clone(),
                ..input::binary(
                    &entry.interface,
                    fit.clone(),
                    producer.clone(),
                    bytes,
                    &scratch,
                )
            }])
        });
        Ok(Compilation {
            product,
            sees_spacing,
            key,
            compile,
        })
    }
}

/// The `CL_DRIVER_VERSION` of the driver that this `ocloc` came with.
fn driver_version(ocloc: &Tool, context: &CompileContext) -> Result<String> {
    const QUERY: &str = "OCL_DRIVER_VERSION";
    let key = BuildCache::key(&[QUERY, &ocloc.identity.to_string()]);
    if let Some(version) = context.cache.text(key) {
        return Ok(version);
    }
    let scratch = Scratch::new(&context.folder)?;
    ocloc.run_in(&scratch, &["query", QUERY])?;
    let answer = scratch.read(QUERY)?;
    let version = String::from_utf8_lossy(&answer);
    let version = version.trim_matches(|c: char| c == '\0' || c.is_whitespace());
    context.cache.keep_text(key, version);
    Ok(version.to_owned())
}
