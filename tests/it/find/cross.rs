//! Other systems, from Linux. `scripts/test-cross` installs the tools and runs these.

use super::build_script::SQUARES;
use super::machine::{ANDROID, APPLE, ARM, MINGW, MSVC, Machine};
use super::stubs::{run_in, stub_and_object};
use crate::support::{Driver, Run, assert_has, cargo, example, repo, tool, tree};
use std::path::{Path, PathBuf};
use std::process::Command;

fn target_folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cross")
}

/// Cargo with the compiler that has other targets' standard libraries.
fn cross_cargo(folder: &Path, args: &[&str]) -> Command {
    let mut cargo = cargo(folder);
    cargo.args(args).env("RUSTC", tool("cross/bin/rustc"));
    cargo.env("CARGO_TARGET_DIR", target_folder());
    cargo.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER", "cc");
    cargo
}

fn wine(program: &Path) -> Command {
    let mut wine = Command::new("wine");
    wine.arg(program)
        .env("WINEPREFIX", tool("wine"))
        .env("WINEDEBUG", "-all");
    wine.on(Driver::Pocl);
    wine
}

/// Builds an example for Windows, with no SDK. No package has that target's standard library.
fn for_windows(name: &str) -> PathBuf {
    let args = ["build", "-Zbuild-std", "--target", MINGW];
    cross_cargo(&example(name).root, &args)
        .env("RUSTC_BOOTSTRAP", "1")
        .ok();
    target_folder().join(format!("{MINGW}/debug/{name}.exe"))
}

#[test]
#[ignore = "needs Wine and MinGW"]
fn the_main_example_runs_under_wine() {
    let folder = tree(&[]);
    let ran = wine(&for_windows("pipeline")).current_dir(&folder).ok();
    assert_has(
        &ran.stdout,
        &["matches the CPU version", "verified: 3 programs"],
    );
    assert!(folder.path().join("pipeline.png").is_file());
}

#[test]
#[ignore = "needs Wine and MinGW"]
fn the_command_runs_its_workers_under_wine() {
    let args = ["build", "-Zbuild-std", "--target", MINGW, "-F", "cli"];
    cross_cargo(repo(), &args).env("RUSTC_BOOTSTRAP", "1").ok();
    let program = target_folder().join(format!("{MINGW}/debug/clforge.exe"));
    let folder = tree(&[("a.cl", "kernel void k(global int *p) { *p = 1; }")]);
    let run = |words: &str| {
        let mut command = wine(&program);
        command.current_dir(&folder).args(words.split(' ')).ok()
    };
    assert_has(
        &run("compile a.cl -o p --device 0").stdout,
        &["binary: 1 of 1"],
    );
    assert_has(
        &run("verify p").stdout,
        &["verified: 1 program", "  binary  "],
    );
}

#[test]
#[ignore = "needs Wine and MinGW"]
fn link_time_examples_run_under_wine() {
    for name in ["link-ocl", "link-opencl3"] {
        assert_has(&wine(&for_windows(name)).ok().stdout, &[SQUARES]);
    }
}

#[test]
#[ignore = "needs Wine"]
fn a_program_linked_as_for_msvc_runs_under_wine() {
    let code = "#include <CL/cl.h>\n\
        int start(void) { cl_uint n = 0; clGetPlatformIDs(0, 0, &n); return 40 + (int)n; }";
    let machine = stub_and_object(MSVC, code);
    run_in(
        &machine,
        "lld-link-15 /entry:start /subsystem:console code.o out/lib/OpenCL.lib",
    );
    assert_eq!(wine(&machine.path("/code.exe")).run().code, Some(41));
}

#[test]
#[ignore = "needs MinGW"]
fn gnus_own_import_library_is_not_taken_for_a_static_one() {
    let mut machine = Machine::new(MINGW);
    machine.file(
        "/OpenCL.def",
        "LIBRARY OpenCL.dll\nEXPORTS\nclGetPlatformIDs\nclCreateImage\n",
    );
    run_in(
        &machine,
        "x86_64-w64-mingw32-dlltool -d OpenCL.def -l libOpenCL.a",
    );
    let found = machine
        .set("OPENCL_ROOT", "/")
        .finds(Some("/libOpenCL.a"), None);
    assert_eq!(found.directives("rustc-link-lib"), ["dylib=OpenCL"]);
    assert_eq!(found.0["version"], "1.2");
}

#[test]
#[ignore = "needs a cross compiler"]
fn a_cross_build_for_arm_links() {
    // C code comes after the library on GNU's command line, unless clforge repeats it.
    for name in ["link-opencl3", "link-c"] {
        let mut cargo = cross_cargo(&example(name).root, &["build", "--target", ARM]);
        cargo.env(
            "CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER",
            "aarch64-linux-gnu-gcc",
        );
        cargo
            .env(
                "CLFORGE_INCLUDE_DIR_aarch64_unknown_linux_gnu",
                "/usr/include",
            )
            .ok();
        let program = target_folder().join(format!("{ARM}/debug/{name}"));
        let headers = Command::new("readelf").args(["-h", "-d"]).arg(program).ok();
        assert_has(&headers.stdout, &["AArch64", "[libOpenCL.so.1]"]);
    }
}

#[test]
#[ignore = "needs other targets' standard libraries"]
fn the_crate_checks_for_windows_apple_and_android() {
    for target in [MSVC, APPLE, ANDROID] {
        let args = [
            "check",
            "--quiet",
            "--locked",
            "--all-features",
            "--target",
            target,
        ];
        let ran = cross_cargo(repo(), &args).ok();
        assert_eq!(ran.stderr, "");
    }
}
