//! `clforge editor`, judged by clangd.

use super::{clforge_in, workspace};
use crate::manual::files;
use crate::support::{Project, Ran, Run, assert_has, copy_tree, darktable, repo, tree};
use std::{fs, path::Path, process::Command};

fn clangd(file: &Path) -> Ran {
    let mut clangd = Command::new("clangd");
    // Without this it also tries every refactoring at every token.
    clangd.args(["--check-lines=1", "--log=error"]);
    clangd.arg(format!("--check={}", file.display())).run()
}

/// Has clangd read every kernel and header under `root`, and gives their number.
#[track_caller]
fn assert_clean(root: &Path) -> usize {
    let folder = [root.to_str().unwrap()];
    let mut all = [files(&folder, "*.cl"), files(&folder, "*.h")].concat();
    all.retain(|(path, _)| !path.to_str().unwrap().contains("/.cache/"));
    for (path, _) in &all {
        let ran = clangd(path);
        assert_eq!(ran.code, Some(0), "{}: {}", path.display(), ran.stderr);
    }
    all.len()
}

#[test]
fn the_examples_are_clean() {
    for name in ["by-name", "ocl", "pipeline", "saxpy", "splice", "tuner"] {
        let (project, example) = (
            Project::new(&format!("editor-{name}")),
            repo().join("examples").join(name),
        );
        project.file("build.rs", fs::read(example.join("build.rs")).unwrap());
        project
            .edit("Cargo.toml", "[\"bindings\"]", "[\"build\"]")
            .file("src/lib.rs", "");
        if example.join("kernels").exists() {
            copy_tree(&example.join("kernels"), &project.root.join("kernels"));
        }
        clforge_in(&project.root, "editor").ok();
        assert!(assert_clean(&project.root) > 0 || name == "by-name");
    }
    let project = workspace("editor");
    for member in ["poster", "colour"] {
        clforge_in(&project.root.join(member), "editor").ok();
    }
    assert_eq!(assert_clean(&project.root), 3);
}

#[test]
fn files_that_do_not_stand_alone_are_clean_until_they_have_an_error() {
    let project = Project::new("editor-parts");
    let script = r##"use clforge::Source;
        clforge::Build::new().dir("kernels").include("inc").define("SQUARE(x)", "((x) * (x))")
            .runtime_define("TILE", 8).runtime_flag("FAST", true).optional_define("OFF", None::<i32>)
            .program(Source::file("kernels/sum.cl").variant("f32", [("REAL", "float")]).variant("u8", [("REAL", "uchar"), ("BYTES", "9")]))
            .program(Source::file("joined/a.cl").join_text("made", "typedef word twice[2];").join("joined/b.cl").language(2, 0))
            .program(Source::file("kernels/plot.cl").splice("CURVE", "#include <curve.h>\n#define GAIN 2"))
            .compile("kernels");"##;
    let late = "#ifdef OFF\n#error\n#elif defined(FAST)\nlength twice(length x) { return WIDE(x); }\n#endif";
    let uses = "#pragma once\ntypedef float length;\n#if TILE > 1\n#define WIDE(x) SQUARE(x)\n#include \"late.h\"\n#endif";
    project
        .build_rs(script)
        .file("src/lib.rs", "")
        .file("src/shim.h", "class Shim; int main();")
        .file("inc/sub/bytes.h", "#ifdef __OPENCL_VERSION__\nconstant REAL top = BYTES;\n#else\n#include <stdint.h>\n#endif")
        .file("inc/uses.h", uses)
        .file("inc/late.h", late)
        .file("inc/curve.h", "#ifndef CURVE_H\n#define CURVE_H\nreal curve(real x) { return x; }\n#endif")
        .file("kernels/part.cl", "kernel void part(global length *p) { *p = twice(*p); }")
        .file("kernels/whole.cl", "\u{feff}#include <uses.h>\r\n#include \"part.cl\"\r\nkernel void k() { local int t[TILE]; }")
        .file("kernels/sum.cl", "#ifdef BYTES\n#include <sub\\bytes.h>\n#endif\nkernel void sum(global REAL *p) { *p += get_global_id(0); }")
        .file("kernels/plot.cl", "typedef float real;\nCURVE\nkernel void k(global real *p) { *p = GAIN * curve(*p); }")
        .file("kernels/amd.cl", "#ifndef __AMDGPU__\n#error\n#endif\nkernel void k() {}")
        .file("joined/a.cl", "typedef uint word;\nstatic word later(void);\nword first(void) { return later(); }")
        .file("joined/b.cl", "static word later(void) { return 1; }\nkernel void k(global twice *p) { (*p)[0] = work_group_all(first()); }");
    clforge_in(&project.root, "editor").ok();
    assert_eq!(assert_clean(&project.root), 12);

    // The commands can be written while a kernel's declaration is wrong.
    for (file, old, new) in [
        ("inc/late.h", "WIDE(x)", "y"),
        ("joined/b.cl", "first()", "frist"),
        ("kernels/sum.cl", "REAL", "reel"),
    ] {
        project.edit(file, old, new);
        clforge_in(&project.root, "editor").ok();
        assert_has(
            &clangd(&project.root.join(file)).stderr,
            &[&format!("'{new}'")],
        );
    }
}

#[test]
fn a_projects_own_commands_and_settings_stay() {
    let own = r#"[{"directory": "@", "file": "common.h", "command": "cc -DHOST -c common.h"}]"#;
    for (database, settings) in [
        (
            "compile_commands.json",
            "Diagnostics:\n  Suppress: unused\n",
        ),
        ("build/compile_commands.json", ""),
        (
            "out/compile_commands.json",
            "CompileFlags:\n  CompilationDatabase: out # CMake's\n",
        ),
    ] {
        let root = tree(&[
            (".clangd", settings),
            (
                "common.h",
                "#if !defined(HOST) && !defined(N)\n#error\n#endif",
            ),
            ("k/table.inc", "1, 2"),
            (
                "k/host.h",
                "#include <stdio.h>\n#ifndef HOST\n#error\n#endif\nint main(void);",
            ),
            (
                "k/a.cl",
                "#include \"../common.h\"\nconstant int t[N] = {\n#include \"table.inc\"\n};\nkernel void k() {}",
            ),
        ]);
        let own = own.replace('@', root.path().to_str().unwrap());
        crate::support::write(root.path().join(database), &own);
        for _ in 0..2 {
            let said = clforge_in(root.path(), "editor k -D N=2").ok().stdout;
            assert_has(
                &said,
                &[
                    "left out common.h",
                    "left out k/table.inc",
                    ".gitignore",
                    &format!("\n/{database}\n"),
                ],
            );
        }
        let read = |name: &str| fs::read_to_string(root.path().join(name)).unwrap();
        let entries: Vec<serde_json::Value> = serde_json::from_str(&read(database)).unwrap();
        assert_eq!(entries.len(), 3);
        assert_eq!(
            entries[0],
            serde_json::from_str::<serde_json::Value>(&own).unwrap()[0]
        );
        assert_eq!(read(".clangd"), settings);
        assert_eq!(assert_clean(root.path()), 3);

        crate::support::write(root.path().join(database), "[{");
        assert_has(
            &clforge_in(root.path(), "editor k -D N=2").fails().stderr,
            &["mend it"],
        );
        assert_eq!(read(database), "[{");
    }
}

#[test]
fn darktable_is_clean() {
    let root = tree(&[]);
    copy_tree(&darktable(), root.path());
    let written = clforge_in(root.path(), "editor . --json").ok().json();
    let written = written["files"].as_array().unwrap();
    assert!(written.len() > 40);
    for file in written {
        let ran = clangd(&root.path().join(file.as_str().unwrap()));
        assert_eq!(ran.code, Some(0), "{file}: {}", ran.stderr);
    }
}
