//! The doctor's examination, with each question in a process of its own.

use super::driver_job::{DriverJob, ListedDevice};
use super::each_driver::{self, Alone, Answers};
use super::worker::Worker;
use crate::health::{Examination, Feature, Report};
use crate::runtime::setup::{Candidates, Survey};
use crate::sys::{Env, Scratch};
use crate::{error::Result, interface::Version};
use std::time::Duration;

/// As `Doctor::run`, but a driver that crashes, or takes longer than `timeout`, is a finding.
pub(crate) fn examine(env: &Env, minimum: Version, timeout: Duration) -> Result<Report> {
    // With no scratch folder every question would fail, and the drivers would get the blame.
    Scratch::new(&std::env::temp_dir())?;
    let worker = Worker::new(timeout);
    let mut examination = Examination::begin(env, |library| {
        let library = library.to_owned();
        let (platforms, error): (u32, Option<String>) =
            worker.ask(&DriverJob::LoadDriver { library }.into())??;
        Ok(error.map_or(Ok(platforms), Err))
    });
    // A driver that is already known to be fatal would only cost another timeout.
    let (libraries, is_hopeless) = (examination.working_libraries(), examination.any_fatal());
    match each_driver::ask(
        &worker,
        &DriverJob::Platforms.into(),
        libraries,
        is_hopeless,
    )? {
        Answers::Together(platforms) => {
            examination.account(survey(&worker, examination.candidates()));
            for (library, worker) in each_driver::alone(&worker, examination.idle_libraries()) {
                // A driver that fails even alone keeps the finding that it has.
                if let Ok(alone) = survey(&worker, Candidates::only(&library)) {
                    examination.compare_alone(&alone);
                }
            }
            let default = || {
                let devices: Vec<ListedDevice> = worker.ask(&DriverJob::DefaultDevice.into())??;
                Ok(devices.into_iter().map(|device| device.selector).collect())
            };
            examination.add_all(platforms, &default, &trial_by(&worker));
        }
        Answers::Apart(fault, drivers) => {
            for Alone {
                library,
                worker,
                answer,
            } in drivers
            {
                if answer.is_ok() {
                    examination.account(survey(&worker, Candidates::only(&library)));
                }
                examination.add_alone(&library, answer.map_err(Into::into), &trial_by(&worker));
            }
            if let Some(fault) = fault {
                examination.failed_together(&fault.into());
            }
        }
    }
    Ok(examination.conclude(minimum))
}

fn survey(worker: &Worker, candidates: Candidates) -> Result<Survey> {
    Ok(worker.ask(&DriverJob::Survey { candidates }.into())??)
}

fn trial_by(worker: &Worker) -> impl Fn(&str, Feature) -> Result<()> {
    |selector, feature| {
        let selector = selector.to_owned();
        let ended = worker.run::<bool>(&DriverJob::Trial { selector, feature }.into())?;
        ended.fault.map_or(Ok(()), |fault| Err(fault.into()))
    }
}
