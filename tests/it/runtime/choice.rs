//! Which device is chosen.

use super::rig::{again, pack, part};
use crate::support::Driver::{self, Oclgrind, Pocl, Rusticl};
use crate::support::{Run, assert_has, on_drivers, tool, tree, write};
use crate::verify::fake;
use std::fs;

/// What a driver's `.icd` file says.
fn registration(driver: Driver) -> String {
    let mut files = fs::read_dir(tool(&format!("vendors/{}", driver.name()))).unwrap();
    fs::read_to_string(files.next().unwrap().unwrap().path()).unwrap()
}

/// What a new process with these drivers chooses for a kernel that takes a pointer to `number`.
fn choose(drivers: &[&str], number: &str, variables: &[&str]) -> String {
    let vendors = tree(&[]);
    for (position, driver) in drivers.iter().enumerate() {
        write(vendors.path().join(format!("{position}.icd")), driver);
    }
    let mut test = again(variables, number);
    test.env("OCL_ICD_VENDORS", vendors.path().join(""));
    test.env("POCL_DEVICES", "basic pthread").ok().stdout
}

#[test]
fn the_variable_the_requirements_and_the_hardware_decide() {
    on_drivers(&[Rusticl], |_| {
        if let Some(number) = part() {
            let source = format!("kernel void k(global {number} *x) {{}}");
            let chosen = pack(&[("a.cl", &source)], &[]).select_device();
            return println!("chose {:?}", chosen.map(|device| device.name().unwrap()));
        }
        let real = [Pocl, Rusticl, Oclgrind].map(registration);
        let [pocl, rusticl, oclgrind] = real.each_ref().map(String::as_str);
        let fake = fake::library().to_str().unwrap();
        let gpu = [
            "FAKE_TYPE=gpu",
            "FAKE_NAME=Card:4090",
            "FAKE_EXTENSIONS=cl_khr_icd",
        ];
        let check = |drivers: &[&str], number, variable, name: &str| {
            let output = choose(drivers, number, &[&gpu[..], &[variable]].concat());
            assert_has(&output, &[&format!("chose Ok(\"{name}")]);
        };
        let unset = "CLFORGE_DEVICE=";
        // PoCL has renamed its devices, so this takes the start of whatever they are called.
        let [basic, threaded] = ["CLFORGE_DEVICE=0:0", "CLFORGE_DEVICE=0:1"].map(|variable| {
            let output = choose(&[pocl], "float", &[variable]);
            output.split_once("chose Ok(\"").unwrap().1[..9].to_owned()
        });
        assert_ne!(basic, threaded);
        let (basic, threaded) = (basic.as_str(), threaded.as_str());
        let by_name = format!("CLFORGE_DEVICE={}", threaded.to_uppercase());

        check(&[pocl, fake], "float", unset, "Card");
        check(&[pocl, fake], "double", unset, basic);
        check(&[pocl, fake], "float", "FAKE_FAIL=context", basic);
        // The simulator calls itself a GPU, and is the only one of the two with fp64.
        check(&[oclgrind, rusticl], "float", unset, "llvmpipe");
        check(&[oclgrind, rusticl], "double", unset, "Oclgrind");

        for (selector, name) in [
            (by_name.as_str(), threaded),
            ("CLFORGE_DEVICE=pocl:1", threaded),
            ("CLFORGE_DEVICE=portable:", basic),
            ("CLFORGE_DEVICE=4090", "Card"),
            ("CLFORGE_DEVICE=card:40", "Card"),
        ] {
            check(&[pocl, fake], "double", selector, name);
        }
        check(&[pocl], "float", "CLFORGE_DEVICE=1", threaded);
        for selector in ["2", "0:2", "1:0", "radeon"] {
            let output = choose(&[pocl], "float", &[&format!("CLFORGE_DEVICE={selector}")]);
            assert_has(
                &output,
                &[
                    "no OpenCL device matches",
                    &format!("0:0  {basic}"),
                    &format!("0:1  {threaded}"),
                ],
            );
        }
    });
}
