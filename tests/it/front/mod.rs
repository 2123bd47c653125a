//! What the front end writes, on real drivers.

use crate::support::{Driver, Ran, Run, assert_has, clforge, darktable, repo, tree};
use std::path::Path;

/// Packs the source of `paths`, and loads every program on each driver.
fn verify<const N: usize>(paths: &[&Path], drivers: [Driver; N]) -> [Ran; N] {
    let folder = tempfile::tempdir().unwrap();
    let pack = folder.path().join("kernels.clpack");
    clforge()
        .arg("compile")
        .args(paths)
        .arg("-o")
        .arg(&pack)
        .ok();
    drivers.map(|driver| clforge().arg("verify").arg(&pack).on(driver).run())
}

#[track_caller]
fn assert_passed(ran: &Ran) {
    assert_eq!(ran.code, Some(0), "{}", ran.text());
}

#[track_caller]
fn assert_failed(ran: &Ran, parts: &[&str]) {
    assert_eq!(ran.code, Some(1), "{}", ran.text());
    assert_has(&ran.text(), parts);
}

#[test]
fn drivers_accept_the_guard_of_awkward_declarations() {
    let cases = repo().join("tests/it/front/cases");
    let (layouts, macros) = (cases.join("layouts.cl"), cases.join("macros.cl"));
    let paths = [&*layouts, &macros, &cases.join("signatures.cl")];
    verify(&paths, [Driver::Pocl, Driver::Intel, Driver::Oclgrind])
        .iter()
        .for_each(assert_passed);
}

#[test]
#[ignore = "takes a minute"]
fn drivers_accept_the_guard_of_darktable() {
    // Oclgrind lacks an LLVM intrinsic that three of these programs need.
    verify(&[&darktable()], [Driver::Pocl, Driver::Rusticl])
        .iter()
        .for_each(assert_passed);
}

#[test]
fn double_is_needed_only_where_no_conditional_protects_it() {
    let real = "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif\n";
    let protected = "#include \"real.h\"\n\
        kernel void inside(global float *y) { real x = *y; *y = x * x; }\n\
        #ifdef cl_khr_fp64\n#include \"wide.h\"\n#else\n#include \"narrow.h\"\n#endif\n";
    let folder = tree(&[
        ("real.h", real),
        (
            "wide.h",
            "struct wide { double x; };\nkernel void optional(struct wide w, global double *y) { *y = w.x; }",
        ),
        ("narrow.h", "float only_without_fp64(void) { return 1; }"),
        ("protected.cl", protected),
        (
            "outright.cl",
            "kernel void k(global float *y) { double x = *y; *y = x * x; }",
        ),
        (
            "shared.cl",
            "#include \"real.h\"\nkernel void k(global real *y) { *y = 1; }",
        ),
    ]);
    let on_both = |name| {
        verify(
            &[&folder.path().join(name)],
            [Driver::Pocl, Driver::Rusticl],
        )
    };
    on_both("protected.cl").iter().for_each(assert_passed);
    for name in ["outright.cl", "shared.cl"] {
        let [with, without] = on_both(name);
        assert_passed(&with);
        assert_failed(&without, &["fp64"]);
    }
}

#[test]
fn a_struct_that_a_driver_sees_otherwise_is_refused_in_words() {
    let text = "typedef struct {\n#if __OPENCL_VERSION__ >= 120 && defined(__clang__)\nuint b, a;\n\
        #else\nuint a, b;\n#endif\n} pair;\nkernel void k(global pair *p) { p->a = 1; }\n";
    let folder = tree(&[("pair.cl", text)]);
    let drivers = [
        Driver::Pocl,
        Driver::Intel,
        Driver::Rusticl,
        Driver::Oclgrind,
    ];
    for ran in verify(&[folder.path()], drivers) {
        assert_failed(
            &ran,
            &["`a` of `pair` is at byte 0", "`b` of `pair` is at byte 4"],
        );
    }
}

#[test]
fn a_drivers_log_has_the_users_lines_from_any_folder() {
    let main = "\u{feff}#ifdef __NOT_HERE__\r\n#include \"sub\\first.h\"\r\n#endif\r\n\
        #include \"sub/second.h\"\r\nkernel\u{a0}void k() { wrong_in_main(); }\r\n";
    let folder = tree(&[
        ("a é -g/main.cl", main),
        ("a é -g/sub/first.h", "#pragma once\nint first(void);\n"),
        (
            "a é -g/sub/second.h",
            "#include \"first.h\"\n#define A \\\n 1\nint f(void) { return wrong_in_header; }\n",
        ),
    ]);
    let drivers = [Driver::Pocl, Driver::Intel, Driver::Rusticl];
    for ran in verify(&[&folder.path().join("a é -g")], drivers) {
        assert_failed(&ran, &["sub/second.h:4:", "main.cl:5:"]);
    }
}
