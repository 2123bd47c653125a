//! Runs a command with Oclgrind as its only driver, and reads what Oclgrind finds.
//!
//! Oclgrind's exit status says nothing, a test may swallow its stderr, and each context truncates
//! its log. So the log is a named pipe, which every process of the command can write to.

use crate::error::{Error, ErrorKind, Result};
use crate::sys::text::count;
use crate::sys::{Env, Scratch, System};
use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, os::unix::ffi::OsStrExt, thread};

/// The line with which this process ends the log.
const END: &str = "clforge: end of log";

/// One fault, however many work-items ran into it.
#[derive(Default, PartialEq, serde::Serialize)]
pub(crate) struct Finding {
    pub(crate) what: String,
    pub(crate) kernel: Option<String>,
    /// Each as `file:line:column`. A race has two.
    pub(crate) places: Vec<String>,
}

/// How a run went.
pub(crate) struct Verdict {
    pub(crate) status: ExitStatus,
    /// Each with the number of times that it was met.
    pub(crate) findings: Vec<(Finding, usize)>,
    /// Why the command is not verified, if it is not.
    pub(crate) failure: Option<String>,
}

pub(crate) fn run(command: &[OsString], env: &Env) -> Result<Verdict> {
    let folder = Scratch::new(&env::temp_dir())?;
    let mut child = Command::new(&command[0]);
    child.args(&command[1..]).stdout(io::stderr());
    select_oclgrind(&mut child, folder.path(), env)?;
    let log = folder.path().join("log");
    let (status, log) = run_with_log(&mut child, &log)
        .map_err(|cause| Error::io("run", Path::new(&command[0]), cause))?;

    let findings = findings(log.as_deref().unwrap_or_default());
    let failure = if !findings.is_empty() {
        Some(format!("Oclgrind has {}", count(findings.len(), "finding")))
    } else if !status.success() {
        Some(format!(
            "Oclgrind found nothing, but the command failed ({status})"
        ))
    } else if log.is_none() {
        Some("the command never opened a context on Oclgrind, so nothing was checked".to_owned())
    } else {
        None
    };
    Ok(Verdict {
        status,
        findings,
        failure,
    })
}

/// The `oclgrind` command works by preloading, which misses a loader that is opened at run time
/// and would put a second LLVM into rustc. Its libraries are used directly instead.
fn select_oclgrind(command: &mut Command, folder: &Path, env: &Env) -> Result<()> {
    if System::CURRENT == System::Apple {
        let library = library("liboclgrind-rt.dylib", env)?;
        command.env("OPENCL_DYLIB_PATH", library);
    } else {
        let library = library("liboclgrind-rt-icd.so", env)?;
        crate::sys::write(&folder.join("oclgrind.icd"), library.as_os_str().as_bytes())?;
        // Older Khronos loaders need the final slash.
        command.env("OCL_ICD_VENDORS", folder.join(""));
        command.env_remove("OCL_ICD_FILENAMES");
    }
    // A cached binary would have no line numbers for the source as it is now.
    command
        .env("CLFORGE_CACHE_DIR", "none")
        .env_remove("CLFORGE_DEVICE");
    command.env("OCLGRIND_DATA_RACES", "1");
    // A limit of 0 would silence it.
    command.env_remove("OCLGRIND_MAX_ERRORS");
    // Two threads that run kernels at once skip each other's work-groups, faults and all.
    command.env("RUST_TEST_THREADS", "1");
    // clforge's own loads pass this, but the command may build programs in other ways.
    let mut options = env.raw("OCLGRIND_BUILD_OPTIONS").unwrap_or_default();
    options.push(" -cl-opt-disable");
    command.env("OCLGRIND_BUILD_OPTIONS", options);
    Ok(())
}

/// One of Oclgrind's libraries, from the installation that has the `oclgrind` on the path.
fn library(name: &str, env: &Env) -> Result<PathBuf> {
    let commands = which::which_in_global("oclgrind", env.get("PATH"));
    let commands = commands.into_iter().flatten().flat_map(fs::canonicalize);
    let mut libraries = commands.flat_map(|command| {
        let prefix = command.ancestors().nth(2).unwrap_or(&command);
        ["lib/oclgrind", "lib", "lib64/oclgrind", "lib64"].map(|lib| prefix.join(lib).join(name))
    });
    libraries.find(|library| library.is_file()).ok_or_else(|| {
        let message = format!("no `oclgrind` on PATH has `{name}` installed with it");
        Error::new(ErrorKind::NotFound, message)
            .help("install Oclgrind: the package is `oclgrind` in Debian, Ubuntu and Homebrew")
    })
}

/// Gives the log only if Oclgrind opened it.
fn run_with_log(command: &mut Command, log: &Path) -> io::Result<(ExitStatus, Option<String>)> {
    let name = CString::new(log.as_os_str().as_bytes())?;
    // SAFETY: `name` is a C string.
    if unsafe { libc::mkfifo(name.as_ptr(), 0o600) } != 0 {
        return Err(io::Error::last_os_error());
    }
    let ended = AtomicBool::new(false);
    let writer = || File::options().write(true).open(log);
    thread::scope(|scope| {
        let reader = scope.spawn(|| {
            // This waits for the first writer. Our own then keeps the pipe open between the others.
            let pipe = BufReader::new(File::open(log)?);
            let (used, _kept_open) = (!ended.load(Ordering::SeqCst), writer()?);
            let mut text = String::new();
            for line in pipe.split(b'\n') {
                match &*String::from_utf8_lossy(&line?) {
                    END => break,
                    line => text.extend([line, "\n"]),
                }
            }
            io::Result::Ok((used || !text.trim().is_empty()).then_some(text))
        });
        let status = command.env("OCLGRIND_LOG", log).status();
        ended.store(true, Ordering::SeqCst);
        writer()?.write_all(format!("\n{END}\n").as_bytes())?;
        let text = reader.join().expect("reading the log does not panic");
        Ok((status?, text?))
    })
}

/// The distinct findings of a log, each with its count. A message is a line and its indented lines.
fn findings(log: &str) -> Vec<(Finding, usize)> {
    let mut messages: Vec<Finding> = Vec::new();
    for text in log.lines().filter(|text| !text.trim().is_empty()) {
        match (text.strip_prefix('\t'), messages.last_mut()) {
            (Some(detail), Some(finding)) => {
                if let Some(kernel) = detail.strip_prefix("Kernel:") {
                    finding.kernel = Some(kernel.trim().to_owned());
                }
                finding.places.extend(place(detail));
                finding.places.dedup();
            }
            // The address differs from one work-item to the next.
            _ => messages.push(Finding {
                what: text.split(" address 0x").next().unwrap_or(text).to_owned(),
                ..Finding::default()
            }),
        }
    }
    let mut findings: Vec<(Finding, usize)> = Vec::new();
    for message in messages {
        match findings.iter_mut().find(|(known, _)| *known == message) {
            Some((_, times)) => *times += 1,
            None => findings.push((message, 1)),
        }
    }
    findings
}

/// Reads "At line 3 (column 6) of blur.cl:".
fn place(detail: &str) -> Option<String> {
    let (line, rest) = detail.strip_prefix("At line ")?.split_once(" (column ")?;
    let (column, file) = rest.strip_suffix(':')?.split_once(") of ")?;
    Some(format!("{file}:{line}:{column}"))
}
