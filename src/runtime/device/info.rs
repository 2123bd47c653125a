//! What a device says about itself.

use super::processor;
use crate::drivers::gpus::{Architecture, MachineCode};
use crate::pack::{Digest, Identity};
use crate::runtime::{api, exclusive};
use crate::sys::Env;
use crate::{drivers, drivers::Driver, error::Result, interface::Version, sys::threads::locked};
use cl3::ext::{CL_DEVICE_ID_INTEL, CL_DEVICE_IP_VERSION_INTEL};
use opencl3::device::{self as cl, Device};
use opencl3::platform::Platform;
use std::sync::{Arc, Mutex};
use std::{collections::BTreeMap, ffi::OsString};

/// The extensions that bring each vendor's own device queries.
const AMD_QUERIES: &str = "cl_amd_device_attribute_query";
const INTEL_QUERIES: &str = "cl_intel_device_attribute_query";

/// The sort of hardware that a device is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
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

/// Everything that choosing a device and loading a program need to know of it.
#[derive(Debug)]
pub(crate) struct DeviceInfo {
    pub(crate) device: Device,
    pub(crate) identity: Identity,
    /// The product's name, where the device's name is that of its architecture, as with AMD.
    pub(crate) board_name: Option<String>,
    pub(crate) driver: &'static Driver,
    pub(crate) device_type: DeviceType,
    /// Its OpenCL version.
    pub(crate) version: Version,
    /// The OpenCL C versions that it lists, in ascending order.
    pub(crate) languages: Vec<Version>,
    pub(crate) extensions: Vec<String>,
    /// Its OpenCL C 3.0 features.
    pub(crate) features: Vec<String>,
    /// The newest SPIR-V that it takes.
    pub(crate) spirv: Option<Version>,
    pub(crate) address_bits: u32,
    pub(crate) little_endian: bool,
    pub(crate) embedded_profile: bool,
    pub(crate) images: bool,
    pub(crate) fp64: bool,
    pub(crate) has_compiler: bool,
    /// Whether it lets the last work-group be smaller, in OpenCL C 2.0 and later.
    pub(crate) has_uneven_groups: bool,
    /// Its driver's variables when it was first seen.
    first_settings: Vec<Digest>,
    /// The most work-items that a kernel's `reqd_work_group_size` may ask for.
    pub(crate) max_work_group_size: u64,
    /// The most work-items of a work-group in each dimension.
    pub(super) max_work_item_sizes: Vec<usize>,
    pub(crate) local_memory: u64,
    /// Nothing unless its driver loads a vendor's machine code.
    pub(crate) architecture: Option<Architecture>,
    pub(crate) pci_id: Option<u32>,
    /// Its compiler's answers to the `#if` conditions put to it so far, by options and condition.
    pub(crate) answers: Mutex<BTreeMap<(String, String), bool>>,
}

impl DeviceInfo {
    /// Asks the driver, once for each device in a process.
    pub(crate) fn of(device: Device, env: &Env) -> Result<Arc<Self>> {
        static KNOWN: Mutex<Vec<Arc<DeviceInfo>>> = Mutex::new(Vec::new());
        exclusive::refuse_fork()?;
        let mut known = locked(&KNOWN);
        if let Some(info) = known.iter().find(|info| info.device.id() == device.id()) {
            return Ok(Arc::clone(info));
        }
        let info = Self::ask(device, env).map_err(api::cannot("query a device"))?;
        exclusive::note_driver_started();
        if (info.driver.starts_threads)(info.name()) {
            exclusive::note_if_threads_were_lost();
            exclusive::refuse_fork()?;
        }
        let info = Arc::new(info);
        // The handle of a sub-device can be released, and then name another.
        if !device.parent_device().is_ok_and(|parent| !parent.is_null()) {
            known.push(Arc::clone(&info));
        }
        Ok(info)
    }

    pub(crate) fn name(&self) -> &str {
        &self.identity.device_name
    }

    /// Its name in messages.
    pub(crate) fn full_name(&self) -> String {
        full_name(self.name(), self.board_name.as_deref())
    }

    /// Keeps other threads from its driver, if that is not thread-safe.
    #[inline]
    pub(crate) fn lock(&self) -> Option<exclusive::Guard> {
        if self.driver.is_thread_safe {
            None
        } else {
            Some(exclusive::lock())
        }
    }

    /// What its driver may be working under, now that it has these variables. It may read each only
    /// once.
    pub(crate) fn settings(&self, variables: &[(String, OsString)]) -> Vec<Digest> {
        let mut settings = drivers::digests(variables);
        if settings != self.first_settings {
            settings.extend_from_slice(&self.first_settings);
            settings.push(Digest::of(
                "a variable that has changed in this process",
                &[],
            ));
        }
        settings
    }

    /// Whether it lists an extension or an OpenCL C feature.
    pub(crate) fn has(&self, name: &str) -> bool {
        let mut listed = self.extensions.iter().chain(&self.features);
        listed.any(|listed| listed == name)
    }

    fn ask(device: Device, env: &Env) -> opencl3::Result<Self> {
        let text = |query| device.get_data(query).map(api::text);
        let device_type = match device.dev_type()? {
            bits if bits & cl::CL_DEVICE_TYPE_CPU != 0 => DeviceType::Cpu,
            bits if bits & cl::CL_DEVICE_TYPE_GPU != 0 => DeviceType::Gpu,
            bits if bits & cl::CL_DEVICE_TYPE_ACCELERATOR != 0 => DeviceType::Accelerator,
            _ => DeviceType::Other,
        };
        let extensions = text(cl::CL_DEVICE_EXTENSIONS)?;
        let extensions: Vec<_> = extensions.split_whitespace().map(String::from).collect();
        let has = |name: &str| extensions.iter().any(|extension| extension == name);
        let intel_number = |query| {
            let bytes = has(INTEL_QUERIES).then(|| device.get_data(query))?.ok()?;
            Some(u32::from_ne_bytes(bytes.try_into().ok()?))
        };
        let ip_version = intel_number(CL_DEVICE_IP_VERSION_INTEL);
        let processor = match device_type {
            DeviceType::Cpu => processor::features(),
            // Intel gives one name, such as `Iris(R) Xe Graphics`, to GPUs of several architectures.
            _ => ip_version.map_or_else(String::new, |version| format!("IP version {version:#x}")),
        };
        let identity = identity(device, processor)?;
        let driver = Driver::of(&identity.platform_name);
        let version = Version::find(&identity.device_version).unwrap_or(Version::new(1, 0));
        let languages = languages(device);
        let il_versions = text(cl::CL_DEVICE_IL_VERSION).unwrap_or_default();
        let spirv = il_versions.split_whitespace();
        let spirv = spirv.filter_map(|il| Version::find(il.strip_prefix("SPIR-V")?));
        let mut pci_id = intel_number(CL_DEVICE_ID_INTEL);
        let mut board_name = None;
        let mut max_work_group_size = device.max_work_group_size()?;
        if has(AMD_QUERIES) {
            pci_id = device.pcie_id_amd().ok();
            board_name = text(cl::CL_DEVICE_BOARD_NAME_AMD).ok();
            // The standard query gives only the limit for a kernel that requires no size.
            let required = device.max_work_group_size_amd().unwrap_or(0);
            max_work_group_size = max_work_group_size.max(required);
        }
        let architecture = driver.machine_code.and_then(|vendor| match vendor {
            MachineCode::Nvidia => compute_capability(device).map(Architecture::Nvidia),
            MachineCode::Amd => Architecture::amd(&identity),
            MachineCode::Intel => Architecture::intel(ip_version, pci_id),
        });
        Ok(Self {
            device,
            identity,
            board_name: board_name.filter(|name| !name.is_empty()),
            driver,
            device_type,
            version,
            features: features(device),
            spirv: spirv.max(),
            address_bits: device.address_bits()?,
            little_endian: device.endian_little().unwrap_or(true),
            embedded_profile: text(cl::CL_DEVICE_PROFILE).is_ok_and(|p| p == "EMBEDDED_PROFILE"),
            images: device.image_support()?,
            fp64: has("cl_khr_fp64") || has("cl_amd_fp64"),
            has_compiler: device.compiler_available().unwrap_or(true),
            has_uneven_groups: match version.major {
                // ROCm gives some GPUs OpenCL 1.2 with OpenCL C 2.0, and goes by the language.
                ..2 => languages.contains(&Version::new(2, 0)),
                2 => true,
                _ => device.non_uniform_work_group_support().unwrap_or(false),
            },
            languages,
            first_settings: driver.settings(env),
            max_work_group_size: max_work_group_size as u64,
            max_work_item_sizes: device.max_work_item_sizes().unwrap_or_default(),
            local_memory: device.local_mem_size()?,
            architecture,
            pci_id,
            extensions,
            answers: Mutex::default(),
        })
    }
}

/// A device's name with its board's, such as `gfx1100 [Radeon RX 7900 XTX]`.
pub(crate) fn full_name(name: &str, board_name: Option<&str>) -> String {
    match board_name {
        Some(board) => format!("{name} [{board}]"),
        None => name.to_owned(),
    }
}

/// `processor` tells apart the devices that have the same names and take different code.
fn identity(device: Device, processor: String) -> opencl3::Result<Identity> {
    let platform = Platform::new(device.platform()?);
    let text = |query| device.get_data(query).map(api::text);
    let platform_text = |query| platform.get_data(query).map(api::text);
    Ok(Identity {
        platform_name: platform_text(cl3::platform::CL_PLATFORM_NAME)?,
        platform_version: platform_text(cl3::platform::CL_PLATFORM_VERSION)?,
        vendor: text(cl::CL_DEVICE_VENDOR)?,
        device_name: text(cl::CL_DEVICE_NAME)?,
        device_version: text(cl::CL_DEVICE_VERSION)?,
        driver_version: text(cl::CL_DRIVER_VERSION)?,
        processor,
    })
}

/// Before 3.0, a device names one version and takes every earlier one.
fn languages(device: Device) -> Vec<Version> {
    let newest = device.opencl_c_version().ok();
    let newest = newest.and_then(|text| Version::find(&text));
    let listed = device.opencl_c_all_versions().unwrap_or_default();
    let unpack = |packed: u32| Version::new(packed >> 22, (packed >> 12) & 0x3ff);
    let mut versions: Vec<_> = listed.iter().map(|entry| unpack(entry.version)).collect();
    if versions.is_empty() {
        let old = [(1, 0), (1, 1), (1, 2), (2, 0)].map(|(major, minor)| Version::new(major, minor));
        versions.extend(old.iter().filter(|&&old| old <= newest.unwrap_or_default()));
    }
    versions.sort();
    versions
}

fn features(device: Device) -> Vec<String> {
    let listed = device.opencl_c_features().unwrap_or_default();
    let names = listed.iter().map(|entry| api::text(entry.name.to_vec()));
    names.collect()
}

fn compute_capability(device: Device) -> Option<u32> {
    let major = device.compute_capability_major_nv().ok()?;
    Some(major * 10 + device.compute_capability_minor_nv().ok()?)
}
