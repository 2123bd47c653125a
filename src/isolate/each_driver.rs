//! Asking all drivers together, or else each alone, so that a bad one does not hide the rest.

use super::job::Job;
use super::worker::{Fault, Worker};
use crate::{error::Result, pack::wire::Wire};

/// One driver's own answer.
pub(super) struct Alone<M> {
    pub(super) library: String,
    /// Sees no other driver.
    pub(super) worker: Worker,
    pub(super) answer: Result<M, Fault>,
}

pub(super) enum Answers<M> {
    Together(M),
    /// With what went wrong when they were asked together, if they were.
    Apart(Option<Fault>, Vec<Alone<M>>),
}

/// Runs `job` with all drivers, unless that `is_hopeless`. If it is, or the process crashes or
/// hangs, the job is run again with each of `libraries` alone.
pub(super) fn ask<M: Wire>(
    worker: &Worker,
    job: &Job,
    libraries: Vec<String>,
    is_hopeless: bool,
) -> Result<Answers<M>> {
    let fault = match (!is_hopeless).then(|| worker.ask(job)).transpose()? {
        Some(Ok(answer)) => return Ok(Answers::Together(answer)),
        Some(Err(Fault::Failed(error))) => return Err(error),
        Some(Err(fault)) => Some(fault),
        None => None,
    };
    let apart = alone(worker, libraries).map(|(library, worker)| {
        let answer = worker.ask(job)?;
        Ok(Alone {
            library,
            worker,
            answer,
        })
    });
    Ok(Answers::Apart(fault, apart.collect::<Result<_>>()?))
}

/// Each library, with a worker that sees no other driver.
pub(super) fn alone(
    worker: &Worker,
    libraries: Vec<String>,
) -> impl Iterator<Item = (String, Worker)> {
    // Windows's loader cannot be told to leave out a registered driver.
    let libraries = libraries.into_iter().filter(|_| !cfg!(windows));
    libraries.map(|library| {
        // ocl-icd takes a library from the first variable. Khronos's loader finds no folder there,
        // and takes it from the second.
        let worker = worker
            .clone()
            .env("OCL_ICD_VENDORS", &library)
            .env("OCL_ICD_FILENAMES", &library);
        (library, worker)
    })
}
