//! The flattened text means what the files mean, on every device.

use super::clang::{BARE, assert_same, clang, split};
use super::{assert_has, clean, request, tree};
use crate::{front::Request, front::source::Symbols, interface::Number};

const SWITCHES: [&str; 3] = ["cl_khr_fp64", "__VENDOR__", "OPTION"];

/// Compares clang's view of the files and of the text, with every choice of the switches.
#[track_caller]
fn assert_means_the_same(request: &Request) {
    let (program, text) = clean(request);
    let flat = text.source.strip_suffix(&text.guard).unwrap();
    let files = format!("#include \"{}\"\n", request.root.join("main.cl").display());
    let symbols = Symbols::default();
    for state in 0..1 << SWITCHES.len() {
        let mut args = Vec::from(BARE.map(str::to_owned));
        let on = SWITCHES
            .iter()
            .enumerate()
            .filter(|(bit, _)| state >> bit & 1 == 1);
        args.extend(on.map(|(_, name)| format!("-D{name}")));
        // An exported macro has its value wherever no option interferes.
        let mut tail = String::new();
        for constant in program.constants.iter().filter(|_| state < 4) {
            let (name, Number::Integer(value)) = (&constant.name, constant.value) else {
                continue;
            };
            tail += &format!("#if {name} != {value}\n#error {name}\n#endif\n");
        }
        let theirs = clang(&(files.clone() + &tail), &args)
            .unwrap_or_else(|errors| panic!("{errors}{flat}"));
        let ours = clang(flat, &args).unwrap_or_else(|errors| panic!("{errors}{flat}"));
        assert_same(
            &split(&ours, &symbols),
            &split(&theirs, &symbols),
            &format!("{args:?}\n{flat}"),
        );
    }
}

fn random_lines(random: &mut fastrand::Rng, file: usize, depth: usize, text: &mut String) {
    const NAMES: [&str; 6] = ["cl_khr_fp64", "__VENDOR__", "OPTION", "A", "B", "C"];
    for _ in 0..random.usize(1..6) {
        let (name, own) = (NAMES[random.usize(..6)], NAMES[random.usize(3..6)]);
        match random.u8(..9) {
            0..3 if file < 4 => *text += &format!("#include \"{}.h\"\n", random.usize(file + 1..5)),
            3 => *text += &format!("#undef {own}\n#define {own} \\\n {}\n", random.u8(..3)),
            4 => *text += &format!("#undef {own}\n"),
            5..8 if depth < 2 => {
                let tests = [
                    format!("#ifdef {name}\n"),
                    format!("#ifndef {name}\n"),
                    format!("#if {own} > 0 && !defined({name})\n"),
                ];
                *text += &tests[random.usize(..3)];
                for next in [format!("#elif defined {own} || {name}\n"), "#else\n".into()] {
                    if random.bool() {
                        random_lines(random, file, depth + 1, text);
                        *text += &next;
                    }
                }
                random_lines(random, file, depth + 1, text);
                *text += "#endif\n";
            }
            _ => *text += &format!("int line_in_{file} = __LINE__ + {own};\n"),
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn random_trees_of_headers() {
    for seed in 0..16 {
        let mut random = fastrand::Rng::with_seed(seed);
        let files = ["main.cl", "1.h", "2.h", "3.h", "4.h"]
            .into_iter()
            .enumerate()
            .map(|(index, name)| {
                let mut text = format!("#undef K{index}\n#define K{index} {index}\n");
                random_lines(&mut random, index, 0, &mut text);
                match random.u8(..3) {
                    0 if index > 0 => (name, format!("#pragma once\n{text}")),
                    1 => (
                        name,
                        format!("#ifndef H{index}\n#define H{index}\n{text}#endif\n"),
                    ),
                    _ => (name, text),
                }
            });
        let (_folder, request) = tree(&files.collect::<Vec<_>>());
        assert_means_the_same(&request);
    }
}

#[test]
#[ignore = "needs clang"]
fn computed_recursive_and_probed_includes() {
    let main = r#"
#ifdef cl_khr_fp64
#define KIND wide
#elif defined(OPTION)
#define KIND other
#else
#define KIND narrow
#endif
#define TEXT(x) #x
#define PATH(x) TEXT(sub/x.h)
#include PATH(KIND)
#if __has_include("sub/wide.h") && defined(__VENDOR__) && !__has_include(<absent.h>)
int probed = __LINE__;
#endif
#define HAS(x) __has_include(x)
#if HAS("absent.h")
#include "absent.h"
#endif
#ifdef __VENDOR__
#include "again.h"
#endif
#line 500
#include "cycle.h"
int last = __LINE__;
"#;
    let again = "#ifndef PASS\n#define PASS 1\n#include __FILE__\n#elif PASS == 1\n#undef PASS\n\
        #define PASS 2\n#include \"again.h\"\n#endif\nint pass = PASS;";
    let (_folder, request) = tree(&[
        ("main.cl", main),
        ("sub/wide.h", "int wide;"),
        ("sub/narrow.h", "int narrow; // no line end"),
        ("sub/other.h", "#include \"narrow.h\"\nint other;\\\n"),
        ("again.h", again),
        (
            "cycle.h",
            "#pragma once\n#include \"sub/../cycle.h\"\nint once;\n",
        ),
    ]);
    assert_means_the_same(&request);
}

#[test]
fn a_guarded_header_is_inlined_once() {
    let mut files = vec![("main.cl".to_owned(), "#include \"0.h\"\n".to_owned())];
    for level in 0..30 {
        let next = if level < 29 {
            format!("#include \"{}.h\"\n", level + 1)
        } else {
            "int innermost;\n".into()
        };
        let body = format!("{next}#ifdef cl_khr_fp64\n{next}#endif\n");
        files.push((
            format!("{level}.h"),
            match level % 2 {
                0 => format!("#pragma once\n{body}"),
                _ => format!("#if !defined(__H{level}__)\n#define __H{level}__ 1\n{body}#endif\n"),
            },
        ));
    }
    let files: Vec<_> = files
        .iter()
        .map(|(name, text)| (name.as_str(), text))
        .collect();
    let (program, text) = clean(&tree(&files).1);
    assert_eq!(text.source.matches("innermost").count(), 2);
    assert_eq!(program.device_macros, ["cl_khr_fp64"]);
    assert_eq!(program.constants, []);
}

#[test]
#[ignore = "needs clang"]
fn a_header_that_only_another_device_misses_fails_there() {
    let (_, text) = clean(&request(
        "\n#ifdef __VENDOR__\n#include \"vendor.h\"\n#endif\n",
    ));
    clang(&text.source, &["-E"]).unwrap();
    let errors = clang(&text.source, &["-E", "-D__VENDOR__"]).unwrap_err();
    assert_has(&errors, &["main.cl:3:", "cannot find `vendor.h`"]);
}

#[test]
fn the_canonical_text_follows_meaning_alone() {
    let canonical = |text: &str| clean(&request(text)).1.canonical;
    let base = "#define F(x) #x\n#ifdef __VENDOR__\nint a = 1;\n#endif\nint b = F(1+2);\n";
    let respaced = "// Hello.\n\n# define F( x ) #x\r\n#ifdef __VENDOR__ /**/\nint a\n=1;\n#endif\nint b=F(1+2);";
    let unquoted = |text: &str| canonical(&text.replace("F(1+2)", "1+2"));
    assert_eq!(unquoted(base), unquoted(respaced));
    assert_eq!(
        canonical(base),
        canonical(&base.replace("int a", "// Hello.\n\n  int a"))
    );
    for (old, new) in [
        ("a = 1", "a = 2"),
        ("F(x) #x", "F (x) x"),
        ("1+2", "1 + 2"),
        ("int b", "intb"),
    ] {
        assert_ne!(canonical(base), canonical(&base.replace(old, new)), "{new}");
    }
    assert_ne!(
        canonical("#define F(x) x\n"),
        canonical("#define F (x) x\n")
    );

    let unused = "#define HERE __LINE__\n#define AT HERE\n";
    assert_eq!(canonical(unused), canonical(&format!("\n{unused}")));
    for usage in ["int a = AT;\n", "#ifdef __VENDOR__\nint a = AT;\n#endif\n"] {
        assert_ne!(
            canonical(&format!("{unused}{usage}")),
            canonical(&format!("{unused}\n{usage}"))
        );
    }
}
