//! Getting a driver's own binary out of it.

use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Fit, Target};
use crate::{runtime::api, runtime::device::DeviceInfo, sys::Env};
use opencl3::program::Program;

/// The binary of a program that was built for one device.
pub(crate) fn extract(
    program: &Program,
    info: &DeviceInfo,
    options: String,
    env: &Env,
) -> Result<Artifact> {
    let failed = api::cannot("get the binary");
    let mut devices = program.get_devices().map_err(&failed)?;
    let binaries = program.get_binaries().map_err(&failed)?;
    let id = info.device.id() as isize;
    // There should be a place for each device of the context, but PoCL has only the one it built.
    if binaries.len() == 1 {
        devices = vec![id];
    }
    let (_, bytes) = (devices.into_iter().zip(binaries))
        .find(|(device, bytes)| *device == id && !bytes.is_empty())
        .ok_or_else(|| Error::new(ErrorKind::Driver, "the driver gives no binary"))?;
    let identity = info.identity.clone();
    let producer = format!("{} {}", identity.platform_name, identity.driver_version);
    let fit = Fit::Exact { identity };
    Ok(Artifact {
        settings: info.settings(&info.driver.variables(env)),
        ..Artifact::new(Target::Binary { fit, options }, producer, bytes)
    })
}
