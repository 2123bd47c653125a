//! Input that never ends, or ends only after the memory does.

use super::{assert_has, clean, messages, request, translate, tree};
use crate::front::Request;

#[track_caller]
fn assert_refused(request: &Request, message: &str) {
    let unit = translate(request);
    assert!(unit.text.is_none());
    assert_has(&messages(&unit), &[message]);
    assert!(messages(&unit).len() < 3000);
}

#[test]
fn include_cycles_and_bombs() {
    let twice = |name: &str| format!("#include \"{name}\"\n#include \"{name}\"\n");
    assert_refused(
        &tree(&[("a.cl", twice("b.h")), ("b.h", twice("a.cl"))]).1,
        "includes itself",
    );

    let names: Vec<_> = (0..=40).map(|level| format!("{level}.h")).collect();
    let mut files: Vec<_> = names
        .windows(2)
        .map(|pair| (pair[0].as_str(), twice(&pair[1])))
        .collect();
    files.push(("40.h", String::new()));
    assert_refused(&tree(&files).1, "limit of 20000 includes");

    let dead = format!("#ifdef __VENDOR__\n{}#endif\n", twice("a.cl"));
    assert_has(
        &clean(&tree(&[("a.cl", dead)]).1).1.source,
        &["includes itself too often"],
    );
}

#[test]
fn macro_bombs() {
    let levels = |line: &dyn Fn(usize) -> String| (1..=60).map(line).collect::<String>();
    let tokens = levels(&|n| format!("#define M{n} M{0} M{0}\n", n - 1));
    assert_refused(&request(&format!("{tokens}M60")), "limit of 2000000 tokens");
    assert_refused(
        &request(&format!("#define M0\n{tokens}#if M60\n#endif")),
        "limit of 2000000 tokens",
    );
    let calls = format!("{}x{}", "F(".repeat(60), ")".repeat(60));
    for body in ["x x", "PASTE(x)", "TEXT(x)"] {
        let text =
            format!("#define PASTE(x) x ## x\n#define TEXT(x) #x #x\n#define F(x) {body}\n{calls}");
        assert_refused(&request(&text), "limit of 2000000 tokens");
    }
}

#[test]
fn deep_nesting() {
    let nest = |open: &str, inner: &str, close: &str| {
        format!("{}{inner}{}", open.repeat(3000), close.repeat(3000))
    };
    let member = |declaration: String| {
        format!("struct s {{ {declaration}; }}; kernel void k(global struct s *p) {{}}")
    };
    let chain: String = (1..3000)
        .map(|n| format!("typedef struct {{ t{} m; }} t{n};", n - 1))
        .collect();
    for text in [
        nest("#if 1\n", "", "#endif\n"),
        format!("#if {}\n#endif", nest("(", "1", ")")),
        format!("#if {}\n#endif", nest("-", "1", "").replace('-', "- ")),
        format!("#if {}\n#endif", nest("1 ? 1 : ", "1", "")),
        format!("#define F(x) x\n{}{}", "F(".repeat(300), ")".repeat(300)),
        member(nest("struct { ", "int x", "; } x")),
        member(format!("int {}", nest("(", "x", ")"))),
        member(format!("int x{}", nest("[1]", "", ""))),
        member(format!("int x[{}]", nest("sizeof(int[", "1", "])"))),
        member(nest("__typeof__(", "int", ")") + " x"),
        member(nest("enum : ", "int", "") + " x"),
        format!("typedef int t0;{chain}{}", member("t2999 x".into())),
    ] {
        assert_refused(&request(&text), "deeper than the limit of 256");
    }
    assert_refused(
        &request(&member("int x[1L << 30][1L << 30][1L << 30]".into())),
        "limit of 1 TiB",
    );
}

#[test]
fn a_flood_of_errors_is_cut_off() {
    assert_eq!(
        translate(&request(&"@".repeat(10_000))).diagnostics.len(),
        100
    );
}
