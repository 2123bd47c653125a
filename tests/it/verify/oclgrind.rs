//! `clforge verify --oclgrind`, with this test as the user's test.

use super::{Kernels, this_test};
use crate::support::{Driver, Run, assert_has, clforge};
use clforge::opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use clforge::opencl3::{command_queue::CommandQueue, context::Context};
use clforge::{Programs, arg::Any};
use serde_json::json;
use std::{env, error::Error, ptr};

const HEADER: &str = "// Stores one number.

void put(global int *out, int at) {
    out[at] = at;
}
";

const SOURCE: &str = "#include \"inc/put.h\"

kernel void good(global int *out) { put(out, get_global_id(0)); }

kernel void beyond(global int *out) { put(out, get_global_id(0) + 2); }

kernel void race(global int *out) {
    out[0] = get_global_id(0);
}
";

fn launch(kernel: &str) -> Result<(), Box<dyn Error>> {
    let context = Context::from_device(&clforge::select_device()?)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Programs::open("k.clpack")?.load("faults", &context)?;
    // SAFETY: the device is Oclgrind, which catches the accesses that are out of bounds.
    unsafe {
        let out = Buffer::<i32>::create(&context, CL_MEM_READ_WRITE, 4, ptr::null_mut())?;
        program
            .call(kernel, [Any::buffer(&out)])?
            .global(4)
            .enqueue(&queue)?;
        Ok(queue.finish()?)
    }
}

#[test]
fn a_bad_write_and_a_race_fail_with_their_lines() {
    if let Ok(kernel) = env::var("CLFORGE_TEST_KERNEL") {
        return launch(&kernel).unwrap();
    }
    let kernels = Kernels::packed(&[("faults.cl", SOURCE), ("inc/put.h", HEADER)]);
    // Each kernel runs in a process of its own, whose stderr is lost.
    let script =
        r#"for k in $KERNELS; do CLFORGE_TEST_KERNEL=$k "$0" "$@" 2>/dev/null || exit; done"#;
    let under_oclgrind = |names: &str, flags: &[&str]| {
        let test = this_test();
        let mut verify = kernels.clforge(&["verify", "--oclgrind"], flags);
        verify
            .args(["--", "sh", "-c", script])
            .arg(test.get_program())
            .args(test.get_args());
        verify.env("KERNELS", names).on(Driver::Pocl).run()
    };

    let good = under_oclgrind("good", &[]);
    assert_eq!(good.code, Some(0), "{}", good.text());
    assert_has(&good.stderr, &["1 passed"]);

    let bad = under_oclgrind("beyond race good", &["--json"]);
    assert_eq!((bad.code, &bad.json()["status"]), (Some(1), &json!(0)));
    let findings = &bad.json()["findings"];
    assert_eq!(findings.as_array().unwrap().len(), 2, "{findings:#}");
    assert_eq!(findings[0]["times"], 2);
    assert_has(
        &findings[0].to_string(),
        &["Invalid write of size 4", "beyond", "inc/put.h:4:"],
    );
    assert_has(
        &findings[1].to_string(),
        &["Write-write data race", "faults.cl:8:"],
    );
}

#[test]
fn a_command_that_fails_or_never_uses_opencl_is_not_verified() {
    for (command, finding) in [
        ("true", "nothing was checked"),
        ("false", "the command failed"),
        ("no-such-command", "cannot run `no-such-command`"),
    ] {
        let ran = clforge()
            .args(["verify", "--oclgrind", "--", command])
            .fails();
        assert_has(&ran.text(), &[finding]);
    }
    let mut without = clforge();
    let ran = without
        .args(["verify", "--oclgrind", "--", "true"])
        .env("PATH", "/none")
        .fails();
    assert_has(&ran.stderr, &["install Oclgrind"]);
}

/// Runs this test again under `clforge verify --oclgrind`, and gives the verdict.
fn verdict(kernels: &Kernels, names: &str) -> crate::support::Ran {
    let test = this_test();
    let mut verify = kernels.clforge(&["verify", "--oclgrind", "--json", "--"], &[]);
    verify.arg(test.get_program()).args(test.get_args());
    verify
        .env("CLFORGE_TEST_KERNEL", names)
        .on(Driver::Pocl)
        .run()
}

#[test]
fn kernels_that_run_on_several_threads_get_the_right_verdict() {
    if let Ok(names) = env::var("CLFORGE_TEST_KERNEL") {
        assert_eq!(env::var("RUST_TEST_THREADS").unwrap(), "1");
        return std::thread::scope(|scope| {
            names
                .split(' ')
                .for_each(|name| drop(scope.spawn(|| launch(name).unwrap())));
        });
    }
    let kernels = Kernels::packed(&[("faults.cl", SOURCE), ("inc/put.h", HEADER)]);
    for _ in 0..5 {
        let sound = verdict(&kernels, "good good good good");
        assert_eq!(sound.code, Some(0), "{}", sound.text());
        let findings = &verdict(&kernels, "good beyond good good").json()["findings"];
        assert_eq!(
            (&findings[0]["kernel"], &findings[0]["times"]),
            (&json!("beyond"), &json!(2))
        );
    }
}

#[test]
fn code_that_oclgrinds_optimiser_breaks_is_verified() {
    if let Ok(kernel) = env::var("CLFORGE_TEST_KERNEL") {
        return launch(&kernel).unwrap();
    }
    let source = "inline uint turn(uint x) { return (x << 7) | (x >> 25); }
        kernel void turned(global int *out) { out[get_global_id(0)] = turn(out[get_global_id(0)]); }";
    let kernels = Kernels::packed(&[("faults.cl", source)]);
    let ran = verdict(&kernels, "turned");
    assert_eq!(ran.code, Some(0), "{}", ran.text());
    kernels.verify(&[]).on(Driver::Oclgrind).ok();
}
