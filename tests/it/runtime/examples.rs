//! The examples for code that teams already have.

use crate::support::Driver::{Intel, Oclgrind, Pocl, Rusticl};
use crate::support::{Run, assert_has, example, tree, write};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

#[test]
fn an_ocl_program_makes_typed_launches() {
    let executable = example("ocl").build();
    for driver in [Pocl, Intel] {
        let ran = Command::new(&executable).on(driver).ok();
        assert_has(&ran.stdout, &["3072 pixels match"]);
    }
}

#[test]
fn the_first_program_runs_on_every_driver() {
    let executable = example("saxpy").build();
    for driver in [Pocl, Intel, Rusticl, Oclgrind] {
        let ran = Command::new(&executable).on(driver).ok();
        assert_eq!(ran.stdout, "[3.0, 5.0, 7.0, 9.0]\n");
    }
}

#[test]
fn a_tuner_tries_tiles_and_vector_widths() {
    let ran = Command::new(example("tuner").build()).on(Intel).ok();
    assert_has(
        &ran.stdout,
        &["tile 4, float:", "tile 16, float8:", "best: tile"],
    );
}

#[test]
fn generic_code_picks_kernels_by_name() {
    let ran = Command::new(example("by-name").build()).on(Pocl).ok();
    let wrong = "argument 2 (`a`) of kernel `axpy_f32` is `float`, and was given a value of `i32`";
    assert_has(
        &ran.stdout,
        &["three types match", "no kernel `axpy_u8`", wrong],
    );
}

#[test]
fn spliced_source_is_cached_guarded_and_reloaded() {
    let (project, folder) = (example("splice"), tree(&[]));
    let mut splice = Command::new(project.build());
    splice.env("CLFORGE_CACHE_DIR", folder.path().join("cache"));
    for origin in ["loaded from source", "loaded from cache"] {
        let parts = [origin, "[1.0, 1.25,", "does not match its bindings"];
        assert_has(&splice.on(Intel).ok().stdout, &parts);
    }

    let file = folder.path().join("plot.cl");
    splice
        .arg(&file)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut running = splice.stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(running.stdout.take().unwrap()).lines();
    let mut results = lines
        .map(Result::unwrap)
        .filter(|line| line.starts_with("now"));
    for (curve, last) in [("2 * x", "4.0]"), ("a typo", "4.0]"), ("-x", "-2.0]")] {
        write(&file, format!("real curve(real x) {{ return {curve}; }}"));
        writeln!(running.stdin.as_mut().unwrap()).unwrap();
        assert_has(&results.next().unwrap(), &[last]);
    }
    assert!(running.wait().unwrap().success());
}
