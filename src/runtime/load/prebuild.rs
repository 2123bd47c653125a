//! Making a device binary to ship.

use super::{LoadOptions, Recipe, binary::extract};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Entry, Kind};
use crate::runtime::{api, device::Facts};
use opencl3::device::Device;

/// Builds the first artifact of kind `from` that fits `device`, under the sample values of the
/// program's parameters, and gives the binary that the driver made of it.
pub(crate) fn device_binary(device: Device, entry: &Entry, from: Kind) -> Result<Artifact> {
    let facts = Facts::of(device)?;
    let context = api::context(&device)?;
    let samples = LoadOptions::new().with_samples(&entry.interface);
    let recipe = Recipe::new(entry, &facts, &samples)?;
    let message = format!("program `{}` has no {from} that fits", entry.interface.name);
    let mut error = Error::new(ErrorKind::Load, message);
    for origin in entry.artifacts.iter().filter(|a| a.kind() == from) {
        if let Some(reason) = recipe.misfit(&context, origin) {
            error = error.note(reason);
            continue;
        }
        let built = recipe.build(&context, origin)?;
        let mut artifact = extract(&built.program, &facts, recipe.options_for(from))?;
        artifact.producer += &format!(", from {from}");
        artifact.parameters = recipe.values;
        return Ok(artifact);
    }
    Err(error)
}
