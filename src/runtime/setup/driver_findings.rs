//! Why a driver does not end as exactly one platform with devices.

use super::{Driver, Problem, Setup, registry, stems, variables};
use crate::drivers::RUSTICL_DRIVERS;
use crate::sys::text::{line, shell_word};
use crate::sys::{Env, Scratch, System};
use std::path::{Path, PathBuf};
use std::{fs::File, io::Read};

impl Setup {
    /// The one finding of the driver at `index`, if it has any.
    pub(super) fn finding(&self, index: usize, env: &Env) -> Option<Problem> {
        let driver = &self.drivers[index];
        let Some(place) = &driver.registration else {
            return Some(self.unregistered(driver));
        };
        if let Some(error) = &driver.error {
            return Some(broken(driver, place, error, env));
        }
        let is_idle = driver.devices == Some(0) && self.loader.is_ok();
        let idle = || is_idle.then(|| self.finds_nothing(driver));
        self.obstacle(index, env).or_else(idle)
    }

    /// What is wrong with a registered driver that loads, other than a lack of its hardware.
    pub(super) fn obstacle(&self, index: usize, env: &Env) -> Option<Problem> {
        let driver = &self.drivers[index];
        let offer = driver.offer.as_ref().filter(|_| driver.loads)?;
        let place = driver.registration.as_ref()?;
        let subject = driver.subject();
        let mut earlier = self.drivers[..index].iter();
        let twin = earlier.find(|it| {
            it.offer
                .as_ref()
                .is_some_and(|it| it.positions == offer.positions)
        });
        // Khronos's loader takes a library once, and ocl-icd as often as it is named.
        if let Some(twin) = twin.filter(|_| offer.positions.len() > offer.platforms as usize) {
            let first = twin.registration.as_ref()?;
            let message = format!("{subject} is listed twice, since `{first}` registers it too");
            return Some(Problem::warning(message, format!("remove `{place}`")));
        }
        if driver.works_alone {
            let message =
                format!("{subject} gives a device alone, but none beside the other drivers");
            return Some(Problem::warning(message, apart(driver)));
        }
        if offer.platforms > 0 && offer.positions.is_empty() {
            return self.is_complete.then(|| passed_over(driver, place));
        }
        let held_back = self.held_back(driver, env);
        if held_back.is_none() && driver.devices == Some(0) && driver.row().runs_on_cpu {
            return Some(Problem::warning(
                format!("{subject} gives no device, though it needs only the CPU"),
                format!(
                    "reinstall it; if another driver is in its way, {}",
                    apart(driver)
                ),
            ));
        }
        held_back
    }

    /// The setting that keeps a driver which loads from working.
    fn held_back(&self, driver: &Driver, env: &Env) -> Option<Problem> {
        let (row, subject) = (driver.row(), driver.subject());
        if let (Some([_, variable]), Some(usual)) = (row.cache_variables, row.cache_folder)
            && let Some(folder) = unwritable_cache(variable, usual, env)
        {
            let folder = folder.display();
            return Some(Problem::warning(
                format!("{subject} needs its cache, and cannot write to `{folder}`"),
                format!("set {variable} to a folder that this user can write to"),
            ));
        }
        if driver.devices != Some(0) {
            return None;
        }
        let hides = |name| {
            row.misleading
                .iter()
                .any(|it| it.0 == name && it.1.starts_with("hides"))
        };
        if let Some(variable) = self.variables.iter().find(|set| hides(set.name)) {
            let (name, effect) = (variable.name, &variable.effect);
            let message = format!("{subject} offers no device, and {name} {effect}");
            return Some(Problem::warning(message, format!("unset {name}")));
        }
        let variable = row.enable_variable?;
        let kernels = self
            .hardware
            .gpus
            .iter()
            .filter_map(|it| it.kernel_driver.as_deref());
        let fitting = RUSTICL_DRIVERS
            .iter()
            .filter(|it| kernels.clone().any(|name| name == it.0));
        let mut names: Vec<_> = fitting.map(|it| it.1).collect();
        names.dedup();
        let (value, purpose) = if names.is_empty() {
            (
                "llvmpipe".to_owned(),
                "the CPU, or name Mesa's driver for your GPU",
            )
        } else {
            (names.join(","), "this machine's GPU")
        };
        let state = match env.text(variable) {
            Some(set) if set == value => return None,
            Some(set) => format!("is {set:?}"),
            None => "is not set".to_owned(),
        };
        Some(Problem::warning(
            format!("{subject} offers only the devices that {variable} turns on, and that {state}"),
            format!(
                "`export {variable}={value}` to have {} use {purpose}",
                row.name
            ),
        ))
    }

    fn finds_nothing(&self, driver: &Driver) -> Problem {
        let mut kernels = self
            .hardware
            .gpus
            .iter()
            .filter_map(|it| it.kernel_driver.as_deref());
        let message = format!("{} finds no hardware that it can use", driver.subject());
        let remedy = if kernels.any(|name| driver.row().kernel_drivers.contains(&name)) {
            "the GPU must be open to this user, and this release of the driver must support it"
        } else {
            "this is harmless if the machine has none, and you may remove that registration"
        };
        Problem::warning(message, remedy)
    }

    /// The registrations in folders that this loader does not read, a folder at a time.
    pub(super) fn skipped_folders(&self) -> Vec<Problem> {
        let (Ok(loader), (read, None)) = (&self.loader, &self.vendors) else {
            return Vec::new();
        };
        let folder = |driver: &Driver| {
            Path::new(driver.registration.as_deref().unwrap_or_default()).with_file_name("")
        };
        let groups = self.skipped.chunk_by(|a, b| folder(a) == folder(b));
        let problems = groups.map(|drivers| {
            let (skipped, read) = (folder(&drivers[0]), read.display());
            let skipped = skipped.to_string_lossy();
            let message = format!(
                "the loader `{}` reads only `{read}`, and skips `{}`, which registers {}",
                loader.path,
                skipped.trim_end_matches('/'),
                stems(drivers),
            );
            let remedy = format!(
                "`export OCL_ICD_VENDORS={}` to use those drivers instead, or copy their `.icd` \
                 files to the loader's folder to add them",
                shell_word(&skipped)
            );
            Problem::warning(message, remedy)
        });
        problems.collect()
    }

    fn unregistered(&self, driver: &Driver) -> Problem {
        let library = &driver.library;
        let vendor = crate::drivers::Driver::vendor_of(library).unwrap_or("a vendor");
        let (missing, remedy) = if System::CURRENT == System::Windows {
            let remedy = format!("register it, {}", registry::register(library));
            ("the registry does not name it", remedy)
        } else {
            let folder = match &self.loader {
                Ok(loader) if !self.vendors.0.is_dir() => &loader.vendors,
                _ => &self.vendors.0,
            };
            let file = folder.join(format!("{}.icd", driver.stem().trim_start_matches("lib")));
            let [folder, file, word] =
                [folder, &file, Path::new(library)].map(|path| shell_word(&path.to_string_lossy()));
            let remedy = format!(
                "register it: `sudo mkdir -p {folder} && echo {word} | sudo tee {file}`\n\
                 or use it alone, without root and with any loader: {}",
                alone(library)
            );
            ("there is no `.icd` file for it", remedy)
        };
        let message = format!("{vendor}'s driver `{library}` is installed, but {missing}");
        if let (Some(error), Some(remedy)) = (&driver.error, &driver.remedy) {
            return Problem::warning(format!("{message}, and {error}"), remedy);
        }
        match &driver.error {
            Some(error) => Problem::warning(
                format!("{message}; nor will it load: {error}"),
                format!("reinstall it, and only then {remedy}"),
            ),
            None if driver.is_worth_registering() => {
                Problem::warning(format!("{message}, so no program sees its devices"), remedy)
            }
            None => Problem::warning(
                format!("{message}; nor does it find hardware that it can use"),
                format!("this is harmless if the machine has none; otherwise {remedy}"),
            ),
        }
    }
}

/// The command that makes a library the only driver. Each loader reads one of the two variables.
fn alone(library: &str) -> String {
    let library = shell_word(library);
    format!("`export OCL_ICD_FILENAMES={library} OCL_ICD_VENDORS={library}`")
}

/// The remedy for a driver that another one keeps from working.
fn apart(driver: &Driver) -> String {
    match System::CURRENT {
        System::Windows => "register only the drivers that you need".to_owned(),
        _ => format!("use it alone: {}", alone(&driver.library)),
    }
}

fn broken(driver: &Driver, place: &str, error: &str, env: &Env) -> Problem {
    let subject = driver.subject();
    if driver.fatal {
        let message = format!("{subject} stops every OpenCL program: {error}");
        let remedy = format!("update it, or remove it from `{place}`");
        return Problem::error(message, variables::suspected(driver.row(), &remedy, env));
    }
    // The dynamic linker's own words for this can be that there is no such file.
    let own = std::env::current_exe().ok().and_then(|it| elf_machine(&it));
    if own
        .zip(elf_machine(driver.library.as_ref()))
        .is_some_and(|(own, its)| own != its)
    {
        let arch = std::env::consts::ARCH;
        return Problem::warning(
            format!("{subject} will not load: it is built for another architecture than {arch}"),
            format!("install it for {arch}; this is harmless if `{place}` is for other programs"),
        );
    }
    if let Some(own) = displaced_library(&driver.library, error) {
        let own = own.to_string_lossy();
        return Problem::warning(
            format!(
                "{subject} will not load after an older copy of `{}`: {error}",
                line(&own)
            ),
            format!(
                "load its own copy first: `export LD_PRELOAD={}`\nor use it alone: {}",
                shell_word(&own),
                alone(&driver.library)
            ),
        );
    }
    if driver.platforms > 0 {
        let message = format!("{subject} loads alone, but not after the other drivers: {error}");
        return Problem::warning(message, apart(driver));
    }
    let stray = |c: char| c.is_whitespace() || c == '\u{feff}';
    let remedy = if let Some(remedy) = &driver.remedy {
        remedy.clone()
    } else if driver.library.trim_matches(stray) != driver.library {
        format!("save `{place}` with nothing around the name: no CR, space or byte-order mark")
    } else {
        format!("reinstall the driver and the libraries that it needs, or remove it from `{place}`")
    };
    Problem::warning(format!("{subject} will not load: {error}"), remedy)
}

/// An ELF file's class and machine.
fn elf_machine(path: &Path) -> Option<[u8; 3]> {
    let mut header = [0; 20];
    File::open(path).ok()?.read_exact(&mut header).ok()?;
    header
        .starts_with(b"\x7fELF")
        .then_some([header[4], header[18], header[19]])
}

/// The library beside a driver that has the name of one which the dynamic linker found too old. A
/// process has one library of each name, and the first driver to ask for it decides which.
fn displaced_library(driver: &str, error: &str) -> Option<PathBuf> {
    let old = Path::new(error.split_once(": version ")?.0);
    let own = Path::new(driver).with_file_name(old.file_name()?);
    (own.is_absolute() && own.canonicalize().ok()? != old.canonicalize().ok()?).then_some(own)
}

fn passed_over(driver: &Driver, place: &str) -> Problem {
    let message = format!(
        "{} has a platform, but the loader leaves it out",
        driver.subject()
    );
    let remedy = if System::CURRENT == System::Windows && place == "OCL_ICD_FILENAMES" {
        format!(
            "an elevated program ignores {place}, so run as an ordinary user, or register it {}",
            registry::register(&driver.library)
        )
    } else {
        "update the driver and the loader; with OCL_ICD_DEBUG=1 (ocl-icd) or \
         OCL_ICD_ENABLE_TRACE=1 (Khronos's), the loader gives its reason"
            .to_owned()
    };
    Problem::warning(message, remedy)
}

/// The cache folder of a driver, if nothing can be made in it. Unless `variable` names
/// it, it is `usual` in the user's cache folder.
fn unwritable_cache(variable: &str, usual: &str, env: &Env) -> Option<PathBuf> {
    let path = |name| env.get(name).map(PathBuf::from);
    let users = match System::CURRENT {
        System::Windows => path("LOCALAPPDATA"),
        _ => path("XDG_CACHE_HOME").or_else(|| Some(path("HOME")?.join(".cache"))),
    };
    let folder = path(variable).or_else(|| Some(users?.join(usual)))?;
    let folder = std::path::absolute(folder).ok()?;
    let nearest = folder.ancestors().find(|above| above.exists())?;
    Scratch::new(nearest).is_err().then_some(folder)
}
