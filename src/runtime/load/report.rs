//! How a load went.

use crate::{error::Error, pack::Kind};
use std::{fmt, time::Duration};

/// Where a program came from on one device, how long that took, and what was passed over.
///
/// ```no_run
/// # let queue = clforge::Queue::open()?;
/// # let programs = clforge::Programs::open("kernels.clpack")?;
/// let program = programs.load("blur", &queue)?;
/// let report = program.report();
/// println!("{} in {:?}", report.loaded_from(), report.time());
/// # Ok::<(), clforge::Error>(())
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct LoadReport {
    pub(super) program: String,
    pub(super) device: String,
    pub(super) loaded_from: Kind,
    pub(super) time: Duration,
    pub(super) passed_over: Vec<PassedOver>,
    pub(super) log: String,
}

impl LoadReport {
    /// The program's name.
    pub fn program(&self) -> &str {
        &self.program
    }

    /// The device's name.
    pub fn device(&self) -> &str {
        &self.device
    }

    /// The kind of artifact that loaded.
    pub fn loaded_from(&self) -> Kind {
        self.loaded_from
    }

    /// The time that the whole load took.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// What was tried or ruled out first, in order.
    pub fn passed_over(&self) -> &[PassedOver] {
        &self.passed_over
    }

    /// What the driver's compiler said, such as warnings. A binary or the cache leaves it empty.
    pub fn log(&self) -> &str {
        &self.log
    }
}

/// One line. The alternate form, `{:#}`, adds what was passed over, and the driver's log.
impl fmt::Display for LoadReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (program, kind, device) = (&self.program, self.loaded_from, &self.device);
        let ms = self.time.as_secs_f64() * 1e3;
        write!(f, "{program}: loaded from {kind} in {ms:.1} ms on {device}")?;
        if f.alternate() {
            for step in &self.passed_over {
                write!(
                    f,
                    "\n  passed over {}: {}",
                    step.kind,
                    step.reason.message()
                )?;
            }
            for line in self.log.lines() {
                write!(f, "\n  | {line}")?;
            }
        }
        Ok(())
    }
}

/// A step of a load that did not give the program.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct PassedOver {
    pub(super) kind: Kind,
    pub(super) reason: Error,
}

impl PassedOver {
    /// The kind of artifact.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Why it did not serve, with the driver's code and log if it got that far.
    pub fn reason(&self) -> &Error {
        &self.reason
    }
}

impl fmt::Display for PassedOver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, self.reason)
    }
}
