//! The verifier's checks in child processes, with a new one after each crash or hang.

use super::driver_job::{DriverJob, ListedDevice, with_defines};
use super::each_driver::{self, Alone, Answers};
use super::worker::{Fault, Worker};
use crate::error::{Error, Result};
use crate::pack::{Blob, Index};
use crate::runtime::{Programs, device, setup};
use crate::sys::Env;
use crate::verify::{self, DeviceReport, Event, Report, Status, Step};
use std::time::Duration;

/// A driver that hangs this often would cost a timeout for each program that is left.
const MOST_HANGS: usize = 2;

/// What to verify, and where.
pub(crate) struct Verification<'a> {
    /// The devices to check. With none, it is those that `CLFORGE_DEVICE` allows.
    pub(crate) selectors: &'a [String],
    pub(crate) defines: &'a [(String, String)],
    /// The longest that one step may take.
    pub(crate) timeout: Duration,
    /// Is given the number of programs and the name of each device, as its turn comes.
    pub(crate) progress: &'a dyn Fn(usize, &str),
}

impl Verification<'_> {
    pub(crate) fn run(&self, programs: &Programs, env: &Env) -> Result<Report> {
        let index = verify::checkable(programs, &with_defines(self.defines))?;
        let pack = Blob::new(index.bytes().to_vec());
        let mut devices = Vec::new();
        for Alone {
            library,
            worker,
            answer,
        } in self.list(env)?
        {
            match answer {
                Ok(listed) => {
                    for device in listed {
                        devices.push(self.check(&worker, device, index, &pack)?);
                    }
                }
                Err(fault) => {
                    let mut report =
                        DeviceReport::new(library, "a driver".to_owned(), index.names());
                    report.error = Some(format!("while listing its devices: {fault}"));
                    devices.push(report);
                }
            }
        }
        Ok(Report { devices })
    }

    /// The devices, in groups that one worker sees.
    fn list(&self, env: &Env) -> Result<Vec<Alone<Vec<ListedDevice>>>> {
        let mut libraries = setup::registered_libraries(env);
        // Asking each driver alone would change what a selector's indices mean.
        if libraries.len() < 2
            || !self.selectors.is_empty()
            || device::chosen_by_user(env).is_some()
        {
            libraries.clear();
        }
        let worker = Worker::new(self.timeout);
        let job = DriverJob::Devices {
            selectors: self.selectors.to_vec(),
        };
        match each_driver::ask(&worker, &job.into(), libraries, false)? {
            Answers::Together(devices) => Ok(vec![Alone {
                library: String::new(),
                worker,
                answer: Ok(devices),
            }]),
            Answers::Apart(fault, mut drivers) => {
                // This is a driver with no device, which a loader passes over too.
                drivers.retain(|driver| !matches!(driver.answer, Err(Fault::Failed(_))));
                match fault.filter(|_| drivers.iter().all(|driver| driver.answer.is_ok())) {
                    Some(fault) => Err(Error::from(fault)
                        .context("cannot list the devices")
                        .help("`clforge doctor` finds the driver at fault")),
                    None => Ok(drivers),
                }
            }
        }
    }

    fn check(
        &self,
        worker: &Worker,
        device: ListedDevice,
        index: &Index,
        pack: &Blob,
    ) -> Result<DeviceReport> {
        let identity = device.identity;
        (self.progress)(index.len(), &identity.device_name);
        let mut report =
            DeviceReport::new(identity.device_name, identity.platform_name, index.names());
        let mut steps: Vec<_> = Step::all(index.len()).collect();
        let mut hangs = 0;
        while !steps.is_empty() {
            if hangs == MOST_HANGS {
                report.error = Some(format!(
                    "the driver hung {hangs} times, so the rest was not tried"
                ));
                break;
            }
            let job = DriverJob::Verify {
                pack: pack.clone(),
                selector: device.selector.clone(),
                defines: self.defines.to_vec(),
                steps: steps.clone(),
            };
            let ended = worker.run::<(usize, Event)>(&job.into())?;
            let mut last = None;
            for (position, event) in ended.messages {
                match event {
                    Event::Starting(subject, action) => last = Some((position, subject, action)),
                    event => report.programs[steps[position].program].record(event),
                }
            }
            let Some(fault) = ended.fault else {
                break;
            };
            let Some((position, subject, action)) = last else {
                report.error = Some(format!("while opening it: {fault}"));
                break;
            };
            let culprit = steps[position].program;
            let mut detail = format!("while {action}: {fault}");
            if matches!(fault, Fault::Hung(_)) {
                hangs += 1;
                detail += "; if it is only slow, raise `--timeout`";
            }
            report.programs[culprit]
                .checks
                .push(subject.check(Status::Failed, detail));
            steps.drain(..position);
            steps.retain(|step| step.program != culprit);
        }
        Ok(report)
    }
}
