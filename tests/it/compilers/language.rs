//! The version of OpenCL C that a driver is asked for.

use super::Compiler;
use crate::runtime::rig::{Rig, assert_fails, pack};
use crate::support::{Driver, in_copies, on_drivers};

/// From 2.0 on, `p` is a generic pointer, which does not convert to a private one.
const ONLY_1_2: &str = "int load(private int *p) { return *p; }\nint pass(int *p) { return load(p); }\n\
    kernel void answer(global int *out) { int x = 12; *out = pass(&x); }";
const ONLY_LATER: &str =
    "kernel void answer(global int *out) { *out = 30 + get_global_linear_id(); }";
const WITH_A_VARIABLE: &str = "global int total = 18;\n\
    kernel void answer(global int *out) { total += 2; *out = total; }";

fn answer(source: &str, args: &[&str]) -> clforge::Result<i32> {
    let rig = Rig::new();
    Ok(rig.answer(&pack(&[("a.cl", source)], args).load("a", &rig.context)?))
}

fn either_loads_unless_a_version_is_set() {
    assert_eq!(answer(ONLY_1_2, &[]).unwrap(), 12);
    assert_eq!(answer(ONLY_1_2, &["--std", "1.2"]).unwrap(), 12);
    assert_eq!(answer(ONLY_LATER, &[]).unwrap(), 30);
    assert_fails(
        answer(ONLY_LATER, &["--std", "1.2"]),
        &["get_global_linear_id"],
    );
    assert_eq!(answer(WITH_A_VARIABLE, &["--std", "2.0"]).unwrap(), 20);
}

#[test]
fn with_no_version_code_loads_as_1_2_or_as_the_drivers_default() {
    on_drivers(&[Driver::Pocl], |_| either_loads_unless_a_version_is_set());
}

#[test]
#[ignore = "needs PoCL 7"]
fn so_it_does_on_a_driver_that_has_3_0_and_not_2_0() {
    on_drivers(&[Driver::Pocl7], |_| either_loads_unless_a_version_is_set());
}

#[test]
#[ignore = "needs NVIDIA's compiler"]
fn nvidia_builds_code_that_is_valid_only_as_1_2() {
    in_copies(&[Compiler::Nvidia], Compiler::start, |_| {
        let (rig, programs) = (Rig::new(), pack(&[("a.cl", ONLY_1_2)], &[]));
        programs.load("a", &rig.context).unwrap();
    });
}

#[test]
fn a_2_0_program_loads_on_a_3_0_device_that_has_what_it_uses() {
    on_drivers(&[Driver::Rusticl], |_| {
        assert_eq!(answer(ONLY_LATER, &["--std", "2.0"]).unwrap(), 30);
    });
}

#[test]
fn a_2_0_program_requires_the_features_that_it_uses() {
    let needs = |source| {
        let programs = pack(&[("a.cl", source)], &["--std", "2.0"]);
        programs.interface("a").unwrap().requirements.extensions
    };
    assert!(needs(ONLY_LATER).is_empty());
    assert_eq!(
        needs(WITH_A_VARIABLE),
        ["__opencl_c_program_scope_global_variables"]
    );
    let collective = "kernel void k(global int *p) { *p = work_group_reduce_add(1); }";
    assert_eq!(
        needs(collective),
        ["__opencl_c_work_group_collective_functions"]
    );
}

#[test]
fn a_mistake_is_shown_once_whatever_versions_were_tried() {
    on_drivers(&[Driver::Pocl, Driver::Intel], |_| {
        let error = answer(
            "kernel void answer(global int *out) { *out = nothing; }",
            &[],
        );
        let text = error.unwrap_err().to_string();
        assert_eq!(text.matches("undeclared identifier").count(), 1, "{text}");
    });
}
