//! What `Build` ships: prebuilt packs, requested artifacts, and programs without source.

use super::binaries::{PRIVATE, embedded_ir};
use super::{LoggedClang, SCALE, forge, holds};
use crate::support::{Driver, Project, Run, assert_has, executable, out_dir, tree};
use std::{fs, process::Command};

/// Prints where `kernels/a.cl` was loaded from, and what `scale` makes of 1.
const MAIN: &str = r#"
use clforge::opencl3::{command_queue::CommandQueue, context::Context, memory::*};

mod kernels {
    clforge::include_kernels!("kernels");
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::from_device(&clforge::select_device()?)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let mut program = kernels::a::load(&context)?;
    let mut x = [1.0_f32];
    unsafe {
        let buffer = Buffer::<f32>::create(&context, CL_MEM_COPY_HOST_PTR, 1, x.as_mut_ptr().cast())?;
        program.scale(&buffer).global(1).enqueue(&queue)?;
        queue.enqueue_read_buffer(&buffer, 1, 0, &mut x, &[])?;
    }
    print!("{} {}", program.report().loaded_from(), x[0]);
    Ok(())
}
"#;

pub fn project(name: &str, source: &str, calls: &str) -> Project {
    let project = Project::new(name);
    project
        .file("src/main.rs", MAIN)
        .file("kernels/a.cl", source);
    let calls = calls.replace("Emit::", "clforge::Emit::");
    project.build_rs(&format!(
        r#"clforge::Build::new().dir("kernels"){calls}.compile("kernels");"#
    ));
    project
}

#[test]
fn a_committed_pack_serves_a_machine_with_no_tools_until_the_code_changes() {
    let calls = r#".prebuilt("packs").emit(Emit::spirv()).emit(Emit::binary("Intel:"))"#;
    let project = project("committed", SCALE, calls);
    project.file("packs/.keep", "");
    let no_drivers = tree(&[]);
    let build = || {
        let mut cargo = project.cargo(&["build"]);
        cargo
            .env("CLFORGE_CLANG", "none")
            .env("OCL_ICD_VENDORS", no_drivers.path());
        cargo.env("CLFORGE_EXPORT_DIR", "exported");
        cargo
    };
    let run = || {
        let mut cargo = project.cargo(&["run", "-q"]);
        cargo
            .env("CLFORGE_CLANG", "none")
            .env("CLFORGE_EXPORT_DIR", "exported");
        cargo.on(Driver::Intel).ok().stdout
    };
    let check = || {
        forge(
            &project.root,
            "inspect packs/intel.clpack --against exported/kernels.clpack",
        )
    };

    assert_has(
        &build().fails().stderr,
        &["cannot make SPIR-V", "Build::prebuilt", "optional()"],
    );
    let words = "compile exported --emit spirv,binary --device 0 -o packs/intel.clpack";
    forge(&project.root, words).on(Driver::Intel).ok();
    project.edit("kernels/a.cl", "kernel", "// Doubles.\r\nkernel");
    assert!(!build().ok().stderr.contains("warning: committed"));
    assert_eq!(run(), "binary 2");
    check().ok();

    project.edit("kernels/a.cl", "*= 2", "*= 3");
    assert_has(
        &build().fails().stderr,
        &["`packs/intel.clpack` is stale for `a`"],
    );
    check().fails();
    project.edit("build.rs", "spirv()", "spirv().optional()");
    project.edit("build.rs", r#""Intel:")"#, r#""Intel:").optional()"#);
    assert_has(
        &build().ok().stderr,
        &["is stale", "cannot make SPIR-V", "feature `runtime`"],
    );
    assert_eq!(run(), "source 3");
}

#[test]
fn a_build_runs_a_compiler_once_for_each_new_program() {
    let project = project("compiled_once", SCALE, ".emit(Emit::spirv())");
    project.file("kernels/b.cl", "kernel void b(global int *x) { *x = 1; }\n");
    let folder = tree(&[]);
    let clang = LoggedClang::new(folder.path());
    let calls = |flavour: &str| {
        // Another version of the crate has another `OUT_DIR`, as another profile has.
        project.edit("Cargo.toml", "\"0.1.", &format!("\"0.1.{flavour}"));
        let mut cargo = project.cargo(&["check"]);
        cargo.env("CLFORGE_BUILD_CACHE", folder.path().join("shared"));
        let stderr = cargo.env("CLFORGE_CLANG", &clang.0).ok().stderr;
        (clang.calls().len(), stderr)
    };
    assert_eq!(calls("").0, 3, "the version, and each program once");
    project.edit("kernels/a.cl", "kernel", "/* Doubles. */ kernel");
    assert_eq!(calls("").0, 0);
    assert_eq!(calls("1").0, 0);
    project.edit("kernels/a.cl", "*= 2", "*= 3");
    assert_eq!(calls("").0, 1);
    project.edit("kernels/b.cl", "= 1", "= 1 / 0");
    assert_has(&calls("").1, &["b.cl:1:", "division by zero"]);
}

#[test]
fn a_build_prepares_pocl_binaries_for_each_size_and_grid() {
    let sized = |size| {
        let attribute = format!("kernel __attribute__((reqd_work_group_size({size}, 1, 1)))");
        SCALE.replace("kernel", &attribute)
    };
    let project = project("prepared", &sized(1), r#".emit(Emit::binary(""))"#);
    project.file("kernels/b.cl", sized(4));
    project.edit("Cargo.toml", "\"bindings\"", "\"bindings\", \"runtime\"");
    let mut run = project.cargo(&["run", "-q"]);
    run.env("CLFORGE_EXPORT_DIR", ".").on(Driver::Pocl);
    assert_eq!(run.ok().stdout, "binary 2");
    forge(&project.root, "inspect kernels.clpack --extract out").ok();
    for (name, size) in [("a", 1), ("b", 4)] {
        let binary = fs::read(project.root.join(format!("out/{name}.bin"))).unwrap();
        for launch in ["", "-smallgrid", "-goffs0", "-goffs0-smallgrid"] {
            let file = format!("/{size}-1-1{launch}/scale.so");
            assert!(holds(&binary, &file), "{name} lacks {file}");
        }
    }
}

fn runs_without_source_on(driver: Driver) {
    let name = format!("discreet_{}", driver.name());
    let calls = r#".define("HUSH_DEFINE", 1).without_source()"#;
    let project = project(&name, PRIVATE, calls);
    assert_has(
        &project.cargo(&["build"]).fails().stderr,
        &["nothing to load for `a`"],
    );

    project.edit("Cargo.toml", "\"bindings\"", "\"bindings\", \"runtime\"");
    let emits = ".emit(clforge::Emit::spirv()).emit(clforge::Emit::binary(\"\")).compile(";
    project.edit("build.rs", ".compile(", emits);
    let mut build = project.cargo(&["build"]);
    build.on(driver);
    let executable = executable(build);
    assert_eq!(Command::new(&executable).on(driver).ok().stdout, "binary 4");

    let mut check = project.cargo(&["build"]);
    check.on(driver);
    let pack = out_dir(check).join("clforge-kernels/programs.clpack");
    let bytes = [fs::read(&executable).unwrap(), super::unpacked(&pack)].concat();
    let ir = embedded_ir(&bytes);
    let home = std::env::var("HOME").unwrap() + "/.cache";
    for word in [
        "hush",
        "HUSH",
        "(0) % 4",
        project.root.to_str().unwrap(),
        &home,
    ] {
        assert!(!holds(&bytes, word) && !ir.contains(word), "{word}");
    }
}

#[test]
fn a_program_without_source_runs_on_intel_and_holds_none_of_it() {
    runs_without_source_on(Driver::Intel);
}

#[test]
#[ignore = "needs PoCL 7"]
fn a_program_without_source_runs_on_pocl_7_and_holds_none_of_it() {
    runs_without_source_on(Driver::Pocl7);
}
