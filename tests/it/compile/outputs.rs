//! No command replaces a file that it did not make.

use super::{SCALE, forge, script};
use crate::support::{Run, assert_has, tree, write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::{fs, path::Path, process::Command};

fn read(folder: &Path, name: &str) -> Vec<u8> {
    fs::read(folder.join(name)).unwrap()
}

#[test]
fn compile_keeps_the_users_files_and_replaces_its_own() {
    let hook = "command = ['./cc', '{output}']\ndevice = '*'\n";
    let folder = tree(&[
        ("a.cl", SCALE),
        ("other.cl", SCALE),
        ("hook.toml", hook),
        ("Makefile", "p: \\\n  /a\n\tcc\n"),
        ("empty", ""),
    ]);
    let folder = folder.path();
    script(folder.join("cc"), "echo code > \"$1\"");
    forge(folder, "compile a.cl -o in.clpack").ok();
    for (words, kept) in [
        ("a.cl -o other.cl", "other.cl"),
        ("a.cl -o p --c-header other.cl", "other.cl"),
        ("a.cl -o p --depfile Makefile", "Makefile"),
        ("a.cl -o p --c-header in.clpack", "in.clpack"),
        ("in.clpack -o p --c-header in.clpack --force", "in.clpack"),
        ("in.clpack -o p --depfile ./in.clpack --force", "in.clpack"),
        (
            "a.cl --compiler hook.toml -o hook.toml --force",
            "hook.toml",
        ),
        ("a.cl --compiler hook.toml -o cc --force", "cc"),
        ("a.cl -o p --depfile p", "a.cl"),
    ] {
        let before = read(folder, kept);
        assert_has(
            &forge(folder, &format!("compile {words}")).fails().stderr,
            &["cannot write", "help: "],
        );
        assert!(
            read(folder, kept) == before && !folder.join("p").exists(),
            "{words}"
        );
    }
    for factor in ["2", "3"] {
        write(folder.join("a.cl"), SCALE.replace('2', factor));
        forge(folder, "compile a.cl -o empty --c-header k.h --depfile k.d").ok();
    }
    forge(folder, "compile a.cl -o other.cl --force").ok();
    assert_eq!(read(folder, "other.cl"), read(folder, "empty"));
}

#[test]
fn extracting_replaces_only_what_was_extracted_and_not_edited() {
    let folder = tree(&[("kernels/a.cl", SCALE), ("kernels/b.cl", SCALE)]);
    let folder = folder.path();
    forge(folder, "compile kernels -o p").ok();
    fs::remove_file(folder.join("kernels/a.cl")).unwrap();
    assert_has(
        &forge(folder, "inspect p --extract kernels").fails().stderr,
        &["b.cl", "--force"],
    );
    assert!(
        read(folder, "kernels/b.cl") == SCALE.as_bytes() && !folder.join("kernels/a.cl").exists()
    );

    forge(folder, "inspect p --extract out").ok();
    write(folder.join("kernels/b.cl"), SCALE.replace('2', "37"));
    forge(folder, "compile kernels -o p").ok();
    forge(folder, "inspect p --extract out").ok();
    let extracted = String::from_utf8(read(folder, "out/b.cl")).unwrap();
    write(folder.join("out/b.cl"), extracted.replace("37", "38"));
    forge(folder, "inspect p --extract out").fails();
    forge(folder, "inspect p --extract out --force").ok();
    assert_eq!(read(folder, "out/b.cl"), extracted.as_bytes());
}

#[test]
fn find_keeps_a_library_that_is_in_its_way() {
    let folder = tree(&[("out/lib/libOpenCL.so", "mine")]);
    let folder = folder.path();
    forge(folder, "find --stub --libs --out-dir out").fails();
    assert_eq!(read(folder, "out/lib/libOpenCL.so"), b"mine");
    forge(folder, "find --stub --libs --out-dir out --force").ok();
    forge(
        folder,
        "find --stub --libs --out-dir out --target aarch64-unknown-linux-gnu",
    )
    .ok();
}

#[test]
fn a_replaced_file_keeps_its_mode_and_its_links() {
    let folder = tree(&[("a.cl", SCALE), ("Cargo.toml", "[package]\nname = \"a\"\n")]);
    let folder = folder.path();
    symlink("store/real.clpack", folder.join("link")).unwrap();
    forge(folder, "compile a.cl -o link").ok();
    for (name, words) in [
        ("store/real.clpack", "compile a.cl -D A -o link"),
        ("Cargo.toml", "init"),
    ] {
        let (path, before) = (folder.join(name), read(folder, name));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        forge(folder, words).ok();
        assert_ne!(read(folder, name), before);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
    assert!(folder.join("link").is_symlink());
}

#[test]
fn make_goes_on_after_a_header_is_deleted() {
    let rule = format!(
        "p: a.cl\n\t{} compile a.cl -o p --depfile p.d\n-include p.d\n",
        env!("CARGO_BIN_EXE_clforge")
    );
    let with_header = format!("#include \"a b:c.h\"\n{SCALE}");
    let folder = tree(&[("a.cl", &with_header), ("a b:c.h", ""), ("Makefile", &rule)]);
    let make = || Command::new("make").current_dir(folder.path()).ok().stdout;
    assert_has(&make(), &["wrote p"]);
    assert_has(&make(), &["up to date"]);
    write(folder.path().join("a.cl"), SCALE);
    fs::remove_file(folder.path().join("a b:c.h")).unwrap();
    assert_has(&make(), &["wrote p"]);
}

#[test]
fn make_sees_edits_and_redirected_links_under_a_folder_with_an_equals_sign() {
    let rule = format!(
        "p: \n\t{} compile s/a.cl -o p --depfile p.d\n-include p.d\n",
        env!("CARGO_BIN_EXE_clforge")
    );
    let source = format!("#include \"h.h\"\n{SCALE}");
    let root = tree(&[
        ("os=linux/s/a.cl", &source),
        ("os=linux/Makefile", &rule),
        ("os=linux/1.h", ""),
        ("os=linux/2.h", ""),
    ]);
    let folder = root.path().join("os=linux");
    symlink("../1.h", folder.join("s/h.h")).unwrap();
    let make = |expected| {
        assert_has(
            &Command::new("make").current_dir(&folder).ok().stdout,
            &[expected],
        );
        // File times move in steps.
        std::thread::sleep(std::time::Duration::from_millis(30));
    };
    make("wrote p");
    make("up to date");
    write(folder.join("s/a.cl"), source + "\n");
    make("wrote p");
    fs::remove_file(folder.join("s/h.h")).unwrap();
    symlink("../2.h", folder.join("s/h.h")).unwrap();
    make("wrote p");
    make("up to date");
}

#[test]
fn no_link_leads_an_output_onto_another_file() {
    let folder = tree(&[("a.cl", SCALE), ("mine", "precious\n"), ("out/.keep", "")]);
    let path = folder.path();
    symlink("p", path.join("link")).unwrap();
    let ran = forge(path, "compile a.cl -o p --c-header link").fails();
    assert_has(&ran.stderr, &["another of the outputs"]);
    forge(path, "compile a.cl -o p").ok();
    symlink("../mine", path.join("out/.clforge-written")).unwrap();
    forge(path, "inspect p --extract out").fails();
    assert_eq!(read(path, "mine"), b"precious\n");
}
