//! `clforge::link()` in crates that Cargo builds, with programs that run on a real driver.

use super::machine::{LINUX, Machine};
use super::objects::{self, FUNCTIONS, Kind};
use crate::support::{
    Driver, Project, Run, assert_has, clforge, example, executable, repo, tool, tree,
};
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

pub const SQUARES: &str = "squares: [0, 1, 4, 9, 16, 25, 36, 49]";

/// Builds with these variables, and gives the executable.
#[track_caller]
fn build(project: &Project, variables: &[(&str, &Path)]) -> PathBuf {
    let mut cargo = project.cargo(&["build"]);
    cargo.envs(variables.iter().copied());
    executable(cargo)
}

fn dynamic_section(program: &Path) -> String {
    Command::new("readelf")
        .args(["--dynamic", "--version-info"])
        .arg(program)
        .ok()
        .stdout
}

/// Links an example in each way, and runs it with Debian's loader and with Khronos's.
fn links_and_runs(name: &str) {
    let lone = tree(&[]);
    let found = clforge().args(["find", "--json"]).ok().json();
    fs::copy(
        found["library"].as_str().unwrap(),
        lone.path().join("libOpenCL.so.1"),
    )
    .unwrap();
    for (variables, is_versioned) in [
        (&[][..], true),
        (&[("OPENCL_ROOT", lone.path())], false),
        (&[("CLFORGE_LIBRARY", Path::new("stub"))], false),
    ] {
        let program = build(&example(name), variables);
        let section = dynamic_section(&program);
        assert_has(&section, &["[libOpenCL.so.1]"]);
        assert!(!section.contains("RUNPATH"));
        // Only the installed `libOpenCL.so` has versions, so they show which file was linked.
        assert_eq!(section.contains("OPENCL_1.0"), is_versioned, "{section}");
        assert_has(
            &Command::new(&program).on(Driver::Pocl).ok().stdout,
            &[SQUARES],
        );
        if !is_versioned {
            let mut run = Command::new(&program);
            let ran = run
                .env("LD_LIBRARY_PATH", tool("intel/lib"))
                .on(Driver::Pocl)
                .ok();
            assert_has(&ran.stdout, &[SQUARES]);
            assert_eq!(ran.stderr, "");
        }
    }
    assert_eq!(fs::read_dir(lone.path()).unwrap().count(), 1);
}

#[test]
fn ocl_links_and_runs_with_an_sdk_a_lone_loader_or_the_stub() {
    links_and_runs("link-ocl");
}

#[test]
fn static_opencl3_links_and_runs_with_an_sdk_a_lone_loader_or_the_stub() {
    links_and_runs("link-opencl3");
}

#[test]
fn c_links_and_runs_with_an_sdk_a_lone_loader_or_the_stub() {
    links_and_runs("link-c");
    let project = example("link-c");
    let ran = project
        .cargo(&["run"])
        .env("CLFORGE_LIBRARY", "stub")
        .on(Driver::Pocl)
        .ok();
    assert_eq!(ran.stdout.trim(), SQUARES);
    assert_has(
        &project.cargo(&["run"]).on(Driver::Pocl).ok().stdout,
        &["OpenCL 2.0"],
    );
    let ran = project
        .cargo(&["build"])
        .env("CLFORGE_INCLUDE_DIR", "none")
        .fails();
    assert_has(
        &ran.stderr,
        &["header was found", "apt install opencl-headers"],
    );
}

/// A program and a library under it, which both link OpenCL. The program does so twice.
/// Both claim a Rust that is older than the `cargo::` syntax.
fn two_users() -> Project {
    let manifest = |name: &str, more: &str| {
        let clforge = repo();
        format!(
            "[package]\nname = \"{name}\"\nedition = \"2021\"\nrust-version = \"1.70\"\n\
             [build-dependencies]\nclforge = {{ path = {clforge:?} }}\n{more}"
        )
    };
    let call = "unsafe extern \"system\" { fn clGetPlatformIDs(n: u32, ids: usize, count: &mut u32) -> i32; }
        pub fn platforms() -> u32 { let mut n = 0; unsafe { clGetPlatformIDs(0, 0, &mut n) }; n }";
    let main = "fn main() {
        println!(\"{} {} {}\", inner::platforms(), platforms(), cfg!(opencl_at_least = \"3.0\"));
    }";
    let project = Project::new("links-twice");
    project
        .file(
            "Cargo.toml",
            manifest(
                "links-twice",
                "[dependencies]\ninner.path = \"inner\"\n[workspace]",
            ),
        )
        .build_rs("clforge::link();\nclforge::Finder::new().min_version(1, 2).link();")
        .file("src/main.rs", format!("#![deny(warnings)]\n{call}\n{main}"))
        .file("inner/Cargo.toml", manifest("inner", ""))
        .file("inner/build.rs", "fn main() { clforge::link(); }")
        .file("inner/src/lib.rs", call);
    project
}

#[test]
fn link_works_twice_stays_fresh_and_explains_itself() {
    let project = two_users();
    let run = |variables: &[(&str, &Path)]| {
        let program = build(&project, variables);
        Command::new(program).on(Driver::Pocl).ok().stdout
    };
    assert_eq!(run(&[]), "1 1 true\n");
    let again = project.cargo(&["build", "--verbose"]).ok();
    assert_has(&again.stderr, &["Fresh inner", "Fresh links-twice"]);

    // As on docs.rs. GNU's linker is the one that minds the order of libraries.
    project.file("build.rs", "fn main() { clforge::link(); clforge::link(); println!(\"cargo:rustc-link-arg=-fuse-ld=bfd\"); }");
    let nothing = [
        ("DOCS_RS", "1"),
        ("CLFORGE_LIBRARY", "stub"),
        ("CLFORGE_INCLUDE_DIR", "none"),
    ];
    assert_eq!(
        run(&nothing.map(|(name, value)| (name, Path::new(value)))),
        "1 1 false\n"
    );

    // A loader that the system does not know of is found again when the program starts.
    let mut machine = Machine::new(LINUX);
    let private = objects::library(LINUX, Kind::Shared("libOpenCL.so.7"), &FUNCTIONS);
    machine.file("/a b,c/lib/libOpenCL.so.7", private);
    assert_eq!(
        run(&[("OPENCL_ROOT", &machine.path("/a b,c"))]),
        "0 0 true\n"
    );

    project.build_rs("clforge::Finder::new().rpath(false).link();");
    let program = build(&project, &[("OPENCL_ROOT", &machine.path("/a b,c"))]);
    assert_has(&Command::new(program).fails().stderr, &["libOpenCL.so.7"]);

    machine.file("/empty/readme", "");
    let ran = project
        .cargo(&["build"])
        .env("OPENCL_ROOT", machine.path("/empty"))
        .fails();
    assert_has(&ran.stderr, &["error: OPENCL_ROOT names", "no OpenCL in"]);
}
