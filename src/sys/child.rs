//! The one way to run another program.

use crate::error::{Error, Result};
use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, path::PathBuf, sync::mpsc, thread};
use wait_timeout::ChildExt;

/// How long to wait for the end of a child's output after the end of the child. Processes that it
/// started can hold its pipes open for ever.
const GRACE: Duration = Duration::from_secs(2);

/// A child process that has ended, with what it printed.
#[derive(Debug)]
pub(crate) struct Ended {
    pub(crate) end: End,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

/// How a child ended. `Display` completes a sentence that starts with the child's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    Exited(i32),
    /// By a signal, or by an exception on Windows.
    Crashed(ExitStatus),
    /// It was killed after this long.
    TimedOut(Duration),
}

impl Ended {
    pub(crate) fn succeeded(&self) -> bool {
        self.end == End::Exited(0)
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with status {code}"),
            Self::Crashed(status) => write!(f, "crashed ({status})"),
            Self::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_secs_f64()),
        }
    }
}

/// Runs `command` with `input` as its standard input. Only a failure to start it is an error.
pub(crate) fn run(command: &mut Command, input: &[u8], timeout: Duration) -> Result<Ended> {
    run_watching(command, input, timeout, &|| 0)
}

/// As [`run`], but the timeout starts again whenever `progress` changes.
pub(crate) fn run_watching(
    command: &mut Command,
    input: &[u8],
    timeout: Duration,
    progress: &dyn Fn() -> u64,
) -> Result<Ended> {
    Started::new(command)?.finish_watching(input, timeout, progress)
}

/// A child that waits for its input, so that its slow start overlaps other work. Dropping it kills it.
pub(crate) struct Started(Child, PathBuf);

impl Started {
    pub(crate) fn new(command: &mut Command) -> Result<Self> {
        let program = PathBuf::from(command.get_program());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        match command.stdin(Stdio::piped()).spawn() {
            Ok(child) => Ok(Self(child, program)),
            Err(cause) => Err(Error::io("run", &program, cause)),
        }
    }

    /// Goes on as [`run`] does.
    pub(crate) fn finish(self, input: &[u8], timeout: Duration) -> Result<Ended> {
        self.finish_watching(input, timeout, &|| 0)
    }

    fn finish_watching(
        mut self,
        input: &[u8],
        timeout: Duration,
        progress: &dyn Fn() -> u64,
    ) -> Result<Ended> {
        supervise(&mut self.0, input, timeout, progress)
            .map_err(|cause| Error::io("run", &self.1, cause))
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        if self.0.stdin.take().is_some() && self.0.kill().is_ok() {
            let _ = self.0.wait_timeout(GRACE);
        }
    }
}

fn supervise(
    child: &mut Child,
    input: &[u8],
    timeout: Duration,
    progress: &dyn Fn() -> u64,
) -> io::Result<Ended> {
    if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
        let input = input.to_vec();
        // A child that stops reading says why in its own output.
        thread::spawn(move || stdin.write_all(&input));
    }
    let pipes = [
        child.stdout.take().map(listen),
        child.stderr.take().map(listen),
    ];
    let end = match wait(child, timeout, progress)? {
        Some(status) => match status.code() {
            // Windows reports an exception as a status with its top bit set.
            Some(code @ -255..) => End::Exited(code),
            _ => End::Crashed(status),
        },
        None => {
            child.kill()?;
            // A process that is stuck in a kernel driver outlives even this.
            child.wait_timeout(GRACE)?;
            End::TimedOut(timeout)
        }
    };
    let deadline = Instant::now() + GRACE;
    let [stdout, stderr] = pipes.map(|pipe| {
        let left = || deadline.checked_duration_since(Instant::now());
        let chunks = std::iter::from_fn(|| pipe.as_ref()?.recv_timeout(left()?).ok());
        chunks.collect::<Vec<_>>().concat()
    });
    let stderr = String::from_utf8_lossy(&stderr).into_owned();
    Ok(Ended {
        end,
        stdout,
        stderr,
    })
}

/// The child's status, unless `timeout` passes with no progress.
fn wait(
    child: &mut Child,
    timeout: Duration,
    progress: &dyn Fn() -> u64,
) -> io::Result<Option<ExitStatus>> {
    let (mut seen, mut since) = (progress(), Instant::now());
    loop {
        let status = child.wait_timeout(timeout / 10)?;
        let now = progress();
        if now != seen {
            (seen, since) = (now, Instant::now());
        }
        if status.is_some() || since.elapsed() >= timeout {
            return Ok(status);
        }
    }
}

/// Passes on what a pipe gives as it comes, so that the last words of a hung child are kept.
fn listen(mut pipe: impl Read + Send + 'static) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = [0; 8192];
        loop {
            match pipe.read(&mut buffer) {
                Ok(length @ 1..) if sender.send(buffer[..length].to_vec()).is_ok() => {}
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                _ => break,
            }
        }
    });
    receiver
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, input: &[u8], timeout: Duration) -> Ended {
        run(Command::new("sh").args(["-c", script]), input, timeout).unwrap()
    }

    #[test]
    fn large_input_and_output_do_not_deadlock() {
        let input = vec![b'x'; 1 << 20];
        let ended = shell(
            "cat; echo done >&2; exit 3",
            &input,
            Duration::from_secs(60),
        );
        assert_eq!((ended.end, &*ended.stderr), (End::Exited(3), "done\n"));
        assert!(ended.stdout == input);
    }

    #[test]
    fn progress_puts_off_the_timeout_until_the_child_freezes() {
        let (start, limit) = (Instant::now(), Duration::from_millis(500));
        let progress = || start.elapsed().min(4 * limit).as_millis() as u64;
        let mut command = Command::new("sh");
        command.args(["-c", "sleep 1; echo late; kill -STOP $$"]);
        let frozen = run_watching(&mut command, b"", limit, &progress).unwrap();
        assert_eq!(frozen.end, End::TimedOut(limit));
        assert_eq!(frozen.stdout, b"late\n");
    }

    #[test]
    fn a_crash_and_a_hang_are_told_apart() {
        let crashed = shell("kill -SEGV $$", b"", Duration::from_secs(60));
        assert!(crashed.end.to_string().contains("SIGSEGV"));
        let limit = Duration::from_secs(1);
        let hung = shell("echo started; exec sleep 60", b"", limit);
        assert_eq!(hung.end, End::TimedOut(limit));
        assert_eq!(hung.stdout, b"started\n");
    }
}
