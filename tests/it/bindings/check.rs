//! `clforge check`, and which files become programs.

use crate::support::{Ran, Run, assert_has, clforge, tree};
use serde_json::json;
use std::process::Stdio;

fn check(files: &[(&str, &str)], args: &[&str]) -> Ran {
    let root = tree(files);
    clforge().current_dir(&root).arg("check").args(args).run()
}

fn names(ran: &Ran) -> Vec<String> {
    let programs = ran.json()["programs"].as_array().unwrap().clone();
    programs
        .iter()
        .map(|program| program["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn json_has_kernels_and_layouts() {
    let files = [
        (
            "k.cl",
            "#include <t.h>\nkernel void run(global const REAL *x, T t) {}",
        ),
        ("inc/t.h", "typedef struct { char a; REAL b; } T;"),
    ];
    let ran = check(&files, &["k.cl", "-I", "inc", "-DREAL=float4", "--json"]);
    let program = &ran.json()["programs"][0];
    let args =
        json!([{ "name": "x", "type": "global const float4 *" }, { "name": "t", "type": "T" }]);
    assert_eq!(program["kernels"][0]["args"], args);
    let layout = &program["structs"][0];
    assert_eq!(
        (&layout["size"], &layout["align"]),
        (&json!(32), &json!(16))
    );
    assert_eq!(layout["fields"][1], json!({ "name": "b", "offset": 16 }));
}

#[test]
fn a_folder_gives_the_files_that_are_programs() {
    let kernel = "kernel void k() {}";
    let files = [
        ("k/Upper.CL", kernel),
        ("k/._resource-fork.cl", "\0\u{5}"),
        ("k/a/same.cl", kernel),
        ("k/b/same.cl", kernel),
        ("k/target/debug/.cargo-lock", ""),
        ("k/target/debug/copy.cl", kernel),
        ("k/helpers.cl", "int one(void) { return 1; }"),
        (
            "k/template.cl",
            "#ifndef T\n#error define T\n#endif\nkernel void t(T x) {}",
        ),
        ("k/user.cl", "#define T int\n#include \"template.cl\""),
    ];
    let root = tree(&files);
    std::os::unix::fs::symlink("..", root.path().join("k/a/cycle")).unwrap();
    std::os::unix::fs::symlink("Upper.CL", root.path().join("k/Alias.cl")).unwrap();
    let ran = clforge()
        .current_dir(&root)
        .args(["check", "k", "k/user.cl", "--json"])
        .ok();
    assert_eq!(names(&ran), ["Alias", "Upper", "a_same", "b_same", "user"]);
    assert_eq!(ran.stderr, "");
}

#[test]
fn a_file_whose_kernels_cannot_be_read_is_not_dropped_in_silence() {
    let files = [
        ("k/good.cl", "kernel void k() {}"),
        ("k/open.cl", "/* kernel void k() {}"),
    ];
    assert_has(
        &check(&files, &["k"]).stderr,
        &["`open.cl` is left out", "open.cl:1:1"],
    );
}

#[test]
fn every_mistake_is_reported_once_in_one_run() {
    let files = [
        ("k/bad.h", "#error broken header\n"),
        ("k/a.cl", "#include \"bad.h\"\nkernel void a(size_t n) {}"),
        ("k/b.cl", "#include \"bad.h\"\nkernel void b(bool on) {}"),
    ];
    let ran = check(&files, &["k", "--json"]);
    assert_eq!((ran.code, &ran.json()["ok"]), (Some(1), &json!(false)));
    assert_has(
        &ran.stderr,
        &["3 errors", "k/a.cl:2:", "k/b.cl:2:", "k/bad.h:1:"],
    );
}

#[test]
fn exit_status_tells_bad_input_from_wrong_usage() {
    let body = [("k.cl", "kernel void k(global int *p) { *p = missing; }")];
    for (args, code, message) in [
        (&["k.cl"][..], 1, "undeclared identifier"),
        (&["absent.cl"], 1, "cannot read `absent.cl`"),
        (&["k.cl", "-D", "1x"], 1, "is not a name for a macro"),
        (&["k.cl", "--std", "2.5"], 1, "there is no OpenCL C 2.5"),
        (&["k.cl", "--no-such-flag"], 2, "Usage"),
    ] {
        let ran = check(&body, args);
        assert_eq!(ran.code, Some(code), "{args:?}");
        assert_has(&ran.stderr, &[message]);
    }
}

#[test]
fn output_is_plain_in_a_pipe_and_survives_a_closed_one() {
    let files = [("k.cl", "kernel void k(uint n) {}")];
    assert_eq!(
        check(&files, &["k.cl"]).stdout,
        "k (k.cl)\n  kernel k(uint n)\n"
    );
    let root = tree(&files);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = clforge()
        .current_dir(&root)
        .args(["check", "k.cl"])
        .stdout(Stdio::from(writer))
        .ok();
    assert_eq!(ran.stderr, "");
}

#[test]
fn every_command_has_examples_in_its_help() {
    for command in [
        "find", "check", "compile", "inspect", "verify", "doctor", "init", "cache",
    ] {
        let ran = clforge().args([command, "--help"]).ok();
        assert_has(&ran.stdout, &["Examples:", &format!("  clforge {command}")]);
    }
}
