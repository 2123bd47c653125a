//! vcpkg, under the variables that the vcpkg crate documents.

use super::machine::{MSVC, Machine};
use crate::support::{Run, clforge};

fn library(triplet: &str) -> String {
    format!("/vcpkg/installed/{triplet}/lib/OpenCL.lib")
}

#[test]
fn it_is_found_through_its_integration_file_with_a_dll_or_without() {
    for triplet in ["x64-windows", "x64-windows-static-md"] {
        let mut machine = Machine::new(MSVC);
        let targets = machine.path("/vcpkg/scripts/buildsystems/msbuild/vcpkg.targets");
        let import = format!("<Import Project={targets:?} />");
        machine.file("/local/vcpkg/vcpkg.user.targets", import);
        machine.library(&library(triplet));
        let mut find = clforge();
        find.env_clear().env("LOCALAPPDATA", machine.path("/local"));
        let found = find.args(["find", "--json", "--target", MSVC]).ok().json();
        assert_eq!(
            found["library"],
            machine.path(&library(triplet)).to_str().unwrap()
        );
    }
}

#[test]
fn the_variables_and_the_c_library_choose_the_triplet() {
    let installed = [
        "x64-windows",
        "x64-windows-static",
        "x64-windows-static-md",
        "mine",
    ];
    let [dll, wholly_static, usual, own] = installed.map(Some);
    for (name, value, chosen) in [
        ("UNRELATED", "1", usual),
        ("VCPKGRS_DYNAMIC", "1", dll),
        ("CARGO_CFG_TARGET_FEATURE", "sse2,crt-static", wholly_static),
        ("VCPKGRS_TRIPLET", "mine", own),
        ("VCPKGRS_TRIPLET", "absent", None),
        ("VCPKGRS_DISABLE", "", None),
        ("VCPKGRS_NO_OPENCL", "1", None),
        ("OPENCL_NO_VCPKG", "1", None),
        ("NO_VCPKG", "1", None),
    ] {
        let mut machine = Machine::new(MSVC);
        for triplet in installed {
            machine.library(&library(triplet));
        }
        machine.set("VCPKG_ROOT", "/vcpkg").set(name, value);
        machine.finds(chosen.map(library).as_deref(), None);
    }
}

#[test]
fn a_library_for_the_other_c_library_is_left_alone() {
    let mut machine = Machine::new(MSVC);
    machine.archive(&library("x64-windows-static"));
    machine.set("VCPKG_ROOT", "/vcpkg").finds(None, None);
}
