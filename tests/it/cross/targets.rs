//! Targets that cannot be run here: their programs are linked, or type-checked.

use super::{cross_cargo, linker_variable, scratch};
use crate::find::machine::{ANDROID, APPLE, ARM, MINGW, MSVC};
use crate::support::{Project, Run, assert_has, example, executable, repo, tool, write};
use std::{fs, process::Command};

/// A crate that has bindings, the runtime and `link()`, and whose versions Cargo is yet to choose.
fn fresh(name: &str) -> Project {
    let project = Project::new(name);
    fs::remove_file(project.root.join("Cargo.lock")).unwrap();
    for file in ["kernels/blas.cl", "src/main.rs"] {
        project.file(file, fs::read(example("saxpy").root.join(file)).unwrap());
    }
    project.edit("Cargo.toml", r#"["bindings"]"#, r#"["build"]"#);
    project.edit(
        "build.rs",
        "clforge::Build",
        "clforge::link();\nclforge::Build",
    );
    project
}

/// The example that links opencl3, likewise.
fn fresh_static(name: &str) -> Project {
    let project = Project::new(name);
    fs::remove_file(project.root.join("Cargo.lock")).unwrap();
    for file in ["Cargo.toml", "build.rs", "src/main.rs"] {
        let source = example("link-opencl3").root.join(file);
        project.file(file, fs::read(source).unwrap());
    }
    project.edit("Cargo.toml", "link-opencl3", name);
    project.edit("Cargo.toml", r#""../..""#, &format!("{:?}", repo()));
    project
}

#[test]
#[ignore = "needs LLVM's linker, and a list of macOS's C library"]
fn fresh_crates_link_for_macos_with_no_sdk() {
    let link = |project: Project| {
        let mut cargo = cross_cargo(&project.root, "build", APPLE);
        let flags = format!("-L\x1f{}", tool("apple-libraries").display());
        cargo.env(
            "CARGO_ENCODED_RUSTFLAGS",
            flags + "\x1f-Clinker-flavor=ld64.lld",
        );
        cargo.env(linker_variable(APPLE), "ld64.lld-15");
        let mut dump = Command::new("llvm-objdump-15");
        dump.args(["--macho", "--dylibs-used", "--lazy-bind", "--bind"]);
        dump.arg(executable(cargo)).ok().stdout
    };
    assert_has(&link(fresh("fresh-macos")), &["_dlopen"]);
    let framework = "/System/Library/Frameworks/OpenCL.framework/Versions/A/OpenCL";
    let imports = link(fresh_static("static-macos"));
    assert_has(&imports, &[framework, "_clEnqueueNDRangeKernel"]);
}

#[test]
#[ignore = "needs Rust's library for Android"]
fn fresh_crates_link_for_android_with_no_sdk() {
    // Android's C library is not to be had, so its functions, and no others, stay undefined.
    let empty = scratch("android-libraries");
    for name in ["c", "dl", "log", "m", "unwind"] {
        write(empty.join(format!("lib{name}.a")), "!<arch>\n");
    }
    let link = |project: Project| {
        let mut cargo = cross_cargo(&project.root, "rustc", ANDROID);
        cargo.env(linker_variable(ANDROID), "ld.lld-15");
        cargo.args(["--", "-Clinker-flavor=ld", "-Clink-arg=--entry=main", "-L"]);
        cargo
            .arg(&empty)
            .args(["-Clink-arg=--warn-unresolved-symbols"]);
        cargo.args(["-Clink-arg=--error-limit=0", "-Wlinker-messages"]);
        let warnings = cargo.ok().stderr;
        assert_has(&warnings, &["undefined symbol: malloc"]);
        let mut missing = warnings.split("undefined symbol: cl").skip(1);
        assert!(
            !missing.any(|rest| rest.starts_with(char::is_uppercase)),
            "{warnings}"
        );
        let name = project.root.file_name().unwrap();
        let program = scratch("cross").join(ANDROID).join("debug").join(name);
        let mut dump = Command::new("readelf");
        dump.args(["-dW", "--dyn-syms"]).arg(program).ok().stdout
    };
    link(fresh("fresh-android"));
    let imports = link(fresh_static("static-android"));
    assert_has(&imports, &["[libOpenCL.so]", "clEnqueueNDRangeKernel"]);
}

#[test]
#[ignore = "needs other targets' standard libraries"]
fn a_fresh_crate_checks_for_every_other_target_of_the_manual() {
    let project = fresh("fresh-elsewhere");
    for target in [
        ARM,
        MSVC,
        MINGW,
        "aarch64-pc-windows-msvc",
        "armv7-unknown-linux-gnueabihf",
        "i686-unknown-linux-gnu",
        "powerpc64le-unknown-linux-gnu",
        "riscv64gc-unknown-linux-gnu",
        "x86_64-unknown-freebsd",
        "x86_64-unknown-linux-musl",
    ] {
        let mut cargo = cross_cargo(&project.root, "check", target);
        if target.ends_with("musl") {
            cargo.env("RUSTFLAGS", "-Ctarget-feature=-crt-static");
        }
        cargo.ok();
    }
    let check = |project: &Project| cross_cargo(&project.root, "check", "i686-pc-windows-msvc");
    assert_has(&check(&project).fails().stderr, &["32-bit Windows"]);
    check(&fresh_static("static-elsewhere")).ok();
}

#[test]
#[ignore = "needs other targets' standard libraries"]
fn every_feature_checks_for_windows_apple_and_android() {
    for target in [MSVC, APPLE, ANDROID] {
        let mut cargo = cross_cargo(repo(), "check", target);
        let ran = cargo.args(["--quiet", "--locked", "--all-features"]).ok();
        assert_eq!(ran.stderr, "");
    }
}
