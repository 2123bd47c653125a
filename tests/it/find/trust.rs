//! Folders that another user could have made. `cross::windows` tries them on Windows itself.

use super::machine::{MSVC, Machine};
use crate::support::assert_has;

#[test]
fn a_folder_at_the_top_of_a_drive_counts_only_when_it_is_named() {
    let system = "C:/Windows/System32/OpenCL.dll";
    for folder in [
        "C:/notes-opencl",
        "C:/Program Files too/OpenCL",
        "C:/Intel/OpenCL/sdk",
        "C:/msys64/ucrt64",
        "C:/vcpkg/installed/x64-windows",
    ] {
        let planted = format!("{folder}/lib/OpenCL.lib");
        let mut machine = Machine::new(MSVC);
        machine.library(system).library(&planted);
        machine.header(&format!("{folder}/include/CL/cl.h"));
        let tried = machine.finds(Some(system), None).0["tried"].to_string();
        assert_has(&tried, &["another user could have made"]);
        let named = machine.set("OPENCL_ROOT", folder).find();
        assert_eq!(named.0["library"], machine.path(&planted).to_str().unwrap());
    }
    let installed = "C:/Program Files (x86)/OpenCL SDK/lib/OpenCL.lib";
    let mut machine = Machine::new(MSVC);
    machine
        .library(system)
        .library(installed)
        .finds(Some(installed), None);
}
