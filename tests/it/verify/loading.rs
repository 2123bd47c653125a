//! The loading order against a driver that is updated, refuses things, or takes too much.

use super::fake::OnFake;
use super::{Kernels, SCALE, details, program};
use crate::support::{Run, assert_has};
use serde_json::Value;
use std::fs;

/// Verifies on the fake driver. Gives the one program's report, and what the driver was asked.
fn verify(kernels: &Kernels, variables: &[(&str, &str)]) -> (Value, String) {
    let log = kernels.path("log");
    fs::write(&log, "").unwrap();
    let mut verify = kernels.verify(&["--json"]);
    let report = verify.on_fake(variables).env("FAKE_LOG", &log).run().json();
    (
        program(&report, "scale").clone(),
        fs::read_to_string(log).unwrap(),
    )
}

fn with_fake_binary() -> Kernels {
    let kernels = Kernels::new(&[("scale.cl", SCALE)]);
    kernels.compile(&["--device", "0"]).on_fake(&[]).ok();
    kernels
}

#[test]
fn a_shipped_binary_is_not_offered_to_an_updated_driver() {
    let kernels = with_fake_binary();
    assert_eq!(verify(&kernels, &[]).0["loaded_from"], "binary");
    let (scale, asked) = verify(&kernels, &[("FAKE_DRIVER_VERSION", "1.1")]);
    assert_eq!(
        (&scale["ok"], &scale["loaded_from"]),
        (&true.into(), &"source".into())
    );
    assert_has(
        &scale["passed_over"].to_string(),
        &["made for driver `1.0`, and this is `1.1`"],
    );
    assert!(!asked.contains("binary"), "{asked}");
}

#[test]
fn a_cached_binary_is_not_offered_to_an_updated_or_reconfigured_driver() {
    let kernels = Kernels::packed(&[("scale.cl", SCALE)]);
    let folder = kernels.path("cache");
    let cache = ("CLFORGE_CACHE_DIR", folder.to_str().unwrap());
    assert_eq!(verify(&kernels, &[cache]).0["loaded_from"], "source");
    assert_eq!(verify(&kernels, &[cache]).0["loaded_from"], "cache");
    for change in [
        ("FAKE_DRIVER_VERSION", "1.1"),
        ("FAKE_EXTENSIONS", "cl_khr_fp16"),
    ] {
        let (scale, asked) = verify(&kernels, &[cache, change]);
        assert_eq!(scale["loaded_from"], "source");
        assert!(!asked.contains("binary"), "{asked}");
    }
}

#[test]
fn the_cache_does_not_hide_a_pack_that_no_longer_loads() {
    let kernels = Kernels::packed(&[("scale.cl", SCALE)]);
    let folder = kernels.path("cache");
    let cache = ("CLFORGE_CACHE_DIR", folder.to_str().unwrap());
    assert_eq!(verify(&kernels, &[cache]).0["ok"], true);
    let (scale, _) = verify(&kernels, &[cache, ("FAKE_FAIL", "build:source")]);
    assert_eq!(
        (&scale["ok"], &scale["loaded_from"]),
        (&false.into(), &"cache".into())
    );
    assert_has(
        &details(&scale, "artifacts", "failed"),
        &["the fake driver's log"],
    );
}

#[test]
fn a_refused_binary_gives_way_to_the_source_and_fails_the_verifier() {
    let kernels = with_fake_binary();
    for point in ["create:binary", "build:binary", "kernel:binary"] {
        let (scale, _) = verify(&kernels, &[("FAKE_FAIL", point), ("FAKE_CODE", "-9999")]);
        assert_eq!(
            (&scale["ok"], &scale["loaded_from"]),
            (&false.into(), &"source".into())
        );
        assert_has(
            &details(&scale, "artifacts", "failed"),
            &["binary", "-9999"],
        );
    }
}

#[test]
fn a_load_keeps_the_reason_that_a_binary_was_refused_for() {
    use clforge::{Kind, Programs, opencl3::context::Context};

    const PACK: &str = "CLFORGE_TEST_PACK";
    let Some(pack) = std::env::var_os(PACK) else {
        let kernels = with_fake_binary();
        let mut again = super::this_test();
        again.env(PACK, kernels.pack());
        let ran = again
            .on_fake(&[("FAKE_FAIL", "kernel:binary"), ("FAKE_CODE", "-9999")])
            .ok();
        return assert_has(&ran.stdout, &["1 passed"]);
    };
    let context = Context::from_device(&clforge::select_device().unwrap()).unwrap();
    let program = Programs::open(pack)
        .unwrap()
        .load("scale", &context)
        .unwrap();
    assert_eq!(program.report().loaded_from(), Kind::Source);
    let refused = &program.report().passed_over()[0];
    assert_eq!(
        (refused.kind(), refused.reason().code()),
        (Kind::Binary, Some(-9999))
    );
}

#[test]
fn spirv_is_offered_only_to_a_device_that_lists_its_version() {
    // A signed product has a decoration that is new in 1.4, so no tool writes an older version.
    let kernels = Kernels::new(&[("scale.cl", &SCALE.replace("float", "int"))]);
    kernels
        .compile(&["--emit", "spirv", "--spirv-version", "1.4"])
        .ok();
    let (scale, _) = verify(&kernels, &[("FAKE_IL", "SPIR-V_1.0 SPIR-V_1.4")]);
    assert_eq!(scale["loaded_from"], "spirv");
    for (il, reason) in [
        (
            "SPIR-V_1.0 SPIR-V_1.2",
            "SPIR-V 1.4, and the device takes up to 1.2",
        ),
        ("", "lists no IL"),
    ] {
        let (scale, asked) = verify(&kernels, &[("FAKE_IL", il)]);
        assert_has(&details(&scale, "artifacts", "failed"), &[reason]);
        assert!(!asked.contains(":il"), "{asked}");
    }
}
