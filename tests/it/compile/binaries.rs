//! Binaries from the drivers that are here.

use super::{SCALE, forge, holds, kinds, loaded_from, rig::Rig, script};
use crate::support::{Driver, Run, assert_has, on_drivers, tree};
use crate::verify::fake::OnFake;
use clforge::{Kind, Programs, arg::Any};
use std::{env, fs, path::Path, process::Command};

/// A program with a word in each place that must not be shipped.
pub const PRIVATE: &str = "\
// hushComment
#define HUSH_MACRO 3
float hushHelper(float hushParameter) { return hushParameter * HUSH_MACRO + HUSH_DEFINE; }
kernel void scale(global float *x) {
    local float hushTile[4];
    volatile float hushLocal = hushHelper(x[get_global_id(0)]);
    hushTile[get_local_id(0) % 4] = hushLocal;
    x[get_global_id(0)] = hushTile[get_local_id(0) % 4];
}
";

/// The text of each piece of LLVM IR in a binary, where `strings` would miss the names.
pub fn embedded_ir(binary: &[u8]) -> String {
    let folder = tree(&[]);
    let path = folder.path().join("ir.bc");
    let starts = (0..binary.len()).filter(|&at| binary[at..].starts_with(b"BC\xC0\xDE"));
    let texts = starts.map(|start| {
        // Bitcode is a row of blocks, each with its length in words after a four-byte head.
        let mut end = start + 4;
        while let Some(&[head, _, 0, 0, a, b, c, d]) = binary.get(end..end + 8) {
            if head & 3 != 1 {
                break;
            }
            end += 8 + 4 * u32::from_le_bytes([a, b, c, d]) as usize;
        }
        fs::write(&path, &binary[start..end.min(binary.len())]).unwrap();
        let print = |clang: &str| {
            let mut command = Command::new(clang);
            command.args(["-S", "-emit-llvm", "-fno-discard-value-names", "-o", "-"]);
            command
                .args(["-Xclang", "-disable-llvm-passes"])
                .arg(&path)
                .output()
                .ok()
        };
        let outputs = ["clang-15", "clang-22"].into_iter().filter_map(print);
        outputs.flat_map(|output| output.stdout).collect::<Vec<_>>()
    });
    String::from_utf8_lossy(&texts.flatten().collect::<Vec<_>>()).into_owned()
}

#[test]
fn without_source_a_binary_has_no_local_names_in_its_ir() {
    let folder = tree(&[("a.cl", PRIVATE)]);
    let folder = folder.path();
    let binary = |emit: &str| {
        let mut command = forge(
            folder,
            &format!("compile a.cl -o p -D HUSH_DEFINE=1 --emit {emit}"),
        );
        command
            .env("HOME", folder)
            .env("TMPDIR", folder)
            .on(Driver::Pocl)
            .ok();
        forge(folder, "inspect p --extract out").ok();
        fs::read(folder.join("out/a.bin")).unwrap()
    };
    assert_has(&embedded_ir(&binary("source,binary")), &["hushLocal"]);
    let ran = forge(folder, "compile p -o q --emit binary")
        .env("CLFORGE_CLANG", "none")
        .on(Driver::Pocl)
        .fails();
    assert_has(
        &ran.stderr,
        &["were made from source", "would hold source text"],
    );

    let ir = embedded_ir(&binary("binary"));
    assert_has(&ir, &["@scale("]);
    let pack = super::unpacked(&folder.join("p"));
    for word in [
        "hushLocal",
        "hushParameter",
        "hushComment",
        "HUSH_",
        folder.to_str().unwrap(),
    ] {
        assert!(!ir.contains(word) && !holds(&pack, word), "{word}");
    }
    assert_eq!(
        loaded_from(forge(folder, "verify p").on(Driver::Pocl)),
        ["binary"]
    );
}

#[test]
fn binaries_from_several_machines_merge_and_each_gets_its_own() {
    let folder = tree(&[("a.cl", SCALE)]);
    let folder = folder.path();
    forge(folder, "compile a.cl -o exported").ok();
    forge(folder, "compile exported --device 0 -o intel")
        .on(Driver::Intel)
        .ok();
    forge(folder, "compile exported --device pocl: -o pocl")
        .on(Driver::Pocl)
        .ok();
    assert_eq!(
        loaded_from(forge(folder, "verify pocl").on(Driver::Intel)),
        ["source"]
    );
    forge(folder, "compile intel pocl -o all").ok();
    forge(folder, "compile all --device 0 -o all")
        .on(Driver::Intel)
        .ok();
    assert_eq!(kinds(folder, "all"), ["a: source binary binary"]);
    for driver in [Driver::Intel, Driver::Pocl] {
        assert_eq!(
            loaded_from(forge(folder, "verify all").on(driver)),
            ["binary"]
        );
    }
    let ran = forge(folder, "compile a.cl --device nosuch -o p")
        .on(Driver::Pocl)
        .fails();
    assert_has(
        &ran.stderr,
        &["no OpenCL device matches `nosuch`", "Portable Computing"],
    );
}

#[test]
fn a_drivers_log_is_shown_with_the_program_that_it_refused() {
    let folder = tree(&[("a.cl", SCALE), ("bad.cl", &SCALE.replace('2', "missing"))]);
    let ran = forge(folder.path(), "compile . --device 0 -o p")
        .on(Driver::Pocl)
        .fails();
    assert_has(&ran.stderr, &["failed for `bad`\n", "bad.cl:1:", "missing"]);
}

#[test]
fn a_driver_that_crashes_or_hangs_is_reported_with_its_program() {
    let folder = tree(&[
        ("a.cl", SCALE),
        ("bad.cl", &SCALE.replace("scale", "fatal")),
    ]);
    for (fault, message) in [("FAKE_CRASH", "crashed"), ("FAKE_HANG", "hung")] {
        let mut command = forge(folder.path(), "compile . --device 0 -o p");
        command.on_fake(&[(fault, "build@fatal"), ("CLFORGE_TIMEOUT", "3")]);
        assert_has(&command.fails().stderr, &["failed for `bad`\n", message]);
        assert!(!folder.path().join("p").exists());
    }
}

#[test]
fn ptx_gets_machine_code_in_front_of_it_where_ptxas_is_installed() {
    // The fake driver's binary is its source.
    let folder = tree(&[("a.cl", &format!("/*\n.target sm_90\n*/\n{SCALE}"))]);
    let folder = folder.path();
    let body = "[ \"$1\" = --version ] && echo 'release 12.4' && exit\necho \"$@\" > \"$4\"";
    script(folder.join("cuda/bin/ptxas"), body);
    let mut command = forge(folder, "compile a.cl --device 0 -o p");
    command.on_fake(&[("FAKE_DRIVER_VERSION", "550.54.15")]);

    command.env("CUDA_PATH", folder.join("cuda")).ok();
    assert_eq!(kinds(folder, "p"), ["a: source binary binary"]);
    let shown = forge(folder, "inspect p --extract out").ok().stdout;
    assert_has(
        &shown,
        &["NVIDIA sm_90 with driver 550 or later, by ptxas 12.4"],
    );
    let arguments = fs::read_to_string(folder.join("out/a.bin")).unwrap();
    assert_eq!(arguments, "-arch=sm_90 program.ptx -o program.cubin\n");

    let ran = command.env("CLFORGE_PTXAS", "none").ok();
    assert_has(&ran.stderr, &["warning: ", "gets PTX", "CUDA toolkit"]);
    assert_eq!(kinds(folder, "p"), ["a: source binary"]);
}

fn libraries(folder: &Path) -> usize {
    let count = |path: std::path::PathBuf| match path.is_dir() {
        true => libraries(&path),
        false => path.extension().is_some_and(|ending| ending == "so").into(),
    };
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| count(entry.unwrap().path()))
        .sum()
}

/// PoCL leaves a library in its cache for each thing that it compiles.
fn named_sizes_are_not_compiled_again() {
    const BODY: &str = "void k(global float *x) { if (get_global_id(0) == 8) *x += 1; }\n";
    let fixed = format!("kernel __attribute__((reqd_work_group_size(8, 1, 1))) {BODY}");
    let folder = tree(&[("fixed.cl", &fixed), ("free.cl", &format!("kernel {BODY}"))]);
    let folder = folder.path();
    forge(folder, "compile fixed.cl -o fixed --emit binary").ok();
    forge(folder, "compile free.cl -o free --device 0 --local-size 16").ok();
    let cache = folder.join("cache");
    // SAFETY: this process runs one test, and has not loaded a driver yet.
    unsafe { env::set_var("POCL_CACHE_DIR", &cache) };
    let rig = Rig::new();
    let compiles = |name, global: usize, local: usize, offset: usize| {
        let pack = Programs::open(folder.join(name)).unwrap();
        let (program, x) = (
            rig.load(&pack, name, Kind::Binary).unwrap(),
            rig.buffer(vec![]),
        );
        let before = libraries(&cache);
        let launch = program.call("k", [Any::buffer(&x)]).unwrap();
        // SAFETY: the kernel touches one element.
        unsafe {
            launch
                .global(global)
                .local(local)
                .offset(offset)
                .enqueue(&rig.queue)
        }
        .unwrap();
        assert_eq!(rig.read(&x)[0], 1.0);
        libraries(&cache) > before
    };
    for (name, local) in [("fixed", 8), ("free", 16)] {
        for (global, offset) in [(32, 0), (32, 8), (1 << 17, 0), (1 << 17, 8)] {
            assert!(
                !compiles(name, global, local, offset),
                "{name} {global} {offset}"
            );
        }
    }
    assert!(
        compiles("free", 32, 4, 0),
        "the test cannot see a compilation"
    );
}

#[test]
fn pocl_does_not_compile_named_sizes_again() {
    on_drivers(&[Driver::Pocl], |_| named_sizes_are_not_compiled_again());
}

#[test]
#[ignore = "needs PoCL 7"]
fn pocl_7_does_not_compile_named_sizes_again() {
    on_drivers(&[Driver::Pocl7], |_| named_sizes_are_not_compiled_again());
}
