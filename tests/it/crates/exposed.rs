//! Device functions in tests.

use crate::support::Driver::{Intel, Pocl, Rusticl};
use crate::support::{Project, Run, assert_has, clforge, example, executable};
use std::{fs, process::Command};

#[test]
fn functions_run_in_tests_and_leave_no_trace_in_the_program() {
    let project = Project::copy_of("exposed");
    let tests = executable(project.cargo(&["test", "--no-run"]));
    for driver in [Pocl, Intel, Rusticl] {
        assert_has(&Command::new(&tests).on(driver).ok().stdout, &["3 passed"]);
    }
    let oclgrind = || {
        let mut command = clforge();
        command.args(["verify", "--oclgrind", "--"]).arg(&tests);
        command
    };
    oclgrind().ok();
    assert_has(
        &oclgrind().arg("--ignored").fails().stdout,
        &["Invalid read", "kernels/maths.cl:22"],
    );
    project.lint("--tests -- -D clippy::pedantic -A clippy::float_cmp");

    let program = project.build();
    let bytes = fs::read(&program).unwrap();
    for word in ["clforge_exposed", "CLFORGE_LENGTH", "popcount(x)"] {
        assert!(
            !bytes.windows(word.len()).any(|it| it == word.as_bytes()),
            "{word}"
        );
    }
    let pack = |project: &Project| {
        fs::read(project.out_dir().join("clforge-kernels/programs.clpack")).unwrap()
    };
    let with = pack(&project);
    project.edit("build.rs", "build.expose(name);", "let _ = name;");
    assert!(pack(project.edit("build.rs", ".expose(\"half_of\")", "")) == with);
}

#[test]
fn a_function_that_cannot_be_exposed_says_why() {
    let cases = [
        (
            "float f(image2d_t picture) { return 1; }",
            "its parameter `picture` is `read_only image2d_t`, which only a kernel",
        ),
        (
            "global int *f(global int *p) { return p; }",
            "its result is a pointer",
        ),
        (
            "int f(int **p) { return 1; }",
            "points to something that is a pointer",
        ),
        (
            "typedef struct { global int *p; } S; int f(S s) { return 1; }",
            "`s` holds a pointer",
        ),
        (
            "struct S; int f(struct S *s) { return 1; }",
            "which has no size",
        ),
        (
            "struct S { int a : 2; }; int f(struct S s) { return 1; }",
            "has no known layout",
        ),
        (
            "__attribute__((overloadable)) int f(int x) { return 1; }\n__attribute__((overloadable)) int f(float x) { return 1; }",
            "it is overloaded",
        ),
        ("kernel void f() {}", "it is a kernel"),
        ("#define f(x) x", "no program defines such a function"),
    ];
    let project = Project::new("unexposable");
    let builds = cases.iter().enumerate().map(|(index, (text, _))| {
        let text = format!("{text}\nkernel void k() {{}}");
        format!("eprintln!(\"{{}}\", clforge::Build::new().source(\"a\", {text:?}).expose(\"f\").try_compile(\"b{index}\").unwrap_err());\n")
    });
    project
        .build_rs(&(builds.collect::<String>() + "std::process::exit(1);"))
        .file("src/lib.rs", "");
    let errors = project.cargo(&["check"]).fails().stderr;
    assert_eq!(
        errors.matches("cannot expose `f`").count(),
        cases.len(),
        "{errors}"
    );
    assert_has(&errors, &cases.map(|case| case.1));
}

#[test]
fn the_main_examples_property_holds() {
    let ran = example("pipeline").cargo(&["test"]).on(Pocl).ok();
    assert_has(
        &ran.stdout,
        &["brightness_is_the_same_on_the_device ... ok"],
    );
}
