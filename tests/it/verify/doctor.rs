//! `clforge doctor`, and the errors of a machine that has no device.

use super::fake::{self, OnFake};
use super::{Kernels, SCALE};
use crate::support::{Driver, Run, assert_has, clforge, on_drivers, tool, tree};
use clforge::health::{DeviceType, Doctor, Feature};
use clforge::{interface::Version, verify::Status};
use serde_json::Value;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::{env, fs, process::Command};
use tempfile::TempDir;

pub(super) fn doctor(args: &[&str]) -> Command {
    let mut doctor = clforge();
    doctor.arg("doctor").args(args).env("CLFORGE_CLANG", "none");
    doctor
}

pub(super) fn devices(report: &Value) -> Vec<&Value> {
    let platforms = report["platforms"].as_array().unwrap().iter();
    platforms
        .flat_map(|platform| platform["devices"].as_array().unwrap())
        .collect()
}

/// Whether a finding is about a GPU of the machine that runs the tests, whose driver they hide.
pub(super) fn is_of_real_gpu(message: &str) -> bool {
    ["no program can use the", "this user may not open"]
        .iter()
        .any(|start| message.starts_with(start))
}

/// The findings of a report, but for those of [`is_of_real_gpu`].
pub(super) fn problems(report: &Value) -> Vec<&Value> {
    let all = report["problems"].as_array().unwrap().iter();
    all.filter(|it| !is_of_real_gpu(it["message"].as_str().unwrap()))
        .collect()
}

/// A folder that registers PoCL and these others.
pub(super) fn pocl_and(others: &[(&str, &str)]) -> TempDir {
    let pocl = fs::read_to_string(tool("vendors/pocl/pocl.icd")).unwrap();
    tree(&[&[("pocl.icd", pocl.as_str())], others].concat())
}

#[test]
fn real_drivers_pass_a_trial_of_all_that_they_advertise() {
    on_drivers(
        &[
            Driver::Pocl,
            Driver::Intel,
            Driver::Rusticl,
            Driver::Oclgrind,
        ],
        |driver| {
            let report = Doctor::new().run();
            let is_healthy = report.problems.iter().all(|it| is_of_real_gpu(&it.message));
            assert!(report.ok() && is_healthy, "{report}");
            let device = report.devices().find(|device| device.default).unwrap();
            assert!(
                device
                    .trials
                    .iter()
                    .all(|trial| trial.status == Status::Passed)
            );
            let tried = |feature| device.trials.iter().any(|trial| trial.feature == feature);
            assert!(tried(Feature::Kernel) && tried(Feature::Atomics) && tried(Feature::Images));
            assert_eq!(tried(Feature::Fp64), driver != Driver::Rusticl);
            if driver == Driver::Pocl {
                assert_eq!(
                    (report.count(DeviceType::Cpu), report.count(DeviceType::Gpu)),
                    (1, 0)
                );
                let future = Doctor::new().minimum_version(Version::new(9, 0)).run();
                assert!(!future.ok());
                assert_has(&future.problems[0].message, &["9.0 is needed"]);
            }
        },
    );
}

#[test]
fn the_command_shows_a_healthy_machine_and_its_tools() {
    let report = doctor(&["--json"])
        .env_remove("CLFORGE_CLANG")
        .on(Driver::Pocl)
        .ok()
        .json();
    assert!(
        report["ok"] == true && problems(&report).is_empty(),
        "{report:#}"
    );
    assert_eq!(report["drivers"][0]["devices"], 1);
    assert_eq!(
        report["platforms"][0]["name"],
        "Portable Computing Language"
    );
    assert_eq!(report["device_counts"]["cpu"], 1);
    assert_eq!(report["loader"]["family"], "ocl-icd");
    assert_eq!(report["variables"][0]["name"], "OCL_ICD_VENDORS");
    assert_has(&report["compilers"].to_string(), &["clang", "SPIR-V"]);
    let text = doctor(&[]).on(Driver::Pocl).ok().stdout;
    assert_has(
        &text,
        &[
            "pocl.icd -> ",
            "(CPU, the default)",
            "\nready: 1 device (1 CPU)",
        ],
    );
}

#[test]
fn no_loader_no_registration_and_a_driver_that_will_not_load_each_have_their_message() {
    let kernels = Kernels::packed(&[("scale.cl", SCALE)]);
    let no_loader = tree(&[("libOpenCL.so.1", "")]);
    let (none, missing) = (tree(&[]), tree(&[("gone.icd", "libgone.so\n")]));
    let crlf = tree(&[("fake.icd", &format!("{}\r\n", fake::library().display()))]);
    let stranger = tree(&[("m.icd", "libm.so.6\n")]);
    let cases: [(_, _, &[&str]); 5] = [
        (
            "LD_LIBRARY_PATH",
            no_loader,
            &["no OpenCL loader can be opened", "ocl-icd-libopencl1"],
        ),
        (
            "OCL_ICD_VENDORS",
            none,
            &["no OpenCL driver is registered", "pocl-opencl-icd"],
        ),
        (
            "OCL_ICD_VENDORS",
            missing,
            &[
                "gone.icd",
                "will not load: libgone.so: cannot open",
                "reinstall",
            ],
        ),
        ("OCL_ICD_VENDORS", crlf, &["libfake.so\\r", "no CR"]),
        ("OCL_ICD_VENDORS", stranger, &["it is not an OpenCL driver"]),
    ];
    for (variable, folder, parts) in cases {
        for mut command in [doctor(&[]), kernels.verify(&[])] {
            let ran = command.on_fake(&[]).env(variable, folder.path()).fails();
            assert_has(&ran.text(), parts);
        }
    }
    let no_device = kernels
        .verify(&[])
        .on_fake(&[("FAKE_FAIL", "platforms")])
        .fails();
    assert_has(&no_device.stderr, &["none offers a device"]);

    // A program's own error names an unregistered driver without running it.
    let machine = tree(&[]);
    fs::copy(fake::library(), machine.path().join("libamdocl64.so")).unwrap();
    let mut verify = kernels.verify(&[]);
    verify.on_fake(&[("FAKE_CRASH", "platforms")]);
    let ran = verify
        .envs(["LD_LIBRARY_PATH", "OCL_ICD_VENDORS"].map(|name| (name, machine.path())))
        .fails();
    assert_has(
        &ran.stderr,
        &[
            "no OpenCL driver is registered",
            "AMD's driver",
            "amdocl64.icd",
        ],
    );
}

#[test]
fn an_unregistered_driver_is_found_and_both_remedies_work_with_both_loaders() {
    for (family, khronos) in [("ocl-icd", false), ("khronos", true)] {
        // The stand-in for `sudo` runs its command as it is.
        let machine = tree(&[("sudo", "#!/bin/sh\nexec \"$@\"\n")]);
        let (root, vendors) = (machine.path(), pocl_and(&[]));
        fs::set_permissions(root.join("sudo"), fs::Permissions::from_mode(0o755)).unwrap();
        let lib = root.join("it's lib");
        fs::create_dir(&lib).unwrap();
        fs::copy(fake::library(), lib.join("libnvidia-opencl.so.1")).unwrap();

        if khronos {
            // Intel ships Khronos's loader, which needs the libraries beside it.
            for entry in fs::read_dir(tool("intel/lib")).unwrap().map(Result::unwrap) {
                if !entry
                    .file_name()
                    .to_string_lossy()
                    .starts_with("libintelocl")
                {
                    symlink(entry.path(), lib.join(entry.file_name())).unwrap();
                }
            }
        }
        let doctor_after = |remedy: &str| {
            let mut shell = Command::new("sh");
            let script = format!("{{ {remedy}; }} >&2 && exec \"$0\" doctor --json");
            shell.args(["-c", &script]).arg(clforge().get_program());
            let path = format!("{}:{}", root.display(), env::var("PATH").unwrap());
            shell.on_fake(&[("PATH", &path), ("CLFORGE_CLANG", "none")]);
            shell
                .env("LD_LIBRARY_PATH", &lib)
                .env("OCL_ICD_VENDORS", vendors.path());

            shell.run().json()
        };
        let sees_the_gpu = |report: &Value| {
            devices(report)
                .iter()
                .any(|one| one["name"] == "Fake Device")
        };

        let before = doctor_after("true");
        assert_eq!(before["loader"]["family"], family);
        assert_eq!(
            before["other_loaders"].to_string().contains("ocl-icd"),
            khronos
        );
        assert!(!sees_the_gpu(&before) && devices(&before).len() == 1);
        let problem = &before["problems"][0];
        assert_has(
            &problem["message"].to_string(),
            &["NVIDIA's driver", "no `.icd` file"],
        );
        let remedy = problem["remedy"].as_str().unwrap();
        let commands: Vec<_> = remedy.split('`').skip(1).step_by(2).collect();
        let [register, export] = commands[..] else {
            panic!("expected two commands in {remedy}");
        };
        for (command, count) in [(export, 1), (register, 2)] {
            let after = doctor_after(command);
            assert!(
                sees_the_gpu(&after) && devices(&after).len() == count,
                "{command}: {after:#}"
            );
            assert!(!after["problems"].to_string().contains(".icd` file"));
        }
    }
}

#[test]
fn a_driver_that_crashes_or_hangs_is_named_and_does_not_hide_a_good_one() {
    let vendors = pocl_and(&[("fake.icd", fake::library().to_str().unwrap())]);
    for (variable, point, timeout, finding) in [
        ("FAKE_CRASH", "devices", "60", "SIGSEGV"),
        ("FAKE_HANG", "platforms", "4", "hung"),
    ] {
        let mut doctor = doctor(&["--json", "--timeout", timeout]);
        doctor
            .on_fake(&[(variable, point)])
            .env("OCL_ICD_VENDORS", vendors.path());
        let report = doctor.fails().json();
        assert_has(
            &report["problems"][0].to_string(),
            &["fake.icd", "stops every", finding],
        );
        assert_eq!(
            report["platforms"][0]["name"],
            "Portable Computing Language"
        );
        assert_eq!(devices(&report)[0]["trials"][0]["status"], "passed");
    }
}

#[test]
fn a_bad_device_is_an_error_only_if_it_is_the_default() {
    let vendors = pocl_and(&[("fake.icd", fake::library().to_str().unwrap())]);
    let vendors = ("OCL_ICD_VENDORS", vendors.path().to_str().unwrap());
    // The null driver is a GPU that computes nothing.
    let report = doctor(&["--json"]).on_fake(&[vendors]).fails().json();
    let finding = [
        "error",
        "`Fake Device` fails the test kernel",
        "element 0 is 0, not 7",
    ];
    assert_has(&report["problems"][0].to_string(), &finding);

    let report = doctor(&["--json"])
        .on_fake(&[vendors, ("FAKE_FAIL", "context")])
        .ok()
        .json();
    assert_has(
        &report["problems"][0].to_string(),
        &["warning", "`Fake Device` does not open"],
    );
    for device in devices(&report) {
        assert_eq!(device["default"], device["type"] == "cpu");
    }

    let ran = doctor(&[])
        .on_fake(&[("CLFORGE_DEVICE", "no such")])
        .fails();
    assert_has(
        &ran.stdout,
        &["no device is the default", "CLFORGE_DEVICE is set"],
    );
}

#[test]
fn a_feature_that_is_advertised_and_broken_is_caught() {
    let mut doctor = doctor(&["--json"]);
    // This turns the driver's doubles into floats behind its back.
    let report = doctor
        .on(Driver::Oclgrind)
        .env("OCLGRIND_BUILD_OPTIONS", "-Ddouble=float")
        .fails()
        .json();
    let problems = problems(&report);
    assert_eq!(problems.len(), 1, "{problems:#?}");
    assert_has(
        &problems[0].to_string(),
        &["advertises fp64, but fails", "element 1 is 0, not 2"],
    );
}

#[test]
fn variables_that_hide_or_disguise_devices_are_flagged() {
    let variables = [
        ("GPU_DOUBLE_PRECISION", "1"),
        ("CUDA_VISIBLE_DEVICES", ""),
        ("OPENCL_DYLIB_PATH", "/no/loader.so"),
    ];
    let report = doctor(&["--json"])
        .on(Driver::Pocl)
        .envs(variables)
        .ok()
        .json();
    let problems = report["problems"].to_string();
    assert_has(&problems, &variables.map(|(name, _)| name));
}

#[test]
fn a_variable_that_names_no_program_hides_no_other_tool() {
    let folder = tree(&[("ptxas", "not executable")]);
    let mut command = doctor(&[]);
    command.env("CLFORGE_PTXAS", folder.path().join("ptxas"));
    let ran = command.on(Driver::Pocl).ok();
    assert_has(&ran.stdout, &["which is not a program", "/spirv-val"]);
}
