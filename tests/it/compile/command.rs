//! `clforge compile` and `clforge inspect` as tools: inputs, outputs and interruptions.

use super::{SCALE, forge, kinds, script};
use crate::support::{Run, assert_has, tree, write};
use std::{fs, process::Command};

#[test]
fn emit_lists_exactly_what_goes_in_and_packs_merge() {
    let folder = tree(&[("a.cl", SCALE), ("b.cl", &SCALE.replace('2', "3"))]);
    let folder = folder.path();
    let compile = |words: &str| {
        let json = forge(folder, &format!("compile {words} --json"))
            .ok()
            .json();
        let pack = words.rsplit(' ').next().unwrap();
        assert_eq!(
            json,
            forge(folder, &format!("inspect {pack} --json")).ok().json()
        );
        kinds(folder, pack)
    };
    assert_eq!(compile("a.cl -o plain"), ["a: source"]);
    assert_eq!(
        compile("plain --emit spirv -o packs/v.clpack"),
        ["a: spirv"]
    );
    assert_eq!(
        compile("a.cl b.cl --emit spir -o packs/r.clpack"),
        ["a: spir", "b: spir"]
    );
    assert_eq!(compile("packs -o both"), ["a: spirv spir", "b: spir"]);
    assert_eq!(
        compile("both plain both -o both"),
        ["a: source spirv spir", "b: spir"]
    );
    assert_eq!(compile("both --emit spir -o less"), ["a: spir", "b: spir"]);

    let ran = forge(folder, "compile plain -o p -D N=1").fails();
    assert_has(&ran.stderr, &["cannot change a pack"]);
    for words in ["--emit source", "--emit spirv"] {
        let ran = forge(folder, &format!("compile both -o p {words}")).fails();
        assert_has(&ran.stderr, &["`b`", "left out"]);
    }
    for words in [
        "--emit cache",
        "--emit source --device 0",
        "--local-size 8",
        "--local-size 0",
    ] {
        let ran = forge(folder, &format!("compile a.cl -o p {words}")).fails();
        assert_eq!(ran.code, Some(2), "{words}");
    }
}

#[test]
fn only_a_real_edit_makes_a_pack_stale() {
    let line = "kernel void line(global int *x) { *x = __LINE__; }\n";
    let folder = tree(&[("k/a.cl", SCALE), ("k/line.cl", line)]);
    let folder = folder.path();
    forge(folder, "compile k --emit source,spirv -o committed").ok();
    let stale = || {
        forge(folder, "compile k -o current").ok();
        let ran = forge(folder, "inspect committed --against current --json").run();
        let stale = ran.json()["stale"].to_string();
        assert_eq!(ran.code, Some((stale != "[]").into()));
        stale
    };
    write(
        folder.join("k/a.cl"),
        format!("// Doubles.\r\n\r\n{}", SCALE.replace('\n', "\r\n")),
    );
    assert_eq!(stale(), "[]");
    write(folder.join("k/line.cl"), format!("// Moved.\n{line}"));
    assert_eq!(stale(), r#"["line"]"#);

    let ran = forge(folder, "compile k committed -o merged").ok();
    assert_has(&ran.stderr, &["`committed` is stale for `line`"]);
    assert_eq!(kinds(folder, "merged"), ["a: source spirv", "line: source"]);
    let ran = forge(folder, "compile current committed -o merged").fails();
    assert_has(&ran.stderr, &["different code for `line`"]);

    fs::rename(folder.join("k/a.cl"), folder.join("k/new.cl")).unwrap();
    assert_eq!(stale(), r#"["line","new","a"]"#);
}

#[test]
fn ninja_rebuilds_the_c_header_when_an_included_file_changes() {
    let rules = format!(
        "rule cl\n  command = '{}' compile k -o $out --c-header k.h --depfile k.d\n  \
         depfile = k.d\n  deps = gcc\nbuild k.clpack | k.h: cl\n",
        env!("CARGO_BIN_EXE_clforge")
    );
    let program = format!("#include \"a $b #c/n.h\"\n{SCALE}");
    let folder = tree(&[
        ("build.ninja", &rules),
        ("k/a.cl", &program),
        ("k/a $b #c/n.h", ""),
    ]);
    let folder = folder.path();
    let ninja = || Command::new("ninja").current_dir(folder).ok().stdout;
    let header = || fs::read(folder.join("k.h")).unwrap();
    ninja();
    let first = header();
    assert_has(&ninja(), &["no work to do"]);

    let included = folder.join("k/a $b #c/n.h");
    write(&included, "#define N 1\n");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(2);
    fs::File::open(included)
        .unwrap()
        .set_modified(later)
        .unwrap();
    ninja();
    assert!(header() != first);
    let mut cc = Command::new("cc");
    cc.args(["-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-xc"])
        .arg(folder.join("k.h"))
        .ok();
}

#[test]
fn a_failed_run_leaves_the_old_output_whole() {
    let long = format!("// {}\n{SCALE}", "padding ".repeat(4096));
    let folder = tree(&[("a.cl", SCALE), ("long.cl", &long)]);
    let folder = folder.path();
    forge(folder, "compile a.cl -o out/p").ok();
    let old = fs::read(folder.join("out/p")).unwrap();
    let is_whole = || fs::read(folder.join("out/p")).unwrap() == old;

    let killer = script(folder.join("clang"), "kill -KILL $PPID");
    let mut killed = forge(folder, "compile long.cl -o out/p --emit spirv");
    assert_eq!(
        killed
            .env("CLFORGE_CLANG", killer)
            .env("TMPDIR", folder)
            .run()
            .code,
        None
    );
    assert!(is_whole());

    // A limit on the size of files stops a write midway: with an error as a full disk does, or
    // by default with a signal.
    let limited = |setup: &str| {
        let mut shell = Command::new("sh");
        let line =
            format!("{setup}; ulimit -c 0; ulimit -f 8; exec \"$0\" compile long.cl -o out/p");
        shell
            .args(["-c", &line, env!("CARGO_BIN_EXE_clforge")])
            .current_dir(folder)
            .run()
    };
    assert_has(&limited("trap '' XFSZ").stderr, &["cannot write `out/p`"]);
    assert!(is_whole());
    assert_eq!(fs::read_dir(folder.join("out")).unwrap().count(), 1);
    assert_eq!(limited("true").code, None);
    assert!(is_whole());

    forge(folder, "compile long.cl -o out/p").ok();
    assert_eq!(kinds(folder, "out/p"), ["long: source"]);
}

#[test]
fn an_output_never_replaces_a_source_or_a_special_file() {
    let folder = tree(&[("a.cl", SCALE)]);
    let folder = folder.path();
    Command::new("mkfifo").arg(folder.join("pipe")).ok();
    assert_has(
        &forge(folder, "compile . -o a.cl").fails().stderr,
        &["one of the sources"],
    );
    assert_has(
        &forge(folder, "compile a.cl -o pipe").fails().stderr,
        &["not a regular file"],
    );
    assert_eq!(fs::read_to_string(folder.join("a.cl")).unwrap(), SCALE);
}
