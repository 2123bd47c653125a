//! Which device is chosen.

use super::rig::{again, pack, part};
use crate::support::Driver::{Oclgrind, Pocl, Rusticl};
use crate::support::{Run, assert_has, on_drivers, tool, tree};
use std::fs;

#[test]
fn the_variable_and_the_requirements_decide() {
    on_drivers(&[Rusticl], |_| {
        if let Some(body) = part() {
            let source = format!("kernel void k({body}) {{}}");
            let chosen = pack(&[("a.cl", &source)], &[]).select_device();
            return println!("chose {:?}", chosen.map(|device| device.name().unwrap()));
        }
        let choose = |drivers: &[_], selector: &str, body| {
            let vendors = tree(&[]);
            for name in drivers
                .iter()
                .map(|driver: &crate::support::Driver| driver.name())
            {
                for file in fs::read_dir(tool(&format!("vendors/{name}"))).unwrap() {
                    let copy = vendors.path().join(format!("{name}.icd"));
                    fs::copy(file.unwrap().path(), copy).unwrap();
                }
            }
            let mut test = again(&[], body);
            test.env("OCL_ICD_VENDORS", vendors.path().join(""));
            test.env("POCL_DEVICES", "basic pthread");
            test.env("CLFORGE_DEVICE", selector).ok().stdout
        };
        let (single, double) = ("global float *x", "global double *x");
        let chose = |output: String, name: &str| assert_has(&output, &[&format!("Ok(\"{name}")]);

        // The simulator calls itself a GPU, and is the only one of the two with fp64.
        chose(choose(&[Oclgrind, Rusticl], "", single), "llvmpipe");
        chose(choose(&[Oclgrind, Rusticl], "", double), "Oclgrind");
        chose(choose(&[Oclgrind, Rusticl], "LLVMpipe", double), "llvmpipe");
        chose(choose(&[Pocl, Rusticl], "pocl:1", single), "pthread");
        chose(choose(&[Pocl, Rusticl], "portable:basic", single), "basic");
        chose(choose(&[Pocl, Rusticl], "rusticl:", single), "llvmpipe");
        chose(choose(&[Pocl], "1", single), "pthread");
        for selector in ["2", "0:2", "1:0", "radeon"] {
            let parts = [
                "no OpenCL device matches",
                "0:0  basic",
                "0:1  pthread",
                "CLFORGE_DEVICE",
            ];
            assert_has(&choose(&[Pocl], selector, single), &parts);
        }
    });
}
