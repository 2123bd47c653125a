//! Arm64 and 32-bit x86 Linux, each with Debian's PoCL for that processor.

use super::cross_cargo;
use crate::find::{build_script::SQUARES, machine::ARM};
use crate::support::{Driver, Project, Run, assert_has, example, executable, tool, tree, write};
use std::{path::Path, process::Command};
use tempfile::TempDir;

const I686: &str = "i686-unknown-linux-gnu";

/// Runs a program for `target` in `folder`.
fn run_on(target: &str, program: &Path, folder: &TempDir) -> Command {
    let (root, multiarch, toolchain) = match target {
        ARM => (tool("pocl-arm64"), "aarch64", "aarch64"),
        _ => (tool("pocl-i386"), "i386", "i686"),
    };
    let libraries = ["lib", "usr/lib"].map(|it| root.join(format!("{it}/{multiarch}-linux-gnu")));
    let search_path = std::env::join_paths(&libraries).unwrap();
    let mut command = if target == ARM {
        let mut qemu = Command::new("qemu-aarch64");
        qemu.args(["-cpu", "cortex-a72", "-L"]).arg(&root);
        qemu.arg(libraries[0].join("ld-linux-aarch64.so.1"));
        qemu
    } else {
        Command::new(libraries[0].join("ld-linux.so.2"))
    };
    command.arg("--library-path").arg(&search_path).arg(program);
    let vendors = folder.path().join("vendors");
    write(vendors.join("pocl.icd"), "libpocl.so.2");
    command.current_dir(folder).env("OCL_ICD_VENDORS", vendors);
    command.env("POCL_CACHE_DIR", folder.path().join("pocl"));
    command.env("CLFORGE_CACHE_DIR", "none");
    // PoCL links each kernel, and this machine's own linker and C library are for another processor.
    command.env("COMPILER_PATH", format!("/usr/{toolchain}-linux-gnu/bin"));
    let support = Command::new(format!("{toolchain}-linux-gnu-gcc"))
        .arg("-print-libgcc-file-name")
        .ok();
    let support = Path::new(support.stdout.trim()).with_file_name("");
    let own = format!("/usr/{toolchain}-linux-gnu/lib:{}", support.display());
    command.env("LIBRARY_PATH", own);
    command
}

fn the_main_example_passes_on(target: &str) {
    let program = executable(cross_cargo(&example("pipeline").root, "build", target));
    let folder = tree(&[]);
    let ran = run_on(target, &program, &folder).args(["a.png", "40"]).ok();
    println!("{}", ran.stdout);
    assert_has(
        &ran.stdout,
        &["matches the CPU version", "verified: 3 programs"],
    );
}

#[test]
#[ignore = "needs QEMU and PoCL for Arm"]
fn the_main_example_and_the_verifier_pass_on_arm() {
    the_main_example_passes_on(ARM);
}

#[test]
#[ignore = "needs a 32-bit PoCL"]
fn the_main_example_and_the_verifier_pass_on_i686() {
    the_main_example_passes_on(I686);
}

#[test]
#[ignore = "needs QEMU and PoCL for Arm"]
fn programs_that_were_linked_with_the_stub_run_on_arm() {
    // C code comes after the library on GNU's command line, unless clforge repeats it.
    for name in ["link-opencl3", "link-c"] {
        let mut cargo = cross_cargo(&example(name).root, "build", ARM);
        cargo.env(format!("CLFORGE_INCLUDE_DIR_{ARM}"), "/usr/include");
        let ran = run_on(ARM, &executable(cargo), &tree(&[])).ok();
        assert_has(&ran.stdout, &[SQUARES]);
    }
}

#[test]
#[ignore = "needs a 32-bit PoCL"]
fn bindings_fit_a_32_bit_device_on_request_and_a_mismatch_says_so() {
    const KERNEL: &str =
        "typedef struct { char tag; size_t count; global int *next; ptrdiff_t step; } Node;
        kernel void fill(global Node *nodes) { nodes[1].count = 7; nodes[1].step = -2; }";
    const MAIN: &str = r#"mod kernels { clforge::include_kernels!("kernels"); }
        fn main() -> clforge::Result<()> {
            let queue = kernels::open()?;
            let nodes = queue.upload(&[kernels::Node::default(); 2])?;
            unsafe { kernels::list::load(&queue)?.fill(&nodes).global(1).enqueue(&queue)? };
            let node = nodes.to_vec()?[1];
            println!("{} {} {}", size_of_val(&node), node.count, node.step);
            clforge::verify::Verifier::new(&kernels::PROGRAMS).run()?.into_result()
        }"#;
    let project = Project::new("narrow-device");
    project
        .file("kernels/list.cl", KERNEL)
        .file("src/main.rs", MAIN);
    let folder = tree(&[]);
    let on_i686 = || {
        let program = executable(cross_cargo(&project.root, "build", I686));
        run_on(I686, &program, &folder)
    };
    assert_has(&on_i686().fails().stderr, &["`address_bits(32)`"]);
    project.edit("build.rs", ".compile(", ".address_bits(32).compile(");
    assert_eq!(on_i686().ok().stdout, "16 7 -2\n");
    let ran = Command::new(project.build()).on(Driver::Pocl).fails();
    assert_has(&ran.stderr, &["`address_bits(64)`"]);
}
