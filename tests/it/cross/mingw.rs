//! Windows programs that are built on Linux, and reach PoCL through Wine's own `opencl.dll`.

use super::{command_for, cross_cargo};
use crate::find::build_script::SQUARES;
use crate::find::machine::{MINGW, MSVC, Machine};
use crate::find::stubs::{run_in, stub_and_object};
use crate::support::{Driver, Run, assert_has, example, executable, tree};
use std::path::{Path, PathBuf};
use std::process::Command;

fn wine(program: &Path) -> Command {
    let mut wine = super::wine(program);
    wine.env("WINEDLLOVERRIDES", "opencl=b").on(Driver::Pocl);
    wine
}

/// Builds an example for Windows, with no SDK.
fn for_windows(name: &str) -> PathBuf {
    executable(cross_cargo(&example(name).root, "build", MINGW))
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
    let program = command_for(MINGW);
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
