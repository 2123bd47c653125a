//! The verifier, the results helper and the doctor, and the faults that need a fake driver.

mod causes;
mod doctor;
pub mod fake;
mod faults;
mod findings;
mod loading;
mod oclgrind;
mod results;

use crate::support::{Driver, Run, clforge, tree};
use serde_json::Value;
use std::{path::PathBuf, process::Command};
use tempfile::TempDir;

const SCALE: &str = "kernel void scale(global float *y, float a) { y[get_global_id(0)] *= a; }\n";

/// Kernel files in a folder of their own, and the pack that is made of them.
struct Kernels(TempDir);

impl Kernels {
    fn new(files: &[(&str, &str)]) -> Self {
        Self(tree(files))
    }

    /// The files, packed as source.
    fn packed(files: &[(&str, &str)]) -> Self {
        let kernels = Self::new(files);
        kernels.compile(&[]).ok();
        kernels
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn pack(&self) -> PathBuf {
        self.path("k.clpack")
    }

    fn clforge(&self, command: &[&str], args: &[&str]) -> Command {
        let mut clforge = clforge();
        clforge.current_dir(self.0.path()).args(command).args(args);
        clforge
    }

    fn compile(&self, args: &[&str]) -> Command {
        self.clforge(&["compile", ".", "-o", "k.clpack"], args)
    }

    fn add_binaries(&self, driver: Driver) {
        let args = ["k.clpack", "-o", "k.clpack", "--device", "0"];
        self.clforge(&["compile"], &args).on(driver).ok();
    }

    fn verify(&self, args: &[&str]) -> Command {
        self.clforge(&["verify", "k.clpack"], args)
    }
}

/// A program's part of the verifier's document, on the first device.
#[track_caller]
fn program<'a>(report: &'a Value, name: &str) -> &'a Value {
    let programs = report["devices"][0]["programs"].as_array().unwrap();
    let found = programs.iter().find(|program| program["name"] == name);
    found.unwrap_or_else(|| panic!("`{name}` is not in {report:#}"))
}

/// The details of a program's checks that have this subject and status.
fn details(program: &Value, subject: &str, status: &str) -> String {
    let checks = program["checks"].as_array().unwrap().iter();
    let checks = checks.filter(|check| check["subject"] == subject && check["status"] == status);
    let details: Vec<_> = checks
        .map(|check| check["detail"].as_str().unwrap())
        .collect();
    details.join("\n")
}

/// The command that runs the current test again, alone in its process.
fn this_test() -> Command {
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.args([std::thread::current().name().unwrap(), "--exact"]);
    again
}
