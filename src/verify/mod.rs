//! Checks programs on real devices: that they load and match their bindings ([`Verifier`]), and
//! that they compute the right results ([`Results`]).

mod arguments;
mod checker;
mod kernels;
mod layouts;
mod report;
mod results;
mod table;
mod tolerance;
mod values;

pub use crate::runtime::exposed::{Elements, On};
pub(crate) use checker::{DeviceChecker, Step};
pub(crate) use report::Event;
pub use report::{Check, DeviceReport, ProgramReport, Report, Status, Subject};
pub use results::{Comparison, Results, Run};
pub use tolerance::{Element, Tolerance};

use crate::error::{Error, ErrorKind, Result};
use crate::runtime::device::{self, DeviceInfo};
use crate::runtime::{LoadOptions, Programs, check_defines};
use crate::{pack::Index, sys::Env};
use opencl3::device::Device;
use std::sync::Arc;

/// Loads every program on every device, and compares each artifact with the interface.
///
/// The drivers run in this process. `clforge verify` makes the same checks in child processes, and
/// so survives one that crashes or hangs.
///
/// ```no_run
/// # fn main() -> clforge::Result<()> {
/// let programs = clforge::Programs::open("kernels.clpack")?;
/// let report = clforge::verify::Verifier::new(&programs).run()?;
/// println!("{report}");
/// report.into_result()
/// # }
/// ```
#[derive(Debug)]
#[must_use]
pub struct Verifier<'a> {
    programs: &'a Programs,
    devices: Vec<Device>,
    options: LoadOptions,
}

impl<'a> Verifier<'a> {
    /// A verifier for every device, or for those that `CLFORGE_DEVICE` matches.
    pub fn new(programs: &'a Programs) -> Self {
        Self {
            programs,
            devices: Vec::new(),
            options: LoadOptions::new(),
        }
    }

    /// Checks only the devices that are given in this way.
    pub fn device(mut self, device: Device) -> Self {
        self.devices.push(device);
        self
    }

    /// Loads with these options. A run-time define that they lack gets its sample value.
    pub fn options(mut self, options: LoadOptions) -> Self {
        self.options = options;
        self
    }

    /// Makes the checks.
    ///
    /// # Errors
    /// If there is no device, or the pack is empty or cannot be read at all. What a check finds is
    /// in the report: see [`Report::ok`] and [`Report::into_result`].
    pub fn run(&self) -> Result<Report> {
        let env = Env::current();
        let index = checkable(self.programs, &self.options)?;
        let verify = |info: Arc<DeviceInfo>| {
            let (name, platform) = (info.name(), &info.identity.platform_name);
            let mut report = DeviceReport::new(name.to_owned(), platform.clone(), index.names());
            match DeviceChecker::open(index, info, &self.options, &env) {
                Ok(mut checker) => {
                    for step in Step::all(index.len()) {
                        checker.take(step, &mut |event| {
                            report.programs[step.program].record(event)
                        });
                    }
                }
                Err(error) => report.error = Some(error.to_string()),
            }
            report
        };
        let devices = chosen(&self.devices, &env)?
            .into_iter()
            .map(verify)
            .collect();
        Ok(Report { devices })
    }
}

/// The directory of a pack that has something to check, and that `options` make sense for.
pub(crate) fn checkable<'a>(programs: &'a Programs, options: &LoadOptions) -> Result<&'a Index> {
    let index = programs.index()?;
    if index.len() == 0 {
        return Err(Error::new(ErrorKind::Verify, "the pack has no programs"));
    }
    if options.text.is_some() && index.len() > 1 {
        let message = "edited text belongs to one program, and the pack has several";
        return Err(Error::config(message));
    }
    if options.text.is_none() && !options.defines.is_empty() {
        check_defines(&programs.entries()?, options)?;
    }
    Ok(index)
}

fn chosen(devices: &[Device], env: &Env) -> Result<Vec<Arc<DeviceInfo>>> {
    if !devices.is_empty() {
        return devices.iter().map(|&it| DeviceInfo::of(it, env)).collect();
    }
    let listed = device::allowed(env)?;
    Ok(listed.into_iter().map(|listed| listed.info).collect())
}
