//! The order of an examination, and the problems that follow from its results.

use super::{Device, Feature, Platform, Problem, Report, Severity, platforms, trials};
use crate::error::Result;
use crate::host::{Env, Need};
use crate::interface::Version;
use crate::runtime::setup::{self, Setup};
use crate::runtime::{device, verify::Status};

/// Every question that runs a driver's code, so that the command line can ask each in a child
/// process. A crash or a hang there is an error. `only` is the one driver that the child may see.
pub(crate) trait Probe {
    /// The number of a driver's platforms, or why it will not load.
    fn load(&self, library: &str) -> Result<Result<u32, String>>;
    fn platforms(&self, only: Option<&str>) -> Result<Vec<Platform>>;
    /// The selector of the default device.
    fn default_device(&self) -> Result<String>;
    fn trial(&self, only: Option<&str>, selector: &str, feature: Feature) -> Result<()>;
}

/// Asks in this process, where listing the platforms cannot fail and so `only` is never given.
pub(crate) struct Here;

impl Probe for Here {
    fn load(&self, library: &str) -> Result<Result<u32, String>> {
        Ok(setup::count_platforms(library))
    }

    fn platforms(&self, _: Option<&str>) -> Result<Vec<Platform>> {
        Ok(platforms::list())
    }

    fn default_device(&self) -> Result<String> {
        Ok(device::choose(&Env::current(), || Ok(Vec::new()))?.selector())
    }

    fn trial(&self, _: Option<&str>, selector: &str, feature: Feature) -> Result<()> {
        trials::make(selector, feature)
    }
}

pub(super) fn examine(env: &Env, probe: &dyn Probe, minimum: Version) -> Report {
    let mut setup = Setup::read(env);
    setup.load(|_| true, |library| probe.load(library));
    let mut problems = Vec::new();
    // A driver that is already known to be fatal would only cost another timeout.
    let together = (!setup.any_fatal()).then(|| probe.platforms(None));
    let mut platforms = match together {
        Some(Ok(mut platforms)) => {
            if devices_of(&mut platforms).next().is_none() {
                problems.push(setup.no_device());
            } else {
                let default = probe.default_device().map_err(|error| {
                    let remedy = error
                        .remedy()
                        .unwrap_or("set CLFORGE_DEVICE to a device that works");
                    let message = format!("no device is the default: {}", error.message());
                    problems.push(Problem::error(message, remedy));
                });
                for device in devices_of(&mut platforms) {
                    device.default = device.selector.as_ref() == default.as_ref().ok();
                    try_out(device, probe, None);
                }
            }
            platforms
        }
        failed => {
            let platforms = one_by_one(&mut setup, probe);
            if let Some(Err(fault)) = failed.filter(|_| !setup.any_fatal()) {
                problems.push(Problem::error(
                    format!("listing the devices of all drivers together fails: {fault}"),
                    "register only the drivers that you need",
                ));
            }
            platforms
        }
    };
    for device in devices_of(&mut platforms) {
        device.meets_minimum = Version::find(&device.version) >= Some(minimum);
        problems.extend(device_problems(device, minimum));
    }
    for Platform { name, errors, .. } in &platforms {
        let problem =
            |error| Problem::warning(format!("platform `{name}`: {error}"), "update its driver");
        problems.extend(errors.iter().map(problem));
    }
    problems.extend(setup.problems());
    problems.sort_by_key(|problem| problem.severity);
    Report {
        loader: setup.loader.ok(),
        other_loaders: setup.other_loaders,
        drivers: setup.drivers,
        variables: setup.variables,
        platforms,
        problems,
    }
}

fn devices_of(platforms: &mut [Platform]) -> impl Iterator<Item = &mut Device> {
    platforms
        .iter_mut()
        .flat_map(|platform| &mut platform.devices)
}

/// Examines each driver alone, so that a bad one does not hide the rest.
fn one_by_one(setup: &mut Setup, probe: &dyn Probe) -> Vec<Platform> {
    let mut all = Vec::new();
    // Windows's loader cannot be told to leave out a registered driver.
    if cfg!(windows) {
        return all;
    }
    let registered = setup
        .drivers
        .iter_mut()
        .filter(|driver| driver.registration.is_some());
    for driver in registered.filter(|driver| driver.loads) {
        match probe.platforms(Some(&driver.library)) {
            Ok(mut platforms) => {
                for device in devices_of(&mut platforms) {
                    try_out(device, probe, Some(&driver.library));
                    device.selector = None;
                }
                all.extend(platforms);
            }
            Err(fault) => (driver.fatal, driver.error) = (true, Some(fault.to_string())),
        }
    }
    all
}

fn try_out(device: &mut Device, probe: &dyn Probe, only: Option<&str>) {
    let selector = device.selector.as_deref().unwrap_or_default();
    for trial in &mut device.trials {
        let Err(error) = probe.trial(only, selector, trial.feature) else {
            trial.status = Status::Passed;
            continue;
        };
        (trial.status, trial.error) = (Status::Failed, Some(error.to_string()));
        if trial.feature.is_basic() {
            break;
        }
    }
}

fn device_problems(device: &Device, minimum: Version) -> Vec<Problem> {
    let (name, version) = (&device.name, &device.version);
    let another = format!(
        "update its driver, choose another device with CLFORGE_DEVICE, or {}",
        Need::CPU_DRIVER.remedy()
    );
    let mut problems = Vec::new();
    if !device.meets_minimum {
        let message = format!("`{name}` has OpenCL {version}, and {minimum} is needed");
        problems.push(Problem::warning(message, &another));
    }
    for trial in &device.trials {
        let Some(error) = &trial.error else {
            continue;
        };
        problems.push(match trial.feature {
            Feature::Context => {
                Problem::warning(format!("`{name}` does not open: {error}"), &another)
            }
            Feature::Kernel => {
                Problem::warning(format!("`{name}` fails the test kernel: {error}"), &another)
            }
            feature => Problem::warning(
                format!("`{name}` advertises {feature}, but fails a test of that: {error}"),
                "unset any variable that makes the driver advertise it, or else update the driver",
            ),
        });
    }
    if device.default {
        problems
            .iter_mut()
            .for_each(|problem| problem.severity = Severity::Error);
    }
    problems
}
