//! Edited text and load-time options are held to the exported constants.

use crate::runtime::rig::{Rig, assert_fails, pack};
use crate::support::Driver::{Intel, Oclgrind, Pocl, Rusticl};
use crate::support::{on_drivers, tree};
use clforge::LoadOptions;

const HEADER: &str = "#define TILE 16\n#define GAIN 2.0f\n#define MASK 0xffU\nenum { STEP = 3 };\n";
const SOURCE: &str = "#include \"shared.h\"
kernel void answer(global int *out) { *out = TILE * GAIN + STEP + (0 & MASK); }\n";

#[test]
fn an_edit_that_changes_an_exported_constant_is_refused() {
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |_| {
        let rig = Rig::new();
        let programs = pack(
            &[("a.cl", SOURCE), ("shared.h", HEADER)],
            &["-D", "GIVEN=1"],
        );
        let source = programs.source("a").unwrap();
        let load = |options| programs.load_with("a", &rig.context, &options);
        let edit = |old, new| {
            assert!(source.contains(old));
            load(LoadOptions::new().text(source.replace(old, new)))
        };
        assert_eq!(rig.answer(&edit("+ STEP", "- STEP").unwrap()), 29);
        assert_eq!(rig.answer(&edit("TILE 16", "TILE (4 * 4)").unwrap()), 35);
        let repeated = "#define TILE /* again */ 16\n/*\n#define TILE 5\n*/ kernel";
        assert_eq!(rig.answer(&edit("kernel", repeated).unwrap()), 35);
        assert_eq!(rig.answer(&edit("2.0f", "20e-1f").unwrap()), 35);
        let strict = LoadOptions::new().text(&source).option("-Werror");
        assert_eq!(rig.answer(&load(strict).unwrap()), 35);
        let bare = LoadOptions::new().text("kernel void answer(global int *out) { *out = 1; }");
        assert_eq!(rig.answer(&load(bare).unwrap()), 1);
        for (old, new, name) in [
            ("TILE 16", "TILE 32", "`TILE`"),
            ("TILE 16", "TILE 16L", "`TILE`"),
            ("2.0f", "2.5f", "`GAIN`"),
            ("2.0f", "2", "`GAIN`"),
            ("0xffU", "0xff", "`MASK`"),
            ("= 3", "= 4", "`STEP`"),
            ("TILE 16", "TILE 8 + 8", "`TILE`"),
            ("TILE 16", "TILE (__COUNTER__ ? 16 : 5)", "`TILE`"),
            (
                "kernel",
                "%:def\\\nine TILE 5\r%:define TILE 16\nkernel",
                "`TILE`",
            ),
            ("kernel", "#define GIVEN 2\nkernel", "`GIVEN`"),
            (
                "{ *out",
                "{\n#undef TILE\n#define TILE 32\n*out = TILE;\n#undef TILE\n#define TILE 16\n*out",
                "`TILE`",
            ),
        ] {
            assert_fails(edit(old, new), &["does not match its bindings", name]);
        }

        let changed = tree(&[("shared.h", &HEADER.replace("16", "32"))]);
        let options = LoadOptions::new()
            .text(SOURCE)
            .option(format!("-I {}", changed.path().display()));
        assert_fails(load(options), &["`TILE` is 16"]);
    });
}

#[test]
fn an_option_that_changes_an_exported_constant_is_refused() {
    const DOUBLES: &str = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable
        #define HIT (0.1 == 0.1f)\nkernel void answer(global int *out) { double d = HIT; *out = d; }";
    on_drivers(&[Pocl, Intel], |_| {
        let rig = Rig::new();
        let programs = pack(
            &[("a.cl", DOUBLES), ("b.cl", SOURCE), ("shared.h", HEADER)],
            &[],
        );
        let single = LoadOptions::new().option("-cl-single-precision-constant");
        assert_fails(
            programs.load_with("a", &rig.context, &single),
            &["`HIT` is 0"],
        );
        assert_eq!(
            rig.answer(&programs.load_with("b", &rig.context, &single).unwrap()),
            35
        );
    });
}

#[test]
fn an_edit_is_refused_where_the_defines_were_left_out_with_the_source() {
    const PLAIN: &str = "kernel void answer(global int *out) { *out = 1; }";
    on_drivers(&[Intel], |_| {
        let rig = Rig::new();
        let edit = |args: &[&str]| {
            let options = LoadOptions::new().text(PLAIN.replace('1', "2"));
            pack(&[("a.cl", PLAIN)], args).load_with("a", &rig.context, &options)
        };
        assert_eq!(rig.answer(&edit(&["--emit", "spirv"]).unwrap()), 2);
        assert_fails(
            edit(&["--emit", "spirv", "-D", "FAST"]),
            &["without its source", "from_source"],
        );
    });
}

#[test]
fn a_define_at_load_time_cannot_change_what_a_header_exports() {
    const DEFAULTS: &str =
        "#ifndef ONCE\n#define ONCE\n#define ZERO 0.0f\nenum { STEP = 3 };\n#endif
        #ifndef BLOCK\n#define BLOCK 16\n#endif\n";
    const USER: &str = "#include \"defaults.h\"
        kernel void answer(global int *out) { *out = BLOCK * 2 + STEP + signbit(ZERO); }";
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |_| {
        let rig = Rig::new();
        let programs = pack(&[("a.cl", USER), ("defaults.h", DEFAULTS)], &[]);
        let load =
            |text: &str| programs.load_with("a", &rig.context, &LoadOptions::new().option(text));
        for harmless in [
            "-DOTHER=x",
            "-DBLOCK=16",
            "-D BLOCK=(4*4)",
            "-Werror -DOTHER",
        ] {
            assert_eq!(rig.answer(&load(harmless).unwrap()), 35);
        }
        for (option, name) in [
            ("-DBLOCK=8+8", "`BLOCK`"),
            ("-D BLOCK=16.5f", "`BLOCK`"),
            ("-DBLOCK=16U", "`BLOCK`"),
            ("-DONCE -DZERO=0.0f -DSTEP=4", "`STEP`"),
        ] {
            assert_fails(load(option), &["does not match its bindings", name]);
        }
        let negated = programs.source("a").unwrap().replace("0.0f", "-0.0f");
        let options = LoadOptions::new().text(negated);
        assert_fails(programs.load_with("a", &rig.context, &options), &["`ZERO`"]);
    });
}

#[test]
fn an_optional_kernel_may_take_types_that_the_device_lacks() {
    const OPTIONAL: &str = "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void by_pointer(global half4 *data) {}\nkernel void by_value(half2 pair) {}\n#endif
        kernel void answer(global int *out) { *out = 1; }";
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |_| {
        let rig = Rig::new();
        let loaded = pack(&[("a.cl", OPTIONAL)], &[]).load("a", &rig.context);
        assert_eq!(rig.answer(&loaded.unwrap()), 1);
    });
}
