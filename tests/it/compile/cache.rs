//! Which compilers run after which change.

use super::{LoggedClang, SCALE, forge};
use crate::support::{Run, tree, write};
use std::fs;

#[test]
fn only_programs_whose_code_changed_are_compiled() {
    let program = format!("#include \"common.h\"\n{SCALE}");
    let other = program.replace("scale", "other");
    let folder = tree(&[
        ("k/a.cl", &program),
        ("k/b.cl", &other),
        ("k/common.h", "// one\n"),
    ]);
    let folder = folder.path();
    let clang = LoggedClang::new(folder);
    let calls = |more: &str| {
        let mut command = forge(folder, &format!("compile k -o p --emit spirv{more}"));
        command
            .env("CLFORGE_CLANG", &clang.0)
            .env("CLFORGE_BUILD_CACHE", "shared")
            .ok();
        clang.calls().len()
    };
    assert_eq!(calls(""), 3, "the version, and two programs");
    let first = fs::read(folder.join("p")).unwrap();

    write(folder.join("k/common.h"), "// one\r\n/* and\r\ntwo */\r\n");
    assert_eq!(calls(""), 0);
    assert!(fs::read(folder.join("p")).unwrap() == first);

    write(folder.join("k/a.cl"), program.replace("*= 2", "*= 3"));
    assert_eq!(calls(""), 1);
    assert_eq!(calls(" --option -cl-fast-relaxed-math"), 2);

    let whole = fs::read(folder.join("p")).unwrap();
    for entry in fs::read_dir(folder.join("shared")).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = fs::read(&path).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle] ^= 1;
        write(path, bytes);
    }
    assert_eq!(calls(" --option -cl-fast-relaxed-math"), 3);
    assert!(fs::read(folder.join("p")).unwrap() == whole);

    let upgraded = fs::read_to_string(&clang.0).unwrap() + "# upgraded\n";
    write(&clang.0, upgraded);
    assert_eq!(calls(" --option -cl-fast-relaxed-math"), 3);
}

#[test]
fn compilers_share_the_job_slots_of_make() {
    let sources = ["a", "b", "c", "d"].map(|name| SCALE.replace("scale", name));
    let names = ["k/a.cl", "k/b.cl", "k/c.cl", "k/d.cl"];
    let files: Vec<_> = names
        .into_iter()
        .zip(sources.iter().map(String::as_str))
        .collect();
    let folder = tree(&files);
    let folder = folder.path();
    // A second compiler at the same time cannot make the folder.
    let body = "mkdir \"$0.busy\" || exit 9\nclang-15 \"$@\"\nrmdir \"$0.busy\"";
    let alone = super::script(folder.join("clang"), body);
    let fifo = folder.join("slots");
    std::process::Command::new("mkfifo").arg(&fifo).ok();
    let mut command = forge(folder, "compile k -o p --emit spir");
    command
        .env("CLFORGE_CLANG", alone)
        .env_remove("CARGO_MAKEFLAGS");
    command
        .env(
            "MAKEFLAGS",
            format!("--jobserver-auth=fifo:{}", fifo.display()),
        )
        .ok();
}
