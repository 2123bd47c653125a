//! What the verifier found.

use crate::error::{Error, ErrorKind, Result};
use crate::pack::Kind;
use std::time::Duration;

/// The checks of a pack's programs on some devices. `Display` gives a table and the findings.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[must_use = "a report that is not looked at verifies nothing"]
#[non_exhaustive]
pub struct Report {
    /// One for each device.
    pub devices: Vec<DeviceReport>,
}

/// The checks on one device.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct DeviceReport {
    /// The device's name.
    pub name: String,
    /// Its platform's name.
    pub platform: String,
    /// Why some or all programs could not be tried on it.
    pub error: Option<String>,
    /// One for each program, in the pack's order.
    pub programs: Vec<ProgramReport>,
}

/// The checks of one program on one device.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ProgramReport {
    /// The program's name.
    pub name: String,
    /// What an ordinary load took it from, and how long that took.
    pub loaded: Option<(Kind, Duration)>,
    /// Every check, in the order that they were made.
    pub checks: Vec<Check>,
    /// The artifacts and optional kernels that are not for this device, each with the reason.
    pub passed_over: Vec<String>,
}

/// One question about a program, and its answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Check {
    /// The question.
    pub subject: Subject,
    /// The answer.
    pub status: Status,
    /// What was seen, or what stood in the way.
    pub detail: String,
}

/// What a [`Check`] asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Subject {
    /// Does the device have what the program needs?
    Requirements,
    /// Is every artifact whole, and does every one that is for this device load?
    Artifacts,
    /// Do the kernels take as many arguments, of such sizes, as the interface says?
    Kernels,
    /// Does the driver describe the arguments as the interface does?
    Arguments,
    /// Do structs have the same size, alignment and offsets on the device as in Rust, and do
    /// values arrive in a kernel as they were passed?
    Layouts,
}

/// How a check came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Status {
    /// It was made, and found nothing wrong.
    Passed,
    /// It could not be made.
    Unchecked,
    /// It was made, and found a fault.
    Failed,
}

/// A piece of a [`ProgramReport`], handed over as soon as it is known.
pub(crate) enum Event {
    /// The driver is about to be asked for this, which is to blame if no more is heard.
    Starting(Subject, String),
    Loaded(Kind, Duration),
    Checked(Check),
    PassedOver(String),
}

impl Subject {
    pub(crate) fn check(self, status: Status, detail: impl Into<String>) -> Check {
        Check {
            subject: self,
            status,
            detail: detail.into(),
        }
    }

    /// A check that was made, and that found these faults or else what `passed` says.
    pub(super) fn judge(self, faults: Vec<String>, passed: String) -> Check {
        if faults.is_empty() {
            self.check(Status::Passed, passed)
        } else {
            self.check(Status::Failed, faults.join("\n"))
        }
    }
}

impl Report {
    /// Whether every program loaded on every device, and no check failed.
    ///
    /// A check that could not be made does not count either way. A report with no device or no
    /// program is not ok.
    pub fn ok(&self) -> bool {
        !self.devices.is_empty() && self.devices.iter().all(DeviceReport::ok)
    }

    /// How many checks came out this way.
    pub fn count(&self, status: Status) -> usize {
        let programs = self.devices.iter().flat_map(|device| &device.programs);
        let checks = programs.flat_map(|program| &program.checks);
        checks.filter(|check| check.status == status).count()
    }

    /// Succeeds if the report is [`ok`](Self::ok).
    ///
    /// # Errors
    /// If it is not. The error holds the report's text.
    pub fn into_result(self) -> Result<()> {
        if self.ok() {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Verify, "verification failed").note(self.to_string()))
    }
}

impl DeviceReport {
    /// A report in which nothing has been checked yet.
    pub(crate) fn new<'a>(
        name: String,
        platform: String,
        programs: impl Iterator<Item = &'a str>,
    ) -> Self {
        let blank = |name: &str| ProgramReport {
            name: name.to_owned(),
            ..ProgramReport::default()
        };
        Self {
            name,
            platform,
            error: None,
            programs: programs.map(blank).collect(),
        }
    }

    /// As [`Report::ok`], for this device.
    pub fn ok(&self) -> bool {
        let all_ok = self.programs.iter().all(ProgramReport::ok);
        self.error.is_none() && !self.programs.is_empty() && all_ok
    }
}

impl ProgramReport {
    /// Whether it loaded, its own artifacts did too, and no check failed.
    pub fn ok(&self) -> bool {
        self.loaded.is_some()
            && self.status(Subject::Artifacts) == Some(Status::Passed)
            && self
                .checks
                .iter()
                .all(|check| check.status != Status::Failed)
    }

    /// The worst outcome among the checks of a subject, if there were any.
    pub fn status(&self, subject: Subject) -> Option<Status> {
        let checks = self.checks.iter().filter(|check| check.subject == subject);
        checks.map(|check| check.status).max()
    }
    pub(crate) fn record(&mut self, event: Event) {
        match event {
            Event::Starting(..) => {}
            Event::Loaded(kind, time) => self.loaded = Some((kind, time)),
            Event::Checked(check) => self.checks.push(check),
            Event::PassedOver(reason) => self.passed_over.push(reason),
        }
    }
}
