//! The main example, `examples/pipeline`.

use crate::support::{
    Driver, Project, Run, assert_has, clforge, copy_tree, example, executable, repo, tree,
};
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

/// A copy of the example under another name, so that other tests' builds do not replace it.
fn pipeline(name: &str) -> Project {
    let project = Project::new(name);
    let example = example("pipeline").root;
    for folder in ["src", "kernels"] {
        copy_tree(&example.join(folder), &project.root.join(folder));
    }
    let manifest = fs::read_to_string(example.join("Cargo.toml")).unwrap();
    project
        .file("build.rs", fs::read(example.join("build.rs")).unwrap())
        .file(
            "Cargo.toml",
            manifest.replace("\"../..\"", &format!("{:?}", repo())),
        )
        .edit("Cargo.toml", "\"pipeline\"", &format!("{name:?}"));
    project
}

/// Runs the example, which checks its own pixels, and expects its programs to come from `kind`.
#[track_caller]
fn renders(program: &Path, driver: Driver, kind: &str) {
    let folder = tree(&[]);
    let mut command = Command::new(program);
    let ran = command
        .current_dir(&folder)
        .args(["out.png", "40"])
        .on(driver)
        .ok();
    assert_has(
        &ran.stdout,
        &["device: ", "result: matches the CPU version", "verifier:"],
    );
    for name in ["scene", "glow", "tone"] {
        assert_has(&ran.stdout, &[&format!("{name}: loaded from {kind} in ")]);
    }
    assert!(
        fs::read(folder.path().join("out.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
    );
}

fn build(project: &Project, feature: &str) -> PathBuf {
    executable(project.cargo(&["build", "--features", feature]))
}

#[test]
fn it_runs_from_source_without_clang_and_says_what_to_install_without_opencl() {
    let project = pipeline("pipeline-source");
    let mut cargo = project.cargo(&["build"]);
    cargo.env("CLFORGE_CLANG", "none");
    let program = executable(cargo);
    for driver in [
        Driver::Pocl,
        Driver::Intel,
        Driver::Oclgrind,
        Driver::Rusticl,
    ] {
        renders(&program, driver, "source");
    }
    let needed = Command::new("readelf").arg("-d").arg(&program).ok().stdout;
    assert!(
        needed.contains("libc.so") && !needed.contains("OpenCL"),
        "{needed}"
    );

    let no_drivers = tree(&[]);
    let ran = Command::new(&program)
        .env("OCL_ICD_VENDORS", no_drivers.path())
        .run();
    assert_eq!(ran.code, Some(3));
    assert_has(&ran.stderr, &["help: ", "install"]);
    project.lint("--");
}

#[test]
fn it_runs_from_spirv_spir_and_device_binaries() {
    let project = pipeline("pipeline-offline");
    renders(&build(&project, "spirv"), Driver::Intel, "spirv");
    renders(&build(&project, "spir"), Driver::Intel, "spir");
    let kind = Driver::Pocl.portable().to_string();
    renders(&build(&project, &kind), Driver::Pocl, &kind);

    let pack = project.root.join("devices.clpack");
    for driver in [Driver::Pocl, Driver::Intel] {
        let mut compile = clforge();
        compile.arg("compile").arg(project.root.join("kernels"));
        compile
            .args(pack.exists().then_some(&pack))
            .arg("-o")
            .arg(&pack);
        compile.args(["--device", "0"]).on(driver).ok();
    }
    let mut cargo = project.cargo(&["build"]);
    cargo
        .env("PIPELINE_PREBUILT", &pack)
        .env("CLFORGE_CLANG", "none");
    let program = executable(cargo);
    renders(&program, Driver::Pocl, "binary");
    renders(&program, Driver::Intel, "binary");
    renders(&program, Driver::Rusticl, "source");
}

#[test]
#[ignore = "needs PoCL 7"]
fn it_runs_on_pocl_7() {
    let project = pipeline("pipeline-pocl7");
    renders(&project.build(), Driver::Pocl7, "source");
    renders(&build(&project, "spirv"), Driver::Pocl7, "spirv");
}
