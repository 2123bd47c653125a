//! `clforge verify` on a driver that crashes, hangs, chatters or lies.

use super::fake::{self, OnFake};
use super::{Kernels, SCALE, details, program};
use crate::support::{Run, assert_has, tool, tree, write};
use std::fs;

/// A folder that registers the fake driver and a real one.
fn beside_pocl() -> tempfile::TempDir {
    let pocl = fs::read_to_string(tool("vendors/pocl/pocl.icd")).unwrap();
    tree(&[
        ("pocl.icd", &pocl),
        ("fake.icd", fake::library().to_str().unwrap()),
    ])
}

fn three_programs() -> Kernels {
    let [a, b, c] = ["first", "second", "third"].map(|name| SCALE.replace("scale", name));
    Kernels::packed(&[("a.cl", &a), ("b.cl", &b), ("c.cl", &c)])
}

#[test]
fn a_crash_or_a_hang_blames_one_program_and_the_others_are_still_checked() {
    let kernels = three_programs();
    for (variable, finding) in [("FAKE_CRASH", "SIGSEGV"), ("FAKE_HANG", "hung")] {
        let mut verify = kernels.verify(&["--json", "--timeout", "2"]);
        let report = verify.on_fake(&[(variable, "build@second")]).fails().json();
        let failed = details(program(&report, "b"), "artifacts", "failed");
        assert_has(&failed, &["while loading it", finding]);
        let verdicts = ["a", "b", "c"].map(|name| program(&report, name)["ok"] == true);
        assert_eq!(verdicts, [true, false, true]);
    }
}

#[test]
fn a_crash_keeps_what_was_found_before_it_and_the_drivers_last_words() {
    let source = "struct s { int a; }; kernel void k(global struct s *p) {}";
    let kernels = Kernels::packed(&[("s.cl", source)]);
    let variables = [
        ("FAKE_CRASH", "launch"),
        ("FAKE_ARGS", "3"),
        ("FAKE_NOISE", "oh dear"),
    ];
    let report = kernels
        .verify(&["--json"])
        .on_fake(&variables)
        .fails()
        .json();
    let s = program(&report, "s");
    assert_eq!(s["loaded_from"], "source");
    let count = "kernel `k` takes 3 arguments, and its binding passes 1";
    assert_has(&details(s, "kernels", "failed"), &[count]);
    assert_has(
        &details(s, "layouts", "failed"),
        &["measuring its structs", "crashed", "oh dear"],
    );
}

#[test]
fn a_driver_that_always_hangs_is_given_up_on() {
    let kernels = three_programs();
    let ran = kernels
        .verify(&["--timeout", "1"])
        .on_fake(&[("FAKE_HANG", "build")])
        .fails();
    assert_has(
        &ran.stdout,
        &["`a`, `b`: while loading it", "hung 2 times", "NOT verified"],
    );
    let ran = kernels
        .verify(&["--timeout", "1"])
        .on_fake(&[("FAKE_HANG", "devices")])
        .fails();
    assert_has(
        &ran.stderr,
        &["cannot list the devices", "hung", "clforge doctor"],
    );
}

#[test]
fn a_device_that_will_not_open_fails_without_hiding_another() {
    let vendors = beside_pocl();
    let kernels = Kernels::packed(&[("scale.cl", SCALE)]);
    for (variable, finding) in [
        ("FAKE_CRASH", "crashed"),
        ("FAKE_FAIL", "CL_OUT_OF_RESOURCES"),
    ] {
        let variables = [
            (variable, "context"),
            ("OCL_ICD_VENDORS", vendors.path().to_str().unwrap()),
        ];
        let report = kernels
            .verify(&["--json"])
            .on_fake(&variables)
            .fails()
            .json();
        let devices = report["devices"].as_array().unwrap();
        assert_eq!(devices.len(), 2);
        for device in devices {
            let is_fake = device["name"] == "Fake Device";
            assert_eq!(device["programs"][0]["ok"], !is_fake);
            assert_eq!(device["error"].to_string().contains(finding), is_fake);
        }
        kernels
            .verify(&["--device", "portable:0"])
            .on_fake(&variables)
            .ok();
    }
}

#[test]
fn what_a_driver_prints_is_called_or_does_at_exit_cannot_change_the_result() {
    let name = "a\"}\n\x1b[2Jverified: \\ é";
    let variables = [
        ("FAKE_NOISE", "\"Done\" {\"ok\": false}"),
        ("FAKE_CRASH", "exit"),
        ("FAKE_NAME", name),
    ];
    let kernels = three_programs();
    let ran = kernels.verify(&["--json"]).on_fake(&variables).ok();
    assert_eq!(ran.json()["devices"][0]["name"], name);
    assert_eq!(ran.stderr, "");
    let ran = kernels.verify(&[]).on_fake(&variables).ok();
    assert_has(
        &ran.stdout,
        &["a\"}\\n\\u{1b}[2Jverified: \\ é (Fake Platform)\n"],
    );
}

#[test]
fn every_load_is_timed_before_any_check_and_the_source_is_built_twice_at_most() {
    let kernels = three_programs();
    let log = kernels.path("log");
    kernels
        .verify(&[])
        .on_fake(&[("FAKE_LOG", log.to_str().unwrap())])
        .ok();
    let log = fs::read_to_string(log).unwrap();
    let created: Vec<_> = log
        .lines()
        .filter_map(|line| line.strip_prefix("kernel:source:"))
        .filter(|name| !name.starts_with("clforge_"))
        .collect();
    assert_eq!(created, ["first", "second", "third"].repeat(2));
    assert_eq!(log.matches("build:").count(), 6);
}

#[test]
fn a_pack_with_any_byte_changed_never_passes() {
    let kernels = Kernels::new(&[("scale.cl", SCALE)]);
    kernels.compile(&["--device", "0"]).on_fake(&[]).ok();
    kernels.verify(&[]).on_fake(&[]).ok();
    let whole = fs::read(kernels.pack()).unwrap();
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..60 {
        let (mut bytes, place) = (whole.clone(), random.usize(..whole.len()));
        bytes[place] ^= random.u8(1..);
        write(kernels.pack(), bytes);
        let ran = kernels.verify(&["--json"]).on_fake(&[]).run();
        assert_eq!(
            (ran.code, &ran.json()["ok"]),
            (Some(1), &false.into()),
            "byte {place}"
        );
    }
}

#[test]
fn a_driver_that_cannot_even_be_listed_is_a_finding_beside_the_others() {
    let vendors = beside_pocl();
    let kernels = Kernels::packed(&[("scale.cl", SCALE)]);
    let variables = [
        ("FAKE_CRASH", "devices"),
        ("OCL_ICD_VENDORS", vendors.path().to_str().unwrap()),
    ];
    let report = kernels
        .verify(&["--json"])
        .on_fake(&variables)
        .fails()
        .json();
    let [fake, pocl] = &report["devices"].as_array().unwrap()[..] else {
        panic!("{report:#}");
    };
    assert_has(
        &fake.to_string(),
        &["libfake.so", "listing its devices", "SIGSEGV"],
    );
    assert_eq!((&fake["ok"], &pocl["ok"]), (&false.into(), &true.into()));
}
