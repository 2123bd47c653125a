//! `clforge init` on manifests as they are found.

use crate::support::{Run, assert_has, clforge, tree};
use std::fs;

#[test]
fn a_manifest_keeps_its_mark_its_line_ends_and_its_link() {
    let manifest = "\u{feff}# Mine.\r\n[package]\r\nname = \"mine\"\r\nbuild = false\r\n";
    let root = tree(&[("real.toml", manifest)]);
    std::os::unix::fs::symlink("real.toml", root.path().join("Cargo.toml")).unwrap();
    let init = || clforge().arg("init").arg(root.path()).ok().stdout;
    assert_has(&init(), &["`build = false` must go"]);

    let text = fs::read_to_string(root.path().join("real.toml")).unwrap();
    assert!(text.starts_with(manifest), "{text:?}");
    assert_has(&text, &["\r\n[build-dependencies]\r\nclforge = "]);
    assert_has(&init(), &["kept   build.rs\n"]);
}

#[test]
fn the_crates_own_kernels_and_libraries_are_taken() {
    let project = crate::support::Project::new("init-own");
    fs::remove_file(project.root.join("build.rs")).unwrap();
    let manifest = "[package]\nname = \"init-own\"\n[workspace.dependencies]\n\
        gpu = { package = \"ocl\", version = \"0.19\" }\n[target.'cfg(unix)'.dependencies]\ngpu.workspace = true\n";
    project
        .file("Cargo.toml", manifest)
        .file("src/lib.rs", "")
        .file(
            "src/a.cl",
            "#include <lib/one.h>\n__kernel void a(global two *p) {}",
        )
        .file("gpu/cl/b.cl", "kernel void b() {}")
        .file("gpu/cl/more/c.cl", "kernel void c() {}")
        .file("inc/lib/one.h", "#include \"two.h\"")
        .file("third/two.h", "typedef int two;")
        .file("other/Cargo.toml", "")
        .file("other/d.cl", "kernel void d(wrong w) {}");
    let ran = clforge().arg("init").arg(&project.root).ok();
    assert_eq!(ran.stderr, "");
    assert_has(
        &ran.stdout,
        &["[\"bindings\", \"link\"]", "[\"runtime\", \"ocl\"]"],
    );
    let script = fs::read_to_string(project.root.join("build.rs")).unwrap();
    let calls = r#"link();clforge::Build::new().dir("gpu/cl").file("src/a.cl").include("inc").include("third").compile"#;
    assert_has(&script.replace([' ', '\n'], ""), &[calls]);
    assert!(!project.root.join("kernels").exists());
    let tested = project
        .cargo(&["test"])
        .on(crate::support::Driver::Pocl)
        .ok();
    assert_has(
        &tested.stdout,
        &["kernels_load_and_match_their_bindings ... ok"],
    );
}

#[test]
fn what_it_cannot_settle_is_said() {
    let manifest = |line: &str| format!("[package]\nname = \"mine\"\n[dependencies]\n{line}\n");
    let lock = "[[package]]\nname = \"opencl3\"\nversion = \"0.10.4\"\n";
    for (line, version) in [("opencl3 = \"0.11\"", "0.11"), ("uses-it = \"1\"", "0.10")] {
        let root = tree(&[("Cargo.toml", &manifest(line)), ("Cargo.lock", lock)]);
        let ran = clforge().arg("init").arg(root.path()).fails();
        assert_has(
            &ran.stderr,
            &[
                &format!("opencl3 {version} cannot share"),
                "move to opencl3 0.12",
            ],
        );
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 2);
    }
    let root = tree(&[
        (
            "Cargo.toml",
            &manifest("opencl3 = { version = \"0.12\", default-features = false }"),
        ),
        ("Cargo.lock", lock),
        ("a.cl", "kernel void a(global REAL *p) {}"),
    ]);
    let ran = clforge().arg("init").arg(root.path()).ok();
    assert_has(
        &ran.text(),
        &["\"link\"", "To stay static", "`define`", "`REAL`"],
    );
}
