//! The drivers that a loader is told about, and those that it is not.

use super::Driver;
use super::loader::{Family, Loader};
use crate::drivers;
use crate::sys::{Env, System, paths};
use std::env;
use std::path::{Path, PathBuf};

/// Where packages put registrations, whether or not the loader in use looks there.
const VENDORS_FOLDERS: [&str; 4] = [
    "/etc/OpenCL/vendors",
    "/usr/share/OpenCL/vendors",
    "/run/opengl-driver/etc/OpenCL/vendors",
    "$CONDA_PREFIX/etc/OpenCL/vendors",
];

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
                let driver = Driver::registered(&library, "OCL_ICD_VENDORS");
                return vec![if is_missing(&driver) {
                    let remedy =
                        "correct OCL_ICD_VENDORS or unset it: it takes one folder or one file";
                    driver.refused("there is no such folder or file", remedy)
                } else {
                    driver
                }];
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
            let names = names.filter(|name| !name.as_os_str().is_empty());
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

/// Whether its library is named by a path that leads nowhere.
fn is_missing(driver: &Driver) -> bool {
    let path = Path::new(driver.library.trim());
    path.is_absolute() && !path.exists()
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
    // After an upgrade, a registration may name the driver's old place.
    let known = Vec::from_iter(
        registered
            .iter()
            .filter(|it| !is_missing(it))
            .map(Driver::stem),
    );
    present
        .filter(|driver| !known.contains(&driver.stem()))
        .collect()
}
