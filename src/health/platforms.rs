//! What the platforms and their devices say of themselves.

use super::Trial;
use crate::runtime::device::{self, DeviceInfo, DeviceType, ListedPlatform};
use crate::{runtime::api, sys::Env};
use cl3::platform as query;
use opencl3::device::{self as cl};

/// One driver's view of the machine.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Platform {
    /// Its name.
    pub name: String,
    /// Who makes it.
    pub vendor: String,
    /// Its version, in its own words.
    pub version: String,
    /// The extensions that all of its devices have.
    pub extensions: Vec<String>,
    /// Its devices.
    pub devices: Vec<Device>,
    /// Why some of its devices could not be described.
    pub errors: Vec<String>,
}

/// One device, and what came of trying it.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Device {
    /// Its name.
    pub name: String,
    /// The product's name, where [`name`](Self::name) is that of its architecture, as with AMD.
    pub board_name: Option<String>,
    /// What selects it in `CLFORGE_DEVICE`, unless a faulty driver keeps programs from listing it.
    pub selector: Option<String>,
    /// Its sort of hardware.
    #[cfg_attr(feature = "serde", serde(rename = "type"))]
    pub device_type: DeviceType,
    /// Who makes it.
    pub vendor: String,
    /// Its OpenCL version, such as `3.0`.
    pub version: String,
    /// The OpenCL C versions that it lists.
    pub languages: Vec<String>,
    /// Its driver's version.
    pub driver_version: String,
    /// Its number of compute units.
    pub compute_units: u32,
    /// Its global memory, in bytes.
    pub global_memory: u64,
    /// The size of its largest buffer, in bytes.
    pub largest_buffer: u64,
    /// The local memory of a work-group, in bytes.
    pub local_memory: u64,
    /// The intermediate languages that it lists, such as `SPIR-V_1.4`.
    pub il: Vec<String>,
    /// Its extensions.
    pub extensions: Vec<String>,
    /// Whether [`select_device`](crate::select_device) chooses it.
    pub default: bool,
    /// Whether it has the minimum version that was asked for.
    pub meets_minimum: bool,
    /// What was tried on it: a context, a kernel, and then each feature that it advertises.
    pub trials: Vec<Trial>,
}

impl Device {
    pub(super) fn full_name(&self) -> String {
        device::full_name(&self.name, self.board_name.as_deref())
    }
}

/// Every platform that the loader offers, with devices that have not been tried yet.
pub(crate) fn list(env: &Env) -> Vec<Platform> {
    device::platforms(env).into_iter().map(platform).collect()
}

fn platform(listed: ListedPlatform) -> Platform {
    let handle = listed.handle;
    let text = |query| handle.get_data(query).map(api::text).unwrap_or_default();
    let (mut devices, mut errors) = (Vec::new(), Vec::new());
    for one in listed.devices.unwrap_or_else(|error| vec![Err(error)]) {
        match one {
            Ok(one) => devices.push(device(one.selector(), &one.info)),
            Err(error) => errors.push(error.to_string()),
        }
    }
    Platform {
        name: text(query::CL_PLATFORM_NAME),
        vendor: text(query::CL_PLATFORM_VENDOR),
        version: text(query::CL_PLATFORM_VERSION),
        extensions: words(&text(query::CL_PLATFORM_EXTENSIONS)),
        devices,
        errors,
    }
}

fn device(selector: String, info: &DeviceInfo) -> Device {
    let il = info
        .device
        .get_data(cl::CL_DEVICE_IL_VERSION)
        .map(api::text);
    let mut il = words(&il.unwrap_or_default());
    il.extend(info.has("cl_khr_spir").then(|| "SPIR_1.2".to_owned()));
    Device {
        name: info.name().to_owned(),
        board_name: info.board_name.clone(),
        selector: Some(selector),
        device_type: info.device_type,
        vendor: info.identity.vendor.clone(),
        version: info.version.to_string(),
        languages: info.languages.iter().map(ToString::to_string).collect(),
        driver_version: info.identity.driver_version.clone(),
        compute_units: info.device.max_compute_units().unwrap_or_default(),
        global_memory: info.device.global_mem_size().unwrap_or_default(),
        largest_buffer: info.device.max_mem_alloc_size().unwrap_or_default(),
        local_memory: info.local_memory,
        il,
        extensions: info.extensions.clone(),
        default: false,
        meets_minimum: false,
        trials: Trial::planned(info),
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}
