//! Whether this machine is ready for OpenCL, and if not, what to do: the library form of
//! `clforge doctor`.

mod examine;
mod platforms;
mod text;
mod trials;

pub use crate::runtime::device::DeviceType;
pub use crate::runtime::setup::{Driver, Family, Loader, Problem, Severity, Variable};
pub(crate) use examine::Examination;
pub(crate) use platforms::list as platforms;
pub use platforms::{Device, Platform};
pub(crate) use trials::make as try_feature;
pub use trials::{Feature, Trial};

use crate::runtime::{device, setup};
use crate::{interface::Version, sys::Env};

/// Examines this machine's OpenCL, for an application's own diagnostics page.
///
/// It loads every driver into this process and builds a few kernels on each device, which takes
/// some seconds. `clforge doctor` does the same in child processes, and so survives a driver that
/// crashes or hangs.
///
/// ```no_run
/// let report = clforge::health::Doctor::new().run();
/// println!("{report}");
/// for problem in &report.problems {
///     eprintln!("{}: {}", problem.message, problem.remedy);
/// }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Doctor {
    minimum_version: Version,
}

impl Doctor {
    /// A doctor that asks for OpenCL 1.2.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks for this OpenCL version instead.
    pub fn minimum_version(mut self, version: Version) -> Self {
        self.minimum_version = version;
        self
    }

    /// Makes the examination. Whatever goes wrong is a [`Problem`] in the report.
    pub fn run(&self) -> Report {
        let env = Env::current();
        // The loader goes first, since the order in which drivers load can decide whether they do.
        let platforms = platforms(&env);
        let mut examination =
            Examination::begin(&env, |library| Ok(setup::count_platforms(library, &env)));
        examination.account(Ok(examination.candidates().survey(&env)));
        let default = || Ok(device::choose(&env, || Ok(Vec::new()))?.selector());
        examination.add_all(platforms, &default, &|selector, feature| {
            try_feature(&env, selector, feature)
        });
        examination.conclude(self.minimum_version)
    }
}

/// The state of a machine's OpenCL. `Display` gives all of it as text, ending in a verdict.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[must_use]
#[non_exhaustive]
pub struct Report {
    /// The loader that this process uses.
    pub loader: Option<Loader>,
    /// The machine's other loaders, which other programs may use.
    pub other_loaders: Vec<Loader>,
    /// The registered drivers, and then the known ones that are installed but not registered.
    pub drivers: Vec<Driver>,
    /// The variables that are set and that matter.
    pub variables: Vec<Variable>,
    /// The platforms, with their devices.
    pub platforms: Vec<Platform>,
    /// What is wrong, the worst first.
    pub problems: Vec<Problem>,
}

impl Report {
    /// Whether a program with default settings gets a device that works. There may be warnings.
    pub fn ok(&self) -> bool {
        (self.problems.iter()).all(|problem| problem.severity != Severity::Error)
    }

    /// The devices of all platforms.
    pub fn devices(&self) -> impl Iterator<Item = &Device> {
        self.platforms.iter().flat_map(|platform| &platform.devices)
    }

    /// How many devices are of this type.
    pub fn count(&self, device_type: DeviceType) -> usize {
        let of_type = |device: &&Device| device.device_type == device_type;
        self.devices().filter(of_type).count()
    }
}
