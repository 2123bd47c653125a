//! Other systems, from Linux. `scripts/test-cross` installs the tools and runs these.

mod linux;
mod mingw;
mod targets;
mod windows;

use crate::support::{cargo, executable, repo, tool};
use std::ffi::OsStr;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, sync::OnceLock};

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn linker_variable(target: &str) -> String {
    let target = target.to_uppercase().replace('-', "_");
    format!("CARGO_TARGET_{target}_LINKER")
}

/// Cargo for another target. It builds the standard library too, where no package has that.
fn cross_cargo(folder: &Path, action: &str, target: &str) -> Command {
    let mut cargo = cargo(folder);
    cargo.args([action, "--target", target]);
    cargo.env("RUSTC", tool("cross/bin/rustc"));
    cargo.env("CARGO_TARGET_DIR", scratch("cross"));
    cargo.env(linker_variable("x86_64-unknown-linux-gnu"), "cc");
    if let Some(cpu @ ("aarch64" | "i686")) = target.strip_suffix("-unknown-linux-gnu") {
        cargo.env(linker_variable(target), format!("{cpu}-linux-gnu-gcc"));
    }
    if !tool("cross/lib/rustlib").join(target).exists() {
        cargo.arg("-Zbuild-std").env("RUSTC_BOOTSTRAP", "1");
    }
    cargo
}

/// The `clforge` command, built for another target.
fn command_for(target: &str) -> PathBuf {
    let mut cargo = cross_cargo(repo(), "build", target);
    cargo.args(["--locked", "--features", "cli"]);
    executable(cargo)
}

/// A Windows program, with none of the variables that Cargo gave to this test.
fn wine(program: impl AsRef<OsStr>) -> Command {
    fn bare(program: &OsStr) -> Command {
        let mut wine = Command::new("wine");
        let kept = env::vars_os().filter(|(name, _)| name == "HOME" || name == "PATH");
        wine.arg(program).env_clear().envs(kept);
        wine.env("WINEPREFIX", tool("wine").canonicalize().unwrap());
        wine.env("WINEDEBUG", "-all").env("LC_ALL", "C.UTF-8");
        wine
    }
    // It ends with this process, which holds its input.
    static DESKTOP: OnceLock<Child> = OnceLock::new();
    DESKTOP.get_or_init(|| {
        let mut desktop = bare(r"C:\desktop.exe".as_ref());
        desktop.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut desktop = desktop.stderr(Stdio::null()).spawn().unwrap();
        let ready = BufReader::new(desktop.stdout.take().unwrap())
            .lines()
            .next();
        assert_eq!(ready.unwrap().unwrap(), "ready");
        desktop
    });
    bare(program.as_ref())
}
