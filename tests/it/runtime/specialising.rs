//! Programs that are specialised when they are loaded.

use super::rig::{Rig, answering, assert_fails, pack};
use crate::support::Driver::{Intel, Pocl, Rusticl};
use crate::support::{Project, Run, assert_has, clforge, on_drivers, tree};
use clforge::{Build, Fragment, Kind, LoadOptions, arg::Any};
use std::{fs, process::Command};

#[test]
fn a_define_may_be_absent_or_function_like() {
    on_drivers(&[Pocl, Intel], |_| {
        let source = "#ifndef BASE\n#define BASE 1\n#endif\n".to_owned()
            + &answering("MIX(BASE, 3)")
            + "#ifdef NEGATE\nkernel void negate(int n) {}\n#else\nkernel void keep(float n) {}\n#endif\n";
        let flags = "--optional-define NEGATE --optional-define BASE --runtime-define MIX(a,b)=a+b --device 0";
        let programs = pack(&[("a.cl", &source)], &Vec::from_iter(flags.split(' ')));
        assert_eq!(programs.interface("a").unwrap().kernels.len(), 3);
        let (rig, samples) = (Rig::new(), LoadOptions::new().define("MIX", "a+b"));
        let others = LoadOptions::new().define("MIX", "a*b").define("NEGATE", 1);
        for (options, answer, is_negated) in [
            (samples, 4, false),
            (others.optional_define("BASE", Some(5)), 15, true),
        ] {
            let program = programs.load_with("a", &rig.context, &options).unwrap();
            assert_eq!(program.report().loaded_from() == Kind::Binary, !is_negated);
            assert_eq!(rig.answer(&program), answer);
            assert_eq!(
                [program.has_kernel("negate"), !program.has_kernel("keep")],
                [is_negated; 2]
            );
        }
    });
}

#[test]
fn a_place_takes_any_code_that_keeps_the_interface() {
    on_drivers(&[Pocl, Intel, Rusticl], |_| {
        let source =
            "#include \"place.h\"\nkernel void answer(global int *out) {\n*out = f() + __LINE__; }";
        let files = [
            ("a.cl", source),
            ("place.h", "#pragma once\r\n  BODY; // here\r\n"),
        ];
        let programs = pack(
            &files,
            &["--splice", "BODY=#define K 10\nint f(void) { return K; }"],
        );
        let rig = Rig::new();
        let load = |place, code: &str| {
            let options = LoadOptions::new().splice(place, Fragment::new("mine.cl", code));
            programs.load_with("a", &rig.context, &options.no_cache())
        };
        assert_eq!(rig.answer(&programs.load("a", &rig.context).unwrap()), 13);
        let code = "\u{feff}#define K 20\r\nint f(void) { return K; } // \\";
        assert_eq!(rig.answer(&load("BODY", code).unwrap()), 23);
        assert_fails(
            load("BODY", "\nint f(void) { return oops; }"),
            &["mine.cl:2:"],
        );
        assert_fails(
            load("BODY", "#define int float\nint f(void) { return 1; }"),
            &["does not match"],
        );
        assert_fails(load("BOD", ""), &["`BOD` is not a place"]);
    });
}

#[test]
fn a_place_keeps_its_semicolon_its_folder_and_each_parts_name() {
    on_drivers(&[Pocl], |_| {
        let source = "kernel void answer(global int *out) {\n*out =\nX ;\n*out += 1; }";
        let folder = tree(&[("in/a.cl", source), ("in/two.h", "2")]);
        let mut build = Build::new();
        build.dir(folder.path()).splice("X", "#include \"two.h\"");
        let (programs, rig) = (build.reflect().unwrap(), Rig::new());
        let load =
            |options: LoadOptions| programs.load_with("a", &rig.context, &options.no_cache());
        assert_eq!(rig.answer(&load(LoadOptions::new()).unwrap()), 3);
        let saved = LoadOptions::new().text(programs.source("a").unwrap().replace('\n', "\r\n"));
        assert_eq!(rig.answer(&load(saved.splice("X", "5")).unwrap()), 6);
        let parts = Fragment::new("one.cl", "\n\n1 +").join("two.cl", "\noops");
        assert_fails(load(LoadOptions::new().splice("X", parts)), &["two.cl:2:"]);
    });
}

#[test]
fn a_kernel_under_flags_and_a_sample_is_bound() {
    let source = "#if defined(F)&&defined(G)&&O==3\nkernel void a(int n) {}\n#endif\nkernel void b(int n) {}";
    let flags = "--optional-define F --optional-define G --optional-define O=3";
    let programs = pack(&[("a.cl", source)], &Vec::from_iter(flags.split(' ')));
    assert_eq!(programs.interface("a").unwrap().kernels.len(), 2);
}

#[test]
fn an_opaque_pointee_may_change_and_nothing_else() {
    on_drivers(&[Pocl, Intel], |_| {
        let source = "struct scratch { uint word[N]; };
            kernel void twice(global ELEM *p, local struct scratch *s, COUNT n) { p[0] *= 2; }";
        let flags = "--runtime-define ELEM=float --runtime-define N=4 --runtime-define COUNT=int \
            --opaque ELEM --opaque scratch";
        let programs = pack(&[("a.cl", source)], &Vec::from_iter(flags.split(' ')));
        let (rig, options) = (
            Rig::new(),
            LoadOptions::new().define("ELEM", "float4").define("N", 8),
        );
        let load =
            |count| programs.load_with("a", &rig.context, &options.clone().define("COUNT", count));
        let (program, p) = (load("int").unwrap(), rig.buffer(&[1.0_f32, 2.0, 3.0, 4.0]));
        let launch = program.call(
            "twice",
            [Any::buffer(&p), Any::local_bytes(32), Any::value(&0)],
        );
        // SAFETY: the buffer has one `float4`.
        unsafe { launch.unwrap().global(1).enqueue(&rig.queue) }.unwrap();
        assert_eq!(rig.read(&p), [2.0, 4.0, 6.0, 8.0]);
        assert_fails(load("float"), &["global ELEM *"]);
    });
}

#[test]
fn a_place_or_type_that_is_not_there_is_an_error() {
    let folder = tree(&[("a.cl", &answering("1"))]);
    for (flag, message) in [
        ("--splice", "has the place `X`"),
        ("--opaque", "a pointer to `X`"),
    ] {
        let ran = clforge()
            .arg("check")
            .arg(folder.path())
            .args([flag, "X"])
            .fails();
        assert_has(&ran.stderr, &[message]);
    }
}

#[test]
fn a_kernel_that_a_define_names_gets_a_warning() {
    let folder = tree(&[("a.cl", "kernel void NAME(int n) {}")]);
    let ran = clforge()
        .arg("check")
        .arg(folder.path())
        .arg("--runtime-define=NAME=a")
        .ok();
    assert_has(
        &ran.stderr,
        &["`a` may depend on a run-time define", "a.cl:1:"],
    );
}

#[test]
fn a_program_that_is_reflected_at_run_time_is_checked_cached_and_logged() {
    on_drivers(&[Intel], |_| {
        let source =
            "#include \"a.h\"\nkernel void NAME(global int *out) { int unused = 1.5; *out = K; }";
        let (folder, rig) = (
            tree(&[("a.cl", source), ("a.h", "#define K 6")]),
            Rig::new(),
        );
        let options = LoadOptions::new().cache_dir(folder.path().join("cache"));
        for kind in [Kind::Source, Kind::Cache] {
            let programs = Build::new()
                .dir(folder.path())
                .define("NAME", "answer")
                .reflect()
                .unwrap();
            let program = programs.load_with("a", &rig.context, &options).unwrap();
            assert_eq!(
                (rig.answer(&program), program.report().loaded_from()),
                (6, kind)
            );
            assert_eq!(
                program.report().log().contains("a.cl:2:"),
                kind == Kind::Source
            );
            assert_fails(program.call("answer", [Any::value(&1)]), &["global int *"]);
        }
        assert_fails(
            Build::new()
                .source("b", "kernel void b(size_t n) {}")
                .reflect(),
            &["b.cl:1:"],
        );
    });
}

#[test]
fn typed_specialisation_works_in_every_edition() {
    let project = Project::copy_of("specialised");
    let features = "features = [\"runtime\", \"bytemuck\"] }\nbytemuck = \"1\"";
    project.edit("Cargo.toml", "features = [\"runtime\"] }", features);
    for (old, new) in [("2024", "2018"), ("2018", "2015"), ("2015", "2024")] {
        project.edit("Cargo.toml", old, new).cargo(&["check"]).ok();
    }
    project.lint("--");
    Command::new(project.build()).on(Pocl).ok();
    let bindings =
        fs::read_to_string(project.out_dir().join("clforge-kernels/bindings.rs")).unwrap();
    let docs = Vec::from_iter(bindings.lines().map(str::trim)).join("\n");
    assert_has(
        &docs,
        &["*y`: the numbers\n/// - `float a`: the factor\n///\n/// # Safety\n/// One"],
    );

    project.edit(
        "src/main.rs",
        "[Pair([1.0, 2.0])]",
        "[(Pair([1.0; 2]), [0_u8; 3]).1]",
    );
    assert_has(
        &project.cargo(&["build"]).run().stderr,
        &["not a whole number"],
    );
    project.edit("src/main.rs", "unsafe impl StandsFor<i32> for Mode {}", "");
    assert_has(
        &project.cargo(&["check"]).run().stderr,
        &["the mapped type has `Mode`"],
    );
}
