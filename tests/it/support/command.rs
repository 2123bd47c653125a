//! Running commands and looking at what they print.

use super::Driver;
use std::process::Command;

/// The `clforge` command of this build.
pub fn clforge() -> Command {
    Command::new(env!("CARGO_BIN_EXE_clforge"))
}

/// A command that has ended.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|e| panic!("{e} in:\n{}", self.text()))
    }

    /// Both streams.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }
}

pub trait Run {
    /// Makes `driver` the only one that the command sees, and turns the run-time cache off unless
    /// the command names a folder for it.
    fn on(&mut self, driver: Driver) -> &mut Self;

    fn run(&mut self) -> Ran;

    /// Runs a command that must succeed.
    #[track_caller]
    fn ok(&mut self) -> Ran {
        let ran = self.run();
        assert_eq!(ran.code, Some(0), "{}", ran.text());
        ran
    }

    /// Runs a command that must fail with an exit status, not with a signal.
    #[track_caller]
    fn fails(&mut self) -> Ran {
        let ran = self.run();
        assert!(
            matches!(ran.code, Some(1..)),
            "{:?}\n{}",
            ran.code,
            ran.text()
        );
        ran
    }
}

impl Run for Command {
    fn on(&mut self, driver: Driver) -> &mut Self {
        if !self.get_envs().any(|(name, _)| name == "CLFORGE_CACHE_DIR") {
            self.env("CLFORGE_CACHE_DIR", "none");
        }
        self.env_remove("CLFORGE_DEVICE").envs(driver.variables())
    }

    #[track_caller]
    fn run(&mut self) -> Ran {
        let output = match self.output() {
            Ok(output) => output,
            Err(cause) => panic!("cannot run {self:?}: {cause}; scripts/test installs the tools"),
        };
        Ran {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}
