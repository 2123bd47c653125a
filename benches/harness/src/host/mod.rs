//! The groups that time builds. They need the repository, Cargo and the compilers.

mod cargo;
mod check;
mod find;
mod gpus;
mod spirv;

use crate::{Group, files::bundled, process::Measure};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use std::{fs, process::Command, thread};

pub const GROUPS: &[Group] = &[
    ("find", find::run),
    ("check", check::run),
    ("spirv", spirv::run),
    ("gpus", gpus::sample),
    ("gpus-whole", gpus::whole),
    ("dependency", cargo::dependency),
    ("edit", cargo::edit),
    ("scale", cargo::scale),
    ("macros", cargo::macros),
    ("crate", cargo::commands),
];

pub fn processor() -> Result<String> {
    let text = fs::read_to_string("/proc/cpuinfo")?;
    let name = text
        .lines()
        .find_map(|line| line.strip_prefix("model name\t: "));
    let name = name.unwrap_or(std::env::consts::ARCH);
    Ok(format!(
        "Builds on {name}, {} cores",
        thread::available_parallelism()?
    ))
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The newest clang that the set-up installs.
fn clang() -> Result<&'static str> {
    let runs = |name: &&str| Command::new(name).arg("--version").text().is_ok();
    ["clang-22", "clang-15"]
        .into_iter()
        .find(runs)
        .context("there is no clang")
}

fn syntax_check(clang: &str, file: &Path) -> Command {
    let mut command = Command::new(clang);
    command
        .args(["-target", "spir64", "-cl-std=CL1.2", "-fsyntax-only", "-w"])
        .arg(file);
    command
}

/// An unoptimised build script for `root/kernels`, as Cargo would run it.
fn build_script(root: &Path, out_dir: &Path) -> Command {
    run_script(&bundled("build-script"), root, out_dir)
}

fn run_script(script: &Path, root: &Path, out_dir: &Path) -> Command {
    let mut command = Command::new(script);
    command
        .current_dir(root)
        .env("CARGO_MANIFEST_DIR", root)
        .env("OUT_DIR", out_dir);
    command.env_remove("CLFORGE_BUILD_CACHE");
    command
}

/// Writes a build file in `root`, and gives the command that runs it on all cores.
fn ninja_in(root: &Path, build_file: String) -> Result<Command> {
    crate::files::write(&root.join("build.ninja"), build_file)?;
    let mut command = Command::new("ninja");
    let cores = std::thread::available_parallelism()?;
    command.current_dir(root).arg(format!("-j{cores}"));
    Ok(command)
}

/// Runs a command, and gives its seconds and the peak memory of its largest process.
fn seconds_and_memory(name: &str, command: &Command) -> Result<Vec<(String, f64)>> {
    let report = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed.args(["--format=%M", "--output"]).arg(report.path());
    timed.arg(command.get_program()).args(command.get_args());
    timed.envs(
        command
            .get_envs()
            .filter_map(|(name, value)| Some((name, value?))),
    );
    timed.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    let seconds = timed.seconds()?;
    let kilobytes = fs::read_to_string(report)?.trim().parse()?;
    Ok(vec![
        (name.to_owned(), seconds),
        (format!("{name}, peak memory"), kilobytes),
    ])
}
