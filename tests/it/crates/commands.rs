//! `check`, `compile`, `inspect` and `verify` with the programs and settings of `build.rs`.

use super::{clforge_in, workspace};
use crate::support::{Driver, Project, Run, assert_has, tree};
use std::process::Command;

fn names(json: &serde_json::Value) -> Vec<&str> {
    let programs = json["programs"].as_array().unwrap().iter();
    programs.map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn each_command_works_from_any_folder_of_a_workspace() {
    let project = workspace("commands");
    let at = |folder: &str, words: &str| clforge_in(&project.root.join(folder), words);
    for (folder, options, programs) in [
        ("colour", "", &["adjust"][..]),
        ("poster/src", "", &["ink"]),
        ("", "", &["adjust", "ink"]),
        ("colour", "-p poster-commands", &["ink"]),
        ("colour", "--workspace", &["adjust", "ink"]),
    ] {
        assert_eq!(
            names(&at(folder, &format!("check --json {options}")).ok().json()),
            programs
        );
        let verified = at(folder, &format!("verify --json {options}"))
            .on(Driver::Pocl)
            .ok()
            .json();
        assert_eq!(verified["passed"], 5 * programs.len());
    }
    at("poster/src", "compile -o here.clpack").ok();
    assert_eq!(
        names(
            &at("poster", "inspect src/here.clpack --against --json")
                .ok()
                .json()
        ),
        ["ink"]
    );
    assert_has(
        &at("", "compile -o all.clpack").fails().stderr,
        &["several builds", "`-p PACKAGE`"],
    );
    assert_has(&at("", "check -p nobody").fails().stderr, &["nobody"]);

    let moved = project.root.with_extension("moved");
    let _ = std::fs::remove_dir_all(&moved);
    std::fs::rename(&project.root, &moved).unwrap();
    assert_eq!(
        names(&clforge_in(&moved, "check --json").ok().json()),
        ["adjust", "ink"]
    );
    std::fs::rename(&moved, &project.root).unwrap();

    // The application's script needs the library's to have run.
    project.edit("colour/kernels/adjust.cl", "float gain", "size_t gain");
    assert_eq!(names(&at("poster", "check --json").ok().json()), ["ink"]);
    let ran = at("", "check").fails();
    assert_has(&ran.text(), &["kernels/adjust.cl:4", "kernel ink("]);
    assert_has(
        &project.cargo(&["check"]).fails().stderr,
        &["`size_t` cannot be a kernel argument"],
    );
}

#[test]
fn the_scripts_settings_hold_while_the_kernels_or_the_rust_are_wrong() {
    let project = Project::new("command-settings");
    let script = r#"
        let mut first = clforge::Build::new();
        first.program(clforge::Source::file("k/types.cl").join("k/main.cl").name("joined"));
        first.include("inc").runtime_define("TILE", 8);
        first.define("REAL", if cfg!(feature = "wide") { "double" } else { "float" });
        first.compile("first");
        clforge::Build::new().source("late", "kernel void late() {}").try_compile("second").unwrap();"#;
    project
        .build_rs(script)
        .edit(
            "Cargo.toml",
            "[workspace]",
            "[features]\nwide = []\n[workspace]",
        )
        .file("inc/real.h", "typedef REAL real;")
        .file("k/types.cl", "#include <real.h>\n")
        .file("k/main.cl", "kernel void k(global real *p) { *p = TILE; }")
        .file("src/main.rs", "fn main() { half written");
    let check = |options: &str| clforge_in(&project.root, &format!("check {options}"));
    assert_has(&check("").ok().stdout, &["k(global float *p)", "late()"]);
    assert_has(
        &check("-F wide --build first").ok().stdout,
        &["k(global double *p)"],
    );
    assert_eq!(check("-D X").run().code, Some(2));

    project.edit("k/main.cl", "TILE", "TYLE");
    assert_has(&check("").fails().text(), &["k/main.cl:1:38", "late()"]);
    project.edit("k/main.cl", "real *p", "reel *p");
    assert_has(&check("").fails().text(), &["`reel`", "late()"]);
    project.edit("k/main.cl", "reel *p) { *p = TYLE", "real *p) { *p = 1");

    // A script that ends over its error has still said what it builds.
    project.edit("build.rs", "late() {}", "late(bool b) {}");
    let ran = check("").fails();
    assert_has(&ran.text(), &["`bool` cannot be", "k(global float *p)"]);
    assert!(!ran.stderr.contains("panicked"), "{}", ran.stderr);

    // What an earlier run has left in `OUT_DIR` does not count.
    project.build_rs(
        r#"clforge::Build::new().source("only", "kernel void o() {}").compile("third");"#,
    );
    assert_eq!(names(&check("--json").ok().json()), ["only"]);
    project.build_rs("nonsense");
    assert_has(
        &check("").fails().stderr,
        &["cannot run the build script", "`nonsense`"],
    );
    project.build_rs("");
    assert_has(&check("").fails().stderr, &["calls `Build::compile`"]);
    assert_has(
        &clforge_in(tree(&[]).path(), "check").fails().stderr,
        &["no path is given"],
    );
}

#[test]
fn a_prebuilt_pack_is_made_and_found_fresh_with_one_command_each() {
    let project = Project::new("command-prebuilt");
    let main = r#"mod kernels { clforge::include_kernels!("kernels"); }
        fn main() { println!("{}", kernels::a::load(&kernels::open().unwrap()).unwrap().report()); }"#;
    project
        .build_rs(r#"clforge::Build::new().dir("kernels").define("N", 3).prebuilt("prebuilt").compile("kernels");"#)
        .file("kernels/a.cl", "kernel void k(global int *p) { *p = N; }")
        .file("src/main.rs", main);
    let run = |words: &str| {
        let mut command = clforge_in(&project.root, words);
        command.on(Driver::Pocl);
        command
    };
    assert_has(
        &run("check").ok().stderr,
        &["does not build until `prebuilt` is made"],
    );
    project.cargo(&["check"]).fails();
    run("compile --device 0 -o prebuilt/pocl.clpack").ok();
    assert_has(
        &Command::new(project.build()).on(Driver::Pocl).ok().stdout,
        &["from binary"],
    );
    run("inspect prebuilt/pocl.clpack --against").ok();
    assert_has(
        &run("compile -o embedded.clpack").ok().stdout,
        &["binary: 1 of 1"],
    );

    project.edit("build.rs", "3", "4");
    assert_has(
        &run("inspect prebuilt/pocl.clpack --against").fails().stderr,
        &["`a` has changed"],
    );
    assert_has(&run("check").ok().stderr, &["is stale"]);

    project.file("prebuilt/pocl.clpack", "damaged");
    run("compile -o prebuilt/pocl.clpack --force").ok();

    project.edit(
        "build.rs",
        ".prebuilt(\"prebuilt\")",
        ".emit(clforge::Emit::spirv()).without_source()",
    );
    let made = run("compile -o secret.clpack").ok().stdout;
    assert!(
        made.contains("spirv: 1 of 1") && !made.contains("source"),
        "{made}"
    );
}
