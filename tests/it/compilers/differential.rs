//! Builds real programs plainly and through clforge. Nothing may fail only through clforge.

use super::Compiler;
use crate::runtime::rig::Rig;
use crate::support::{Driver, Run, clforge, darktable, in_copies, repo, tool};
use clforge::opencl3::program::Program;
use clforge::{LoadOptions, Programs};
use std::{fs, path::Path, path::PathBuf};

const HASHCAT: &str = "KERNEL_STATIC=1 XM2S(x)=#x M2S(x)=XM2S(x) INCLUDE_PATH=. VENDOR_ID=64 \
    DEVICE_TYPE=2 LOCAL_MEM_TYPE=2 VECT_SIZE=1 DGST_R0=0 DGST_R1=3 DGST_R2=2 DGST_R3=1 DGST_ELEM=4 \
    KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=3 ATTACK_MODE=3";

/// The `.cl` files of a folder, sorted.
fn sources(folder: PathBuf) -> Vec<PathBuf> {
    let mut files = crate::runtime::rig::files(&folder);
    files.retain(|path| path.extension().is_some_and(|it| it == "cl"));
    files
}

/// The examples and the awkward cases.
fn own_sources() -> Vec<PathBuf> {
    let examples = ["cmake", "ocl", "pipeline", "saxpy", "splice"];
    let examples = examples.map(|name| format!("examples/{name}/kernels"));
    let others = [
        "tests/it/front/cases",
        "tests/it/compile",
        "tests/it/compilers",
    ];
    let folders = examples.iter().map(String::as_str).chain(others);
    folders.flat_map(|it| sources(repo().join(it))).collect()
}

fn real_sources() -> Vec<PathBuf> {
    let hashcat = tool("kernels/usr/share/hashcat/OpenCL");
    let sample = [
        "m00000_a3-pure.cl",
        "m00100_a1-optimized.cl",
        "m11500_a3-optimized.cl",
    ];
    [
        sources(darktable()),
        sample.map(|it| hashcat.join(it)).into(),
    ]
    .concat()
}

/// Tells whether the file builds plainly, and fails if it then does not load through clforge.
fn compare(rig: &Rig, file: &Path) -> bool {
    let (folder, scratch) = (file.parent().unwrap(), tempfile::tempdir().unwrap());
    let pack = scratch.path().join("pack");
    let mut compile = clforge();
    compile.arg("compile").arg(file).arg("-I").arg(folder);
    compile.arg("-o").arg(&pack).env("CLFORGE_CLANG", "none");
    let (mut text, mut versions) = (String::new(), &["", "-cl-std=CL1.2"][..]);
    for define in HASHCAT.split(' ').filter(|_| folder.ends_with("OpenCL")) {
        text += &format!("#define {}\n", define.replacen('=', " ", 1));
        compile.args(["-D", define]);
    }
    if file.ends_with("version_2.cl") {
        versions = &["-cl-std=CL2.0"];
        compile.args(["--std", "2.0"]);
    }
    text += &fs::read_to_string(file).unwrap();
    let plainly = |version| {
        let options = format!("-I {} {version}", folder.display());
        Program::create_and_build_from_source(&rig.context, &text, &options).is_ok()
    };
    if !versions.iter().any(plainly) {
        return false;
    }
    let compiled = compile.run();
    if compiled.stderr.contains("there is no kernel") {
        return false;
    }
    let programs = Programs::open(pack).unwrap_or_else(|_| panic!("{}", compiled.text()));
    // With a macro that the build did not see, a program gets the whole guard.
    for options in [LoadOptions::new(), LoadOptions::new().option("-DUNUSED=1")] {
        let loaded = programs.load_all(&rig.context, &options);
        loaded.unwrap_or_else(|error| panic!("{}, {options:?}: {error}", file.display()));
    }
    true
}

/// So many must build plainly, lest a compiler that is broken pass for want of a comparison.
fn compare_all(files: &[PathBuf], at_least: usize) {
    let rig = Rig::new();
    let count = files.iter().filter(|file| compare(&rig, file)).count();
    println!(
        "{count} of {} build plainly, and all of those through clforge",
        files.len()
    );
    assert!(count >= at_least);
}

fn everything(compiler: Compiler) -> Vec<PathBuf> {
    let mut files = [own_sources(), real_sources()].concat();
    if compiler == Compiler::Installed(Driver::Rusticl) {
        // A plain build of its variable at program scope ends the process.
        files.retain(|file| !file.ends_with("version_2.cl"));
    }
    files
}

#[test]
fn the_examples_and_awkward_cases_on_models() {
    let compilers = [Compiler::Apple, Compiler::STRICT];
    in_copies(&compilers, Compiler::start, |_| {
        compare_all(&own_sources(), 10)
    });
}

#[test]
#[ignore = "takes minutes"]
fn everything_on_cpu_drivers() {
    let drivers = [
        Driver::Pocl,
        Driver::Pocl7,
        Driver::Intel,
        Driver::Rusticl,
        Driver::Oclgrind,
    ];
    in_copies(&drivers.map(Compiler::Installed), Compiler::start, |it| {
        compare_all(&everything(it), 12)
    });
}

#[test]
#[ignore = "takes minutes"]
fn everything_on_models() {
    let compilers = [Compiler::Apple, Compiler::CLSPV, Compiler::BARE];
    in_copies(&compilers, Compiler::start, |it| {
        compare_all(&everything(it), 12)
    });
}

#[test]
#[ignore = "needs Debian sid and NVIDIA's compiler"]
fn everything_on_compilers_for_gpus() {
    let compilers = [
        Compiler::Nvidia,
        Compiler::Ocloc,
        Compiler::Amd,
        Compiler::NewMesa,
    ];
    in_copies(&compilers, Compiler::start, |it| {
        compare_all(&everything(it), 12)
    });
}
