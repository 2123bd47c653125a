//! The parts of an interface that clang has no view on.

use super::{clean, request, tree};
use crate::front::Input;
use crate::interface::{Access, ArgKind, ImageShape, Number, Scalar, Space, Type, Version};

#[test]
fn arguments_have_the_kinds_that_the_host_passes() {
    let text = "typedef global const float4 *in; typedef enum { A = -1 } e; struct opaque;\n\
        kernel void k(in restrict a, local uchar b[], const e c, write_only image3d_t d, sampler_t, constant struct opaque *f) {}";
    let (program, _) = clean(&request(text));
    let pointer = |space, is_const, pointee| ArgKind::Pointer {
        space,
        is_const,
        pointee,
    };
    let args = program.kernels[0]
        .args
        .iter()
        .map(|arg| (arg.to_string(), arg.kind.clone()));
    let expected = [
        (
            "global const float4 *a",
            pointer(Space::Global, true, Type::Vector(Scalar::Float, 4)),
        ),
        (
            "local uchar *b",
            pointer(Space::Local, false, Type::Scalar(Scalar::UChar)),
        ),
        ("e c", ArgKind::Value(Type::Enum(0))),
        (
            "write_only image3d_t d",
            ArgKind::Image(ImageShape::Image3d, Access::WriteOnly),
        ),
        ("sampler_t", ArgKind::Sampler),
        (
            "constant struct opaque *f",
            pointer(Space::Constant, false, Type::Void),
        ),
    ];
    assert_eq!(
        args.collect::<Vec<_>>(),
        expected.map(|(text, kind)| (text.to_owned(), kind))
    );
    assert_eq!(program.enums[0].repr, Scalar::Int);
}

#[test]
fn comments_go_to_what_they_describe() {
    let text = "/* A licence. */\n\n#define BARE 1\n// Above.\n#define ABOVE 2\n#define AFTER 3 /* After. */\n\
        /**\n * A light.\n *\n * It shines.\n */\ntypedef struct {\n  int a; ///< Of a.\n  int b;\n  /// Of c.\n  int c;\n} light;\n\
        enum e {\n  X, // Of x.\n  Y // Of y.\n};\n\
        // ------\n// Declared.\nkernel void first(light l);\nkernel void first(light l) {} // Trailing.\n\
        #define MAKE(name) kernel void name() {}\n/// Made.\nMAKE(second)\n";
    let (program, _) = clean(&request(text));
    let constants = program.constants.iter().chain(&program.enums[0].values);
    let docs = (constants.map(|constant| &constant.doc))
        .chain([&program.records[0].doc])
        .chain(program.records[0].fields.iter().map(|field| &field.doc))
        .chain(program.kernels.iter().map(|kernel| &kernel.doc));
    let expected = [
        "",
        "Above.",
        "After.",
        "Of x.",
        "Of y.",
        "A light.\n\nIt shines.",
        "Of a.",
        "",
        "Of c.",
        "Declared.",
        "Made.",
    ];
    assert_eq!(docs.collect::<Vec<_>>(), expected);
}

#[test]
fn joined_inputs_share_macros_and_types() {
    let (folder, mut request) = tree(&[
        ("a.cl", "#pragma once\n#define T uint // no line end"),
        ("b.cl", "#include \"a.cl\"\ntypedef T U;"),
    ]);
    request.inputs.push(Input::File(folder.path().join("b.cl")));
    request.inputs.push(Input::Text {
        name: "made.cl".into(),
        text: "#include \"a.cl\"\nkernel void k(U u) {}".into(),
    });
    let (program, text) = clean(&request);
    assert_eq!(
        (
            program.file.as_str(),
            program.kernels[0].args[0].spelling.as_str()
        ),
        ("a.cl", "uint")
    );
    assert_eq!(text.source.matches("#define T").count(), 1);
}

#[test]
fn defines_and_options_reach_the_preprocessor() {
    let mut request = request(
        "#if __FAST_RELAXED_MATH__ && __OPENCL_C_VERSION__ == 200\nkernel void k(A a, B b) {}\n#endif",
    );
    request.options = vec!["-cl-fast-relaxed-math".into()];
    request.language = Version::new(2, 0);
    request.defines = [("A", "short"), ("B", "long"), ("N", "5")]
        .map(|(name, value)| (name.into(), value.into()))
        .into();
    let (program, text) = clean(&request);
    let args: Vec<_> = program.kernels[0]
        .args
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(args, ["short a", "long b"]);
    assert_eq!(program.language, Version::new(2, 0));
    assert_eq!(program.options, ["-cl-fast-relaxed-math"]);
    assert_eq!(program.constants[0].value, Number::Integer(5));
    assert_eq!(
        text.prelude,
        "#define A short\n#define B long\n#define N 5\n"
    );
}

#[test]
fn types_that_no_kernel_names_come_on_request() {
    let mut request = request(
        "struct a { int x; }; typedef struct { struct a y; } b; union c { int z; }; struct unasked { int w; };",
    );
    request.types = ["b", "union c", "elsewhere"].map(str::to_owned).into();
    let (program, text) = clean(&request);
    let names: Vec<_> = program.records.iter().map(|record| &record.name).collect();
    assert_eq!(names, ["a", "b", "c"]);
    assert!(text.guard.contains("sizeof(union c) == 4"));
}
