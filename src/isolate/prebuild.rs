//! Having a driver make a device binary, in the worker.

use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Entry, Kind};
use crate::runtime::load::{BuildSettings, LoadOptions, extract};
use crate::sys::Env;
use crate::{runtime::api, runtime::device::DeviceInfo, toolchain::reveals_source};

/// A binary holds the IR that it came from. So one that must not give the source away is made from
/// SPIR-V or SPIR, which have no local names, if the driver takes either.
pub(super) fn binary(
    info: &DeviceInfo,
    entry: &Entry,
    without_source: bool,
    env: &Env,
) -> Result<Artifact> {
    let has_source = entry.source().is_some();
    let mut failure = None;
    for kind in [Kind::Spirv, Kind::Spir] {
        if entry.has(kind) && (without_source || !has_source) {
            match build(info, entry, kind, env) {
                Ok(made) => return Ok(made),
                Err(error) => failure = failure.or(Some(error)),
            }
        }
    }
    let mut made = match failure {
        Some(error) if !has_source => return Err(error),
        _ => build(info, entry, Kind::Source, env)?,
    };
    made.hides_source = !reveals_source(made.blob.get()?, None);
    // That failure says more than the refusal of this binary would.
    failure.filter(|_| !made.hides_source).map_or(Ok(made), Err)
}

/// Builds the first artifact of kind `from` that fits `device`, under the sample values of the
/// program's run-time defines, and gives the binary that the driver made of it.
fn build(info: &DeviceInfo, entry: &Entry, from: Kind, env: &Env) -> Result<Artifact> {
    let context = api::context(&info.device)?;
    let samples = LoadOptions::new().with_samples(&entry.interface);
    let settings = BuildSettings::new(entry, info, &samples, env)?;
    let message = format!("program `{}` has no {from} that fits", entry.interface.name);
    let mut error = Error::new(ErrorKind::Load, message);
    for origin in entry.artifacts.iter().filter(|a| a.kind() == from) {
        if let Some(reason) = settings.misfit(&context, origin) {
            error = error.note(reason);
            continue;
        }
        let built = settings.build(&context, origin)?;
        let mut artifact = extract(&built.program, info, built.options.clone(), env)?;
        artifact.hides_source = origin.hides_source;
        artifact.producer += &format!(", from {from}");
        artifact.parameters = settings.values;
        return Ok(artifact);
    }
    Err(error)
}
