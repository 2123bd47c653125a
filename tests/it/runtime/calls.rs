//! The arguments of typed calls and of calls by name.

use super::rig::{Rig, answering, assert_fails, pack};
use crate::support::Driver::{Intel, Pocl, Rusticl};
use crate::support::{Project, Run, assert_has, on_drivers};
use clforge::types::{Float3, Float4};
use clforge::{LoadOptions, arg::Any};
use std::process::Command;

#[test]
fn typed_calls_take_every_sort_of_memory_and_allocate_nothing() {
    let project = Project::new("typed-calls");
    project.file("kernels/memory.cl", include_str!("typed/memory.cl"));
    project.file("src/main.rs", include_str!("typed/main.rs"));
    let executable = project.build();
    for driver in [Pocl, Intel] {
        let ran = Command::new(&executable).on(driver).ok();
        assert_has(&ran.stdout, &["0 allocations in 100 launches"]);
    }
}

#[test]
fn a_call_by_name_is_checked_against_the_interface() {
    const SOURCE: &str = "
        typedef struct { int a, b; } pair;
        kernel void scalar(float a) {}
        kernel void vector(float4 a) {}
        kernel void record(pair a) {}
        kernel void fours(global float4 *a) {}
        kernel void threes(constant float3 *a) {}
        kernel void anything(global void *a) {}
        kernel void shared(local float *a) {}";
    on_drivers(&[Pocl], |_| {
        let rig = Rig::new();
        let program = pack(&[("a.cl", SOURCE)], &[])
            .load("a", &rig.context)
            .unwrap();
        let (floats, ints) = (rig.buffer(&[0.0_f32]), rig.buffer(&[0]));
        let (fours, threes) = (
            rig.buffer(&[[0.0_f32; 4]]),
            rig.buffer(&[Float3::default()]),
        );
        let four = Float4::default();
        let pointers = ["fours", "threes", "anything"];
        let cases: [(Any<'_>, &[&str]); 14] = [
            (Any::value(&1.0_f32), &["scalar"]),
            (Any::value(&1.0_f64), &[]),
            (Any::value(&1_i32), &[]),
            (Any::value(&four), &["vector"]),
            (Any::value(&[0_u32; 4]), &[]),
            (Any::bytes(&[0; 8]), &["record"]),
            (Any::buffer(&floats), &["fours", "anything"]),
            (Any::buffer(&fours), &pointers),
            (Any::buffer(&threes), &pointers),
            (Any::buffer(&ints), &["anything"]),
            (Any::cast(&ints), &pointers),
            (Any::null(), &pointers),
            (Any::local::<f32>(4), &["shared"]),
            (Any::local::<i32>(4), &[]),
        ];
        let kernels = program.interface().kernels.clone();
        for (arg, expected) in cases {
            let names = kernels.iter().map(|kernel| kernel.name.as_str());
            let taking: Vec<_> = names
                .filter(|name| program.call(name, [arg]).is_ok())
                .collect();
            assert_eq!(taking, expected, "{arg:?}");
        }
        let parts = [
            "argument 0 (`a`) of kernel `fours`",
            "float4",
            "a buffer of `i32`",
        ];
        assert_fails(program.call("fours", [Any::buffer(&ints)]), &parts);
        assert_fails(program.call("fives", []), &["no kernel `fives`", "fours"]);
    });
}

#[test]
fn an_optional_kernel_is_absent_with_its_reason() {
    const ALONE: &str = "
        #ifdef cl_khr_fp64
        #pragma OPENCL EXTENSION cl_khr_fp64 : enable
        kernel void precise(global double *out) { *out = 0.1; }
        #endif";
    on_drivers(&[Pocl, Rusticl], |driver| {
        let rig = Rig::new();
        let both = answering("1") + ALONE;
        let programs = pack(&[("alone.cl", ALONE), ("both.cl", &both)], &[]);
        let loaded = programs
            .load_all(&rig.context, &LoadOptions::new())
            .unwrap();
        assert_eq!(rig.answer(&loaded[1]), 1);
        for program in loaded {
            assert_eq!(program.has_kernel("precise"), driver == Pocl);
            let out = rig.buffer(&[0.0_f64]);
            let launch = program.call("precise", [Any::buffer(&out)]).unwrap();
            // SAFETY: the kernel writes one element.
            let result = unsafe { launch.global(1).enqueue(&rig.queue) }.map(|()| rig.read(&out));
            match driver {
                Pocl => assert_eq!(result.unwrap(), [0.1]),
                _ => drop(assert_fails(result, &["kernel `precise`", "cl_khr_fp64"])),
            }
        }
    });
}
