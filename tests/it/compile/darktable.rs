//! All programs of darktable, as each kind of artifact.

use super::{forge, kinds, loaded_from};
use crate::support::{Driver, Run, assert_has, darktable, darktable_programs, tree};
use std::{fs, path::Path, process::Command};

fn compile(folder: &Path, words: &str) -> Command {
    let mut command = forge(folder, &format!("compile -o all.clpack {words}"));
    command.arg(darktable());
    command
}

fn spirv_loads_on(driver: Driver) {
    let folder = tree(&[]);
    let folder = folder.path();
    compile(folder, "--emit spirv").ok();
    forge(folder, "inspect all.clpack --extract out").ok();
    let modules: Vec<_> = fs::read_dir(folder.join("out"))
        .unwrap()
        .flatten()
        .filter(|file| file.path().extension().is_some())
        .collect();
    // A program that tests device macros has several.
    assert!(modules.len() >= darktable_programs().len());
    for module in modules {
        let mut validate = Command::new("spirv-val");
        validate
            .args(["--target-env", "spv1.0"])
            .arg(module.path())
            .ok();
    }
    assert_eq!(
        loaded_from(forge(folder, "verify all.clpack --timeout 600").on(driver)),
        ["spirv"].repeat(darktable_programs().len())
    );
}

#[test]
fn every_module_is_valid_and_loads_on_intel() {
    spirv_loads_on(Driver::Intel);
}

#[test]
#[ignore = "needs PoCL 7"]
fn every_module_loads_on_pocl_7() {
    spirv_loads_on(Driver::Pocl7);
}

#[test]
#[ignore = "needs clang 22"]
fn the_back_end_alone_names_the_program_that_it_fails_on() {
    let folder = tree(&[]);
    let ran = compile(folder.path(), "--emit spirv")
        .env("CLFORGE_CLANG", "clang-22")
        .fails();
    assert_has(
        &ran.stderr,
        &[
            "failed for `basic`\n",
            "back end: ",
            "optimising: ",
            "OpAll",
        ],
    );
    assert!(!folder.path().join("all.clpack").exists());
}

fn binaries_load_on(driver: Driver) {
    let folder = tree(&[]);
    let folder = folder.path();
    let ran = compile(folder, "--device 0").on(driver).ok();
    let count = darktable_programs().len();
    assert_has(&ran.stderr, &[&format!("[{count}/{count}] ")]);
    assert!(
        kinds(folder, "all.clpack")
            .iter()
            .all(|line| line.ends_with(": source binary"))
    );
    assert_eq!(
        loaded_from(forge(folder, "verify all.clpack --timeout 600").on(driver)),
        ["binary"].repeat(count)
    );
}

#[test]
fn every_binary_loads_on_intel() {
    binaries_load_on(Driver::Intel);
}

#[test]
fn every_binary_loads_on_pocl() {
    binaries_load_on(Driver::Pocl);
}
