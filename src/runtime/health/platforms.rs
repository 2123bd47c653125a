//! What the platforms and their devices say of themselves.

use super::Trial;
use crate::runtime::device::{Class, Facts};
use crate::runtime::{api, exclusive};
use cl3::platform as query;
use opencl3::device::{self as cl, CL_DEVICE_TYPE_ALL};

/// One driver's view of the machine.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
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
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Device {
    /// Its name.
    pub name: String,
    /// What selects it in `CLFORGE_DEVICE`, unless a faulty driver keeps programs from listing it.
    pub selector: Option<String>,
    /// Its sort of hardware.
    #[cfg_attr(feature = "cli", serde(rename = "type"))]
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

/// The sort of hardware that a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "cli",
    derive(serde::Serialize),
    serde(rename_all = "lowercase")
)]
pub enum DeviceType {
    /// A graphics processor.
    Gpu,
    /// The host's processor.
    Cpu,
    /// A dedicated accelerator, such as an FPGA.
    Accelerator,
    /// Anything else.
    Other,
}

/// Every platform that the loader offers, with devices that have not been tried yet.
pub(crate) fn list() -> Vec<Platform> {
    let _alone = exclusive::lock();
    let platforms = opencl3::platform::get_platforms().unwrap_or_default();
    platforms.iter().enumerate().map(platform).collect()
}

fn platform((position, handle): (usize, &opencl3::platform::Platform)) -> Platform {
    let text = |query| handle.get_data(query).map(api::text).unwrap_or_default();
    let (mut devices, mut errors) = (Vec::new(), Vec::new());
    let ids = handle
        .get_devices(CL_DEVICE_TYPE_ALL)
        .unwrap_or_else(|code| {
            errors.push(format!(
                "cannot list its devices: {}",
                api::code_name(code.0)
            ));
            Vec::new()
        });
    for (index, id) in ids.into_iter().enumerate() {
        match Facts::of(cl::Device::new(id)) {
            Ok(facts) => devices.push(device(format!("{position}:{index}"), &facts)),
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

fn device(selector: String, facts: &Facts) -> Device {
    let il = facts
        .device
        .get_data(cl::CL_DEVICE_IL_VERSION)
        .map(api::text);
    let mut il = words(&il.unwrap_or_default());
    il.extend(facts.has("cl_khr_spir").then(|| "SPIR_1.2".to_owned()));
    Device {
        name: facts.name().to_owned(),
        selector: Some(selector),
        device_type: match facts.class {
            Class::Gpu => DeviceType::Gpu,
            Class::Cpu => DeviceType::Cpu,
            Class::Accelerator => DeviceType::Accelerator,
            Class::Other => DeviceType::Other,
        },
        vendor: facts.identity.vendor.clone(),
        version: facts.version.to_string(),
        languages: facts.languages.iter().map(ToString::to_string).collect(),
        driver_version: facts.identity.driver_version.clone(),
        compute_units: facts.device.max_compute_units().unwrap_or_default(),
        global_memory: facts.device.global_mem_size().unwrap_or_default(),
        largest_buffer: facts.device.max_mem_alloc_size().unwrap_or_default(),
        local_memory: facts.local_memory,
        il,
        extensions: facts.extensions.clone(),
        default: false,
        meets_minimum: false,
        trials: Trial::planned(facts),
    }
}

fn words(text: &str) -> Vec<String> {
    text.split_whitespace().map(str::to_owned).collect()
}
