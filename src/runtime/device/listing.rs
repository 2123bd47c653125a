//! The platforms and devices that the loader offers.

use super::DeviceInfo;
use crate::error::{Error, Result};
use crate::runtime::{api, exclusive, setup};
use crate::sys::Env;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::platform::{Platform, get_platforms};
use std::sync::Arc;

/// A device, and its place in the loader's lists.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    /// The index of its platform, and its own on that platform.
    pub(super) indices: [usize; 2],
    pub(crate) info: Arc<DeviceInfo>,
}

impl Listed {
    /// The selector that matches this device alone.
    pub(crate) fn selector(&self) -> String {
        format!("{}:{}", self.indices[0], self.indices[1])
    }
}

pub(crate) struct ListedPlatform {
    pub(crate) handle: Platform,
    /// Each device, or why it does not answer queries.
    pub(crate) devices: Result<Vec<Result<Listed>>>,
}

/// Every platform. One broken driver must not hide the others.
pub(crate) fn platforms(env: &Env) -> Vec<ListedPlatform> {
    // PoCL starts when its devices are first listed, and a second thread then finds half of that done.
    let _alone = exclusive::lock();
    let handles = get_platforms().unwrap_or_default().into_iter().enumerate();
    let platforms = handles.map(|(platform, handle)| {
        let listed = |(index, id)| {
            let (indices, info) = ([platform, index], DeviceInfo::of(Device::new(id), env)?);
            Ok(Listed { indices, info })
        };
        let ids = handle.get_devices(CL_DEVICE_TYPE_ALL);
        let ids = ids.map_err(api::cannot("list its devices"));
        let devices = ids.map(|ids| ids.into_iter().enumerate().map(listed).collect());
        ListedPlatform { handle, devices }
    });
    platforms.collect()
}

/// Every device that answers queries, of which there is at least one.
pub(super) fn devices(env: &Env) -> Result<Vec<Listed>> {
    exclusive::refuse_fork()?;
    let (mut listed, mut faults) = (Vec::new(), Vec::new());
    for (position, platform) in platforms(env).into_iter().enumerate() {
        let devices = platform.devices.unwrap_or_else(|fault| {
            faults.push(format!("platform {position}: {fault}"));
            Vec::new()
        });
        for (index, device) in devices.into_iter().enumerate() {
            match device {
                Ok(device) => listed.push(device),
                Err(fault) => faults.push(format!("device {position}:{index}: {fault}")),
            }
        }
    }
    exclusive::refuse_fork()?;
    if listed.is_empty() {
        return Err((faults.into_iter()).fold(setup::why_no_device(env), Error::note));
    }
    Ok(listed)
}
