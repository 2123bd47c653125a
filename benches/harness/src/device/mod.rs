//! The groups that run on a device. They need only the bundle.

mod kernels;
mod launch;
mod load;
mod queue;
mod start;

use crate::files::bundled;
use crate::{Group, process::Measure};
use anyhow::{Result, bail};
use std::{ffi::OsStr, path::Path, process::Command, thread};

pub const GROUPS: &[Group] = &[
    ("kernels", kernels::run),
    ("load", load::darktable),
    ("load-offline", load::offline),
    ("start", start::run),
    ("launch", launch::run),
    ("queue", queue::run),
    ("load-generated", load::generated),
    ("load-one", load::one),
    ("reflect", load::reflect),
];

const FROM_SOURCE: &str = "opencl3 from source";

/// The drivers that have targets of their own.
#[derive(Clone, Copy, PartialEq)]
enum Driver {
    Nvidia,
    Intel,
    Pocl,
    Null,
    Other,
}

pub struct Device {
    name: String,
    platform: String,
    version: String,
}

impl Device {
    pub fn chosen() -> Result<Self> {
        let text = Command::new(bundled("device")).text()?;
        let lines: Vec<_> = text.lines().map(str::to_owned).collect();
        let Ok([name, platform, version]) = <[_; 3]>::try_from(lines) else {
            bail!("cannot read the device's name in {text:?}");
        };
        Ok(Self {
            name,
            platform,
            version,
        })
    }

    pub fn label(&self) -> String {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        format!(
            "{} ({} {}), {cores} host cores",
            self.name, self.platform, self.version
        )
    }

    fn driver(&self) -> Driver {
        match self.platform.as_str() {
            "NVIDIA CUDA" => Driver::Nvidia,
            "Intel(R) OpenCL" => Driver::Intel,
            "Portable Computing Language" => Driver::Pocl,
            "Fake Platform" => Driver::Null,
            _ => Driver::Other,
        }
    }
}

/// A command for which every cache lies in `home`. If that is empty, it runs as on a fresh machine.
fn on_machine(program: impl AsRef<OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env("XDG_CACHE_HOME", home)
        .env("CUDA_CACHE_PATH", home.join("nvidia"));
    for variable in [
        "CLFORGE_CACHE_DIR",
        "POCL_CACHE_DIR",
        "MESA_SHADER_CACHE_DIR",
    ] {
        command.env_remove(variable);
    }
    command
}

/// The command that makes `pack` from `input`, with binaries for the chosen device.
fn compile(input: &Path, pack: &Path) -> Result<Command> {
    let device = std::env::var("CLFORGE_DEVICE").or_else(|_| Device::chosen().map(|d| d.name))?;
    let mut command = on_machine(bundled("clforge"), &pack.with_extension("home"));
    command
        .arg("compile")
        .arg(input)
        .args(["--device", &device, "-o"])
        .arg(pack);
    Ok(command)
}
