//! Code that depends on the device, on parameters or on options.

use super::{assert_has, clang::clang, clean, messages, request, translate};
use crate::front::Request;
use crate::interface::{Parameter, Program, Requirements};

const REAL: &str = "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif\n";

fn with_tile(mut request: Request) -> Request {
    request.runtime_defines.push(Parameter {
        name: "TILE".into(),
        sample: "4".into(),
        ..Parameter::default()
    });
    request
}

fn read(text: &str) -> Program {
    clean(&with_tile(request(text))).0
}

#[test]
fn only_what_every_device_compiles_is_required() {
    let needs = |text: &str| read(text).requirements;
    assert!(needs("kernel void k(global float *y) { double2 x; }").fp64);
    assert!(needs(&format!("{REAL}kernel void k(global real *y) {{}}")).fp64);
    assert!(needs("kernel void k(image2d_t i) {}").images);
    let half = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_x : enable\nhalf4 f();";
    assert!(needs(half).fp16);
    assert_eq!(needs(half).extensions, ["cl_x"]);
    for text in [
        &format!("{REAL}kernel void k(global float *y) {{ real x; }}"),
        "#ifndef cl_khr_fp64\n#define double float\n#endif\nkernel void k() { double x; }",
        "#ifdef cl_khr_fp64\n#define WIDE\n#endif\n#ifdef WIDE\ndouble f();\n#endif\n",
        "#if TILE > 2\ndouble f();\n#endif\n",
        "#ifdef cl_x\n#pragma OPENCL EXTENSION cl_x : enable\n#endif\n",
        "kernel void k(global half *storage) {}",
    ] {
        assert_eq!(needs(text), Requirements::default(), "{text}");
    }
}

#[test]
fn a_kernel_that_a_device_may_lack_has_a_condition() {
    let condition = |before: &str, after: &str| {
        read(&format!("{before}\nkernel void k() {{}}\n{after}\n"))
            .kernels
            .remove(0)
            .condition
    };
    for (before, expected) in [
        ("#ifdef cl_khr_fp64", Some("defined(cl_khr_fp64)")),
        (
            "#if __OPENCL_VERSION__ >= 200\n#else",
            Some("!(__OPENCL_VERSION__ >= 200)"),
        ),
        (
            "#ifdef __NV__\n#elif TILE > 2 || 0",
            Some("!defined(__NV__) && (TILE > 2 || 0)"),
        ),
        (
            "#ifndef cl_khr_fp64\n#define NARROW\n#endif\n#ifndef NARROW",
            Some("!defined(NARROW)"),
        ),
        ("#ifdef __OPENCL_VERSION__", None),
        ("#ifndef __cplusplus", None),
        ("#if 1 || defined(__NV__)", None),
        ("#ifndef __DEFINED_AT_THE_END_H__", None),
        ("#ifndef __GUARD_H__\n#define __GUARD_H__", None),
    ] {
        assert_eq!(condition(before, "#endif").as_deref(), expected, "{before}");
    }
    let made = "#ifdef cl_khr_fp64\n#define MAKE(n) kernel void n(global double *y) {}\n#else\n#define MAKE(n)\n#endif\nMAKE(k)";
    let program = read(made);
    assert_eq!(
        program.kernels[0].condition.as_deref(),
        Some("defined(cl_khr_fp64)")
    );
    assert!(program.kernels[0].requirements.fp64 && !program.requirements.fp64);
}

#[test]
fn extensions_beyond_the_profile_add_kernels_but_change_none() {
    let extra = "#ifdef cl_khr_fp16\nkernel void h(global half *y) {}\n#endif\n";
    let program = read(&format!("kernel void k(global float *y) {{}}\n{extra}"));
    assert!(program.kernels[1].requirements.fp16 && !program.requirements.fp16);

    let narrow = "#ifdef cl_khr_fp16\n#define T half\n#else\n#define T float\n#endif\n\
        struct s { T a; int b; };\nkernel void k(struct s y) {}\n";
    assert!(!read(narrow).requirements.fp16);
    let unit = translate(&request(&format!("{narrow}{extra}")));
    assert_eq!(unit.interface.kernels.len(), 1);
    assert_has(
        &messages(&unit),
        &["warning: the kernel `h` of `main.cl` gets no binding"],
    );

    let demanding = read("#ifndef cl_khr_subgroups\n#error needed\n#endif\nkernel void k() {}");
    assert_eq!(demanding.requirements.extensions, ["cl_khr_subgroups"]);
}

#[test]
fn device_macros_are_those_that_some_device_would_test() {
    let text = "#ifndef cl_khr_fp64\n#ifdef cl_amd_fp64\n#endif\n#endif\n#ifdef MINE\n#endif\n\
        #if 0\n#ifdef __NEVER__\n#endif\n#endif\nint v = __OPENCL_VERSION__;\n#define UNUSED __IMAGE_SUPPORT__\n";
    assert_eq!(
        read(text).device_macros,
        ["__OPENCL_VERSION__", "cl_amd_fp64", "cl_khr_fp64"]
    );
}

#[test]
fn numbers_that_can_differ_are_not_exported() {
    let program = read(&format!(
        "{REAL}#define SURE 1\n#define BY_PARAMETER (TILE * 2)\n#define BY_TYPE sizeof(real)\n\
         #define BY_WIDTH sizeof(size_t)\n#define BY_COMPILER CLK_FILTER_LINEAR\n\
         #define BY_BRANCH 1\n#ifdef __NV__\n#undef BY_BRANCH\n#define BY_BRANCH 2\n#endif\n\
         #ifndef BY_OPTION\n#define BY_OPTION 3\n#endif\n\
         struct s {{ int a;\n#ifdef __NV__\nint b;\n#endif\n}};\n#define BY_MEMBER sizeof(struct s)\n\
         enum {{ FIRST,\n#ifdef __NV__\nEXTRA,\n#endif\nSHIFTED, PINNED = 7, TILES = TILE, AFTER }};\n"
    ));
    let names: Vec<_> = program
        .constants
        .iter()
        .map(|constant| &constant.name)
        .collect();
    assert_eq!(names, ["FIRST", "PINNED", "SURE"]);
}

#[test]
fn a_work_group_size_and_local_memory_are_fixed_only_if_they_cannot_differ() {
    let kernel = |size: &str| {
        let text = format!(
            "kernel __attribute__((reqd_work_group_size({size}, 2, 1))) void k(local int *given) {{\
             local float3 a[{size}], *p; {{ int x; }} volatile local char b[3][2]; f((local int *)a); }}"
        );
        let kernel = read(&text).kernels.remove(0);
        (
            kernel.work_group_size,
            kernel.work_group_size_varies,
            kernel.local_memory,
        )
    };
    assert_eq!(kernel("2 * 4"), (Some([8, 2, 1]), false, 134));
    assert_eq!(kernel("TILE"), (Some([4, 2, 1]), true, 6));
    let hidden = "#ifdef __NV__\n__attribute__((reqd_work_group_size(32, 1, 1)))\n#endif\nkernel void k() {}";
    assert!(read(hidden).kernels[0].work_group_size_varies);
}

#[test]
#[ignore = "needs clang"]
fn the_guard_names_each_kind_of_change() {
    let header = "#ifndef BLOCK\n#define BLOCK 8\n#endif\nenum mode { SLOW,\n#ifdef MORE\nMIDDLE,\n#endif\nFAST };";
    let main = r#"#include "shared.h"
#ifdef NARROW
#define float half
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifndef NUMBER
#define NUMBER int
#endif
typedef struct {
#ifdef SWAP
    uint second, first;
#else
    uint first, second;
#endif
    struct { NUMBER deep; } inner[2];
    char grid[TILE][8 / TILE];
} params;
#define first 1 +
kernel void k(global params *p, global float *y, enum mode m) {}
"#;
    let (_folder, request) = super::tree(&[("main.cl", main), ("shared.h", header)]);
    let (_, text) = clean(&with_tile(request));
    clang(&text.source, &["-fsyntax-only", "-DTILE=4"]).unwrap();
    for (option, assumption) in [
        (
            "-DNARROW",
            "the kernel `k` takes (global params *, global float *, enum mode)",
        ),
        ("-Dfloat=int", "the kernel `k` takes"),
        ("-DSWAP", "`first` of `params` is at byte 0"),
        ("-DNUMBER=uint", "`inner[0].deep` of `params` is `int`"),
        ("-DNUMBER=long", "`params` has 24 bytes"),
        ("-DTILE=2", "`grid` of `params` is `char [4][2]`"),
        ("-DBLOCK=16", "`BLOCK` is 8"),
        ("-DMORE", "`FAST` is 1"),
    ] {
        let log = clang(&text.source, &["-fsyntax-only", "-DTILE=4", option]).unwrap_err();
        let broken = crate::interface::broken_assumptions(&text.guard, &log);
        assert!(broken[0].starts_with(assumption), "{option}: {broken:?}");
    }
    let edited = text.source.replace("{ SLOW,", "{ SLOW = 7,");
    let log = clang(&edited, &["-fsyntax-only", "-DTILE=4"]).unwrap_err();
    assert_has(&log, &["`SLOW` is 0"]);
    let log = clang(&text.source, &["-fsyntax-only"]).unwrap_err();
    assert!(crate::interface::broken_assumptions(&text.guard, &log).is_empty());
}

#[test]
#[ignore = "needs clang"]
fn the_guard_lets_an_optional_kernel_be_absent_but_not_different() {
    let build = |otherwise: &str| {
        let text = format!(
            "#ifdef cl_khr_fp64\nstruct wide {{ double x; }};\nkernel void k(struct wide w) {{}}\n\
             kernel void same(int n) {{}}\n#else\n{otherwise}\n#endif\n"
        );
        let source = clean(&request(&text)).1.source;
        clang(&source, &["-fsyntax-only"]).unwrap();
        clang(&source, &["-fsyntax-only", "-Xclang", "-cl-ext=-all"])
    };
    build("").unwrap();
    build("kernel void same(int n) {}").unwrap();
    build("kernel void same(uint n) {}").unwrap_err();
    build("struct wide { float x; };\nkernel void k(struct wide w) {}").unwrap_err();
}

#[test]
fn no_kernel_under_a_device_condition_is_dropped_in_silence() {
    let kernel = "kernel void found(global int *p) {}";
    for (before, after) in [
        ("#ifdef cl_intel_subgroups", "#endif"),
        ("#if __NV_CL_C_VERSION >= 120", "#endif"),
        ("#if __WAVE__ == 64", "#endif"),
        (
            "#ifdef __AMD__\n#elif defined(__APPLE__) && !defined(cl_khr_fp64)",
            "#endif",
        ),
        ("#ifdef cl_khr_fp64\n#else", "#endif"),
        ("#if __OPENCL_VERSION__ >= 200", "#endif"),
        ("#ifdef __clang__", "#endif"),
        ("#ifdef cl_arm_x\n#ifdef cl_khr_fp16", "#endif\n#endif"),
        (
            "#ifdef __AMD__\n#define MINE\n#endif\n#ifdef MINE",
            "#endif",
        ),
    ] {
        let make = "#define Q kernel\n#define MAKE(name) Q void name(global int *p) {}\n";
        for text in [kernel, "Q void found(global int *p) {}", "MAKE(found)"] {
            let source = format!("{make}{before}\n{text}\n{after}\nkernel void plain() {{}}");
            let kernels = read(&source).kernels;
            assert!(
                kernels[1].name == "found" && kernels[1].condition.is_some(),
                "{source}"
            );
        }
    }
    let made =
        "#ifdef cl_x\n#define MAKE(n) kernel void n() {}\n#else\n#define MAKE(n)\n#endif\nMAKE(k)";
    assert_eq!(read(made).kernels.len(), 1);
    assert!(
        read(&format!(
            "#ifdef cl_x\n#ifdef MINE\n{kernel}\n#endif\n#endif"
        ))
        .kernels
        .is_empty()
    );

    for condition in ["__WAVE__ * 2 == 63", "TILE > 8"] {
        let unit = translate(&with_tile(request(&format!(
            "#if {condition}\n{kernel}\n#endif"
        ))));
        assert_has(
            &messages(&unit),
            &["the kernel `found`", "gets no binding", condition],
        );
    }
}

/// Whatever a device's macros do to an interface, the few checks notice it if the many do.
#[test]
#[ignore = "needs clang"]
fn the_needed_checks_fail_wherever_the_whole_guard_does() {
    // Each `<a|b>` is `a` under the profile, and in some programs `b` on another device.
    const PROGRAM: &str = "<|#define float int>\n<|#pragma pack(1)>\n#define N <2|3>\n\
        #define ATTRIBUTE <|__attribute__((aligned(32)))>\n#define SIGN <|unsigned>\n\
        typedef\n<int|short>\nnumber;\n<|unsigned>\ntypedef int late;\n\
        enum { ONE = 1,\n<|EXTRA,>\nLENGTH };\nenum mode { A\n<|= 4>\n};\n\
        struct inner { char c;\n<|char d[4];>\nnumber n; }\n<|__attribute__((packed))>\n;\n\
        typedef struct { float f[N]; SIGN char s; } named ATTRIBUTE;\n\
        struct outer { struct inner i; named n; char e[LENGTH], z[sizeof(number)]; };\n\
        kernel void j(global struct outer *p, late l) {}\n\
        kernel void k(\n<global|local>\nfloat *p, SIGN int s, enum mode m\n<|, int more>\n) {}\n";
    let pieces: Vec<_> = PROGRAM.split(['<', '>']).collect();
    let mut refused = 0;
    for chosen in (1..pieces.len()).step_by(2) {
        let mut source = String::new();
        for (index, piece) in pieces.iter().enumerate() {
            let (usual, other) = piece.split_once('|').unwrap_or((piece, ""));
            let start = source.rfind('\n').map_or(0, |at| at + 1);
            if index == chosen {
                let line = source.split_off(start);
                source += &format!("#ifdef __X__\n{line}{other}\n#else\n{line}{usual}\n#endif");
            } else {
                source += usual;
            }
        }
        let (_, text) = clean(&request(&source));
        let code = text.source.strip_suffix(&text.needed_guard).unwrap();
        let builds = |guard: &str, option: &str| {
            clang(&format!("{code}{guard}"), &["-fsyntax-only", option]).is_ok()
        };
        assert!(
            builds(&text.needed_guard, "-DY") && builds("", "-D__X__"),
            "{source}"
        );
        let holds = builds(&text.guard, "-D__X__");
        assert_eq!(builds(&text.needed_guard, "-D__X__"), holds, "{source}");
        refused += usize::from(!holds);
    }
    assert_eq!(refused, pieces.len() / 2);
}
