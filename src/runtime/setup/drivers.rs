//! The drivers that a loader is told about, and those that it is not.

use super::loader::{self, Family, Loader};
use crate::drivers;
use crate::sys::{Env, paths};
use std::ffi::{c_char, c_void};
use std::path::{Path, PathBuf};
use std::{env, fs, ptr};

/// A driver's library, and what came of loading it.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Driver {
    /// The library's name or path.
    pub library: String,
    /// The `.icd` file, variable or registry key that tells the loader of it, if any does.
    pub registration: Option<String>,
    /// Whether it loads.
    pub loads: bool,
    /// How many platforms it offers.
    pub platforms: u32,
    /// Why it does not load or cannot be used.
    pub error: Option<String>,
    /// Whether it ends or blocks a process that lists the devices.
    pub fatal: bool,
}

impl Driver {
    pub(super) fn registered(library: &str, place: impl ToString) -> Self {
        Self {
            library: library.to_owned(),
            registration: Some(place.to_string()),
            ..Self::default()
        }
    }

    fn from_icd(file: &Path, family: Family) -> Self {
        let bytes = fs::read(file);
        let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
        // Loaders drop one line feed and nothing else, so a CR or a space is part of the name.
        let library = match family {
            Family::OclIcd => text.split('\n').next(),
            _ => text.strip_suffix('\n'),
        };
        let library = library.unwrap_or(&text);
        let error = match &bytes {
            Err(cause) => Some(format!("the registration cannot be read: {cause}")),
            Ok(_) if library.is_empty() => Some("the registration is empty".to_owned()),
            Ok(_) => None,
        };
        Self {
            error,
            ..Self::registered(library, file.display())
        }
    }

    pub(super) fn stem(&self) -> String {
        drivers::library_stem(&self.library)
    }

    /// Whether it lacks a registration, and is not known to find none of its hardware.
    pub(super) fn is_worth_registering(&self) -> bool {
        self.registration.is_none() && (!self.loads || self.platforms > 0)
    }
}

/// The folder whose `.icd` files `loader` reads, and the variable that names it, if one does.
pub(super) fn vendors(loader: &Loader, env: &Env) -> (PathBuf, Option<&'static str>) {
    let set = |name| Some((env.get(name)?.into(), Some(name)));
    let moved = || set("OPENCL_VENDOR_PATH").filter(|_| loader.family == Family::OclIcd);
    (set("OCL_ICD_VENDORS").or_else(moved)).unwrap_or((loader.vendors.clone(), None))
}

/// The drivers that `loader` will try.
pub(super) fn registered(loader: &Loader, env: &Env) -> Vec<Driver> {
    let (folder, variable) = vendors(loader, env);
    match loader.family {
        Family::Direct => Vec::new(),
        Family::OclIcd if variable == Some("OCL_ICD_VENDORS") && !folder.is_dir() => {
            // This loader also takes one `.icd` file, or one library.
            if folder
                .extension()
                .is_none_or(|extension| extension != "icd")
            {
                let library = folder.to_string_lossy();
                return vec![Driver::registered(&library, "OCL_ICD_VENDORS")];
            }
            let usual = env.get("OPENCL_VENDOR_PATH").map(PathBuf::from);
            let inside = usual.as_ref().unwrap_or(&loader.vendors).join(&folder);
            let file = if inside.is_file() { inside } else { folder };
            vec![Driver::from_icd(&file, loader.family)]
        }
        Family::OclIcd => in_folder(&folder, loader),
        Family::Khronos => {
            let list = env.get("OCL_ICD_FILENAMES");
            let names = list.iter().flat_map(env::split_paths);
            let named =
                |name: PathBuf| Driver::registered(&name.to_string_lossy(), "OCL_ICD_FILENAMES");
            #[cfg(windows)]
            let installed = super::registry::drivers().into_iter();
            #[cfg(windows)]
            let installed = installed.map(|(library, key)| Driver::registered(&library, key));
            #[cfg(not(windows))]
            let installed = in_folder(&folder, loader);
            names.map(named).chain(installed).collect()
        }
    }
}

pub(super) fn in_folder(folder: &Path, loader: &Loader) -> Vec<Driver> {
    let files = paths::children(folder, &|name| name.ends_with(".icd"));
    let drivers = files
        .iter()
        .map(|file| Driver::from_icd(file, loader.family));
    drivers.collect()
}

/// The vendors' libraries in `folders` that none of `registered` names.
pub(super) fn unregistered(folders: &[PathBuf], registered: &[Driver]) -> Vec<Driver> {
    let libraries = drivers::DRIVERS.iter().flat_map(|driver| driver.libraries);
    let present = libraries.filter_map(|name| {
        let mut paths = folders.iter().map(|folder| folder.join(name));
        Some(Driver {
            library: paths.find(|path| path.is_file())?.display().to_string(),
            ..Driver::default()
        })
    });
    let known: Vec<_> = registered.iter().map(Driver::stem).collect();
    present
        .filter(|driver| !known.contains(&driver.stem()))
        .collect()
}

/// Loads a driver as a loader would, and counts its platforms.
pub(crate) fn count_platforms(library: &str) -> Result<u32, String> {
    type Lookup = unsafe extern "system" fn(*const c_char) -> Option<List>;
    type List = unsafe extern "system" fn(u32, *mut c_void, *mut u32) -> i32;

    let _alone = crate::runtime::exclusive::lock();
    let library = loader::open(library)?;
    let not_a_driver =
        || "it is not an OpenCL driver: it lacks `clIcdGetPlatformIDsKHR`".to_owned();
    let mut count = 0;
    // SAFETY: `cl_khr_icd` gives the two functions these signatures, and the library stays loaded.
    let status = unsafe {
        let lookup = library.get::<Lookup>("clGetExtensionFunctionAddress");
        let list = lookup
            .ok()
            .and_then(|lookup| lookup(c"clIcdGetPlatformIDsKHR".as_ptr()));
        list.ok_or_else(not_a_driver)?(0, ptr::null_mut(), &mut count)
    };
    // A driver that finds none of its hardware says so with one error code or another.
    Ok(if status == 0 { count } else { 0 })
}
