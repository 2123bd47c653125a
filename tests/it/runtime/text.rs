//! Source that is made or edited at run time.

use super::rig::{Rig, answering, assert_fails, pack};
use crate::support::Driver::{Intel, Oclgrind, Pocl, Rusticl};
use crate::support::on_drivers;
use clforge::{ErrorKind, LoadOptions, Program, arg::Any};

#[test]
fn any_text_loads_with_its_defines_and_options() {
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |_| {
        let rig = Rig::new();
        let options = LoadOptions::new()
            .define("SUM", "(sizeof(\"a b\") + 1)")
            .option("-DTENS=20")
            .options_by_device(|device| format!("-DBITS={}", device.address_bits().unwrap()));
        let text = format!("\u{feff}{}", answering("SUM + TENS + BITS * 100"));
        let program = rig.build(&text, &options);
        assert_eq!(rig.answer(&program), 6425);
        assert_fails(
            program.call("answer", []),
            &["takes 1 argument, and was given 0"],
        );
    });
}

#[test]
fn bad_text_gets_an_error_with_its_place() {
    on_drivers(&[Pocl, Intel], |_| {
        let rig = Rig::new();
        let load =
            |text: &str, options: LoadOptions| Program::from_source(&rig.context, text, &options);
        let text = format!("\n\n{}", answering("missing"));
        let options = LoadOptions::new().define("A", 1);
        let error = assert_fails(load(&text, options), &["source:3:", "missing"]);
        assert_eq!((error.kind(), error.code()), (ErrorKind::Load, Some(-11)));

        assert_fails(load("\nint a;\0", LoadOptions::new()), &["NUL in line 2"]);
        assert_fails(load("", LoadOptions::new().option("-w\0")), &["NUL"]);
        for value in ["1\n#define B", "1 \\", "1 /*"] {
            assert_fails(
                load("", LoadOptions::new().define("A", value)),
                &["one whole line"],
            );
        }
        assert_fails(
            load("", LoadOptions::new().define("A B", 1)),
            &["not a name"],
        );
    });
}

#[test]
fn a_kernel_called_like_a_built_in_keeps_its_name() {
    on_drivers(&[Pocl], |_| {
        let rig = Rig::new();
        let text = "kernel void step(global int *out) { *out = 3; }";
        let packed = pack(&[("a.cl", text)], &[])
            .load("a", &rig.context)
            .unwrap();
        for program in [packed.clone(), packed, rig.build(text, &LoadOptions::new())] {
            let out = rig.buffer(&[0]);
            let launch = program.call("step", [Any::buffer(&out)]).unwrap();
            // SAFETY: the kernel writes one element.
            unsafe { launch.global(1).enqueue(&rig.queue) }.unwrap();
            assert_eq!(rig.read(&out), [3]);
        }
    });
}

#[test]
fn edited_text_is_held_to_the_interface() {
    const SOURCE: &str = "#include \"pair.h\"
        kernel void answer(global int *out) { *out = BASE + 1; }
        kernel void first(global int *out, pair p) { *out = p.a; }";
    on_drivers(&[Pocl, Intel, Oclgrind], |_| {
        let rig = Rig::new();
        let header = ("pair.h", "typedef struct { int a; int b; } pair;");
        let programs = pack(&[("a.cl", SOURCE), header], &["-D", "BASE=40"]);
        let source = programs.source("a").unwrap();
        let edit = |old, new| {
            assert!(source.contains(old), "{source}");
            let options = LoadOptions::new().text(source.replace(old, new));
            programs.load_with("a", &rig.context, &options)
        };
        assert_eq!(rig.answer(&edit("+ 1", "+ 2").unwrap()), 42);
        let extra = "kernel void extra(global int *out) {} kernel void first";
        let extended = edit("kernel void first", extra).unwrap();
        assert_fails(extended.call("extra", []), &["takes 1 argument"]);
        let mismatch = "does not match its bindings";
        assert_fails(edit("int a; int b;", "int b; int a;"), &[mismatch, "pair"]);
        assert_fails(
            edit("answer(global int", "answer(global float"),
            &[mismatch, "answer"],
        );
        let widened = edit(
            "kernel void answer",
            "\n#define int long\nkernel void answer",
        );
        assert_fails(widened, &[mismatch, "answer"]);
        assert_fails(edit("kernel void first", "void first"), &["first"]);
    });
}
