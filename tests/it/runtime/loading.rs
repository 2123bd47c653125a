//! Which artifact loads, and why others do not.

use super::rig::{Rig, answering, assert_fails, pack};
use crate::support::Driver::{Intel, Oclgrind, Pocl, Rusticl};
use crate::support::{assert_has, on_drivers};
use clforge::{Kind, LoadOptions, Program};

fn passed_over(program: &Program) -> String {
    format!("{:#}", program.report())
}

#[test]
fn artifacts_are_tried_in_order_and_only_as_they_were_made() {
    on_drivers(&[Pocl, Intel], |driver| {
        let rig = Rig::new();
        let emit = ["--emit", "source,spirv,spir,binary", "--device", "0"];
        let args = [&emit[..], &["--runtime-define", "N=4"]].concat();
        let programs = pack(&[("a.cl", &answering("N * 10"))], &args);
        let load = |options: LoadOptions| programs.load_with("a", &rig.context, &options);
        let sample = || LoadOptions::new().define("N", 4);
        let check = |options, kind, answer| {
            let program = load(options).unwrap();
            assert_eq!(
                program.report().loaded_from(),
                kind,
                "{}",
                passed_over(&program)
            );
            assert_eq!(rig.answer(&program), answer);
            passed_over(&program)
        };

        check(sample(), Kind::Binary, 40);
        check(sample().options_by_device(|_| ""), Kind::Binary, 40);
        let other_value = check(sample().define("N", 5), Kind::Source, 50);
        assert_has(&other_value, &["binary: it was made for other values: N=4"]);
        let other_options = check(sample().option("-cl-mad-enable"), Kind::Source, 40);
        assert_has(&other_options, &["made without `-cl-mad-enable`"]);
        let portable = || sample().kinds([Kind::Spirv, Kind::Spir]);
        match driver.portable() {
            Kind::Spirv => drop(check(portable(), Kind::Spirv, 40)),
            _ => assert_has(&check(portable(), Kind::Spir, 40), &["takes no SPIR-V"]),
        }

        assert_fails(
            load(portable().define("N", 5)),
            &["spirv: ", "spir: ", "N=4"],
        );
        assert_fails(load(LoadOptions::new()), &["needs a value for `N`"]);
        assert_fails(
            load(sample().define("M", 1)),
            &["`M` is not a run-time define"],
        );
        assert_fails(
            programs.load("b", &rig.context),
            &["no program `b`", "it has: a"],
        );
    });
}

#[test]
fn a_frozen_macro_never_changes_the_result() {
    let conditions = [
        ("version", "__OPENCL_VERSION__ >= 200", true),
        (
            "doubles",
            "defined(cl_khr_fp64) && defined(__IMAGE_SUPPORT__)",
            true,
        ),
        ("vendor", "defined(__NV_CL_C_VERSION)", true),
        ("host", "defined(POCL_DEVICE_ADDRESS_BITS)", false),
    ];
    on_drivers(&[Pocl, Intel], |driver| {
        let rig = Rig::new();
        let kind = driver.portable();
        let texts = conditions.map(|(name, condition, _)| {
            let (yes, no) = (answering("1"), answering("0"));
            (
                format!("{name}.cl"),
                format!("#if {condition}\n{yes}#else\n{no}#endif\n"),
            )
        });
        let files = texts
            .each_ref()
            .map(|(name, text)| (name.as_str(), text.as_str()));
        let programs = pack(&files, &["--emit", &format!("source,{kind}")]);
        for ((name, _, portable), (_, text)) in conditions.into_iter().zip(&texts) {
            let expected = rig.answer(&rig.build(text, &LoadOptions::new()));
            let options = LoadOptions::new().kinds([kind, Kind::Source]);
            let program = programs.load_with(name, &rig.context, &options).unwrap();
            let report = passed_over(&program);
            assert_eq!(rig.answer(&program), expected, "{report}");
            let frozen = program.report().loaded_from() == kind;
            assert_eq!(frozen, portable || driver == Intel, "{report}");
        }
    });
}

#[test]
fn a_failed_load_names_its_cause() {
    const EITHER: &str = "
        #if __OPENCL_VERSION__ < 300
        typedef int real;
        #else
        typedef float real;
        #endif
        kernel void halve(global real *x) { *x /= 2; }";
    const DOUBLE: &str = "kernel void answer(global int *out) { *out = sizeof(double); }";
    on_drivers(&[Rusticl], |_| {
        let rig = Rig::new();
        let programs = pack(&[("either.cl", EITHER), ("outright.cl", DOUBLE)], &[]);
        let error = assert_fails(programs.load("outright", &rig.context), &["llvmpipe"]);
        assert_has(error.message(), &["`outright`", "needs fp64"]);
        let demoted = LoadOptions::new().option("-Ddouble=float");
        let demoted = programs.load_with("outright", &rig.context, &demoted);
        assert_eq!(rig.answer(&demoted.unwrap()), 4);

        let parts = ["does not match its bindings", "halve", "the driver's log"];
        assert_fails(programs.load("either", &rig.context), &parts);
        let only_spirv = LoadOptions::new().kinds([Kind::Spirv]);
        let absent = programs.load_with("either", &rig.context, &only_spirv);
        assert_fails(absent, &["the pack has no spirv"]);
    });
}

#[test]
fn all_programs_load_at_once_in_the_packs_order() {
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |_| {
        let rig = Rig::new();
        let texts = [0, 1, 2, 3].map(|n| (format!("p{n}.cl"), answering(&n.to_string())));
        let files = texts
            .each_ref()
            .map(|(name, text)| (name.as_str(), text.as_str()));
        let all = pack(&files, &[]).load_all(&rig.context, &LoadOptions::new());
        let answers: Vec<_> = all.unwrap().iter_mut().map(|p| rig.answer(p)).collect();
        assert_eq!(answers, [0, 1, 2, 3]);
    });
}

#[test]
fn the_compiler_judges_what_source_really_needs() {
    const HALF: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
    const REAL: &str = "
        #ifdef cl_khr_fp64
        typedef double real;
        #else
        typedef float real;
        #endif
        kernel void halve(global real *x) { *x /= 2; }";
    on_drivers(&[Rusticl], |_| {
        let rig = Rig::new();
        let stored = HALF.to_owned() + &answering("isnan(vload_half(0, (global half *)out))");
        let computed = HALF.to_owned() + &answering("*(global half *)out * (half)2");
        let files = [
            ("stored.cl", &*stored),
            ("computed.cl", &computed),
            ("real.cl", REAL),
        ];
        let programs = pack(&files, &[]);
        let load = |name| programs.load(name, &rig.context);
        assert_eq!(rig.answer(&load("stored").unwrap()), 1);
        assert_fails(load("computed"), &["asks for fp16", "the driver's log"]);
        let error = assert_fails(
            load("real"),
            &["needs fp64", "`halve`", "a variant for each"],
        );
        println!("{error}");
    });
}

#[test]
fn a_program_outlives_its_context_and_its_pack() {
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |_| {
        let rig = Rig::new();
        let program = pack(&[("a.cl", &answering("1"))], &[]).load("a", &rig.context);
        drop(rig);
        let mut clone = program.unwrap().clone();
        assert!(clone.has_kernel("answer"));
        assert_eq!(clone.raw_kernel("answer").unwrap().num_args().unwrap(), 1);
    });
}
