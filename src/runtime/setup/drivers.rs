//! The drivers that a loader is told about, and those that it is not.

use super::loader::{Family, Loader};
use super::survey::Offer;
use crate::drivers;
use crate::sys::{Env, System, paths, text::line};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// Where packages put registrations, whether or not the loader in use looks there.
const VENDORS_FOLDERS: [&str; 4] = [
    "/etc/OpenCL/vendors",
    "/usr/share/OpenCL/vendors",
    "/run/opengl-driver/etc/OpenCL/vendors",
    "$CONDA_PREFIX/etc/OpenCL/vendors",
];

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
    /// How many devices programs get from it, if that is known.
    pub devices: Option<u32>,
    /// Why it does not load or cannot be used.
    pub error: Option<String>,
    /// Whether it ends or blocks a process that lists the devices.
    pub fatal: bool,
    /// What to do about `error`, where reinstalling would not help.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) remedy: Option<String>,
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) offer: Option<Offer>,
    /// Whether it is known to give a device when it is the only driver.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) works_alone: bool,
}

impl Driver {
    pub(super) fn registered(library: &str, place: impl ToString) -> Self {
        Self {
            library: library.to_owned(),
            registration: Some(place.to_string()),
            ..Self::default()
        }
    }

    /// A registration that the loader passes over without opening the library.
    pub(super) fn refused(self, reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            error: Some(reason.into()),
            remedy: Some(remedy.into()),
            ..self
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
        let driver = Self::registered(library, file.display());
        match &bytes {
            Err(cause) => driver.refused(
                format!("the registration cannot be read: {cause}"),
                "make it a file that every user may read, or remove it",
            ),
            Ok(_) if library.is_empty() => driver.refused(
                "the registration is empty",
                "write the name of the driver's library in it, or remove it",
            ),
            Ok(_) => driver,
        }
    }

    /// What is known of it, by its platform's name or else by its library's.
    pub(super) fn row(&self) -> &'static drivers::Driver {
        match self.offer.as_ref().and_then(|offer| offer.name.as_ref()) {
            Some(platform) => drivers::Driver::of(platform),
            None => drivers::Driver::of_library(&self.library).unwrap_or(drivers::Driver::UNKNOWN),
        }
    }

    /// How a sentence about a registered driver starts.
    pub(super) fn subject(&self) -> String {
        let place = self.registration.as_deref().unwrap_or_default();
        format!(
            "the driver `{}`, registered by `{place}`,",
            line(&self.library)
        )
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
    let chosen = match loader.family {
        Family::OclIcd => set("OCL_ICD_VENDORS").or_else(|| set("OPENCL_VENDOR_PATH")),
        // It takes even an empty name as a folder's.
        Family::Khronos if System::CURRENT != System::Windows => {
            let name = "OCL_ICD_VENDORS";
            env.raw(name).map(|folder| (folder.into(), Some(name)))
        }
        Family::Khronos | Family::Direct => None,
    };
    chosen.unwrap_or((loader.vendors.clone(), None))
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
            let installed = super::windows::drivers();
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

/// The registrations in the usual folders that name none of the `known` libraries.
pub(super) fn elsewhere(loader: &Loader, known: &[Driver], env: &Env) -> Vec<Driver> {
    let mut found: Vec<Driver> = Vec::new();
    if matches!(System::CURRENT, System::Linux | System::Bsd) {
        let folders = VENDORS_FOLDERS.iter().flat_map(|it| paths::glob(it, env));
        for driver in folders.flat_map(|folder| in_folder(&folder, loader)) {
            let is_new = known
                .iter()
                .chain(&found)
                .all(|it| it.library != driver.library);
            if is_new && driver.error.is_none() {
                found.push(driver);
            }
        }
    }
    found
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
