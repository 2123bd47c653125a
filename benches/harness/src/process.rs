//! Running and timing commands. One that fails is an error, so no failure passes for speed.

use anyhow::{Context, Result, ensure};
use std::io::Read;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

pub trait Measure {
    /// What the command prints.
    fn text(&mut self) -> Result<String>;

    /// The seconds from the command's start to its end.
    fn seconds(&mut self) -> Result<f64> {
        let start = Instant::now();
        self.text()?;
        Ok(start.elapsed().as_secs_f64())
    }

    /// The seconds from the command's start to its first output.
    fn seconds_to_output(&mut self) -> Result<f64>;

    /// The one number that the command prints.
    fn number(&mut self) -> Result<f64> {
        Ok(self.text()?.trim().parse()?)
    }

    /// The lines of `NAME<tab>NUMBER` that the command prints.
    fn figures(&mut self) -> Result<Vec<(String, f64)>> {
        let figure = |line: &str| {
            let (name, number) = line.split_once('\t').context(line.to_owned())?;
            Ok((name.to_owned(), number.parse()?))
        };
        self.text()?.lines().map(figure).collect()
    }
}

impl Measure for Command {
    fn text(&mut self) -> Result<String> {
        let output = self.output();
        succeeded(self, output)
    }

    fn seconds_to_output(&mut self) -> Result<f64> {
        let start = Instant::now();
        let mut child = self.stdout(Stdio::piped()).spawn()?;
        let first = child
            .stdout
            .as_mut()
            .context("no pipe")?
            .read_exact(&mut [0]);
        let seconds = start.elapsed().as_secs_f64();
        succeeded(self, child.wait_with_output())?;
        first.context("the command printed nothing")?;
        Ok(seconds)
    }
}

fn succeeded(command: &Command, output: std::io::Result<Output>) -> Result<String> {
    let output = output.with_context(|| format!("cannot run {command:?}"))?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
    let status = output.status;
    ensure!(
        status.success(),
        "{command:?}: {status}\n{stdout:.2000}{stderr}"
    );
    Ok(stdout.into_owned())
}
