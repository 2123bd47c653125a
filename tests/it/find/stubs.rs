//! Generated stubs, held against the installed header and against real linkers.

use super::machine::{ANDROID, APPLE, ARM, LINUX, MSVC, Machine};
use super::objects::{FUNCTIONS, clang, dlltool};
use crate::support::{Run, assert_has, repo};
use std::collections::BTreeSet;
use std::{fs, os::unix::fs::symlink, process::Command};

pub const CALLER: &str = "#include <CL/cl.h>\nint start(void) { return clFlush(0); }\n";

/// An empty machine, after `find` has written its stub to `/out`, and `code` was compiled to
/// `/code.o` against the installed headers.
pub fn stub_and_object(target: &str, code: &str) -> Machine {
    let mut machine = Machine::new(target);
    machine
        .command()
        .arg("--out-dir")
        .arg(machine.path("/out"))
        .ok();
    machine.file("/code.c", code);
    symlink("/usr/include/CL", machine.path("/out/CL")).unwrap();
    let mut clang = clang(target);
    // The header would include the compiler's vector types, which need a C library.
    clang.args([
        "-U__MMX__",
        "-U__SSE__",
        "-U__SSE2__",
        "-U__ALTIVEC__",
        "-U__VEC__",
    ]);
    clang.args([
        "-DCL_TARGET_OPENCL_VERSION=300",
        "-Wno-deprecated",
        "-Iout",
        "code.c",
        "-o",
        "code.o",
    ]);
    clang.current_dir(&machine.root).ok();
    machine
}

/// Runs a command line in the machine's root, and gives what it prints.
#[track_caller]
pub fn run_in(machine: &Machine, line: &str) -> String {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(&machine.root).ok().stdout
}

fn listed() -> Vec<String> {
    let text = fs::read_to_string(repo().join("templates/exports.txt")).unwrap();
    let rows = text.lines().filter(|line| !line.starts_with('#'));
    rows.map(|row| row.trim_end_matches(" later").replace(' ', "@"))
        .collect()
}

#[test]
fn the_export_list_has_every_function_of_the_installed_header() {
    let includes =
        "#define CL_USE_DEPRECATED_OPENCL_1_0_APIS\n#include <CL/cl.h>\n#include <CL/cl_gl.h>\n";
    let machine = stub_and_object(LINUX, includes);
    let text = run_in(&machine, "cc -E -P -DCL_TARGET_OPENCL_VERSION=300 code.c");
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    let functions: BTreeSet<_> = words
        .filter(|word| {
            matches!(word.as_bytes(), [b'c', b'l', b'A'..=b'Z', ..]) && !word.contains('_')
        })
        .filter(|word| !word.ends_with("KHR") && !word.ends_with("INTEL"))
        .collect();
    let names = Vec::from_iter(functions).join(", ");

    // On 32-bit Windows the compiler puts the size of the arguments in each name.
    let machine = stub_and_object(
        "i686-pc-windows-msvc",
        &format!("{includes}void *all[] = {{{names}}};"),
    );
    let wanted = run_in(
        &machine,
        "llvm-nm-15 --undefined-only --just-symbol-name code.o",
    );
    let mut listed = listed();
    listed.retain(|name| !name.starts_with("clGetKernelSuggestedLocalWorkSize@"));
    let listed: BTreeSet<_> = listed.iter().map(|name| format!("_{name}")).collect();
    assert_eq!(
        wanted.lines().map(str::to_owned).collect::<BTreeSet<_>>(),
        listed
    );
}

#[test]
fn import_libraries_link_with_plain_names_and_match_llvms_own() {
    for target in [MSVC, "i686-pc-windows-msvc", "aarch64-pc-windows-msvc"] {
        let mut machine = stub_and_object(target, CALLER);
        run_in(
            &machine,
            "lld-link-15 /entry:start /subsystem:console code.o out/lib/OpenCL.lib",
        );
        let imports = run_in(&machine, "llvm-readobj-15 --coff-imports code.exe");
        assert_has(&imports, &["Name: OpenCL.dll", "Symbol: clFlush ("]);

        // lld ignores the objects that Microsoft's linker needs. That linker takes LLVM's.
        let mut names = listed();
        if !target.starts_with("i686") {
            names
                .iter_mut()
                .for_each(|name| name.truncate(name.find('@').unwrap()));
        }
        machine.file(
            "/llvm/OpenCL.def",
            format!("LIBRARY OpenCL.dll\nEXPORTS\n{}\n", names.join("\n")),
        );
        dlltool(target).current_dir(machine.path("/llvm")).ok();
        for dump in [
            "llvm-readobj-15 -h -S -r --symbols --sd",
            "llvm-nm-15 --print-armap",
        ] {
            let [ours, theirs] = ["out/lib/OpenCL.lib", "llvm/out"]
                .map(|path| run_in(&machine, &format!("{dump} {path}")).replace(path, ""));
            assert_eq!(ours, theirs);
        }
    }
}

#[test]
fn elf_stubs_link_for_every_architecture_with_no_symbol_versions() {
    for (target, soname) in [
        (LINUX, "[libOpenCL.so.1]"),
        (ARM, "[libOpenCL.so.1]"),
        ("i686-unknown-linux-gnu", "[libOpenCL.so.1]"),
        ("armv7-unknown-linux-gnueabihf", "[libOpenCL.so.1]"),
        ("riscv64gc-unknown-linux-gnu", "[libOpenCL.so.1]"),
        ("powerpc64le-unknown-linux-gnu", "[libOpenCL.so.1]"),
        ("powerpc64-unknown-freebsd", "[libOpenCL.so.1]"),
        (ANDROID, "[libOpenCL.so]"),
    ] {
        let machine = stub_and_object(target, CALLER);
        let linkers = if target == LINUX {
            &["ld.bfd", "ld.lld-15"][..]
        } else {
            &["ld.lld-15"]
        };
        for linker in linkers {
            run_in(
                &machine,
                &format!(
                    "{linker} --fatal-warnings --as-needed -e start code.o -Lout/lib -lOpenCL"
                ),
            );
            let dynamic = run_in(&machine, "llvm-readelf-15 --dynamic a.out");
            assert_has(&dynamic, &[soname]);
            assert!(!dynamic.contains("VERNEED"));
        }
    }
}

#[test]
fn on_an_android_device_the_stub_cannot_be_opened_in_the_loaders_place() {
    let mut machine = stub_and_object(ANDROID, CALLER);
    let out = machine.path("/own");
    machine.library("/vendor/lib64/libOpenCL.so");
    machine.command().arg("--out-dir").arg(&out).ok();
    assert!(!out.join("lib/libOpenCL.so").exists());
    run_in(&machine, "ld.lld-15 -e start code.o -Lown/lib -lOpenCL");
    let dynamic = run_in(&machine, "llvm-readelf-15 --dynamic a.out");
    assert_has(&dynamic, &["[libOpenCL.so]"]);
}

#[test]
fn the_stub_of_an_installed_loader_has_only_its_functions() {
    let mut machine = Machine::new(LINUX);
    machine.library_of(LINUX, "/usr/lib/libOpenCL.so.1", &FUNCTIONS[..3]);
    machine
        .command()
        .arg("--out-dir")
        .arg(machine.path("/out"))
        .ok();
    let names = run_in(
        &machine,
        "llvm-nm-15 -D --just-symbol-name out/lib/libOpenCL.so",
    );
    assert_eq!(
        names,
        "clCreateImage\nclCreateSubBuffer\nclGetPlatformIDs\n"
    );
}

#[test]
fn a_cross_build_for_macos_links_what_apples_framework_has_and_no_more() {
    let link = |function: &str| {
        let mut machine = Machine::new(APPLE);
        let mut find = machine.command();
        find.arg("--out-dir").arg(machine.path("/out")).ok();
        machine.file(
            "/code.c",
            format!("extern char {function}; char *start = &{function};"),
        );
        clang(APPLE).arg("code.c").current_dir(&machine.root).ok();
        let line = "-dylib -arch arm64 -platform_version macos 11.0 11.0 code.o -Fout/lib -framework OpenCL";
        let mut linker = Command::new("ld64.lld-15");
        linker
            .args(line.split(' '))
            .current_dir(&machine.root)
            .run()
    };
    assert_eq!(link("clCreateImage").code, Some(0));
    assert_has(
        &link("clSVMAlloc").stderr,
        &["undefined symbol: _clSVMAlloc"],
    );
}
