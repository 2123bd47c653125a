//! What a driver is given beside the user's code, and what happens where it refuses that.

use super::Compiler;
use crate::runtime::rig::{Rig, answering, assert_fails, pack};
use crate::support::{Driver, assert_has, in_copies};
use crate::verify::fake::OnFake;
use clforge::{LoadOptions, Programs};
use std::{env, fs, process::Command};

const VARYING: &str = include_str!("varying.cl");

/// Each option that changes the interface of [`VARYING`], and how that is then named.
const CHANGES: [(&str, &str); 7] = [
    ("-DNARROW", "the kernel `answer` takes (global int *)"),
    ("-DWIDE", "enum mode"),
    ("-DSWAPPED", "`first` of `pair` is at byte 0"),
    ("-DUNSIGNED", "`grid` of `pair` is `int4 [2][3]`"),
    ("-DSPACE=constant", "the kernel `mix_up` takes"),
    ("-DLONGER", "the kernel `mix_up` takes"),
    ("-DRETYPED", "the kernel `mix_up` takes"),
];

fn on_fake(variables: &[(&str, &str)]) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.on_fake(variables);
    command
}

#[test]
fn a_driver_gets_only_the_checks_that_can_fail() {
    let record = tempfile::NamedTempFile::new().unwrap();
    let start = |()| on_fake(&[("FAKE_SOURCES", record.path().to_str().unwrap())]);
    in_copies(&[()], start, |()| {
        let (rig, record) = (Rig::new(), env::var("FAKE_SOURCES").unwrap());
        let given = |source: &str, options: LoadOptions| {
            fs::write(&record, "").unwrap();
            pack(&[("a.cl", source)], &[])
                .load_with("a", &rig.context, &options)
                .unwrap();
            fs::read_to_string(&record).unwrap()
        };
        let fixed = "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n\
            struct s { float4 v; char c[3]; };\n\
            kernel void k(global struct s *p, float4 x) {\n#ifdef __NV__\np->v = x;\n#endif\n}\n";
        for options in [
            LoadOptions::new(),
            LoadOptions::new().option("-cl-mad-enable"),
        ] {
            let text = given(fixed, options);
            assert_eq!(
                text.split_once("\"a.cl\"\n").unwrap().1.trim(),
                fixed.trim()
            );
        }
        let whole = ["`struct s` has 32 bytes", "the kernel `k` takes"];
        assert_has(&given(fixed, LoadOptions::new().option("-DX")), &whole);
        assert_has(&given(fixed, LoadOptions::new().text(fixed)), &whole);

        let more =
            format!("{fixed}struct t {{ size_t n; }};\nkernel void j(global struct t *p) {{}}");
        let text = given(&more, LoadOptions::new());
        assert_has(&text, &["`struct t` has 8 bytes"]);
        assert!(
            !text.contains("`struct s`") && !text.contains("the kernel"),
            "{text}"
        );
    });
}

#[test]
fn sound_code_loads_and_a_mismatch_does_not_whatever_the_compiler_refuses() {
    let compilers = [
        Compiler::Installed(Driver::Intel),
        Compiler::CLSPV,
        Compiler::BARE,
        Compiler::STRICT,
    ];
    in_copies(&compilers, Compiler::start, |_| {
        let (rig, programs) = (Rig::new(), pack(&[("a.cl", VARYING)], &[]));
        assert_eq!(rig.answer(&programs.load("a", &rig.context).unwrap()), 42);
        for (option, assumption) in CHANGES {
            let loaded = programs.load_with("a", &rig.context, &LoadOptions::new().option(option));
            let error = assert_fails(loaded, &["does not match its bindings"]).to_string();
            let mut reasons = error
                .lines()
                .filter(|line| line.contains("which assume that"));
            assert_has(
                reasons.next().unwrap_or(&error),
                &["which assume that", assumption],
            );
        }
    });
}

#[test]
fn a_layout_that_a_device_macro_changes_from_afar_does_not_load() {
    let on_intel = |then: &str, otherwise: &str| {
        format!("#ifdef cl_intel_subgroups\n{then}\n#else\n{otherwise}\n#endif\n")
    };
    let openings = [
        on_intel("#define P 1", "#define P 4") + "#pragma pack(P)\n",
        on_intel("struct __attribute__((packed)) s;", ""),
        on_intel("#pragma options align=packed", ""),
        "#ifndef cl_intel_subgroups\n#define cl_intel_subgroups\n#else\n#pragma pack(1)\n#endif\n"
            .into(),
    ];
    in_copies(
        &[Compiler::Installed(Driver::Intel)],
        Compiler::start,
        |_| {
            for opening in &openings {
                let source = format!(
                    "{opening}struct s {{ char c; int i; }};\nkernel void k(global struct s *p) {{}}"
                );
                let loaded = pack(&[("a.cl", &source)], &[]).load("a", &Rig::new().context);
                assert_fails(loaded, &["`struct s` has 8 bytes"]);
            }
        },
    );
}

#[test]
fn an_edit_cannot_turn_the_checks_to_something_else() {
    let source =
        "#define N 4\nstruct s { int a; };\nkernel void k(global struct s *p) { p->a = N; }";
    in_copies(
        &[Compiler::Installed(Driver::Pocl)],
        Compiler::start,
        |_| {
            let (rig, programs) = (Rig::new(), pack(&[("a.cl", source)], &[]));
            for edited in [
                source.replace("#define N 4", "enum { N = 5 };"),
                source.replace("int a;", "float a;") + "\nstruct t { int a; };\n#define s t\n",
            ] {
                let loaded =
                    programs.load_with("a", &rig.context, &LoadOptions::new().text(edited));
                assert_fails(loaded, &["does not match its bindings"]);
            }
        },
    );
}

#[test]
fn vector_types_that_are_the_drivers_macros_stay() {
    in_copies(&[Compiler::Apple], Compiler::start, |_| {
        let (rig, programs) = (Rig::new(), pack(&[("a.cl", VARYING)], &[]));
        programs.load("a", &rig.context).unwrap();
        let edited = VARYING.replace(
            "kernel void mix_up",
            "#define float3 int3\nkernel void mix_up",
        );
        let loaded = programs.load_with("a", &rig.context, &LoadOptions::new().text(edited));
        assert_fails(loaded, &["the kernel `mix_up` takes"]);
    });
}

#[test]
fn the_model_of_clspv_refuses_a_second_declaration_and_the_guard_has_none() {
    in_copies(&[Compiler::CLSPV], Compiler::start, |_| {
        let (rig, source) = (Rig::new(), answering("1"));
        let twice = source.clone() + "kernel void answer(global int *);";
        let loaded = clforge::Program::from_source(&rig.context, &twice, &LoadOptions::new());
        assert_fails(loaded, &["cannot be overloaded"]);

        // The source of a pack of format 1 does have one.
        let old = Programs::from_bytes(include_bytes!("../pack/lines-v1.clpack").into()).unwrap();
        old.load_all(
            &rig.context,
            &LoadOptions::new().kinds([clforge::Kind::Source]),
        )
        .unwrap();
    });
}

#[test]
fn a_refused_guard_with_no_other_proof_never_loads() {
    let start = |()| {
        on_fake(&[
            ("FAKE_FAIL", "build@clforge-guard\"\n#ifdef"),
            ("FAKE_CODE", "-11"),
        ])
    };
    in_copies(&[()], start, |()| {
        let loaded = pack(&[("a.cl", VARYING)], &[]).load("a", &Rig::new().context);
        assert_fails(loaded, &["does not match its bindings"]);
    });
}
