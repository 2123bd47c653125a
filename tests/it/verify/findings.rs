//! What the verifier says on real drivers, of good packs and of bad ones.

use super::{Kernels, SCALE, details, program};
use crate::support::{Driver, Run, assert_has, clforge, on_drivers, write};
use clforge::verify::{Status, Subject, Verifier};
use clforge::{ErrorKind, Kind, LoadOptions, Programs};
use std::fs;

/// Every sort of argument and member, an optional kernel, and a macro that hides a member.
const SHAPES: &str = "
typedef float real;
typedef struct { float3 at; char tag; } point;
struct light {
    point points[2];
    union { int whole; short halves[2]; };
    struct { uchar low; long high; } ranges[2];
    ushort last;
};
struct __attribute__((packed)) tight { char c; int i; };
enum mode { OFF, ON };

kernel void shade(global const struct light *lights, constant struct tight *tight,
                  local unsigned int *scratch, point p, real gain, uchar4 colour, enum mode mode,
                  global void *any, global float4 *out) {
    out[0].x = lights->last + tight->i + p.tag + gain + colour.x + mode;
}
__attribute__((reqd_work_group_size(4, 2, 1)))
kernel void copy(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
    write_imagef(to, (int2)(0), read_imagef(from, sampler, (int2)(0)));
}
#ifdef cl_khr_fp64
typedef struct { double sum; int count; } total;
kernel void add(global total *t) { t->sum += t->count; }
#endif
#define last 0
";

fn passes_every_check(driver: Driver) {
    let kernels = Kernels::packed(&[("shapes.cl", SHAPES), ("scale.cl", SCALE)]);
    let report = kernels.verify(&["--json"]).on(driver).ok().json();
    let shapes = program(&report, "shapes");
    assert_eq!((&report["ok"], &shapes["ok"]), (&true.into(), &true.into()));
    assert_eq!(shapes["loaded_from"], "source");
    assert!(shapes["load_ms"].as_f64().unwrap() > 0.0);
    let (structs, arguments) = if driver == Driver::Rusticl {
        assert_has(
            &shapes["passed_over"].to_string(),
            &["`add`", "cl_khr_fp64"],
        );
        assert_has(&details(shapes, "layouts", "unchecked"), &["`total`"]);
        ("3 structs", "12 arguments")
    } else {
        assert_eq!(report["unchecked"], 0, "{report:#}");
        ("4 structs", "13 arguments")
    };
    assert_has(&details(shapes, "layouts", "passed"), &[structs]);
    assert_has(&details(shapes, "arguments", "passed"), &[arguments]);
}

#[test]
fn a_good_pack_passes_on_every_driver() {
    for driver in [
        Driver::Pocl,
        Driver::Intel,
        Driver::Rusticl,
        Driver::Oclgrind,
    ] {
        println!("on {driver:?}");
        passes_every_check(driver);
    }
}

#[test]
#[ignore = "needs PoCL 7"]
fn a_good_pack_passes_on_pocl_7() {
    passes_every_check(Driver::Pocl7);
}

#[test]
fn names_that_the_driver_changes_are_still_compared() {
    let kernels = Kernels::packed(&[(
        "sim.cl",
        "struct s { int length; }; kernel void step(global struct s *a, int min) { a->length = min; }",
    )]);
    let report = kernels
        .verify(&["--json", "--strict"])
        .on(Driver::Pocl)
        .ok()
        .json();
    assert_has(
        &details(program(&report, "sim"), "arguments", "passed"),
        &["2 arguments"],
    );
}

#[test]
fn another_drivers_binary_is_passed_over_but_cannot_stand_alone() {
    let kernels = Kernels::packed(&[("scale.cl", SCALE)]);
    kernels.add_binaries(Driver::Pocl);
    kernels.add_binaries(Driver::Intel);
    for driver in [Driver::Pocl, Driver::Intel] {
        let report = kernels.verify(&["--json"]).on(driver).ok().json();
        let scale = program(&report, "scale");
        assert_eq!(scale["loaded_from"], "binary");
        assert_has(
            &details(scale, "artifacts", "passed"),
            &["source", "binary"],
        );
        assert_has(&scale["passed_over"].to_string(), &["made for platform"]);
    }

    kernels
        .compile(&["--emit", "binary", "--device", "0"])
        .on(Driver::Pocl)
        .ok();
    let ran = kernels.verify(&[]).on(Driver::Intel).fails();
    let finding = [
        "none of its artifacts is for this device",
        "Portable Computing Language",
    ];
    assert_has(&ran.stdout, &finding);
    assert_has(&ran.stdout, &["FAILED: `scale`", "NOT verified"]);
}

#[test]
fn a_check_that_cannot_be_made_is_counted_apart_and_fails_only_when_strict() {
    let kernels = Kernels::new(&[("shapes.cl", SHAPES)]);
    kernels.compile(&["--emit", "spirv"]).ok();
    let report = kernels.verify(&["--json"]).on(Driver::Intel).ok().json();
    let shapes = program(&report, "shapes");
    assert_eq!(shapes["loaded_from"], "spirv");
    for subject in ["arguments", "layouts"] {
        assert_has(&details(shapes, subject, "unchecked"), &["no source"]);
    }
    assert_eq!(
        (&report["passed"], &report["unchecked"]),
        (&3.into(), &2.into())
    );
    let strict = kernels.verify(&["--strict"]).on(Driver::Intel).fails();
    assert_has(
        &strict.stdout,
        &["unchecked", "2 could not be made", "--strict"],
    );
}

#[test]
fn damage_is_found_even_in_an_artifact_that_no_load_would_touch() {
    let kernels = Kernels::new(&[
        ("scale.cl", SCALE),
        ("other.cl", &SCALE.replace("scale", "b")),
    ]);
    kernels.compile(&["--emit", "source,spirv"]).ok();
    let whole = fs::read(kernels.pack()).unwrap();
    let mut bytes = whole.clone();
    // A program's module follows its source.
    let source = (bytes.windows(SCALE.len()))
        .rposition(|text| text == SCALE.as_bytes())
        .unwrap();
    bytes[source + SCALE.len() + 40] ^= 1;
    write(kernels.pack(), bytes);
    let report = kernels.verify(&["--json"]).on(Driver::Pocl).fails().json();
    let scale = program(&report, "scale");
    assert_eq!(
        (&scale["ok"], &scale["loaded_from"]),
        (&false.into(), &"source".into())
    );
    assert_has(
        &details(scale, "artifacts", "failed"),
        &["spirv", "damaged"],
    );
    assert_eq!(program(&report, "other")["ok"], true);

    write(kernels.pack(), &whole[..whole.len() - 1]);
    let ran = kernels.verify(&["--json"]).on(Driver::Pocl).fails();
    assert_has(&ran.stderr, &["damaged", "k.clpack"]);
    assert_eq!(
        (&ran.json()["ok"], &ran.json()["devices"]),
        (&false.into(), &serde_json::json!([]))
    );
}

#[test]
fn a_changed_signature_names_the_argument() {
    let source = "kernel void fill(global NUMBER *out, int n) { out[0] = n; }";
    let kernels = Kernels::new(&[("fill.cl", source)]);
    kernels.compile(&["--runtime-define", "NUMBER=float"]).ok();
    kernels.verify(&[]).on(Driver::Pocl).ok();
    let report = kernels
        .verify(&["--json", "-D", "NUMBER=int"])
        .on(Driver::Pocl)
        .fails()
        .json();
    let fill = program(&report, "fill");
    assert_has(
        &details(fill, "artifacts", "failed"),
        &["does not match its bindings", "fill"],
    );
    let finding = [
        "argument 0 of `fill` is `global int* out` on the device",
        "global float *",
    ];
    assert_has(&details(fill, "arguments", "failed"), &finding);

    let typo = kernels
        .verify(&["-D", "NUMBR=int"])
        .on(Driver::Pocl)
        .fails();
    assert_has(&typo.stderr, &["`NUMBR` is not a run-time define"]);
}

#[test]
fn a_binary_of_other_code_is_caught_though_it_loads() {
    let other =
        "kernel void scale(global int *y, double a) {} kernel void clear(global int *y, int n) {}";
    let stale = Kernels::new(&[("k.cl", other)]);
    let args = ["--device", "0", "--option=-cl-kernel-arg-info"];
    stale.compile(&args).on(Driver::Pocl).ok();
    stale
        .clforge(&["inspect", "k.clpack"], &["--extract", "out"])
        .ok();
    let binary = stale.path("out/k.bin");

    let compiler = format!("command = [\"cp\", {binary:?}, \"{{output}}\"]\ndevice = \"*\"\n");
    let source = format!("{SCALE} kernel void clear(global int *y) {{}}");
    let kernels = Kernels::new(&[("k.cl", &source), ("copy.toml", &compiler)]);
    kernels
        .compile(&["--compiler", "copy.toml", "--option=-cl-kernel-arg-info"])
        .ok();
    let report = kernels.verify(&["--json"]).on(Driver::Pocl).fails().json();
    let findings = [
        "`clear` takes 2 arguments, and its binding passes 1",
        "`scale` refuses 4 bytes for `a`",
    ];
    assert_has(
        &details(program(&report, "k"), "kernels", "failed"),
        &findings,
    );
    assert_has(
        &details(program(&report, "k"), "arguments", "failed"),
        &["`global int* y` on the device"],
    );
}

#[test]
fn a_changed_struct_is_measured_on_the_device() {
    let source = "
        #ifdef cl_khr_fp64
        typedef long fixed;
        #else
        typedef int fixed;
        #endif
        typedef struct { fixed mass; int id; } body;
        kernel void tag(global body *b) { b->id = 1; }";
    let kernels = Kernels::packed(&[("bodies.cl", source)]);
    kernels.verify(&["--strict"]).on(Driver::Pocl).ok();
    let report = kernels
        .verify(&["--json"])
        .on(Driver::Rusticl)
        .fails()
        .json();
    assert_has(
        &details(program(&report, "bodies"), "layouts", "failed"),
        &[
            "the size of `body` is 8 on the device and 16 in Rust",
            "the offset of `body.id` is 4 on the device and 8 in Rust",
        ],
    );
}

#[test]
fn a_missing_feature_is_named() {
    let kernels = Kernels::packed(&[
        ("precise.cl", &SCALE.replace("float", "double")),
        (
            "huge.cl",
            &format!("__attribute__((reqd_work_group_size(1024, 1024, 1))) {SCALE}"),
        ),
        (
            "wide.cl",
            "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
             kernel void count(global long *n) { atom_inc(n); }",
        ),
    ]);
    let report = kernels
        .verify(&["--json"])
        .on(Driver::Rusticl)
        .fails()
        .json();
    for (name, need) in [
        ("precise", "cl_khr_fp64"),
        ("huge", "work-group size of 1048576"),
        ("wide", "cl_khr_int64_base_atomics"),
    ] {
        assert_has(
            &details(program(&report, name), "requirements", "failed"),
            &[need],
        );
    }
}

#[test]
fn the_library_call_reports_and_fails_like_the_command() {
    on_drivers(&[Driver::Pocl], |_| {
        let source = "typedef struct { int a[LENGTH]; } row;
                      kernel void clear(global row *r) { r->a[0] = 0; }";
        let kernels = Kernels::new(&[("rows.cl", source)]);
        kernels.compile(&["--runtime-define", "LENGTH=2"]).ok();
        let programs = Programs::open(kernels.pack()).unwrap();
        let report = Verifier::new(&programs).run().unwrap();
        let rows = &report.devices[0].programs[0];
        assert_eq!(rows.loaded.unwrap().0, Kind::Source);
        assert_eq!(rows.status(Subject::Layouts), Some(Status::Passed));
        assert!(!report.to_string().contains('\x1b'));
        report.into_result().unwrap();

        let longer = Verifier::new(&programs).options(LoadOptions::new().define("LENGTH", 3));
        let report = longer
            .device(clforge::select_device().unwrap())
            .run()
            .unwrap();
        let error = report.into_result().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Verify);
        assert_has(
            &error.to_string(),
            &["the size of `row` is 12 on the device and 8 in Rust"],
        );
    });
}

#[test]
fn wrong_usage_and_a_device_that_is_not_there_are_told_apart() {
    for args in [
        &["--oclgrind"][..],
        &["a", "--", "true"],
        &["a", "--timeout", "0"],
    ] {
        assert_eq!(
            clforge().arg("verify").args(args).run().code,
            Some(2),
            "{args:?}"
        );
    }
    let kernels = Kernels::packed(&[("scale.cl", SCALE)]);
    let ran = kernels
        .verify(&["--device", "no such"])
        .on(Driver::Pocl)
        .run();
    assert_eq!(ran.code, Some(1));
    assert_has(
        &ran.stderr,
        &["no OpenCL device matches", "Portable Computing Language"],
    );
}

#[test]
fn a_requirement_that_is_only_apparent_fails_nothing() {
    let kernels = Kernels::new(&[
        (
            "stored.cl",
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
             #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
             kernel void widen(global float *y, global half *x) { *y = vload_half(0, x); }",
        ),
        (
            "tiled.cl",
            "kernel void swap(global int *y) { local int tile[TILE]; tile[*y] = 1; *y = *tile; }",
        ),
    ]);
    kernels
        .compile(&["--runtime-define", "TILE=100000000"])
        .ok();
    let mut verify = kernels.verify(&["--json", "-D", "TILE=4"]);
    let report = verify.on(Driver::Rusticl).ok().json();
    assert_has(
        &details(program(&report, "stored"), "requirements", "unchecked"),
        &["cl_khr_fp16", "cl_khr_int64_base_atomics", "yet it builds"],
    );
}

#[test]
fn a_driver_that_misreads_a_value_fails_the_verifier() {
    let source = "typedef struct __attribute__((packed)) { uchar tag; uint count; } tight;
        typedef struct { char a; float3 b; union { short c[9]; long d; }; } loose;
        kernel void packed(global uint *out, tight t) { *out = t.count; }
        kernel void others(global uint *out, loose l, char2 c) {}
        kernel void numbers(uchar a, long4 b, float c) {}";
    let kernels = Kernels::packed(&[("a.cl", source)]);
    let report = kernels
        .verify(&["--json"])
        .on(Driver::Rusticl)
        .fails()
        .json();
    let failed = details(program(&report, "a"), "layouts", "failed");
    assert_has(&failed, &["`tight.count` is misread when passed by value"]);
    assert_eq!(failed.lines().count(), 1);
    for driver in [Driver::Pocl, Driver::Intel, Driver::Oclgrind] {
        let report = kernels.verify(&["--json"]).on(driver).ok().json();
        assert_has(
            &details(program(&report, "a"), "layouts", "passed"),
            &["through 3 signatures"],
        );
    }
}

#[test]
fn the_command_checks_only_the_devices_that_the_variable_allows() {
    let kernels = Kernels::packed(&[("a.cl", super::SCALE)]);
    let verify = |value| {
        kernels
            .verify(&[])
            .on(Driver::Pocl)
            .env("CLFORGE_DEVICE", value)
            .run()
    };
    assert_has(
        &verify("nonsense").stderr,
        &["no OpenCL device matches `nonsense`"],
    );
    assert_eq!(
        (verify("nonsense").code, verify("pocl:").code),
        (Some(1), Some(0))
    );
}
