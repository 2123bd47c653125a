//! What is installed, read without calling OpenCL: the loader, the drivers and the variables.

mod drivers;
mod loader;
mod problem;
#[cfg(windows)]
mod registry;
mod variables;

pub use drivers::Driver;
pub(crate) use drivers::count_platforms;
pub use loader::{Family, Loader};
pub use problem::{Problem, Severity};
pub use variables::Variable;

use crate::drivers::OnDevice;
use crate::error::{Error, ErrorKind, Result};
use crate::sys::text::{line, shell_word};
use crate::sys::{Env, InstallHint, System};
use std::path::{Path, PathBuf};

/// The error for a process in which OpenCL offers no device: which part is missing, and the remedy.
pub(super) fn why_no_device(env: &Env) -> Error {
    let mut setup = Setup::read(env);
    // A driver may have lost its registration because it crashes, so only the loader's are tried.
    setup.load(
        |driver| driver.registration.is_some(),
        |library| Ok(count_platforms(library)),
    );
    let main = setup.no_device();
    let error = Error::new(ErrorKind::NoDevice, main.message).help(main.remedy);
    let notes = setup.problems().into_iter();
    notes.fold(error, |error, problem| {
        error.note(format!("{}\n{}", problem.message, problem.remedy))
    })
}

/// The libraries of the registered drivers. None of them is loaded.
pub(crate) fn registered_libraries(env: &Env) -> Vec<String> {
    let setup = Setup::read(env);
    let readable = setup.registered().filter(|driver| driver.error.is_none());
    readable.map(|driver| driver.library.clone()).collect()
}

pub(crate) struct Setup {
    pub(crate) loader: Result<Loader, String>,
    pub(crate) other_loaders: Vec<Loader>,
    pub(crate) drivers: Vec<Driver>,
    pub(crate) variables: Vec<Variable>,
    /// The folder of `.icd` files in effect, and the variable that chose it.
    vendors: (PathBuf, Option<&'static str>),
    /// The registered drivers that this variable keeps from the loader.
    hidden: Vec<Driver>,
    /// The libraries of `OPENCL_DYLIB_PATH` that were passed over, each with the reason.
    unopened: Vec<String>,
}

impl Setup {
    /// No driver has been loaded yet.
    pub(crate) fn read(env: &Env) -> Self {
        let in_use = Loader::in_use(env);
        let loader = in_use.clone().unwrap_or_else(|_| Loader::usual());
        let folders = loader::library_folders(env);
        let mut drivers = drivers::registered(&loader, env);
        let mut hidden = Vec::new();
        if loader.family != Family::Direct {
            hidden = drivers::in_folder(&loader.vendors, &loader);
            hidden.retain(|usual| drivers.iter().all(|driver| driver.stem() != usual.stem()));
            let known = [&drivers[..], &hidden].concat();
            drivers.extend(drivers::unregistered(&folders, &known));
        }
        let vendors = drivers::vendors(&loader, env);
        let mut variables = variables::set_in(env);
        let hiding = variables.iter_mut().find(|set| Some(set.name) == vendors.1);
        if let Some(variable) = hiding.filter(|_| !hidden.is_empty()) {
            variable.effect += &format!(", which hides {}", stems(&hidden));
        }
        let preferred = loader::preferred(env);
        let unopened = preferred.iter().map_while(|name| loader::open(name).err());
        Self {
            other_loaders: loader::others(&folders, &loader),
            variables,
            vendors,
            unopened: unopened.collect(),
            loader: in_use,
            drivers,
            hidden,
        }
    }

    /// Tries the drivers that `wanted` picks. `count` is [`count_platforms`], in this process or in
    /// one whose crash or hang is an error.
    pub(crate) fn load(
        &mut self,
        wanted: fn(&Driver) -> bool,
        count: impl Fn(&str) -> Result<Result<u32, String>>,
    ) {
        let untried = self
            .drivers
            .iter_mut()
            .filter(|driver| driver.error.is_none());
        for driver in untried.filter(|driver| wanted(driver)) {
            match count(&driver.library) {
                Ok(Ok(platforms)) => (driver.loads, driver.platforms) = (true, platforms),
                Ok(Err(reason)) => driver.error = Some(reason),
                Err(fault) => (driver.fatal, driver.error) = (true, Some(fault.to_string())),
            }
        }
    }

    pub(crate) fn registered(&self) -> impl Iterator<Item = &Driver> {
        (self.drivers.iter()).filter(|driver| driver.registration.is_some())
    }

    /// Whether a registered driver is known to end or block whatever lists the devices.
    pub(crate) fn any_fatal(&self) -> bool {
        self.registered().any(|driver| driver.fatal)
    }

    /// The main reason that a machine with this set-up has no device.
    pub(crate) fn no_device(&self) -> Problem {
        let install = InstallHint::CPU_DRIVER.remedy();
        let loader = match &self.loader {
            Ok(loader) => loader,
            Err(reason) => return self.no_loader(reason),
        };
        let (folder, variable) = &self.vendors;
        let mut remedy = match variable.filter(|_| !self.hidden.is_empty()) {
            Some(variable) => {
                let (names, usual) = (stems(&self.hidden), loader.vendors.display());
                format!("unset {variable}, which hides {names} in {usual}; or {install}")
            }
            None => install,
        };
        if let Some(driver) = self
            .drivers
            .iter()
            .find(|driver| driver.is_worth_registering())
        {
            remedy = format!("register `{}`; or {remedy}", driver.library);
        }
        if loader.family == Family::Direct {
            return Problem::error(format!("`{}` offers no OpenCL device", loader.path), remedy);
        }
        if self.registered().next().is_none() {
            let place = match System::CURRENT {
                System::Windows => "the registry names none".to_owned(),
                _ => format!("there is no `.icd` file in `{}`", folder.display()),
            };
            return Problem::error(format!("no OpenCL driver is registered: {place}"), remedy);
        }
        if self.registered().all(|driver| !driver.loads) {
            let remedy = format!("repair a driver, or {remedy}");
            return Problem::error("no registered OpenCL driver will load", remedy);
        }
        let access = match System::CURRENT {
            System::Linux => {
                "; a GPU must also be open to this user (the `render` and `video` groups) and \
                 passed to a container"
            }
            _ => "",
        };
        let message = "OpenCL drivers are installed, but none offers a device";
        Problem::error(message, remedy + access)
    }

    fn no_loader(&self, reason: &str) -> Problem {
        let remedy = if System::CURRENT == System::Android {
            OnDevice::find(Path::new("/"), usize::BITS).advice
        } else if self.registered().any(|driver| driver.loads) {
            InstallHint::LOADER.remedy()
        } else {
            format!(
                "{}\nthen {}",
                InstallHint::LOADER.remedy(),
                InstallHint::CPU_DRIVER.remedy()
            )
        };
        Problem::error(format!("no OpenCL loader can be opened: {reason}"), remedy)
    }

    /// What is wrong whether or not some device works.
    pub(crate) fn problems(&self) -> Vec<Problem> {
        let drivers = self
            .drivers
            .iter()
            .filter_map(|driver| match &driver.registration {
                Some(place) => Some(broken(driver, place, driver.error.as_deref()?)),
                None => driver
                    .is_worth_registering()
                    .then(|| self.unregistered(driver)),
            });
        let unopened = self.unopened.iter().map(|reason| {
            let message = format!("OPENCL_DYLIB_PATH names a library that will not open: {reason}");
            Problem::warning(message, "correct it or unset it")
        });
        let variables = self.variables.iter().filter_map(|set| self.variable(set));
        drivers.chain(unopened).chain(variables).collect()
    }

    fn unregistered(&self, driver: &Driver) -> Problem {
        let library = &driver.library;
        let vendor = crate::drivers::Driver::vendor_of(library).unwrap_or("a vendor");
        let (missing, remedy) = if System::CURRENT == System::Windows {
            let key = r"HKLM\SOFTWARE\Khronos\OpenCL\Vendors";
            let command = format!("reg add {key} /v \"{library}\" /t REG_DWORD /d 0");
            let remedy = format!("register it, as an administrator: `{command}`");
            ("the registry does not name it", remedy)
        } else {
            let folder = match &self.loader {
                Ok(loader) if !self.vendors.0.is_dir() => &loader.vendors,
                _ => &self.vendors.0,
            };
            let file = folder.join(format!("{}.icd", driver.stem().trim_start_matches("lib")));
            let [folder, file, library] =
                [folder, &file, Path::new(library)].map(|path| shell_word(&path.to_string_lossy()));
            // Each loader takes a library's name from one of the two variables.
            let remedy = format!(
                "register it: `sudo mkdir -p {folder} && echo {library} | sudo tee {file}`\n\
                 or use it alone, without root and with any loader: \
                 `export OCL_ICD_FILENAMES={library} OCL_ICD_VENDORS={library}`"
            );
            ("there is no `.icd` file for it", remedy)
        };
        let message = format!(
            "{vendor}'s driver `{library}` is installed, but {missing}, so no program sees its devices"
        );
        match &driver.error {
            Some(error) => Problem::warning(
                format!("{message}; nor will it load: {error}"),
                format!("reinstall it, and only then {remedy}"),
            ),
            None => Problem::warning(message, remedy),
        }
    }

    fn variable(&self, variable: &Variable) -> Option<Problem> {
        let (name, value, effect) = (&variable.name, &variable.value, &variable.effect);
        if variable.misleading {
            let remedy = format!("unset {name}, unless that is what you want");
            return Some(Problem::warning(
                format!("{name}={value:?} {effect}"),
                remedy,
            ));
        }
        let loader = self.loader.as_ref().ok()?;
        let ignored = match loader.family {
            Family::OclIcd => *name == "OCL_ICD_FILENAMES",
            Family::Khronos => *name == "OPENCL_VENDOR_PATH",
            Family::Direct => false,
        };
        // Beside the variable that this loader does read, it is there for the other loader.
        (ignored && self.vendors.1.is_none()).then(|| {
            let message = format!("{name} is set, but the loader `{}` ignores it", loader.path);
            Problem::warning(message, "set OCL_ICD_VENDORS to the same value as well")
        })
    }
}

fn stems(drivers: &[Driver]) -> String {
    let stems: Vec<_> = drivers.iter().map(Driver::stem).collect();
    stems.join(", ")
}

fn broken(driver: &Driver, place: &str, error: &str) -> Problem {
    let library = line(&driver.library);
    let subject = format!("the driver `{library}`, registered by `{place}`,");
    if driver.fatal {
        let message = format!("{subject} stops every OpenCL program: {error}");
        return Problem::error(message, format!("update it, or remove it from `{place}`"));
    }
    let stray = |c: char| c.is_whitespace() || c == '\u{feff}';
    let remedy = if driver.library.trim_matches(stray) != driver.library {
        format!("save `{place}` with nothing around the name: no CR, space or byte-order mark")
    } else {
        format!("reinstall the driver and the libraries that it needs, or remove it from `{place}`")
    };
    Problem::warning(format!("{subject} will not load: {error}"), remedy)
}
