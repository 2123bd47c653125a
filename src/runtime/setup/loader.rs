//! The loader that this process uses, and the other OpenCL libraries on the machine.

use crate::drivers::DRIVERS;
use crate::sys::{Env, System, paths, text::line, trust};
use libloading::Library;
use std::path::{Path, PathBuf};
use std::{env, error::Error as _, fs};

const USUAL_VENDORS: &str = "/etc/OpenCL/vendors";

/// Library folders that the dynamic linker's configuration need not name.
const FOLDERS: [&str; 4] = [
    "/usr/lib64",
    "/usr/lib",
    "/usr/local/lib",
    "/run/opengl-driver/lib",
];

/// Where environments keep a loader that the dynamic linker does not find.
const ENVIRONMENTS: [&str; 4] = [
    "$CONDA_PREFIX/lib",
    "$GUIX_ENVIRONMENT/lib",
    "$HOMEBREW_PREFIX/opt/opencl-icd-loader/lib",
    "/nix/store/*-ocl-icd-*/lib",
];

/// The library that takes a program's OpenCL calls and passes them to the drivers.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Loader {
    /// Its file.
    pub path: String,
    /// Whose it is, which decides the variables that it reads.
    pub family: Family,
    /// Where it looks for `.icd` files unless a variable says otherwise.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(super) vendors: PathBuf,
}

/// The kinds of [`Loader`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Family {
    /// Khronos's, which Windows, CUDA, ROCm and oneAPI ship.
    Khronos,
    /// ocl-icd, which most Linux distributions ship.
    OclIcd,
    /// A library that reads no registrations, such as Apple's framework or a driver itself.
    Direct,
}

impl Loader {
    /// The loader that opencl3 has opened, or why it could open none.
    pub(super) fn in_use(env: &Env) -> Result<Self, String> {
        cl3::load_library().as_ref().map_err(ToString::to_string)?;
        let mut names = preferred(env);
        names.push(System::CURRENT.loader().to_owned());
        // It takes the first that opens, whatever that is.
        let Some((name, library)) = names.iter().find_map(|it| Some((it, open(it).ok()?))) else {
            return Ok(Self::at(names.swap_remove(0)));
        };
        let path = file_of(library).ok_or_else(|| {
            let is_named = name != System::CURRENT.loader();
            let by = if is_named {
                ", which OPENCL_DYLIB_PATH names,"
            } else {
                ""
            };
            format!("`{}`{by} has no OpenCL functions", line(name))
        });
        path.map(Self::at)
    }

    pub(super) fn in_use_or_usual(env: &Env) -> Self {
        Self::in_use(env).unwrap_or_else(|_| Self::usual())
    }

    /// Asking a loader about itself would start every driver, so this goes by the strings in it.
    fn at(path: String) -> Self {
        let bytes = fs::read(&path).unwrap_or_default();
        let strings = || bytes.split(|&byte| byte == 0).flat_map(str::from_utf8);
        let folders = strings().filter(|text| {
            text.starts_with('/') && text.trim_end_matches('/').ends_with("/OpenCL/vendors")
        });
        // openSUSE's has a second folder, for when the first is absent.
        let vendors = folders.min_by_key(|folder| (!Path::new(folder).is_dir(), folder.len()));
        let has = |variable| strings().any(|text| text == variable);
        let family = if has("OPENCL_VENDOR_PATH") {
            Family::OclIcd
        } else if System::CURRENT == System::Windows
            || vendors.is_some()
            || has("OCL_ICD_FILENAMES")
        {
            Family::Khronos
        } else {
            Family::Direct
        };
        Self {
            vendors: vendors.unwrap_or(USUAL_VENDORS).into(),
            family,
            path,
        }
    }

    /// What the loader that is yet to be installed will be like.
    pub(super) fn usual() -> Self {
        Self {
            path: String::new(),
            family: match System::CURRENT {
                System::Linux | System::Bsd => Family::OclIcd,
                System::Windows => Family::Khronos,
                System::Android | System::Apple => Family::Direct,
            },
            vendors: USUAL_VENDORS.into(),
        }
    }
}

/// The libraries that opencl3 tries before the system's loader.
pub(super) fn preferred(env: &Env) -> Vec<String> {
    let list = env.text("OPENCL_DYLIB_PATH").unwrap_or_default();
    let names = list.split(';').filter(|name| !name.is_empty());
    names.map(str::to_owned).collect()
}

/// Opens a library for good, since drivers do not survive being unloaded.
pub(super) fn open(name: &str) -> Result<&'static Library, String> {
    // SAFETY: this runs the start-up code of an OpenCL library, as any use of OpenCL does.
    keep(unsafe { Library::new(name) })
}

/// As [`open`], in the way that a loader of this family opens a driver.
#[cfg(unix)]
pub(super) fn open_driver(name: &str, family: Family) -> Result<&'static Library, String> {
    use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL, RTLD_NOW};
    let binding = match family {
        Family::Khronos => RTLD_NOW,
        Family::OclIcd | Family::Direct => RTLD_LAZY,
    };
    // SAFETY: as in `open`.
    keep(unsafe { Library::open(Some(name), binding | RTLD_LOCAL) }.map(Into::into))
}

/// As [`open`], but a driver finds the libraries that lie beside it, as it does under the loader.
#[cfg(windows)]
pub(super) fn open_driver(name: &str, _: Family) -> Result<&'static Library, String> {
    use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
    if !Path::new(name).is_absolute() {
        return open(name);
    }
    // SAFETY: as in `open`.
    keep(unsafe { Library::load_with_flags(name, LOAD_WITH_ALTERED_SEARCH_PATH) }.map(Into::into))
}

fn keep(opened: Result<Library, libloading::Error>) -> Result<&'static Library, String> {
    match opened {
        Ok(library) => Ok(Box::leak(Box::new(library))),
        Err(error) => Err(error.source().unwrap_or(&error).to_string()),
    }
}

/// The file that a loader's functions come from.
fn file_of(library: &Library) -> Option<String> {
    // SAFETY: only the address of the symbol is used.
    let function = unsafe { library.get::<*const std::ffi::c_void>("clGetPlatformIDs") };
    file_holding(*function.ok()?)
}

#[cfg(unix)]
fn file_holding(address: *const std::ffi::c_void) -> Option<String> {
    // SAFETY: `Dl_info` is plain data, and a call that succeeds leaves a C string in it.
    let name = unsafe {
        let mut info = std::mem::zeroed::<libc::Dl_info>();
        let found = libc::dladdr(address, &mut info) != 0 && !info.dli_fname.is_null();
        found.then(|| std::ffi::CStr::from_ptr(info.dli_fname))?
    };
    Some(name.to_string_lossy().into_owned())
}

#[cfg(windows)]
fn file_holding(address: *const std::ffi::c_void) -> Option<String> {
    use std::ffi::c_void;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, at: *const c_void, module: *mut *mut c_void) -> i32;
        fn GetModuleFileNameW(module: *mut c_void, name: *mut u16, room: u32) -> u32;
    }
    const FROM_ADDRESS: u32 = 4;
    const LONGEST_PATH: u32 = 32_768;
    let mut name = vec![0; LONGEST_PATH as usize];
    let mut module = std::ptr::null_mut();
    // SAFETY: both calls write only to the places given, of which `name` has the stated room.
    let length = unsafe {
        (GetModuleHandleExW(FROM_ADDRESS, address, &mut module) != 0)
            .then(|| GetModuleFileNameW(module, name.as_mut_ptr(), LONGEST_PATH))?
    };
    Some(String::from_utf16_lossy(&name[..length as usize]))
}

/// The folders in which this machine keeps libraries, roughly in the order that they are searched.
/// The second list has the usual folders that another user could have made.
pub(super) fn library_folders(env: &Env) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let mut untrusted = Vec::new();
    let listed = |name| env::split_paths(&env.get(name).unwrap_or_default()).collect::<Vec<_>>();
    let mut folders = match System::CURRENT {
        System::Windows => {
            let system = env
                .get("SystemRoot")
                .map(|root| Path::new(&root).join("System32"));
            system.into_iter().chain(listed("PATH")).collect()
        }
        System::Linux | System::Bsd => {
            let mut folders = listed("LD_LIBRARY_PATH");
            folders.extend(paths::ld_so_conf(&|pattern| paths::glob(pattern, env)));
            let vendors = DRIVERS.iter().flat_map(|driver| driver.folders);
            for folder in FOLDERS.iter().chain(vendors).map(PathBuf::from) {
                if trust::is_open(&folder) {
                    &mut untrusted
                } else {
                    &mut folders
                }
                .push(folder);
            }
            folders
        }
        System::Android | System::Apple => Vec::new(),
    };
    folders.retain(|folder| folder.is_absolute());
    (folders, untrusted)
}

/// The folders of environments such as Nix's, which tell only compilers where their libraries are.
pub(super) fn environment_folders(env: &Env) -> Vec<PathBuf> {
    let flags = env.text("NIX_LDFLAGS").unwrap_or_default();
    let linked = flags
        .split_whitespace()
        .filter_map(|flag| flag.strip_prefix("-L"));
    let usual = ENVIRONMENTS.iter().flat_map(|it| paths::glob(it, env));
    let folders = linked.map(PathBuf::from).chain(usual);
    folders.filter(|folder| folder.is_absolute()).collect()
}

/// The loaders in `folders` that are not the same file as `in_use` or as each other.
pub(super) fn others(folders: &[PathBuf], in_use: &Loader) -> Vec<Loader> {
    let mut seen: Vec<_> = fs::canonicalize(&in_use.path).into_iter().collect();
    let mut others = Vec::new();
    for path in folders
        .iter()
        .map(|folder| folder.join(System::CURRENT.loader()))
    {
        if let Some(real) = fs::canonicalize(&path)
            .ok()
            .filter(|real| !seen.contains(real))
        {
            seen.push(real);
            others.push(Loader::at(path.display().to_string()));
        }
    }
    others
}
