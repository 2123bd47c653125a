//! Compilers for hardware that is not here.

use super::{SCALE, forge, holds, kinds, loaded_from, script};
use crate::support::{Driver, Run, assert_has, tool, tree, write};
use std::fs;

#[test]
fn ocloc_makes_binaries_that_no_other_device_is_given() {
    let folder = tree(&[("a.cl", SCALE)]);
    let folder = folder.path();
    forge(
        folder,
        "compile a.cl -o p --intel-gpu tgllp --intel-gpu 0x4905",
    )
    .ok();
    assert_eq!(kinds(folder, "p"), ["a: source binary binary"]);
    assert_has(
        &forge(folder, "inspect p --extract out").ok().stdout,
        &["tgllp, IP version 12.0.0", "0x4905, IP version 12.10.0"],
    );
    let binary = fs::read(folder.join("out/a.bin")).unwrap();
    assert!(binary.starts_with(b"\x7fELF") && holds(&binary, "scale"));
    assert_eq!(
        loaded_from(forge(folder, "verify p").on(Driver::Intel)),
        ["source"]
    );

    let mut again = forge(folder, "compile p -o q --emit binary");
    again.env("CLFORGE_OCLOC", "none").ok();
    assert_eq!(kinds(folder, "q"), ["a: binary binary"]);
    let ran = forge(folder, "compile a.cl -o p --intel-gpu=-q").fails();
    assert_has(&ran.stderr, &["not a known Intel GPU", "tgllp"]);
}

#[test]
fn a_hook_gets_its_arguments_and_defines() {
    let description = "command = ['./cc', '{source}', '-o={output}', '{options}', '{options...}']\n\
        output = 'gfx_out.bin'\ndevice = 'gfx9*'\n[defines]\nWAVE = '64'\n";
    let folder = tree(&[("a.cl", SCALE), ("tools/hook.toml", description)]);
    let folder = folder.path();
    script(
        folder.join("tools/cc"),
        "{ printf '[%s]' \"$@\"; cat \"$1\"; } > gfx_out.bin",
    );
    let words = "compile a.cl -o p --compiler tools/hook.toml --option -cl-mad-enable";
    forge(folder, words).ok();
    forge(folder, "inspect p --extract out").ok();
    let arguments = "[program.cl][-o=gfx_out.bin][-cl-std=CL1.2 -cl-mad-enable]\
        [-cl-std=CL1.2][-cl-mad-enable]";
    let output = fs::read_to_string(folder.join("out/a.bin")).unwrap();
    assert_has(&output, &[arguments, "#define WAVE 64\n", SCALE]);
    assert_eq!(
        loaded_from(forge(folder, "verify p").on(Driver::Pocl)),
        ["source"]
    );

    let ran = forge(folder, &format!("{words} --emit binary")).fails();
    assert_has(&ran.stderr, &["would hold source text"]);
    for (old, new, message) in [
        ("device = 'gfx9*'", "", "which devices `cc` compiles for"),
        ("'64'", "\"64\\n#include <x>\"", "must be one whole line"),
        (
            "'gfx_out.bin'",
            "'other.bin'",
            "cannot read the compiler's output `other.bin`",
        ),
        ("./cc", "./absent", "absent` was not found"),
        ("output =", "ouptut =", "\"ouptut\" is not one of its keys"),
    ] {
        write(
            folder.join("tools/hook.toml"),
            description.replace(old, new),
        );
        assert_has(&forge(folder, words).fails().stderr, &[message]);
    }
}

#[test]
#[ignore = "needs PoCL 7"]
fn what_poclcc_makes_is_loaded_where_its_rule_fits() {
    let description = format!(
        "command = [{:?}, '-o', '{{output}}', '-b', '{{options}}', '{{source}}']\n\
         platform = 'portable computing language'\ndevice = 'cpu-*'\ndriver = '7.*'\n\
         defines = {{ BY_HOOK = '1' }}\n",
        tool("pocl7/bin/poclcc")
    );
    let folder = tree(&[("a.cl", SCALE), ("poclcc.toml", &description)]);
    let folder = folder.path();
    forge(folder, "compile a.cl -o p --compiler poclcc.toml")
        .on(Driver::Pocl7)
        .ok();
    assert_eq!(
        loaded_from(forge(folder, "verify p").on(Driver::Pocl7)),
        ["binary"]
    );
    assert_eq!(
        loaded_from(forge(folder, "verify p").on(Driver::Pocl)),
        ["source"]
    );
}
