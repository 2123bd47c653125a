//! Offline compilation, on real compilers and drivers.

mod binaries;
mod bodies;
mod cache;
mod cases;
mod command;
mod darktable;
mod gpu_tools;
mod gpus;
mod macros;
mod others;
mod outputs;
mod results;
mod rig;
mod secrets;
mod shipping;
mod spirv;
mod staleness;

use crate::support::{Run, clforge, write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

/// The width and height of the images that kernels run on.
const SIDE: usize = 16;

const SCALE: &str = "kernel void scale(global float *x) { x[get_global_id(0)] *= 2; }\n";

/// `clforge` with these words, split at spaces, in `folder`.
fn forge(folder: &Path, words: &str) -> Command {
    let mut command = clforge();
    command.current_dir(folder).args(words.split(' '));
    command.env_remove("CLFORGE_BUILD_CACHE");
    command
}

/// For each program of a pack, a line such as `blur: source spirv`.
fn kinds(folder: &Path, pack: &str) -> Vec<String> {
    let json = forge(folder, &format!("inspect {pack} --json")).ok().json();
    let programs = json["programs"].as_array().unwrap().iter();
    let line = |program: &serde_json::Value| {
        let artifacts = program["artifacts"].as_array().unwrap().iter();
        let kinds: Vec<_> = artifacts.map(|it| it["kind"].as_str().unwrap()).collect();
        format!("{}: {}", program["name"].as_str().unwrap(), kinds.join(" "))
    };
    programs.map(line).collect()
}

/// What each program was loaded from, on the only device, by a `clforge verify` that passes.
fn loaded_from(verify: &mut Command) -> Vec<String> {
    let json = verify.arg("--json").ok().json();
    let programs = json["devices"][0]["programs"].as_array().unwrap().iter();
    let kinds = programs.map(|program| program["loaded_from"].as_str().unwrap().to_owned());
    kinds.collect()
}

/// Writes a shell script that can be run.
fn script(path: PathBuf, body: &str) -> PathBuf {
    write(&path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path
}

/// The clang that `llvm-spirv` belongs to, behind a script that logs each call.
struct LoggedClang(PathBuf);

impl LoggedClang {
    fn new(folder: &Path) -> Self {
        let body = "printf '%s\\n' \"$*\" >> \"$0.log\"\nexec clang-15 \"$@\"";
        Self(script(folder.join("tools/clang"), body))
    }

    /// The calls since the last time.
    fn calls(&self) -> Vec<String> {
        let log = self.0.with_extension("log");
        let text = fs::read_to_string(&log).unwrap_or_default();
        write(log, "");
        text.lines().map(str::to_owned).collect()
    }
}

/// All that can be read in a pack: its own bytes, and each artifact unpacked.
pub fn unpacked(pack: &Path) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    clforge()
        .arg("inspect")
        .arg(pack)
        .arg("--extract")
        .arg(folder.path())
        .ok();
    let files = crate::runtime::rig::files(folder.path()).into_iter();
    files
        .chain([pack.to_owned()])
        .flat_map(|it| fs::read(it).unwrap())
        .collect()
}

fn holds(bytes: &[u8], text: &str) -> bool {
    bytes
        .windows(text.len())
        .any(|part| part == text.as_bytes())
}
