//! What the tests share: tools, drivers, commands and throw-away crates.

mod command;
mod driver;
mod project;

pub use command::{Ran, Run, clforge};
pub use driver::{Driver, in_copies, on_drivers};
pub use project::{Project, cargo, example, executable, out_dir};

use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub fn repo() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A path under the folder that the set-up scripts fill. A missing tool fails the test.
pub fn tool(path: &str) -> PathBuf {
    let path = repo().join(".tools").join(path);
    let shown = path.display();
    assert!(path.exists(), "{shown} is missing: run scripts/test");
    path
}

/// The variables for the GPU vendors' current tools, which only ignored tests may use.
pub fn gpu_tools() -> Vec<(String, String)> {
    let fetched = clforge()
        .args(["fetch-tools", "--json"])
        .arg(tool("gpu"))
        .ok()
        .json();
    let variables = fetched["variables"].as_object().unwrap().iter();
    variables
        .map(|(name, path)| (name.clone(), path.as_str().unwrap().to_owned()))
        .collect()
}

pub fn darktable() -> PathBuf {
    tool("kernels/usr/share/darktable/kernels")
}

/// The programs of whichever darktable the system has.
pub fn darktable_programs() -> Vec<PathBuf> {
    let files = std::fs::read_dir(darktable()).unwrap().flatten();
    let mut programs: Vec<_> = files.map(|file| file.path()).collect();
    programs.retain(|path| path.extension() == Some("cl".as_ref()));
    assert!(programs.len() > 30);
    programs
}

/// How many kernels clang finds in them.
pub fn darktable_kernels() -> usize {
    let mut clang = std::process::Command::new("clang-15");
    clang.args(["-target", "spir64", "-E", "-P"]);
    let text = clang.args(darktable_programs()).ok().stdout;
    let words = text.split_whitespace();
    words
        .filter(|it| matches!(*it, "kernel" | "__kernel"))
        .count()
}

/// A new folder that holds these files, and is removed when dropped.
pub fn tree(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        write(folder.path().join(name), text);
    }
    folder
}

/// Writes a file, making its folder if need be.
pub fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.as_ref().parent().unwrap()).unwrap();
    std::fs::write(path, bytes).unwrap();
}

pub fn copy_tree(from: &Path, to: &Path) {
    for entry in std::fs::read_dir(from).unwrap() {
        let path = entry.unwrap().path();
        let copy = to.join(path.file_name().unwrap());
        match path.is_dir() {
            true => copy_tree(&path, &copy),
            false => write(copy, std::fs::read(path).unwrap()),
        }
    }
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
