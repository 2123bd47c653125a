//! What mistakes look like, and which of them matter.

use super::{assert_has, clean, messages, request, translate, tree};
use crate::interface::{ArgKind, Type, Version};

#[test]
fn an_error_looks_like_rustcs() {
    let unit = translate(&request(
        "\n\n\nkernel void scale(global float *y, size_t n) {}",
    ));
    let expected = "\
error: `size_t` cannot be a kernel argument
 --> main.cl:4:43
  |
4 | kernel void scale(global float *y, size_t n) {}
  |                                           ^ its size differs between devices
  = help: use `uint` or `ulong`";
    assert_eq!(messages(&unit), expected);
    assert!(unit.text.is_none());
}

#[test]
fn one_run_gives_every_error_with_its_includes() {
    let (_folder, request) = tree(&[
        (
            "main.cl",
            "#include \"outer.h\"\n#include \"absent.h\"\nkernel void c(from_absent x, bool b) {}\n",
        ),
        ("outer.h", "\n#include \"sub/inner.h\"\n"),
        (
            "sub/inner.h",
            "#define ARGS float *y\n#error stop\nkernel void a(ARGS) {}\nkernel int b() {}\n",
        ),
    ]);
    let unit = translate(&request);
    assert_eq!(unit.diagnostics.len(), 5, "{}", messages(&unit));
    assert_has(
        &unit.diagnostics[0].to_string(),
        &[
            "#error stop",
            "inner.h:2:1",
            "included from",
            "outer.h:2",
            "main.cl:1",
        ],
    );
    assert_has(
        &messages(&unit),
        &[
            "cannot find `absent.h`",
            "no address space",
            "the macro `ARGS`",
            "must return `void`",
            "`bool` cannot",
        ],
    );
    assert_eq!(unit.interface.kernels.len(), 3);
}

#[test]
fn each_mistake_is_reported_at_its_place() {
    // `@` stands before the token that is at fault.
    for (text, message) in [
        ("kernel void k(@flaot x) {}", "unknown type `flaot`"),
        (
            "kernel void k(@gloabl float *x) {}",
            "unknown type `gloabl`",
        ),
        (
            "struct s { int a; }; kernel void k(global @s *x) {}",
            "write `struct s`",
        ),
        (
            "struct s { int a @int b; }; kernel void k(struct s x) {}",
            "expected `;`",
        ),
        (
            "struct s { int a; } kernel @void k() {}",
            "a `;` may be missing",
        ),
        (
            "struct s { int a[@SIZE]; }; kernel void k(global struct s *x) {}",
            "`SIZE` is not defined",
        ),
        (
            "struct s { int a[@1 - 2]; }; kernel void k(struct s x) {}",
            "at least 0",
        ),
        (
            "struct s { struct s @inner; }; kernel void k(struct s x) {}",
            "has no size",
        ),
        (
            "struct s { bool b; }; kernel void k(struct s @x) {}",
            "holds a `bool`",
        ),
        (
            "struct s { global int *p; }; kernel void k(struct s @x) {}",
            "holds a pointer",
        ),
        ("kernel void k(global int **@x) {}", "points to a pointer"),
        (
            "kernel void k(global int @x) {}",
            "a value has no address space",
        ),
        (
            "kernel void k(event_t @x) {}",
            "cannot be a kernel argument",
        ),
        ("kernel void k(int a @int b) {}", "expected `,` or `)`"),
        ("kernel void k(int a, @...) {}", "variable number"),
        ("kernel void k() {} kernel void @k() {}", "defined twice"),
        ("void f() @{ if (1) { } kernel void k() {}", "never closed"),
        ("kernel void k() {} @}", "closes nothing"),
        ("kernel void k() { int a = 1 @\u{2212} 2; }", "U+2212"),
        ("kernel void k() { f(@\"open); }", "not closed"),
        ("kernel void k() {} @/* open", "never closed"),
        ("@#if 1\nkernel void k() {}", "no `#endif`"),
        ("kernel void k() {}\n@#else", "no `#if`"),
        ("kernel void k() {}\n#if 1 @/ 0\n#endif", "divides by zero"),
        (
            "kernel void k() {}\n#if 1 @2\n#endif",
            "expected an operator",
        ),
        ("kernel void k() {}\n#@inclde <a>", "not a directive"),
        (
            "kernel void k() {}\n#define F(a) @#b",
            "followed by a parameter",
        ),
        (
            "#define F(a, b) a\nkernel void k() { @F(1); }",
            "takes 2 arguments, not 1",
        ),
        (
            "#define F(a) a ## +\nkernel void k() { @F(x); }",
            "does not give one token",
        ),
    ] {
        let (before, after) = text.split_once('@').unwrap();
        let unit = translate(&request(&format!("{before}{after}")));
        let (line, column) = (
            before.split('\n').count(),
            before.rsplit('\n').next().unwrap().len() + 1,
        );
        let first = unit
            .diagnostics
            .first()
            .unwrap_or_else(|| panic!("{text}"))
            .to_string();
        assert_has(
            &first,
            &["error: ", &format!("main.cl:{line}:{column}\n"), message],
        );
        assert_eq!(unit.interface.kernels[0].name, "k", "{text}");
    }
}

#[test]
fn what_no_kernel_uses_does_no_harm() {
    let text = "struct a { int bits : 3; unknown_t x; };\ntypedef long long huge;\ntypedef what is this;\n\
        template <class T> T twice(T x) { return x; }\nconstant int table[] = { [0 ... 3] = 1 };\n\
        enum { ODD = f(3) };\nint old(a) int a; { return a; }\n_Static_assert(1, \"\");\n\
        #define BOMB(x) x x x x x x x x\n#define UNUSED BOMB(BOMB(BOMB(BOMB(BOMB(BOMB(BOMB(BOMB(BOMB(1)))))))))\n\
        #if 0\ndon't # mind\n#garbage\n#endif\nkernel void k(int n) {}";
    assert_eq!(clean(&request(text)).0.kernels.len(), 1);
}

#[test]
fn what_cannot_be_typed_is_raw_with_a_warning() {
    let mut request = request(
        "struct s { int a : 3; };\nkernel void k(struct s v, read_only pipe int p, queue_t q, global long long *m) {}",
    );
    request.language = Version::new(2, 0);
    let unit = translate(&request);
    assert!(unit.text.is_some());
    assert_has(
        &messages(&unit),
        &[
            "warning: OpenCL C has no bit-fields",
            "`v` of the kernel `k` is passed as raw bytes",
        ],
    );
    assert_eq!(unit.diagnostics.len(), 4);
    let kinds: Vec<_> = unit.interface.kernels[0]
        .args
        .iter()
        .map(|arg| &arg.kind)
        .collect();
    use ArgKind::{Pointer, Raw};
    assert!(matches!(
        kinds[..],
        [
            Raw(_),
            Raw(_),
            Raw(_),
            Pointer {
                pointee: Type::Void,
                ..
            }
        ]
    ));
}

#[test]
fn a_define_cannot_leave_its_line() {
    for value in ["1\nint x;", "1\rint x;", "1 \\", "1 ??/", "1 /*"] {
        let mut request = request("kernel void k() {} /**/");
        request.defines.push(("A".into(), value.into()));
        let unit = translate(&request);
        assert!(unit.text.is_none(), "{value}");
        assert_has(&messages(&unit), &["<define A>"]);
    }
}
