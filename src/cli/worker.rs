//! Runs drivers in child processes, where a crash or a hang is a result like any other.
//!
//! The child is `clforge worker`. It reads its job from stdin and appends its messages to a file,
//! because drivers print on both of the other streams.

use super::output::Outcome;
use crate::compile::{self, End};
use crate::error::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{any::type_name, env, fmt, fs, marker::PhantomData, process::Command};
use tempfile::TempDir;

/// Every type of [`Job`].
fn jobs() -> Vec<(&'static str, Serve)> {
    vec![
        job::<super::compile::BinaryJob>(),
        job::<super::compile::DescribeJob>(),
        job::<super::verify::Listing>(),
        job::<super::doctor::Question>(),
        job::<super::verify::Checks>(),
    ]
}

type Serve = fn(&Path) -> Result<()>;

fn job<J: Job>() -> (&'static str, Serve) {
    (type_name::<J>(), serve::<J>)
}

const MESSAGES: &str = "messages.jsonl";
/// How much of a failed driver's output is shown.
const LAST_LINES: usize = 6;

/// Work that calls a driver. Each type must be listed in [`jobs`].
pub(super) trait Job: Serialize + DeserializeOwned {
    type Message: Serialize + DeserializeOwned;

    /// Does the work, in the child.
    fn work(self, link: &Link<Self::Message>) -> Result<()>;
}

/// One line of the message file.
#[derive(Serialize, Deserialize)]
enum Line<M> {
    Message(M),
    /// An error's text, and its remedy.
    Failed(String, Option<String>),
    Done,
}

/// The parent's side: a scratch folder, and the settings of the children that work in it.
pub(super) struct Worker {
    folder: TempDir,
    timeout: Duration,
    variables: Vec<(OsString, OsString)>,
}

/// What a job said, and why it stopped if it did not finish.
pub(super) struct Ended<M> {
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
            Self::Hung(limit) => {
                write!(
                    f,
                    "the driver hung (no answer in {} s)",
                    limit.as_secs_f64()
                )
            }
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
    pub(super) fn new(timeout: Duration) -> Result<Self> {
        Ok(Self {
            folder: scratch()?,
            timeout,
            variables: Vec::new(),
        })
    }

    /// Sets a variable for the children.
    pub(super) fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        let variable = (name.as_ref().into(), value.as_ref().into());
        self.variables.push(variable);
        self
    }

    /// Lets the children see only the driver with this library, if one is given.
    pub(super) fn only(self, library: Option<&str>) -> Self {
        // ocl-icd takes a library from the first variable. Khronos's loader finds no folder there,
        // and takes it from the second.
        library.into_iter().fold(self, |worker, library| {
            worker
                .env("OCL_ICD_VENDORS", library)
                .env("OCL_ICD_FILENAMES", library)
        })
    }

    /// A place for files that are too large for a job or a message.
    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs a job in a new process. Only a failure to start that is an error.
    pub(super) fn run<J: Job>(&mut self, job: &J) -> Result<Ended<J::Message>> {
        let path = self.folder().join(MESSAGES);
        fs::write(&path, "").map_err(|cause| Error::io("write", &path, &cause))?;
        let this =
            env::current_exe().map_err(|cause| Error::io("find", Path::new("clforge"), &cause))?;
        let mut command = Command::new(this);
        command.args(["worker", type_name::<J>()]);
        command.arg(self.folder()).envs(self.variables.clone());
        let input = serde_json::to_vec(job).map_err(garbled)?;
        let written = || fs::metadata(&path).map_or(0, |file| file.len());
        let child = compile::run_watching(&mut command, &input, self.timeout, &written)?;

        let lines = fs::read(&path).map_err(|cause| Error::io("read", &path, &cause))?;
        let mut messages = Vec::new();
        let mut fault = Some(match child.end {
            End::TimedOut(limit) => Fault::Hung(limit),
            end => Fault::Died(end, child.stderr),
        });
        // A crash can cut the last line short.
        let lines = serde_json::Deserializer::from_slice(&lines).into_iter();
        for line in lines.map_while(Result::ok) {
            match line {
                Line::Message(message) => messages.push(message),
                Line::Failed(text, remedy) => {
                    let error = Error::new(ErrorKind::Driver, text);
                    fault = Some(Fault::Failed(remedy.into_iter().fold(error, Error::help)));
                }
                Line::Done => fault = None,
            }
        }
        Ok(Ended { messages, fault })
    }

    /// Runs a job that sends one message, and gives that.
    pub(super) fn ask<J: Job>(&mut self, job: &J) -> Result<J::Message> {
        let mut ended = self.run(job)?;
        match ended.fault {
            Some(fault) => Err(fault.into()),
            None => ended.messages.pop().ok_or_else(|| garbled("it is missing")),
        }
    }
}

/// A private folder that is removed when dropped.
pub(super) fn scratch() -> Result<TempDir> {
    TempDir::with_prefix("clforge-")
        .map_err(|cause| Error::io("make a folder in", &env::temp_dir(), &cause))
}

/// The child's side: its way back to the parent.
pub(super) struct Link<M> {
    folder: PathBuf,
    file: fs::File,
    message: PhantomData<fn(M)>,
}

impl<M: Serialize> Link<M> {
    /// The parent's [`Worker::folder`].
    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Sends a message, which arrives even if the driver crashes next, and restarts the timeout.
    pub(super) fn send(&self, message: &M) {
        self.write(&Line::Message(message));
    }

    fn write(&self, line: &Line<&M>) {
        let text = serde_json::to_string(line).map_err(io::Error::from);
        if let Err(cause) = text.and_then(|text| writeln!(&self.file, "{text}")) {
            // With a message lost, the rest could add up to a pass.
            eprintln!("clforge cannot pass on a result: {cause}");
            leave(1);
        }
    }
}

#[derive(clap::Args)]
pub(super) struct Args {
    job: String,
    folder: PathBuf,
}

/// Reads a timeout from the command line.
pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds above 0")
}

pub(super) fn run(args: Args) -> Result<Outcome> {
    // A hung worker must not outlive a parent that is killed.
    #[cfg(target_os = "linux")]
    // SAFETY: this option takes the number of a signal, and touches no memory.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
    }
    let found = jobs().into_iter().find(|(name, _)| *name == args.job);
    let (_, serve) = found.ok_or_else(|| garbled("no such job is listed"))?;
    serve(&args.folder)?;
    leave(0)
}

fn serve<J: Job>(folder: &Path) -> Result<()> {
    let job: J = serde_json::from_reader(io::stdin().lock()).map_err(garbled)?;
    let path = folder.join(MESSAGES);
    let file = fs::File::options().append(true).open(&path);
    let link = Link {
        folder: folder.to_owned(),
        file: file.map_err(|cause| Error::io("write", &path, &cause))?,
        message: PhantomData,
    };
    link.write(&match job.work(&link) {
        Ok(()) => Line::Done,
        Err(error) => Line::Failed(
            error.without_remedy().to_string(),
            error.remedy().map(str::to_owned),
        ),
    });
    Ok(())
}

/// Ends the process without the drivers' exit handlers, some of which crash or never return.
fn leave(status: i32) -> ! {
    #[cfg(unix)]
    // SAFETY: `_exit` has no preconditions, and nothing here is buffered.
    unsafe {
        libc::_exit(status)
    }
    #[cfg(not(unix))]
    std::process::exit(status)
}

pub(super) fn garbled(cause: impl fmt::Display) -> Error {
    let message = format!("cannot pass a message to or from a child process: {cause}");
    Error::new(ErrorKind::Io, message)
}
