//! The order of an examination, and the problems that follow from its results.

use super::{Device, Feature, Platform, Problem, Report, Severity};
use crate::runtime::setup::{Candidates, Setup, Survey, suspected};
use crate::sys::{Env, InstallHint};
use crate::{drivers::Driver, error::Result, interface::Version, verify::Status};

/// Tries a feature on the device that a selector matches.
type Try<'a> = &'a dyn Fn(&str, Feature) -> Result<()>;

/// The doctor's findings so far. It calls no driver itself, so that can be done in child processes.
pub(crate) struct Examination<'a> {
    env: &'a Env,
    setup: Setup,
    platforms: Vec<Platform>,
    problems: Vec<Problem>,
}

impl<'a> Examination<'a> {
    /// `load` gives the number of a driver's platforms, or why it will not load. Its own error
    /// means that the driver ends or blocks the process.
    pub(crate) fn begin(env: &'a Env, load: impl Fn(&str) -> Result<Result<u32, String>>) -> Self {
        let mut setup = Setup::read(env);
        setup.load(load);
        Self {
            env,
            setup,
            platforms: Vec::new(),
            problems: Vec::new(),
        }
    }

    pub(crate) fn candidates(&self) -> Candidates {
        self.setup.candidates()
    }

    /// Takes what each driver gives under the loader. This comes before the platforms.
    pub(crate) fn account(&mut self, survey: Result<Survey>) {
        match survey {
            Ok(survey) => self.setup.account(survey),
            Err(fault) => self.problems.push(Problem::warning(
                format!("cannot tell which driver gives which platform: {fault}"),
                "register only the drivers that you need",
            )),
        }
    }

    /// Takes the platforms of all drivers. `default` gives the selector of the default device.
    pub(crate) fn add_all(
        &mut self,
        mut platforms: Vec<Platform>,
        default: &dyn Fn() -> Result<String>,
        trial: Try<'_>,
    ) {
        if devices_of(&mut platforms).next().is_none() {
            self.problems.push(self.setup.no_device(self.env));
        } else {
            let default = default().map_err(|error| {
                let remedy = error
                    .remedy()
                    .unwrap_or("set CLFORGE_DEVICE to a device that works");
                // The error repeats the findings that the report has anyway.
                let known = self.setup.problems(self.env);
                let mut notes = error.notes().to_vec();
                notes.retain(|note| known.iter().all(|it| !note.starts_with(&it.message)));
                let why = [vec![error.message().to_owned()], notes]
                    .concat()
                    .join("\n");
                let message = format!("no device is the default: {why}");
                self.problems.push(Problem::error(message, remedy));
            });
            for device in devices_of(&mut platforms) {
                device.default = device.selector.as_ref() == default.as_ref().ok();
                try_out(device, trial);
            }
        }
        self.platforms = platforms;
    }

    pub(crate) fn conclude(self, minimum: Version) -> Report {
        let Self {
            env,
            setup,
            mut platforms,
            mut problems,
        } = self;
        for Platform { name, devices, .. } in &mut platforms {
            for device in devices {
                device.meets_minimum = Version::find(&device.version) >= Some(minimum);
                problems.extend(device_problems(device, Driver::of(name), minimum, env));
            }
        }
        for Platform { name, errors, .. } in &platforms {
            let problem = |error| {
                Problem::warning(format!("platform `{name}`: {error}"), "update its driver")
            };
            problems.extend(errors.iter().map(problem));
        }
        problems.extend(setup.problems(env));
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
}

/// For drivers that are examined one at a time.
impl Examination<'_> {
    /// Whether some driver ends or blocks a process that lists the devices.
    pub(crate) fn any_fatal(&self) -> bool {
        self.setup.any_fatal()
    }

    /// The registered drivers that load.
    pub(crate) fn working_libraries(&self) -> Vec<String> {
        let working = self.setup.registered().filter(|driver| driver.loads);
        working.map(|driver| driver.library.clone()).collect()
    }

    /// The drivers that give no device, if there is another that might be to blame.
    pub(crate) fn idle_libraries(&self) -> Vec<String> {
        let has_company = self.setup.registered().count() > 1;
        let idle = self
            .setup
            .registered()
            .filter(|it| has_company && it.loads && it.devices == Some(0));
        idle.map(|driver| driver.library.clone()).collect()
    }

    /// Takes what one of those gives by itself.
    pub(crate) fn compare_alone(&mut self, alone: &Survey) {
        self.setup.compare_alone(alone);
    }

    /// Takes the platforms of one driver, or how listing them went wrong.
    pub(crate) fn add_alone(
        &mut self,
        library: &str,
        platforms: Result<Vec<Platform>>,
        trial: Try<'_>,
    ) {
        match platforms {
            Ok(mut platforms) => {
                for device in devices_of(&mut platforms) {
                    try_out(device, trial);
                    device.selector = None;
                }
                self.platforms.extend(platforms);
            }
            Err(fault) => {
                let drivers = self.setup.drivers.iter_mut();
                for driver in drivers.filter(|it| it.library == library) {
                    driver.fatal = true;
                    driver.error = Some(fault.to_string());
                }
            }
        }
    }

    /// Notes that the drivers fail together, unless one of them is to blame alone.
    pub(crate) fn failed_together(&mut self, fault: &crate::Error) {
        if !self.any_fatal() {
            self.problems.push(Problem::error(
                format!("listing the devices of all drivers together fails: {fault}"),
                "register only the drivers that you need",
            ));
        }
    }
}

fn devices_of(platforms: &mut [Platform]) -> impl Iterator<Item = &mut Device> {
    platforms
        .iter_mut()
        .flat_map(|platform| &mut platform.devices)
}

fn try_out(device: &mut Device, try_feature: Try<'_>) {
    let selector = device.selector.as_deref().unwrap_or_default();
    for trial in &mut device.trials {
        let Err(error) = try_feature(selector, trial.feature) else {
            trial.status = Status::Passed;
            continue;
        };
        (trial.status, trial.error) = (Status::Failed, Some(error.to_string()));
        if trial.feature.is_basic() {
            break;
        }
    }
}

fn device_problems(device: &Device, driver: &Driver, minimum: Version, env: &Env) -> Vec<Problem> {
    let (name, version) = (device.full_name(), &device.version);
    let another = format!(
        "update its driver, choose another device with CLFORGE_DEVICE, or {}",
        InstallHint::CPU_DRIVER.remedy()
    );
    let mut problems = Vec::new();
    if !device.meets_minimum {
        let message = format!("`{name}` has OpenCL {version}, and {minimum} is needed");
        problems.push(Problem::warning(message, &another));
    }
    let another = suspected(driver, &another, env);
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
