//! Files as editors save them, and paths as people write them.

use super::{assert_has, clean, messages, translate, tree};
use crate::front::{Input, Session};

const MAIN: &str = "#include \"sub/types.h\"\n/// Scales é.\nkernel void k(T t, \\\n int n) {}\n";
const HEADER: &str = "#define SIZE \\\n 3 // Länge\ntypedef struct { int a[SIZE]; } T;\n";

#[test]
fn encodings_and_line_ends_change_nothing() {
    let read = |encode: &dyn Fn(&str) -> Vec<u8>| {
        let (program, text) =
            clean(&tree(&[("main.cl", encode(MAIN)), ("sub/types.h", encode(HEADER))]).1);
        (program, text.source, text.canonical)
    };
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{}", text.replace('\n', "\r\n"))
            .encode_utf16()
            .flat_map(bytes)
            .collect()
    };
    let plain = read(&|text| text.into());
    assert_eq!(plain.0.constants[0].doc, "Länge");
    assert_eq!(plain, read(&|text| format!("\u{feff}{text}").into()));
    assert_eq!(plain, read(&|text| text.replace('\n', "\r\n").into()));
    assert_eq!(plain, read(&|text| text.replace('\n', "\r").into()));
    assert_eq!(plain, read(&|text| text.replace("\\\n", "\\ \n").into()));
    assert_eq!(plain, read(&|text| utf16(text, u16::to_le_bytes)));
    assert_eq!(plain, read(&|text| utf16(text, u16::to_be_bytes)));

    let latin1 = read(&|text| text.chars().map(|character| character as u8).collect());
    assert_eq!((&latin1.0.records, &latin1.2), (&plain.0.records, &plain.2));
    let spaced = read(&|text| text.replace("void ", "void\u{a0}\u{200b}").into());
    assert!(!spaced.1.contains(['\u{a0}', '\u{200b}']));
    assert_eq!((spaced.0, spaced.2), (plain.0, plain.2));
}

#[test]
fn bytes_that_are_not_text_get_a_place_and_a_remedy() {
    let errors = |bytes: &[u8]| messages(&translate(&tree(&[("main.cl", bytes)]).1));
    assert_has(
        &errors(b"\nkernel void\xa0k() {}"),
        &["main.cl:2:12", "save the file as UTF-8"],
    );
    assert_has(&errors(b"k\0e\0r\0"), &["main.cl", "byte-order mark"]);
}

#[test]
fn backslashes_work_and_wrong_case_fails_on_every_system() {
    let with = |name: &str| {
        let main = MAIN.replace("sub/types.h", name);
        translate(&tree(&[("main.cl", main.as_str()), ("sub/types.h", HEADER)]).1)
    };
    assert_eq!(
        with("sub\\types.h").text.unwrap().source,
        with("sub/types.h").text.unwrap().source
    );
    for name in ["sub/Types.h", "SUB/types.h"] {
        assert_has(
            &messages(&with(name)),
            &["cannot find", "write `sub/types.h`"],
        );
    }
}

#[test]
fn markers_hold_no_path_from_outside_the_root() {
    let (folder, mut request) = tree(&[
        (
            "crate é -g/Users/main.cl",
            "#include <far.h>\n#include \"../../beside.h\"\nconstant char f[] = __FILE__;",
        ),
        ("elsewhere/far.h", "#include \"deep/near.h\"\n"),
        ("elsewhere/deep/near.h", "int near;\n"),
        ("beside.h", "int beside;\n"),
    ]);
    request.root = folder.path().join("crate é -g");
    request.include_dirs = vec![folder.path().join("elsewhere")];
    let (program, text) = clean(&request);
    assert_has(
        &text.source,
        &[
            "\"Users/main.cl\"",
            "\"far.h\"",
            "\"deep/near.h\"",
            "\"../beside.h\"",
        ],
    );
    assert!(
        !text
            .source
            .contains(folder.path().file_name().unwrap().to_str().unwrap())
    );
    assert_eq!(
        (program.file.as_str(), program.options.len()),
        ("Users/main.cl", 0)
    );
}

#[test]
#[ignore = "needs clang"]
fn a_name_cannot_leave_its_marker() {
    let mut request = super::request("");
    let name = "a\"\n#error ??/".to_owned();
    request.inputs = vec![Input::Text {
        name,
        text: "kernel void k() {}".into(),
    }];
    super::clang::clang(&clean(&request).1.source, &["-fsyntax-only"]).unwrap();
}

#[test]
fn every_header_and_every_folder_that_could_hide_one_is_watched() {
    let (folder, mut request) = tree(&[
        (
            "src/main.cl",
            "#ifdef __VENDOR__\n#include \"a.h\"\n#endif\n",
        ),
        ("include/a.h", "#include \"b.h\"\n"),
        ("include/b.h", ""),
    ]);
    request.include_dirs = ["missing", "include"]
        .map(|name| folder.path().join(name))
        .into();
    let session = Session::default();
    session.reflect(&request);
    let expected = [
        "include/a.h",
        "include/b.h",
        "missing",
        "missing/a.h",
        "src",
        "src/a.h",
        "src/main.cl",
    ];
    assert_eq!(
        session.watched(),
        expected.map(|name| folder.path().join(name))
    );
}
