//! Checking one device in child processes, with a new one after each crash or hang.

use super::listing::Listed;
use crate::cli::output::tell;
use crate::cli::worker::{Fault, Job, Link, Worker};
use crate::error::Result;
use crate::pack::Index;
use crate::runtime::verify::{DeviceReport, Event, Listener, Session, Status, Step, Subject};
use crate::runtime::{LoadOptions, Programs, device, style};
use serde::{Deserialize, Serialize};
use std::io::{self, IsTerminal};
use std::mem::ManuallyDrop;

/// The pack's name in the worker's folder.
pub(super) const PACK: &str = "checked.clpack";

/// A driver that hangs this often would cost a timeout for each program that is left.
const MOST_HANGS: usize = 2;

/// The steps that are still to be taken on a device.
#[derive(Serialize, Deserialize)]
pub(in crate::cli) struct Checks {
    selector: String,
    defines: Vec<(String, String)>,
    steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::cli) enum Progress {
    Starting(Subject, String),
    Found(Event),
}

/// Passes on the progress of the step at this position.
struct Relay<'a>(&'a Link<(usize, Progress)>, usize);

impl Listener for Relay<'_> {
    fn starting(&mut self, subject: Subject, action: &str) {
        self.0
            .send(&(self.1, Progress::Starting(subject, action.to_owned())));
    }

    fn record(&mut self, event: Event) {
        self.0.send(&(self.1, Progress::Found(event)));
    }
}

impl Job for Checks {
    type Message = (usize, Progress);

    fn work(self, link: &Link<Self::Message>) -> Result<()> {
        let programs = Programs::open(link.folder().join(PACK))?;
        let options = options(&self.defines);
        let facts = device::selected(&self.selector)?;
        // A crash in closing the context would be blamed on the last program.
        let mut session = ManuallyDrop::new(Session::open(programs.index()?, facts, &options)?);
        for (position, step) in self.steps.into_iter().enumerate() {
            session.take(step, &mut Relay(link, position));
        }
        Ok(())
    }
}

pub(super) fn options(defines: &[(String, String)]) -> LoadOptions {
    (defines.iter()).fold(LoadOptions::new(), |all, (name, value)| {
        all.define(name, value)
    })
}

pub(super) fn check(
    worker: &mut Worker,
    listed: Listed,
    index: &Index,
    defines: &[(String, String)],
) -> Result<DeviceReport> {
    if io::stderr().is_terminal() {
        let (programs, name) = (
            style::count(index.len(), "program"),
            style::line(&listed.name),
        );
        tell(&format!("checking {programs} on {name}"));
    }
    let mut report = DeviceReport::new(listed.name, listed.platform, index.names());
    let mut job = Checks {
        selector: listed.selector,
        defines: defines.to_vec(),
        steps: Step::all(index.len()).collect(),
    };
    let mut hangs = 0;
    while !job.steps.is_empty() {
        if hangs == MOST_HANGS {
            report.error = Some(format!(
                "the driver hung {hangs} times, so the rest was not tried"
            ));
            break;
        }
        let ended = worker.run(&job)?;
        let mut last = None;
        for (position, progress) in ended.messages {
            match progress {
                Progress::Starting(subject, action) => last = Some((position, subject, action)),
                Progress::Found(event) => {
                    report.programs[job.steps[position].program].record(event)
                }
            }
        }
        let Some(fault) = ended.fault else {
            break;
        };
        let Some((position, subject, action)) = last else {
            report.error = Some(format!("while opening it: {fault}"));
            break;
        };

        let culprit = job.steps[position].program;
        let mut detail = format!("while {action}: {fault}");
        if matches!(fault, Fault::Hung(_)) {
            hangs += 1;
            detail += "; if it is only slow, raise `--timeout`";
        }
        report.programs[culprit]
            .checks
            .push(subject.check(Status::Failed, detail));
        job.steps.drain(..position);
        job.steps.retain(|step| step.program != culprit);
    }
    Ok(report)
}
