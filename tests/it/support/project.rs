//! Crates that use clforge, built by Cargo as a user's would be.

use super::{Run, copy_tree, repo, write};
use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};

/// Cargo in `folder`. All test crates share one target folder, so clforge is compiled once.
pub fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("target");
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", target);
    cargo
        .env("CARGO_PROFILE_DEV_DEBUG", "0")
        .env("CARGO_TERM_COLOR", "never");
    cargo
}

/// The crate `examples/NAME`.
pub fn example(name: &str) -> Project {
    let root = repo().join("examples").join(name);
    Project { root }
}

pub struct Project {
    pub root: PathBuf,
}

impl Project {
    /// A new crate with the README's dependencies and `build.rs`. `name` must be unique among
    /// the tests.
    pub fn new(name: &str) -> Self {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("crates");
        Self::at(root.join(name), name)
    }

    /// As [`Project::new`], in a folder of the caller's choice.
    pub fn at(root: PathBuf, name: &str) -> Self {
        let _ = fs::remove_dir_all(&root);
        let project = Self { root };
        let clforge = repo();
        let manifest = format!(
            "[package]\nname = {name:?}\nversion = \"0.1.0\"\nedition = \"2024\"\n\n\
             [workspace]\n\n\
             [build-dependencies]\nclforge = {{ path = {clforge:?}, default-features = false, features = [\"bindings\"] }}\n\n\
             [dependencies]\n\
             clforge = {{ path = {clforge:?}, default-features = false, features = [\"runtime\"] }}\n"
        );
        project
            .file("Cargo.toml", manifest)
            .file("Cargo.lock", fs::read(clforge.join("Cargo.lock")).unwrap())
            .build_rs(r#"clforge::Build::new().dir("kernels").compile("kernels");"#);
        project
    }

    /// As [`Project::new`], with the files of `tests/crates/NAME`.
    pub fn copy_of(name: &str) -> Self {
        let project = Self::new(name);
        copy_tree(&repo().join("tests/crates").join(name), &project.root);
        project
    }

    pub fn file(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        write(self.root.join(path), bytes);
        self
    }

    /// Replaces the first `old` in a file.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = fs::read_to_string(self.root.join(path)).unwrap();
        assert!(text.contains(old), "`{old}` is not in {path}");
        self.file(path, text.replacen(old, new, 1))
    }

    /// Sets the body of the build script's `main`.
    pub fn build_rs(&self, body: &str) -> &Self {
        self.file(
            "build.rs",
            format!("//! Builds.\nfn main() {{\n{body}\n}}\n"),
        )
    }

    pub fn cargo(&self, args: &[&str]) -> Command {
        let mut cargo = cargo(&self.root);
        cargo.args(args);
        cargo
    }

    /// Runs clippy with `words`, which include `--`.
    ///
    /// As in `scripts/test`, lints fail only the Rust that the code was written with.
    #[track_caller]
    pub fn lint(&self, words: &str) {
        let version = self.cargo(&["--version"]).ok().stdout;
        let known = format!(
            "cargo {}.",
            include_str!("../../../.ci/rust-version").trim()
        );
        let lints = if version.starts_with(&known) {
            ["-D", "warnings"]
        } else {
            ["--cap-lints", "warn"]
        };
        self.cargo(&["clippy"])
            .args(words.split(' '))
            .args(lints)
            .ok();
    }

    /// Builds the crate, and gives the path of its executable.
    #[track_caller]
    pub fn build(&self) -> PathBuf {
        executable(self.cargo(&["build"]))
    }

    /// Builds the crate, and gives its build script's `OUT_DIR`.
    #[track_caller]
    pub fn out_dir(&self) -> PathBuf {
        out_dir(self.cargo(&["build"]))
    }
}

/// Runs a `cargo build`, and gives the path of the executable.
#[track_caller]
pub fn executable(cargo: Command) -> PathBuf {
    last_path(cargo, "executable")
}

/// Runs a `cargo build`, and gives the build script's `OUT_DIR`.
#[track_caller]
pub fn out_dir(cargo: Command) -> PathBuf {
    last_path(cargo, "out_dir")
}

/// The value of `key` in Cargo's messages about the crate itself, rather than a dependency.
#[track_caller]
fn last_path(mut cargo: Command, key: &str) -> PathBuf {
    let ran = cargo.arg("--message-format=json-render-diagnostics").run();
    assert_eq!(ran.code, Some(0), "{}", ran.stderr);
    let path = ran.stdout.lines().rev().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let is_local = message["package_id"].as_str()?.starts_with("path+");
        Some(message[key].as_str().filter(|_| is_local)?.into())
    });
    path.unwrap_or_else(|| panic!("Cargo named no {key}"))
}
