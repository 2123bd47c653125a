//! Real libraries for any target, made by LLVM's tools.

use crate::support::{Run, tree};
use std::collections::BTreeMap;
use std::{fs, process::Command, sync::Mutex};

/// What a loader of OpenCL 3.0 exports, as far as tests care. The first three are those of 1.2.
pub const FUNCTIONS: [&str; 7] = [
    "clGetPlatformIDs",
    "clCreateSubBuffer",
    "clCreateImage",
    "clCreateCommandQueueWithProperties",
    "clCreateProgramWithIL",
    "clSetProgramSpecializationConstant",
    "clCreateBufferWithProperties",
];

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    /// With this soname, on systems that have them.
    Shared(&'static str),
    Import,
    Static,
}

/// The bytes of a library that exports `functions`. Each is made once.
pub fn library(target: &str, kind: Kind, functions: &[&str]) -> Vec<u8> {
    static MADE: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());
    let key = format!("{target} {kind:?} {functions:?}");
    if let Some(bytes) = MADE.lock().unwrap().get(&key) {
        return bytes.clone();
    }
    let bytes = make(target, kind, functions);
    MADE.lock().unwrap().insert(key, bytes.clone());
    bytes
}

/// clang, compiling for a Rust target with no C library.
pub fn clang(target: &str) -> Command {
    let mut clang = Command::new("clang-15");
    let target = target
        .replace("gnullvm", "gnu")
        .replace("riscv64gc", "riscv64");
    clang.arg(format!("--target={target}"));
    clang.args(["-Wall", "-Wextra", "-Werror", "-ffreestanding", "-c"]);
    clang
}

/// llvm-dlltool, making `out` from `OpenCL.def`.
pub fn dlltool(target: &str) -> Command {
    let machine = match target.split('-').next().unwrap() {
        "x86_64" => "i386:x86-64",
        "i686" => "i386",
        _ => "arm64",
    };
    let mut dlltool = Command::new("llvm-dlltool-15");
    dlltool.args(["-m", machine, "-k", "-d", "OpenCL.def", "-l", "out"]);
    dlltool
}

fn make(target: &str, kind: Kind, functions: &[&str]) -> Vec<u8> {
    let code: Vec<_> = functions
        .iter()
        .map(|name| format!("int {name}(void) {{ return 0; }}\n"))
        .collect();
    let definitions = format!("LIBRARY OpenCL.dll\nEXPORTS\n{}\n", functions.join("\n"));
    let folder = tree(&[("code.c", &code.concat()), ("OpenCL.def", &definitions)]);
    clang(target)
        .args(["code.c", "-o", "code.o"])
        .current_dir(&folder)
        .ok();
    let tool = |line: &str| {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        command.args(words).arg("code.o");
        command
    };
    let mut command = match kind {
        Kind::Import => dlltool(target),
        Kind::Static => tool("llvm-ar-15 rcs out"),
        Kind::Shared(_) if target.contains("windows") => {
            tool("lld-link-15 /dll /noentry /safeseh:no /def:OpenCL.def /out:out")
        }
        Kind::Shared(_) if target.contains("apple") => {
            let arch = if target.starts_with("x86_64") {
                "x86_64"
            } else {
                "arm64"
            };
            tool(&format!(
                "ld64.lld-15 -dylib -arch {arch} -platform_version macos 11.0 11.0 -o out"
            ))
        }
        Kind::Shared(soname) => tool(&format!("ld.lld-15 -shared -soname {soname} -o out")),
    };
    command.current_dir(&folder).ok();
    fs::read(folder.path().join("out")).unwrap()
}
