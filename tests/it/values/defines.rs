//! Rust values as defines, read back from the device with their types.

use super::{REPORT, expected};
use crate::runtime::rig::{Rig, answering, assert_fails, pack};
use crate::support::Driver::{Intel, Oclgrind, Pocl, Rusticl};
use crate::support::{Project, Run, assert_has, clforge, on_drivers, tree};
use clforge::{LoadOptions, Program};
use fastrand::Rng;
use std::process::Command;

/// A Rust expression, and the Rust type and value that the device must see.
struct Case {
    rust: String,
    ty: &'static str,
    value: String,
}

fn cases(random: &mut Rng) -> Vec<Case> {
    let mut cases = Vec::new();
    macro_rules! integers {
        ($($ty:ident as $wide:ident),*) => {$(
            for value in [$ty::MIN, $ty::MAX, 0, 1, random.$ty(..), random.$ty(..), random.$ty(..) >> 3] {
                let (name, is_count) = (stringify!($ty), stringify!($ty) != stringify!($wide));
                let is_int = is_count && i32::try_from(value as i128).is_ok();
                let ty = if is_int { "i32" } else { stringify!($wide) };
                cases.push(Case { rust: format!("{value}_{name}"), ty, value: value.to_string() });
            }
        )*};
    }
    integers!(
        i8 as i8,
        u8 as u8,
        i16 as i16,
        u16 as u16,
        i32 as i32,
        u32 as u32,
        i64 as i64,
        u64 as u64,
        isize as i64,
        usize as u64
    );
    macro_rules! floats {
        ($($ty:ident $bits:ident),*) => {$(
            let edges = [2.0, -0.0, 0.1, $ty::MAX, $ty::MIN, $ty::MIN_POSITIVE, $ty::from_bits(1),
                $ty::INFINITY, $ty::NEG_INFINITY];
            let others = std::iter::repeat_with(|| $ty::from_bits(random.$bits(..)));
            for value in edges.into_iter().chain(others.filter(|it| !it.is_nan()).take(12)) {
                let ty = stringify!($ty);
                let rust = format!("{ty}::from_bits({})", value.to_bits());
                cases.push(Case { rust, ty, value: format!("{value:?}") });
            }
        )*};
    }
    floats!(f32 u32, f64 u64);
    for (rust, ty, value) in [
        ("true", "i32", "1"),
        ("&7_u16", "u16", "7"),
        ("\"3UL\"", "u64", "3"),
    ] {
        let (rust, value) = (rust.to_owned(), value.to_owned());
        cases.push(Case { rust, ty, value });
    }
    cases
}

const MAIN: &str = r#"
use clforge::opencl3::{command_queue::CommandQueue, context::Context, memory::Buffer};
mod kernels {
    clforge::include_kernels!("kernels");
}
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::from_device(&clforge::select_device()?)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let mut words = vec![0; WORDS];
    let out = unsafe { Buffer::<u64>::create(&context, 0, words.len(), std::ptr::null_mut()) }?;
    let mut program = kernels::report::load_with(&context, &clforge::LoadOptions::new()DEFINES)?;
    unsafe { program.report(&out).global(1).enqueue(&queue)? };
    unsafe { queue.enqueue_read_buffer(&out, 1, 0, &mut words, &[]) }?;
    let mut typed = kernels::typed::load(&context, 2.0_f32)?;
    let mut scaled = [0];
    unsafe { typed.scale(&out).global(1).enqueue(&queue)? };
    unsafe { queue.enqueue_read_buffer(&out, 1, 0, &mut scaled, &[]) }?;
    println!("{{\"words\": {words:?}, \"scaled\": {}}}", scaled[0]);
    Ok(())
}"#;

#[test]
fn random_values_of_every_type_arrive_with_that_type() {
    let cases = cases(&mut Rng::with_seed(12));
    let (mut build, mut load, mut body) = (String::new(), String::new(), String::new());
    for (index, Case { rust, ty, value }) in cases.iter().enumerate() {
        build += &format!(".define(\"B{index}\", {rust}).runtime_define(\"R{index}\", {rust})");
        load += &format!(".define(\"R{index}\", {rust})");
        body += &format!("REPORT(B{index}) REPORT(R{index})\n");
        if !ty.starts_with('f') {
            // The preprocessor reads the least `long` only as a difference.
            let literal = match value.parse::<i128>().unwrap() {
                ..0 => format!("({} - 1)", value.parse::<i128>().unwrap() + 1),
                _ => format!("{value}U"),
            };
            body += &format!(
                "#if B{index} != {literal} || R{index} != {literal}\n#error {rust}\n#endif\n"
            );
        }
    }
    let project = Project::new("typed-defines");
    let main = MAIN
        .replace("WORDS", &(6 * cases.len()).to_string())
        .replace("DEFINES", &load);
    project
        .build_rs(&format!(
            r#"clforge::Build::new()
                .program(clforge::Source::file("report.cl"){build})
                .program(clforge::Source::file("typed.cl").runtime_define("SCALE", 2.0_f32))
                .compile("kernels");"#
        ))
        .file(
            "report.cl",
            format!("{REPORT}kernel void report(global ulong *out) {{\n{body}}}\n"),
        )
        .file(
            "typed.cl",
            "kernel void scale(global ulong *out) { *out = 100 * (7 / SCALE); }",
        )
        .file("src/main.rs", main);
    let executable = project.build();
    for driver in [Pocl, Intel, Oclgrind, Rusticl] {
        let json = Command::new(&executable).on(driver).ok().json();
        assert_eq!(json["scaled"], 350);
        let words: Vec<u64> = serde_json::from_value(json["words"].clone()).unwrap();
        for (case, seen) in cases.iter().zip(words.chunks(6)) {
            // A device with no doubles reads their literals as floats.
            if (driver, case.ty) != (Rusticl, "f64") {
                let wanted = expected(case.ty, &case.value);
                assert_eq!(
                    seen,
                    [wanted, wanted].concat(),
                    "{} on {driver:?}",
                    case.rust
                );
            }
        }
    }
}

#[test]
fn arithmetic_is_done_in_the_type_that_was_given() {
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |_| {
        let rig = Rig::new();
        let options = LoadOptions::new()
            .define("ONE", 1_u64)
            .define("M", 0x9E37_79B1_u32)
            .define("NOT_A_NUMBER", f32::NAN);
        for (expression, answer) in [
            ("(ONE << 40) >> 20", 1 << 20),
            ("(77U * M) >> 24", 150),
            ("isnan(NOT_A_NUMBER) + sizeof(NOT_A_NUMBER)", 5),
        ] {
            assert_eq!(
                rig.answer(&rig.build(&answering(expression), &options)),
                answer
            );
        }
    });
}

#[test]
fn a_paste_that_a_suffix_breaks_gets_a_hint() {
    const SOURCE: &str = "#define JOIN(a, b) a##b\n#define VECTOR(n) JOIN(int, n)
        kernel void answer(global int *out) { VECTOR(N) v = 1; *out = sizeof v; }";
    on_drivers(&[Pocl, Intel], |_| {
        let rig = Rig::new();
        let programs = pack(&[("a.cl", SOURCE)], &["--runtime-define", "N=2"]);
        let load = |options| programs.load_with("a", &rig.context, &options);
        for options in [
            LoadOptions::new().define("N", 4_usize),
            LoadOptions::new().define("N", "4"),
        ] {
            assert_eq!(rig.answer(&load(options).unwrap()), 16);
        }
        let hint = "to paste bare digits";
        assert_fails(load(LoadOptions::new().define("N", 4_u32)), &["`N`", hint]);
        assert_fails(load(LoadOptions::new().define("N", 4_u8)), &[hint]);
        let options = LoadOptions::new().define("N", 4_u32);
        let other = Program::from_source(&rig.context, &answering("N + missing"), &options);
        assert!(!other.unwrap_err().to_string().contains(hint));

        let folder = tree(&[("a.cl", SOURCE)]);
        let mut check = clforge();
        check
            .args(["check", "a.cl", "-D", "N=4U"])
            .current_dir(folder.path());
        assert_has(&check.fails().stderr, &["`int4U`", "a.cl:3:", hint]);
    });
}
