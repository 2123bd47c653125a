//! Running a user's computation on every device and from every kind of artifact.

use super::{Element, Status, Tolerance};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Entry, Kind};
use crate::runtime::load::{BuildSettings, OverrideGuard};
use crate::runtime::probe;
use crate::runtime::{LoadOptions, Programs, api};
use crate::sys::text::{block, count, line};
use crate::{runtime::device::DeviceInfo, sys::Env};
use opencl3::{command_queue::CommandQueue, context::Context, device::Device};
use std::fmt;

/// Source is first, so that it can be the reference for the rest.
const KINDS: [Kind; 4] = [Kind::Source, Kind::Spirv, Kind::Spir, Kind::Binary];

/// What a computation returns. The error can be of any type, so that `?` works on all.
type Computed<T> = Result<Vec<T>, Box<dyn std::error::Error>>;

/// Runs a computation on every device, once for each kind of artifact that the device takes, and
/// compares what it returns.
///
/// The computation loads its programs as usual, into the context that it is given. Each such load
/// takes the kind that is being tested, if the program has one for the device.
///
/// ```no_run
/// # use clforge::opencl3::{command_queue::CommandQueue, context::Context};
/// # fn blur(_: &Context, _: &CommandQueue) -> Result<Vec<f32>, Box<dyn std::error::Error>> { todo!() }
/// # let (programs, expected) = (clforge::Programs::open("kernels.clpack")?, [0.0]);
/// use clforge::verify::{Results, Tolerance};
///
/// Results::new(&programs)
///     .tolerance(Tolerance::ulps(4))
///     .against(&expected, |context, queue| blur(context, queue))?;
/// # Ok::<(), clforge::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Results<'a> {
    programs: &'a Programs,
    devices: Vec<Device>,
    tolerance: Tolerance,
}

/// The runs of a computation. `Display` gives a line for each.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Comparison {
    /// In the order that they were made.
    pub runs: Vec<Run>,
}

/// A computation on one device, from one kind of artifact.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Run {
    /// The device's name.
    pub device: String,
    /// The kind of artifact.
    pub kind: Kind,
    /// Whether its result was right. The run that gave the reference is unchecked.
    pub status: Status,
    /// What was seen.
    pub detail: String,
}

impl<'a> Results<'a> {
    /// An exact comparison on every device, or on those that `CLFORGE_DEVICE` matches.
    pub fn new(programs: &'a Programs) -> Self {
        Self {
            programs,
            devices: Vec::new(),
            tolerance: Tolerance::EXACT,
        }
    }

    /// Runs only on the devices that are given in this way.
    pub fn device(mut self, device: Device) -> Self {
        self.devices.push(device);
        self
    }

    /// Allows results to differ by this much.
    pub fn tolerance(mut self, tolerance: Tolerance) -> Self {
        self.tolerance = tolerance;
        self
    }

    /// Compares every run with `expected`.
    ///
    /// # Errors
    /// If a run fails or differs, or nothing was compared. The error lists the runs, and names the
    /// first element that differs in each.
    pub fn against<T: Element>(
        &self,
        expected: &[T],
        compute: impl FnMut(&Context, &CommandQueue) -> Computed<T>,
    ) -> Result<Comparison> {
        self.compare(Some(expected), compute)
    }

    /// Compares every other run with that from source on the first device.
    ///
    /// # Errors
    /// As for [`against`](Self::against), so also if there is no other run.
    pub fn against_source<T: Element>(
        &self,
        compute: impl FnMut(&Context, &CommandQueue) -> Computed<T>,
    ) -> Result<Comparison> {
        self.compare(None, compute)
    }

    fn compare<T: Element>(
        &self,
        expected: Option<&[T]>,
        mut compute: impl FnMut(&Context, &CommandQueue) -> Computed<T>,
    ) -> Result<Comparison> {
        let entries = self.programs.entries()?;
        let mut from_source = None;
        let mut runs = Vec::new();
        let env = Env::current();
        for info in super::chosen(&self.devices, &env)? {
            for kind in kinds_for(&info, &entries, &env) {
                let reference = expected.or(from_source.as_deref());
                let (status, detail) = match (run(&info, kind, &mut compute), reference) {
                    (Err(error), _) => (Status::Failed, error.to_string()),
                    (Ok(None), _) => {
                        let detail =
                            format!("nothing was loaded from {kind} into the given context");
                        (Status::Unchecked, detail)
                    }
                    (Ok(Some(found)), Some(reference)) => self.judge(&found, reference),
                    (Ok(Some(found)), None) if kind == Kind::Source => {
                        from_source = Some(found);
                        (Status::Unchecked, "it is the reference".to_owned())
                    }
                    (Ok(Some(_)), None) => (Status::Unchecked, "no source was run".to_owned()),
                };
                let device = info.name().to_owned();
                runs.push(Run {
                    device,
                    kind,
                    status,
                    detail,
                });
            }
        }
        Comparison { runs }.into_result()
    }

    fn judge<T: Element>(&self, found: &[T], reference: &[T]) -> (Status, String) {
        match self.tolerance.compare(found, reference) {
            Ok(()) if found.is_empty() => (Status::Unchecked, "the result is empty".to_owned()),
            Ok(()) => (Status::Passed, count(found.len(), "element")),
            Err(error) => (Status::Failed, error.to_string()),
        }
    }
}

/// The kinds that some program has for the device. If there is none, a run is to show why.
fn kinds_for(info: &DeviceInfo, entries: &[Entry], env: &Env) -> Vec<Kind> {
    let mut kinds = Vec::new();
    if let Ok(context) = api::context(&info.device) {
        kinds.extend(KINDS.iter().filter(|&&kind| {
            entries.iter().any(|entry| {
                let samples = LoadOptions::new().with_samples(&entry.interface);
                let settings = BuildSettings::new(entry, info, &samples, env);
                settings.is_ok_and(|settings| settings.offers(&context, kind))
            })
        }));
    }
    if kinds.is_empty() {
        vec![Kind::Source]
    } else {
        kinds
    }
}

/// Gives the result, unless the computation loaded nothing of this kind.
fn run<T>(
    info: &DeviceInfo,
    kind: Kind,
    compute: &mut impl FnMut(&Context, &CommandQueue) -> Computed<T>,
) -> Result<Option<Vec<T>>, Box<dyn std::error::Error>> {
    let context = api::context(&info.device)?;
    let queue = probe::queue(&context, context.default_device())?;
    let guard = OverrideGuard::begin(&context, kind);
    let found = compute(&context, &queue)?;
    Ok(guard.was_used().then_some(found))
}

impl Comparison {
    fn into_result(self) -> Result<Self> {
        let any = |status| self.runs.iter().any(|run| run.status == status);
        let error = if any(Status::Failed) {
            Error::new(ErrorKind::Verify, "a run failed or gave a wrong result")
        } else if any(Status::Passed) {
            return Ok(self);
        } else {
            Error::new(ErrorKind::Verify, "no result was compared").help(
                "load programs into the context that the closure is given; with one device and \
                 only source, compare `against` a reference",
            )
        };
        Err(error.note(self.to_string()))
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.runs.iter().map(|run| {
            let ((_, word), kind) = (run.status.word(), run.kind);
            format!(
                "{word}: {kind} on {}: {}",
                line(&run.device),
                block(&run.detail, 2)
            )
        });
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}
