//! A machine's files in a folder, and what `clforge find` makes of them.

use super::objects::{self, FUNCTIONS, Kind};
use crate::support::{Run, clforge, tree, write};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::{fs, os::unix::fs::symlink, process::Command};
use tempfile::TempDir;

pub const LINUX: &str = "x86_64-unknown-linux-gnu";
pub const ARM: &str = "aarch64-unknown-linux-gnu";
pub const MSVC: &str = "x86_64-pc-windows-msvc";
pub const MINGW: &str = "x86_64-pc-windows-gnu";
pub const APPLE: &str = "aarch64-apple-darwin";
pub const ANDROID: &str = "aarch64-linux-android";

pub struct Machine {
    pub root: TempDir,
    pub target: String,
    variables: Vec<(String, String)>,
}

impl Machine {
    pub fn new(target: &str) -> Self {
        Self {
            root: tree(&[]),
            target: target.to_owned(),
            variables: Vec::new(),
        }
    }

    /// Where a path of the machine really is.
    pub fn path(&self, path: &str) -> PathBuf {
        self.root
            .path()
            .join(path.replacen(":/", "/", 1).trim_start_matches('/'))
    }

    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn file(&mut self, path: &str, bytes: impl AsRef<[u8]>) -> &mut Self {
        write(self.path(path), bytes);
        self
    }

    pub fn link(&mut self, path: &str, target: &str) -> &mut Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        symlink(target, self.path(path)).unwrap();
        self
    }

    pub fn header(&mut self, path: &str) -> &mut Self {
        self.file(
            path,
            "#ifdef CL_VERSION_1_2\n#endif\n#ifdef CL_VERSION_3_0\n#endif\n",
        )
    }

    /// A loader of OpenCL 3.0 for the machine's target.
    pub fn library(&mut self, path: &str) -> &mut Self {
        self.library_of(&self.target.clone(), path, &FUNCTIONS)
    }

    /// A library of the kind that its name suggests.
    pub fn library_of(&mut self, target: &str, path: &str, functions: &[&str]) -> &mut Self {
        let kind = match path.rsplit('.').next().unwrap() {
            "tbd" => return self.file(path, "--- !tapi-tbd\ntbd-version: 4\n...\n"),
            "lib" => Kind::Import,
            "a" if path.ends_with(".dll.a") => Kind::Import,
            "a" => Kind::Static,
            _ => Kind::Shared("libOpenCL.so.1"),
        };
        self.file(path, objects::library(target, kind, functions))
    }

    pub fn archive(&mut self, path: &str) -> &mut Self {
        self.file(
            path,
            objects::library(&self.target, Kind::Static, &FUNCTIONS),
        )
    }

    /// Some drivers export the whole API, so this one does.
    pub fn driver(&mut self, path: &str) -> &mut Self {
        let functions = [&FUNCTIONS[..], &["clIcdGetPlatformIDsKHR"]].concat();
        self.file(
            path,
            objects::library(&self.target, Kind::Shared("libvendor.so"), &functions),
        )
    }

    /// `clforge find` in this machine, with its variables and no others.
    pub fn command(&self) -> Command {
        let mut find = clforge();
        find.env_clear().envs(self.variables.iter().cloned());
        find.args(["find", "--target", &self.target, "--root"])
            .arg(self.root.path());
        find
    }

    #[track_caller]
    pub fn find(&self) -> Found {
        self.find_with(&[])
    }

    #[track_caller]
    pub fn find_with(&self, args: &[&str]) -> Found {
        Found(self.command().arg("--json").args(args).ok().json())
    }

    /// Checks which library and header are found.
    #[track_caller]
    pub fn finds(&self, library: Option<&str>, header: Option<&str>) -> Found {
        let found = self.find();
        let expected = [library, header].map(|path| path.map(|path| self.path(path)));
        let actual = ["library", "header"].map(|key| found.0[key].as_str().map(PathBuf::from));
        assert_eq!(actual, expected, "{}", self.command().ok().stdout);
        found
    }
}

/// The JSON of `clforge find`.
pub struct Found(pub Value);

impl Found {
    /// The values of Cargo's directives with this key.
    pub fn directives(&self, key: &str) -> Vec<&str> {
        let prefix = format!("cargo::{key}=");
        let lines = self.0["directives"].as_array().unwrap().iter();
        lines
            .filter_map(|line| line.as_str().unwrap().strip_prefix(&prefix))
            .collect()
    }

    /// Why a file was passed over.
    #[track_caller]
    pub fn reason(&self, path: &Path) -> &str {
        let mut tried = self.0["tried"].as_array().unwrap().iter();
        let entry = tried.find(|entry| entry["path"].as_str().map(Path::new) == Some(path));
        let entry = entry.unwrap_or_else(|| panic!("{} is not in {:#}", path.display(), self.0));
        entry["reason"].as_str().expect("it was used")
    }
}
