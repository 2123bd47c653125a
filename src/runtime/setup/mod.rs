//! What is installed, and what comes of it: the loader, the drivers, the GPUs and the variables.

mod driver;
mod driver_findings;
mod drivers;
mod gpu_findings;
mod hardware;
mod loader;
mod problem;
#[cfg_attr(not(windows), allow(dead_code))] // Its rules are tested on every system.
mod registry;
mod survey;
mod variables;
#[cfg(windows)]
mod windows;

pub use driver::Driver;
pub use loader::{Family, Loader};
pub use problem::{Problem, Severity};
pub(crate) use survey::{Candidates, Survey, count_platforms};
pub use variables::Variable;
pub(crate) use variables::suspected;

use crate::drivers::OnDevice;
use crate::error::{Error, ErrorKind, Result};
use crate::sys::text::shell_word;
use crate::sys::{Env, InstallHint, System};
use hardware::Hardware;
use std::path::{Path, PathBuf};

/// The error for a process in which OpenCL offers no device: which part is missing, and the remedy.
pub(super) fn why_no_device(env: &Env) -> Error {
    let setup = Setup::of_this_process(env);
    let main = setup.no_device(env);
    let error = Error::new(ErrorKind::NoDevice, main.message).help(main.remedy);
    setup.annotate(error, env)
}

/// Adds to `error` whatever may have kept a device from this process.
pub(super) fn with_findings(error: Error, env: &Env) -> Error {
    Setup::of_this_process(env).annotate(error, env)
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
    /// The drivers that are registered in folders which the loader does not read.
    skipped: Vec<Driver>,
    hardware: Hardware,
    /// The PCI vendors of the GPUs that programs get, once that is known.
    gpu_vendors: Option<Vec<u32>>,
    /// Whether the driver of each of the loader's platforms is known.
    is_complete: bool,
    /// The libraries of `OPENCL_DYLIB_PATH` that were passed over, each with the reason.
    unopened: Vec<String>,
}

impl Setup {
    /// No driver has been loaded yet.
    pub(crate) fn read(env: &Env) -> Self {
        let in_use = Loader::in_use(env);
        let loader = in_use.clone().unwrap_or_else(|_| Loader::usual());
        let (mut folders, untrusted) = loader::library_folders(env);
        let mut drivers = drivers::registered(&loader, env);
        let (mut hidden, mut skipped) = (Vec::new(), Vec::new());
        if loader.family != Family::Direct {
            if System::CURRENT != System::Windows {
                hidden = drivers::in_folder(&loader.vendors, &loader);
            }
            hidden.retain(|usual| drivers.iter().all(|driver| driver.stem() != usual.stem()));
            skipped = drivers::elsewhere(&loader, &[&drivers[..], &hidden].concat(), env);
            let known = [&drivers[..], &hidden, &skipped].concat();
            drivers.extend(drivers::unregistered(&folders, &known));
            let planted = drivers::unregistered(&untrusted, &[known, drivers.clone()].concat());
            drivers.extend(planted.into_iter().map(|driver| {
                let reason = "another user could have made its folder, so it was not opened";
                driver.refused(reason, "have an administrator install it, or remove it")
            }));
        }
        if in_use.is_err() {
            // A program that was built in an environment may be unable to use the system's loader.
            folders.splice(..0, loader::environment_folders(env));
        }
        let vendors = drivers::vendors(&loader, env);
        let mut variables = variables::set_in(env);
        for variable in &mut variables {
            if variables::if_ignored(variable.name, loader.family, System::CURRENT).is_some() {
                "is ignored by this loader".clone_into(&mut variable.effect);
            }
        }
        let hiding = variables.iter_mut().find(|set| Some(set.name) == vendors.1);
        let unseen = [&hidden[..], &skipped].concat();
        if let Some(variable) = hiding.filter(|_| !unseen.is_empty()) {
            variable.effect += &format!(", which hides {}", stems(&unseen));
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
            skipped,
            hardware: Hardware::read(env),
            gpu_vendors: None,
            is_complete: false,
        }
    }

    /// An unregistered driver is left alone: it may have lost its registration because it crashes.
    fn of_this_process(env: &Env) -> Self {
        let mut setup = Self::read(env);
        let mut candidates = setup.candidates();
        candidates.others.truncate(setup.skipped.len());
        setup.account(candidates.survey(env));
        setup
    }

    fn annotate(&self, error: Error, env: &Env) -> Error {
        self.problems(env)
            .into_iter()
            .fold(error, |error, problem| {
                if error
                    .remedy()
                    .is_some_and(|main| main.contains(&problem.remedy))
                {
                    error.note(problem.message)
                } else {
                    error.note(format!("{}\n{}", problem.message, problem.remedy))
                }
            })
    }

    /// Tries each driver by itself. `count` is [`count_platforms`], in this process or in one whose
    /// crash or hang is an error.
    pub(crate) fn load(&mut self, count: impl Fn(&str) -> Result<Result<u32, String>>) {
        for driver in self.drivers.iter_mut().filter(|it| it.error.is_none()) {
            match count(&driver.library) {
                Ok(Ok(platforms)) => (driver.loads, driver.platforms) = (true, platforms),
                Ok(Err(reason)) => driver.error = Some(reason),
                Err(fault) => (driver.fatal, driver.error) = (true, Some(fault.to_string())),
            }
        }
    }

    /// The libraries that the loader's platforms may come from.
    pub(crate) fn candidates(&self) -> Candidates {
        let sound = self.drivers.iter().filter(|driver| driver.error.is_none());
        let (registered, others): (Vec<_>, Vec<_>) =
            sound.partition(|it| it.registration.is_some());
        let library = |driver: &Driver| driver.library.clone();
        Candidates {
            registered: registered.into_iter().map(library).collect(),
            others: self.skipped.iter().chain(others).map(library).collect(),
        }
    }

    /// Records what each driver gives when the loader starts it.
    pub(crate) fn account(&mut self, survey: Survey) {
        for offer in survey.offers {
            // Some loaders read more places than are known here, such as a Windows adapter itself.
            let is_listed = !offer.positions.is_empty();
            let is_it = |driver: &Driver| driver.library == offer.library && driver.error.is_none();
            if is_listed {
                self.drivers
                    .extend(self.skipped.extract_if(.., |driver| is_it(driver)));
            }
            for driver in self.drivers.iter_mut().filter(|driver| is_it(driver)) {
                if is_listed {
                    driver
                        .registration
                        .get_or_insert_with(|| "the loader".to_owned());
                }
                if driver.registration.is_some() {
                    driver.loads = offer.error.is_none();
                    driver.error.clone_from(&offer.error);
                    driver.platforms = driver.platforms.max(offer.platforms);
                    let is_known = is_listed || offer.platforms == 0 || survey.is_complete;
                    driver.devices = offer.devices.filter(|_| is_known);
                    driver.offer = Some(offer.clone());
                }
            }
        }
        if self.loader.is_ok() {
            self.gpu_vendors
                .get_or_insert_default()
                .extend(survey.gpu_vendors);
            self.is_complete = survey.is_complete;
        }
    }

    /// Records what a driver gives when it is the only one.
    pub(crate) fn compare_alone(&mut self, alone: &Survey) {
        let working = alone.offers.iter().filter(|offer| offer.devices > Some(0));
        for offer in working {
            let drivers = self
                .drivers
                .iter_mut()
                .filter(|it| it.library == offer.library);
            drivers.for_each(|driver| driver.works_alone = true);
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
    pub(crate) fn no_device(&self, env: &Env) -> Problem {
        let loader = match &self.loader {
            Ok(loader) => loader,
            Err(reason) => return self.no_loader(reason),
        };
        let skipped = self.skipped_folders();
        let is_astray = !self.vendors.0.is_dir() && self.registered().all(|driver| !driver.loads);
        let astray = self.vendors.1.filter(|_| is_astray);
        let message = if loader.family == Family::Direct {
            format!("`{}` offers no OpenCL device", loader.path)
        } else if self.registered().any(|driver| driver.loads) {
            "OpenCL drivers are installed, but none offers a device".to_owned()
        } else if self.registered().next().is_some() {
            "no registered OpenCL driver will load".to_owned()
        } else if let Some(variable) = astray {
            format!("{variable} is {:?}, which is not a folder", self.vendors.0)
        } else if !skipped.is_empty() {
            "the OpenCL drivers are registered where this loader does not look".to_owned()
        } else if System::CURRENT == System::Windows {
            "no OpenCL driver is registered: the registry names none".to_owned()
        } else {
            let folder = self.vendors.0.display();
            format!("no OpenCL driver is registered: there is no `.icd` file in `{folder}`")
        };

        // To install a CPU driver again would change nothing.
        let is_for_cpu = |it: &Driver| it.loads && it.row().runs_on_cpu;
        let lacks_driver = skipped.is_empty() && !self.registered().any(is_for_cpu);
        let obstacles = (0..self.drivers.len()).filter_map(|index| self.obstacle(index, env));
        let causes = skipped
            .into_iter()
            .chain(self.unusable_gpus())
            .chain(obstacles);
        let mut remedies =
            Vec::from_iter(astray.map(|variable| format!("correct {variable} or unset it")));
        remedies.extend(causes.map(|problem| problem.remedy));
        let unregistered = self.drivers.iter().filter(|it| it.is_worth_registering());
        remedies.extend(unregistered.map(|driver| format!("register `{}`", driver.library)));
        let broken = self.registered().filter(|driver| !driver.loads);
        remedies.extend(
            broken.filter_map(|it| Some(format!("repair `{}`", it.registration.as_ref()?))),
        );
        if let Some(variable) = self.vendors.1.filter(|_| !self.hidden.is_empty()) {
            let (names, usual) = (stems(&self.hidden), loader.vendors.display());
            remedies.push(format!("unset {variable}, which hides {names} in {usual}"));
        }
        if lacks_driver || remedies.is_empty() {
            remedies.push(self.install_driver(loader));
        }
        remedies.dedup();
        Problem::error(message, remedies.join("\nor "))
    }

    /// The system's package serves only a loader that reads the system's registrations.
    fn install_driver(&self, loader: &Loader) -> String {
        let install = InstallHint::CPU_DRIVER.remedy();
        let is_systems = ["/etc", "/usr"]
            .iter()
            .any(|it| loader.vendors.starts_with(it));
        match self.vendors.1 {
            Some(variable) => format!("{install}, and unset {variable}"),
            None if is_systems || System::CURRENT != System::Linux => install,
            None => format!(
                "install a driver in the same way as `{}`, so that it registers in `{}`",
                loader.path,
                loader.vendors.display()
            ),
        }
    }

    fn no_loader(&self, reason: &str) -> Problem {
        let mut remedy = InstallHint::LOADER.remedy();
        let opens = |loader: &&Loader| loader::open(&loader.path).is_ok();
        if System::CURRENT == System::Android {
            remedy = OnDevice::find(Path::new("/"), usize::BITS).advice;
        } else if let Some(Loader { path, .. }) = self.other_loaders.iter().find(opens) {
            let how = match System::CURRENT {
                System::Windows => format!("set OPENCL_DYLIB_PATH to `{path}`"),
                _ => format!("`export OPENCL_DYLIB_PATH={}`", shell_word(path)),
            };
            remedy = format!("use a loader that is here: {how}\nor {remedy}");
        } else if self.registered().all(|driver| !driver.loads) {
            remedy += &format!("\nthen {}", InstallHint::CPU_DRIVER.remedy());
        }
        Problem::error(format!("no OpenCL loader can be opened: {reason}"), remedy)
    }

    /// What is wrong whether or not some device works.
    pub(crate) fn problems(&self, env: &Env) -> Vec<Problem> {
        let drivers = (0..self.drivers.len()).filter_map(|index| self.finding(index, env));
        let unopened = self.unopened.iter().map(|reason| {
            let message = format!("OPENCL_DYLIB_PATH names a library that will not open: {reason}");
            Problem::warning(message, "correct it or unset it")
        });
        let variables = self.variables.iter().filter_map(|set| self.variable(set));
        let mut problems = self.skipped_folders();
        problems.extend(
            drivers
                .chain(self.unusable_gpus())
                .chain(unopened)
                .chain(variables),
        );
        problems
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
        // Beside a variable that this loader does read, it is there for the other loader.
        let has_other = self.vendors.1.is_some()
            || (System::CURRENT == System::Windows
                && self
                    .variables
                    .iter()
                    .any(|set| set.name == "OCL_ICD_FILENAMES"));
        let remedy = variables::if_ignored(name, loader.family, System::CURRENT)?;
        let message = format!("{name} is set, but the loader `{}` ignores it", loader.path);
        (!has_other).then(|| Problem::warning(message, remedy))
    }
}

fn stems(drivers: &[Driver]) -> String {
    let stems: Vec<_> = drivers.iter().map(Driver::stem).collect();
    stems.join(", ")
}
