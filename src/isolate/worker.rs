//! Starts a worker process, and reads its messages.

use super::frame::{FOLDER_VARIABLE, FRAMES_FILE, Frame, JOB_FILE};
use super::job::Job;
use crate::error::{Error, ErrorKind, Result};
use crate::pack::wire::{self, Wire};
use crate::sys::Scratch;
use crate::sys::child::{End, run_watching};
use crate::toolchain::nvvm;
use std::ffi::{OsStr, OsString};
use std::{env, fmt, fs, path::Path, process::Command, time::Duration};

/// How much of a failed driver's output is shown.
const LAST_LINES: usize = 6;

/// The settings of child processes, each of which does one job.
#[derive(Clone)]
pub(super) struct Worker {
    timeout: Duration,
    variables: Vec<(&'static str, OsString)>,
    /// The variables that they do not inherit.
    hidden: Vec<String>,
}

/// What a job said, and why it stopped if it did not finish.
pub(super) struct JobResult<M> {
    pub(super) messages: Vec<M>,
    pub(super) fault: Option<Fault>,
}

/// Why a job did not finish.
pub(super) enum Fault {
    /// It returned this error.
    Failed(Error),
    /// The process ended in this way, after printing this.
    Died(End, String),
    /// It sent no message for this long.
    Hung(Duration),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Failed(error) => error.fmt(f),
            Self::Hung(limit) => write!(
                f,
                "the driver hung (no answer in {} s)",
                limit.as_secs_f64()
            ),
            Self::Died(end, output) => {
                write!(f, "the driver {end}")?;
                let lines: Vec<_> = output.trim().lines().collect();
                let last = &lines[lines.len().saturating_sub(LAST_LINES)..];
                last.iter().try_for_each(|line| write!(f, "\n  | {line}"))
            }
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Failed(error) => error,
            fault => Self::new(ErrorKind::Driver, fault.to_string()),
        }
    }
}

impl Worker {
    /// `timeout` is the longest that a job may take from one message to the next.
    pub(super) fn new(timeout: Duration) -> Self {
        Self {
            timeout,
            variables: Vec::new(),
            hidden: Vec::new(),
        }
    }

    /// Sets a variable for the children.
    pub(super) fn env(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name, value.as_ref().into()));
        self
    }

    /// Runs a job in a new process. Only a failure to start that is an error.
    pub(super) fn run<M: Wire>(&self, job: &Job) -> Result<JobResult<M>> {
        // A linker keeps the constructor of a library only if something refers to it.
        std::hint::black_box(&super::child::CONSTRUCTOR);
        // A child that got as far as `main` would otherwise start children without end.
        if env::var_os(FOLDER_VARIABLE).is_some() {
            return Err(Error::config("this program cannot serve as its own worker process")
            .help(
                "make the binaries with `clforge compile`, and ship them with `Build::prebuilt`",
            ));
        }
        let folder = Scratch::new(&env::temp_dir())?;
        folder.write(JOB_FILE, &wire::to_bytes(job))?;
        folder.write(FRAMES_FILE, &[])?;
        let this = env::current_exe()
            .map_err(|cause| Error::io("find", Path::new("this program"), cause))?;
        let mut command = Command::new(this);
        command
            .env(FOLDER_VARIABLE, folder.path())
            .envs(self.variables.clone());
        for name in &self.hidden {
            command.env_remove(name);
        }
        let path = folder.path().join(FRAMES_FILE);
        let written = || fs::metadata(&path).map_or(0, |file| file.len());
        let child = run_watching(&mut command, &[], self.timeout, &written)?;

        let frames = fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?;
        let mut messages = Vec::new();
        let mut fault = Some(match child.end {
            End::TimedOut(limit) => Fault::Hung(limit),
            end => Fault::Died(end, child.stderr),
        });
        let mut rest = &frames[..];
        // A crash can cut the last frame short.
        while let Some(frame) = next_frame(&mut rest) {
            match frame {
                Frame::Message(bytes) => {
                    messages.push(wire::from_bytes(bytes.get()?.to_vec()).ok_or_else(garbled)?)
                }
                Frame::Failed(error) => fault = Some(Fault::Failed(error)),
                Frame::Done => fault = None,
            }
        }
        Ok(JobResult { messages, fault })
    }

    /// Runs a job that sends one message, and gives that or why it did not come.
    pub(super) fn ask<M: Wire>(&self, job: &Job) -> Result<Result<M, Fault>> {
        let mut ended = self.run(job)?;
        match ended.fault {
            Some(fault) => Ok(Err(fault)),
            None => ended.messages.pop().map(Ok).ok_or_else(garbled),
        }
    }
}

/// Calls NVIDIA's compiler library in a process that lacks the `hidden` variables.
pub(crate) fn call_nvvm(
    call: nvvm::Call,
    hidden: &[String],
    timeout: Duration,
) -> Result<nvvm::Reply> {
    let mut worker = Worker::new(timeout);
    worker.hidden = hidden.to_vec();
    Ok(worker.ask(&Job::Nvvm(call))??)
}

fn next_frame(rest: &mut &[u8]) -> Option<Frame> {
    let length = rest.split_off(..8)?.try_into().ok()?;
    let bytes = rest.split_off(..usize::try_from(u64::from_le_bytes(length)).ok()?)?;
    wire::from_bytes(bytes.to_vec())
}

fn garbled() -> Error {
    Error::new(ErrorKind::Io, "a message from a child process is garbled")
}
