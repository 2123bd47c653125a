//! The toolchains for SPIR-V and SPIR, and what is said when they fail.

use super::{LoggedClang, SCALE, forge, holds, kinds, loaded_from, script};
use crate::support::{Driver, Run, assert_has, tree};
use std::{fs, process::Command};

#[test]
fn a_mistake_in_a_shared_header_is_shown_once_in_clangs_words() {
    let kernel = "#include \"lib.h\"\nkernel void k(global int *x) { *x = f(); }\n";
    let header = "\nint f(void) { return missing; }\n";
    let folder = tree(&[
        ("a.cl", kernel),
        ("b.cl", kernel),
        ("lib.h", header),
        ("c.cl", SCALE),
    ]);
    let ran = forge(folder.path(), "compile . -o p --emit spirv").fails();
    assert_has(
        &ran.stderr,
        &[
            "cannot make SPIR-V",
            "`a`, `b`\n",
            "lib.h:2:22: error: use of",
        ],
    );
    assert_eq!(
        ran.stderr.matches("undeclared identifier").count(),
        1,
        "{}",
        ran.stderr
    );
}

#[test]
fn each_missing_tool_is_named_with_its_remedy() {
    let folder = tree(&[("a.cl", SCALE)]);
    let without = |variable, value, kind| {
        let mut command = forge(folder.path(), &format!("compile a.cl -o p --emit {kind}"));
        command
            .env("CLFORGE_CLANG", "clang-15")
            .env(variable, value)
            .fails()
            .stderr
    };
    assert_has(
        &without("CLFORGE_CLANG", "none", "spir"),
        &["needs clang", "help: install"],
    );
    assert_has(
        &without("CLFORGE_SPIRV_VAL", "none", "spirv"),
        &["spirv-val", "spirv-tools"],
    );
    let no_translator = without("CLFORGE_LLVM_SPIRV", "none", "spirv");
    assert_has(
        &no_translator,
        &["no clang here can write SPIR-V", "llvm-spirv"],
    );
    let wrong = without("CLFORGE_CLANG", "/no/clang", "spirv");
    assert_has(&wrong, &["`CLFORGE_CLANG` names `/no/clang`"]);
}

#[test]
fn a_compiler_that_crashes_or_hangs_is_passed_over() {
    let folder = tree(&[("a.cl", SCALE)]);
    let folder = folder.path();
    for fault in ["kill -SEGV $$", "exec sleep 600"] {
        let body = format!("[ \"$1\" = --version ] && echo 'clang version 15.1' && exit\n{fault}");
        let broken = script(folder.join("broken"), &body);
        let mut command = forge(folder, "compile a.cl -o p --emit spirv");
        command.env("CLFORGE_TIMEOUT", "3");
        command
            .env("CLFORGE_CLANG", format!("{}:clang-15", broken.display()))
            .ok();
        assert_has(
            &forge(folder, "inspect p").ok().stdout,
            &["by clang 15.0 with llvm-spirv"],
        );
    }
}

#[test]
fn a_module_that_is_invalid_or_not_the_programs_is_never_shipped() {
    let other = SCALE.replace("*x", "*x, int n");
    let folder = tree(&[("a.cl", SCALE), ("other.cl", &other)]);
    let folder = folder.path();
    forge(folder, "compile other.cl -o other.clpack --emit spirv").ok();
    forge(folder, "inspect other.clpack --extract .").ok();
    let mut damaged = fs::read(folder.join("other.spv")).unwrap();
    // The bound on ids, in the header.
    damaged[12] = 3;
    fs::write(folder.join("damaged.spv"), damaged).unwrap();
    for (module, reason) in [
        ("other", "`scale` does not have 1 arg"),
        ("damaged", "spirv-val"),
    ] {
        let body = format!(
            "llvm-spirv-15 \"$@\" || exit\n\
             if grep -qs scale translated.spv; then cp {}/{module}.spv translated.spv; fi",
            folder.display()
        );
        let mut command = forge(folder, "compile a.cl -o p --emit spirv");
        command.env("CLFORGE_CLANG", "clang-15");
        command.env(
            "CLFORGE_LLVM_SPIRV",
            script(folder.join("translator"), &body),
        );
        assert_has(
            &command.fails().stderr,
            &["`a`", "clang 15.0 with llvm-spirv: ", reason],
        );
    }
}

#[test]
fn the_version_is_the_lowest_that_works_and_pointers_have_either_width() {
    let votes = "#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n\
        kernel void k(global int *x) { x[0] = sub_group_non_uniform_all(x[1]); }\n";
    let folder = tree(&[("a.cl", SCALE), ("votes.cl", votes)]);
    let folder = folder.path();
    forge(
        folder,
        "compile a.cl -o p --emit spirv,spir --address-bits 32,64",
    )
    .ok();
    assert_eq!(kinds(folder, "p"), ["a: spirv spirv spir spir"]);
    forge(folder, "inspect p --extract out").ok();
    for (file, model) in [("a.spv", "Physical32"), ("a.2.spv", "Physical64")] {
        let text = Command::new("spirv-dis")
            .arg(folder.join("out").join(file))
            .ok()
            .stdout;
        assert_has(&text, &["Version: 1.0", model]);
    }
    let ran = forge(
        folder,
        "compile votes.cl --std 2.0 -o p --emit spirv --json",
    )
    .ok();
    assert!(!ran.stdout.contains("SPIR-V 1.0"), "{}", ran.stdout);
    forge(
        folder,
        "compile votes.cl --std 2.0 -o p --emit spirv --spirv-version 1.0",
    )
    .fails();
    let ran = forge(folder, "compile votes.cl --std 2.0 -o p --emit spir").fails();
    assert_has(&ran.stderr, &["SPIR 1.2 cannot hold OpenCL C 2.0"]);
}

#[test]
fn opencl_c_2_compiles_with_blocks_and_loads_with_atomics() {
    let atomics = "global int total = 3;\n\
        kernel void k(global atomic_int *x) { atomic_fetch_add(x, work_group_reduce_add(total)); }\n";
    let blocks = "kernel void k(global int *x) {\n\
        enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *x = 1; });\n}\n";
    let folder = tree(&[("atomics.cl", atomics), ("blocks.cl", blocks)]);
    let folder = folder.path();
    forge(folder, "compile blocks.cl --std 2.0 -o p --emit spirv").ok();
    forge(folder, "compile atomics.cl --std 2.0 -o p --emit spirv").ok();
    assert_eq!(
        loaded_from(forge(folder, "verify p").on(Driver::Intel)),
        ["spirv"]
    );
}

#[test]
fn packs_are_the_same_bytes_from_any_folder() {
    let kernel = "#include \"sub/two.h\"\nkernel void k(global float *x) { *x *= TWO; }\n";
    let folder = tree(&[
        ("one/k.cl", kernel),
        ("one/sub/two.h", "#define TWO 2\n"),
        ("é -g/deep/k.cl", kernel),
        ("é -g/deep/sub/two.h", "#define TWO 2\n"),
    ]);
    let folder = folder.path();
    forge(
        &folder.join("one"),
        "compile . -o ../1 --emit source,spirv,spir",
    )
    .ok();
    let mut second = forge(folder, "compile -o 2 --emit source,spirv,spir");
    second.arg(folder.join("é -g/deep")).ok();
    let [first, second] = ["1", "2"].map(|name| fs::read(folder.join(name)).unwrap());
    assert!(first == second);
    assert!(!holds(
        &super::unpacked(&folder.join("1")),
        folder.to_str().unwrap()
    ));
}

#[test]
fn no_name_or_value_of_the_users_reaches_a_command_line() {
    let kernel = "kernel void k(global int *x) { *x = sizeof(TEXT) + N; }\n";
    let folder = tree(&[("src/-o @evil \"x\".cl", kernel)]);
    let folder = folder.path();
    let clang = LoggedClang::new(folder);
    let mut command = forge(
        folder,
        "compile src -o p --emit spirv,spir --runtime-define N=4242",
    );
    command.args([
        "-D",
        "TEXT=\"evil -Xclang @file\"",
        "--option",
        "-cl-mad-enable",
    ]);
    command
        .args(["--option", "-cl-nv-verbose"])
        .env("CLFORGE_CLANG", &clang.0)
        .ok();
    let calls = clang.calls().join("\n");
    assert_has(&calls, &["-cl-std=CL1.2 -cl-mad-enable -x cl -"]);
    assert!(
        !["evil", "4242", "-cl-nv"]
            .iter()
            .any(|word| calls.contains(word)),
        "{calls}"
    );
}

#[test]
fn a_module_has_the_version_that_was_asked_for() {
    let source = "constant int table[2] = { 1, 2 };
        kernel void k(global int *x) { local int shared[2]; shared[*x] = table[get_global_id(0)]; *x = *shared; }";
    let folder = tree(&[("a.cl", source)]);
    let folder = folder.path();
    forge(folder, "compile a.cl --emit source,spirv -o lowest").ok();
    for minor in [0, 2, 4] {
        let words = format!("compile lowest --emit spirv --spirv-version 1.{minor} -o p");
        forge(folder, &words).env("CLFORGE_CLANG", "clang-15").ok();
        assert_has(
            &forge(folder, "inspect p --extract out").ok().stdout,
            &[&format!("SPIR-V 1.{minor}")],
        );
        let newest = if minor == 0 {
            "out/a.spv"
        } else {
            "out/a.2.spv"
        };
        assert_eq!(
            std::fs::read(folder.join(newest)).unwrap()[4..8],
            [0, minor, 1, 0]
        );
        forge(folder, "verify p").on(Driver::Intel).ok();
    }
}
