//! The constants that bindings export, beside what devices compute.

use super::{REPORT, expected};
use crate::bindings::build_script::script;
use crate::runtime::rig::Rig;
use crate::support::Driver::{Intel, Pocl, Rusticl};
use crate::support::{Run, on_drivers, tree};
use clforge::{LoadOptions, arg::Any};
use fastrand::Rng;
use std::{collections::BTreeMap, fs};

/// The bindings of these files, which lie in `kernels`.
fn bindings(files: &[(&str, &str)], case: &str) -> String {
    let folder = tree(files);
    script(folder.path(), case)
        .env("CLFORGE_CLANG", "none")
        .ok();
    fs::read_to_string(folder.path().join("out/clforge-kernels/bindings.rs")).unwrap()
}

/// The Rust type and literal of each constant of one program.
fn exported(source: &str, case: &str) -> BTreeMap<String, (String, String)> {
    let text = bindings(&[("kernels/a.cl", source)], case);
    let constants = text.lines().filter_map(|line| {
        let (name, rest) = line.trim().strip_prefix("pub const ")?.split_once(": ")?;
        let (ty, value) = rest.strip_suffix(';')?.split_once(" = ")?;
        Some((name.to_owned(), (ty.to_owned(), value.to_owned())))
    });
    constants.collect()
}

#[rustfmt::skip]
const LITERALS: &[&str] = &[
    "0", "1", "7", "31", "32", "64", "017", "0b101", "0x7f", "2147483647", "2147483648", "0x80000000",
    "0xffffffff", "4294967296", "9223372036854775807", "9223372036854775808", "0x8000000000000000",
    "3u", "3U", "5l", "5L", "9ul", "9LU", "1ll", "1ULL", "16777217", "0x20000020000001",
    "0.1", "0.5", "1.", ".25", "1e3", "1E-3", "3e9", "1e40", "1e-40", "0x1.8p1", "0x1.0000010000000001p0",
    "0.1f", "2.5F", "1e10f", "1e-42f", "3.4e38f", "0x1p-3f", "0x1.0000010000000001p0f", "16777217.f",
    "'a'", "'\\n'", "'\\0'", "'\\x80'", "'\\377'", "'\\e'", "'ab'", "L'a'", "true", "false",
    "INT_MAX", "INT_MIN", "UINT_MAX", "LONG_MIN", "FLT_EPSILON", "M_PI_F", "CHAR_BIT",
    "SMALL", "LARGE", "sizeof(int3)", "vec_step(float3)",
];
#[rustfmt::skip]
const TYPES: &[&str] =
    &["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "bool", "size_t"];
#[rustfmt::skip]
const OPERATORS: &[&str] =
    &["+", "-", "*", "/", "+", "-", "*", "%", "<<", ">>", "&", "|", "^", "<", ">=", "==", "!=", "&&", "||"];

fn expression(random: &mut Rng, depth: u32) -> String {
    let choice = random.u8(..if depth == 0 { 1 } else { 10 });
    let [a, b, c] = [1, 5, 9].map(|needed| match choice >= needed {
        true => expression(random, depth - 1),
        false => String::new(),
    });
    let mut pick = |words: &[&'static str]| words[random.usize(..words.len())];
    match choice {
        0 => pick(LITERALS).to_owned(),
        1 => format!("({} {a})", pick(&["-", "+", "~", "!"])),
        2 | 3 => format!("(({}){a})", pick(TYPES)),
        4 => format!("sizeof({a})"),
        5..9 => format!("({a} {} {b})", pick(OPERATORS)),
        _ => format!("({a} != 0 ? {b} : {c})"),
    }
}

#[test]
fn every_exported_constant_has_the_value_and_type_that_the_device_computes() {
    const COUNT: usize = 900;
    on_drivers(&[Pocl, Intel, Rusticl], |driver| {
        let rig = Rig::new();
        let single = "-cl-single-precision-constant";
        for (seed, case, head) in [
            (1, "", ""),
            (2, "single", ""),
            (3, "", "typedef double needed;\n"),
        ] {
            if driver == Rusticl && !head.is_empty() {
                continue;
            }
            // The time that rusticl takes for a kernel grows with the cube of its length.
            let count = if driver == Rusticl { 200 } else { COUNT };
            let mut random = Rng::with_seed(seed);
            let mut defines = format!("{head}enum {{ SMALL = -1, LARGE = 0x80000000 }};\n");
            for index in 0..count {
                let text = match LITERALS.get(index) {
                    Some(literal) => (*literal).to_owned(),
                    None => expression(&mut random, 1 + index as u32 % 3),
                };
                defines += &format!("#define C{index} {text}\n");
            }
            let program = |names: &[String]| {
                let reports: String = names
                    .iter()
                    .map(|name| format!("REPORT({name})\n"))
                    .collect();
                format!("{REPORT}{defines}kernel void report(global ulong *out) {{\n{reports}}}\n")
            };
            let all: Vec<_> = (0..count).map(|index| format!("C{index}")).collect();
            let constants = exported(&program(&all), case);
            assert!(
                constants.len() > count / 3,
                "only {} are exported",
                constants.len()
            );

            let names: Vec<_> = constants.keys().cloned().collect();
            let options =
                LoadOptions::new()
                    .option("-w")
                    .option(if case.is_empty() { "" } else { single });
            let built = rig.build(&program(&names), &options);
            let out = rig.buffer(&[0_u64; 3 * COUNT]);
            let launch = built.call("report", [Any::buffer(&out)]).unwrap();
            // SAFETY: the kernel writes three words for each of at most `COUNT` constants.
            unsafe { launch.global(1).enqueue(&rig.queue) }.unwrap();
            let words = rig.read::<_, { 3 * COUNT }>(&out);
            for ((name, (ty, value)), seen) in constants.iter().zip(words.chunks(3)) {
                let line = defines
                    .lines()
                    .find(|line| line.contains(&format!(" {name} ")));
                assert_eq!(
                    seen,
                    expected(ty, value),
                    "{line:?} is exported as {value}_{ty}"
                );
            }
        }
    });
}

#[test]
fn a_macro_is_exported_only_if_it_means_one_thing_wherever_it_is_used() {
    let source = "
        #define PLAIN 8
        #define TILE 8
        #define TWICE (2 * TILE)
        #define SAME 3
        enum { BASE = 4, STEP = 2, HIDDEN = 1 };
        #define BY_PARAMETER (BASE + 1)
        #define BY_ENUM (STEP + 1)
        #define SPLIT 2 + 3
        #define SPLIT_BY_MACRO 1 << 3
        #define SPLIT_ELSEWHERE 5 - 1
        #define WHOLE 4 * 4
        #define SQUARE(x) x * x
        #define DOUBLE_USED 0.1
        #define DOUBLE_UNUSED 0.1
        #define DOUBLE_CAST ((float)0.25)
        #define WRAPS (sizeof(int) - 5)
        kernel void first(global int *out, int BASE) {
            *out = TILE + TWICE + BY_PARAMETER + BY_ENUM * STEP + SPLIT * 2 + 2 * WHOLE + WRAPS;
            *out += (SQUARE(SPLIT_BY_MACRO)) + DOUBLE_USED + DOUBLE_CAST;
        #ifdef __NV_CL_C_VERSION
            *out -= 2 * SPLIT_ELSEWHERE;
        #endif
        }
        #undef TILE
        #define TILE 16
        #undef SAME
        #define SAME 3
        #define HIDDEN 2
    ";
    let names: Vec<_> = exported(source, "").into_keys().collect();
    let steady = [
        "BASE",
        "BY_ENUM",
        "DOUBLE_CAST",
        "DOUBLE_UNUSED",
        "PLAIN",
        "SAME",
        "STEP",
        "WHOLE",
    ];
    assert_eq!(names, steady);
}

#[test]
fn a_name_that_one_program_cannot_export_is_not_shared_by_another() {
    let steady = "#define TILE 8\n#define BOTH 1\nkernel void a() {}\n";
    let changing =
        "#define TILE 8\n#define BOTH 1\nkernel void b() {}\n#undef TILE\n#define TILE 16\n";
    let text = bindings(&[("kernels/a.cl", steady), ("kernels/b.cl", changing)], "");
    let (top, modules) = text.split_once("pub mod a").unwrap();
    assert!(top.contains("const BOTH") && !top.contains("const TILE"));
    assert_eq!(modules.matches("const TILE: i32 = 8").count(), 1);
}

#[test]
fn a_constant_that_some_branch_or_scope_reads_otherwise_is_not_exported() {
    const SIZE: &str = "\nstruct S { char a; int b; };\n#define X sizeof(struct S)";
    let is_exported = |head: &str, body: &str| {
        let source = format!("{head}\nkernel void k(global long *out) {{ {body} *out = X; }}\n");
        exported(&source, "").contains_key("X")
    };
    for (head, body) in [
        (
            &*format!("#ifdef cl_khr_fp64\n#pragma pack(1)\n#endif{SIZE}"),
            "",
        ),
        (
            &format!("#ifdef __clang__\n#pragma pack(1)\n#endif{SIZE}"),
            "",
        ),
        (
            &format!("#ifdef __clang__\n_Pragma(\"pack(1)\")\n#endif{SIZE}"),
            "",
        ),
        ("#define X (~0U)\n#if X == 0xFFFFFFFF\n#endif", ""),
        (
            "#define X (1 << 31)\n#define Y X\n#ifdef __AMD__\n#if Y < 0\n#endif\n#endif",
            "",
        ),
        ("enum { A = 4 };\n#define X A\n#if X == 4\n#endif", ""),
        (
            "typedef int T; enum { A = 3 };\n#define X (A + 1)",
            "T (A) = 5;",
        ),
        ("#define X ((uint)-1)", "typedef short uint;"),
        (
            "#ifdef __clang__\n#line 100\n#endif\nenum { X = __LINE__ };",
            "",
        ),
    ] {
        assert!(!is_exported(head, body), "{head} {body}");
    }
    for (head, body) in [
        (&*format!("#pragma pack(1){SIZE}"), ""),
        ("#define X (1 << 4)\n#if X > 8\n#endif", ""),
        (
            "#define X ((uint)-1)",
            "uint a = 1, b; const uint c = (uint)a;",
        ),
        ("enum { W = 16 };\n#define X (W * W)", "int a = 2 * W;"),
    ] {
        assert!(is_exported(head, body), "{head} {body}");
    }
}
