//! Which driver gave each of the loader's platforms, and what became of the other drivers.
//!
//! A loader says nothing of the drivers that it drops. But it hands out the drivers' own platform
//! handles, so asking each driver again, in the same process, shows whose they are. A driver that
//! the loader could not open fails again, for the same reason.

use super::loader::{self, Loader};
use crate::pack::wire::wire_struct;
use crate::runtime::{api, exclusive};
use crate::sys::Env;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, Device};
use opencl3::platform::{Platform, get_platforms};
use opencl3::types::cl_platform_id;
use std::{ffi::c_char, ptr};

/// The libraries to ask.
pub(crate) struct Candidates {
    pub(super) registered: Vec<String>,
    /// These are loaded only while some platform has no known driver.
    pub(super) others: Vec<String>,
}

/// What a process finds once the loader has started its drivers.
pub(crate) struct Survey {
    pub(super) offers: Vec<Offer>,
    /// The PCI vendor of each GPU that programs get.
    pub(super) gpu_vendors: Vec<u32>,
    /// Whether each of the loader's platforms came from one of the candidates.
    pub(super) is_complete: bool,
}

/// What one library gives.
#[derive(Clone, Debug, Default)]
pub(super) struct Offer {
    pub(super) library: String,
    /// Why it does not load.
    pub(super) error: Option<String>,
    pub(super) platforms: u32,
    /// The places of its platforms in the loader's list.
    pub(super) positions: Vec<u32>,
    /// The name of the first of those.
    pub(super) name: Option<String>,
    /// How many devices they have, unless asking fails.
    pub(super) devices: Option<u32>,
}

wire_struct!(Candidates: registered, others);
wire_struct!(Survey: offers, gpu_vendors, is_complete);
wire_struct!(Offer: library, error, platforms, positions, name, devices);

impl Candidates {
    pub(crate) fn only(library: &str) -> Self {
        Self {
            registered: vec![library.to_owned()],
            others: Vec::new(),
        }
    }

    /// Starts the loader in this process, and then asks each library.
    pub(crate) fn survey(&self, env: &Env) -> Survey {
        let _alone = exclusive::lock();
        let listed = get_platforms().unwrap_or_default();
        let loader = Loader::in_use_or_usual(env);
        let offer = |library: &String| Offer::of(library, &loader, &listed);
        let is_complete = |offers: &[Offer]| {
            let is_claimed = |at| offers.iter().any(|offer| offer.positions.contains(&at));
            (0..listed.len() as u32).all(is_claimed)
        };
        let mut offers: Vec<_> = self.registered.iter().map(offer).collect();
        for library in &self.others {
            if !is_complete(&offers) {
                offers.push(offer(library));
            }
        }
        let gpus = listed
            .iter()
            .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_GPU));
        let vendors = gpus
            .flatten()
            .map(|id| Device::new(id).vendor_id().unwrap_or(0));
        Survey {
            is_complete: is_complete(&offers),
            gpu_vendors: vendors.collect(),
            offers,
        }
    }
}

impl Offer {
    fn of(library: &str, loader: &Loader, listed: &[Platform]) -> Self {
        let mut offer = Self {
            library: library.to_owned(),
            ..Self::default()
        };
        match platforms_of(library, loader) {
            Err(reason) => offer.error = Some(reason),
            Ok(handles) => {
                let places = (0..).zip(listed);
                let places = places.filter(|(_, platform)| handles.contains(&platform.id()));
                offer.positions = places.map(|(position, _)| position).collect();
                offer.platforms = handles.len() as u32;
                let find = |handle| listed.iter().find(|platform| platform.id() == handle);
                let own: Vec<_> = handles.into_iter().filter_map(find).collect();
                let name = own
                    .first()
                    .map(|it| it.get_data(cl3::platform::CL_PLATFORM_NAME));
                offer.name = name.and_then(Result::ok).map(api::text);
                let devices = own.iter().map(|it| it.get_devices(CL_DEVICE_TYPE_ALL).ok());
                offer.devices = devices.map(|ids| Some(ids?.len() as u32)).sum();
            }
        }
        offer
    }
}

/// Loads a driver as the loader would, and counts its platforms.
pub(crate) fn count_platforms(library: &str, env: &Env) -> Result<u32, String> {
    let _alone = exclusive::lock();
    Ok(platforms_of(library, &Loader::in_use_or_usual(env))?.len() as u32)
}

fn platforms_of(library: &str, loader: &Loader) -> Result<Vec<cl_platform_id>, String> {
    type Lookup = unsafe extern "system" fn(*const c_char) -> Option<List>;
    type List = unsafe extern "system" fn(u32, *mut cl_platform_id, *mut u32) -> i32;

    let library = loader::open_driver(library, loader.family)?;
    // SAFETY: `cl_khr_icd` gives the two functions these signatures, and the library stays loaded.
    let list = unsafe {
        let lookup = library.get::<Lookup>("clGetExtensionFunctionAddress").ok();
        lookup.and_then(|lookup| lookup(c"clIcdGetPlatformIDsKHR".as_ptr()))
    };
    let list = list.ok_or("it is not an OpenCL driver: it lacks `clIcdGetPlatformIDsKHR`")?;
    let mut count = 0;
    // A driver that finds none of its hardware says so with one error code or another.
    // SAFETY: with no room for handles, only the count is written.
    if unsafe { list(0, ptr::null_mut(), &mut count) } != 0 || count == 0 {
        return Ok(Vec::new());
    }
    let mut handles = vec![ptr::null_mut(); count as usize];
    // SAFETY: there is room for `count` handles.
    let status = unsafe { list(count, handles.as_mut_ptr(), ptr::null_mut()) };
    Ok(if status == 0 { handles } else { Vec::new() })
}
