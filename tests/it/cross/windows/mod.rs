//! Windows as the host: its own Cargo under Wine, with Khronos's `OpenCL.dll` and Intel's driver.

use super::{scratch, wine};
use crate::find::build_script::SQUARES;
use crate::find::machine::{MSVC, Machine};
use crate::support::{Project, Run, assert_has, cargo, example, repo, tool, tree, write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{ffi::OsStr, fs, io::Read, sync::LazyLock};

/// Those that need no C compiler.
const EXAMPLES: [&str; 8] = [
    "pipeline",
    "saxpy",
    "by-name",
    "splice",
    "tuner",
    "ocl",
    "link-ocl",
    "link-opencl3",
];

const KERNEL: &str = "kernel void k(global int *p) { *p = 1; }";

/// Wine shows this machine's files as a drive.
fn on_drive(path: impl AsRef<Path>) -> String {
    format!("Z:{}", path.as_ref().display()).replace('/', "\\")
}

/// Cargo's home. It has copies of the dependencies, so that Wine needs no network.
static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    let home = scratch("windows/home");
    let mut vendor = cargo(repo());
    vendor.args(["vendor", "--respect-source-config", "--versioned-dirs"]);
    for name in EXAMPLES {
        vendor.arg("--sync");
        vendor.arg(example(name).root.join("Cargo.toml"));
    }
    vendor.arg(scratch("windows/vendor")).ok();
    let settings = format!(
        "source.crates-io.replace-with = 'copies'\nsource.copies.directory = 'vendor'\n\
         target.{MSVC}.linker = 'rust-lld'\nprofile.dev.debug = 0\n"
    );
    write(home.join("config.toml"), settings);
    home
});

fn windows(program: impl AsRef<OsStr>, folder: &Path, words: &str) -> Command {
    let mut command = wine(program);
    let rust = on_drive(tool("windows-rust/Library/bin"));
    command.args(words.split(' ')).current_dir(folder);
    command.env("WINEPATH", format!(r"{rust};C:\intel"));
    command.env("WINEDLLOVERRIDES", "opencl=n");
    command.env("LIB", on_drive(tool("windows-libraries")));
    command.env("CARGO_HOME", on_drive(&*HOME));
    command.env("CARGO_TARGET_DIR", on_drive(scratch("windows/target")));
    command
}

fn windows_cargo(folder: &Path, words: &str) -> Command {
    windows(tool("windows-rust/Library/bin/cargo.exe"), folder, words)
}

fn clforge(folder: &Path, words: &str) -> Command {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
        windows_cargo(repo(), "build --locked --features cli").ok();
        // Windows cannot replace a program while it runs, and other tests build this one again.
        let copy = scratch("windows/clforge.exe");
        fs::copy(scratch("windows/target/debug/clforge.exe"), &copy).unwrap();
        copy
    });
    windows(&*BUILT, folder, words)
}

#[test]
#[ignore = "needs Wine"]
fn the_examples_run_on_intels_driver() {
    let folder = tree(&[]);
    for name in EXAMPLES {
        let mut run = windows_cargo(folder.path(), "run --manifest-path");
        let ran = run
            .arg(on_drive(example(name).root.join("Cargo.toml")))
            .ok();
        println!("{}", ran.stdout);
        let expected: &[&str] = match name {
            "pipeline" => &["matches the CPU version", "verified: 3 programs"],
            "saxpy" => &["[3.0, 5.0, 7.0, 9.0]"],
            "link-ocl" | "link-opencl3" => &[SQUARES],
            // The others check their own results.
            _ => &[],
        };
        assert_has(&ran.stdout, expected);
    }
}

#[test]
#[ignore = "needs Wine"]
fn the_readmes_test_command_passes() {
    let ran = windows_cargo(repo(), "test --locked").ok();
    println!("{}", ran.stdout);
    assert_has(&ran.stdout, &["test front::", "test result: ok"]);
}

#[test]
#[ignore = "needs Wine"]
fn init_makes_a_crate_whose_test_passes() {
    let folder = tree(&[]);
    windows_cargo(folder.path(), "new --vcs none demo").ok();
    let demo = folder.path().join("demo");
    clforge(&demo, "init").ok();
    assert_has(&windows_cargo(&demo, "test").ok().stdout, &["... ok"]);
    let again = windows_cargo(&demo, "test --verbose --no-run").ok();
    assert_has(&again.stderr, &["Fresh demo"]);
}

#[test]
#[ignore = "needs Wine"]
fn the_command_takes_wildcards_and_runs_the_driver_in_workers() {
    let folder = tree(&[("k/a.cl", KERNEL), ("k/b.cl", KERNEL), ("k/c.h", "@")]);
    let run = |words: &str| clforge(folder.path(), words).ok().text();
    assert_has(&run(r"check k\*.cl"), &["a.cl", "b.cl"]);
    assert_has(&run(r"compile k\*.cl -o p --device 0"), &["binary: 2 of 2"]);
    assert_has(&run("verify p"), &["verified: 2 programs", "  binary  "]);
    let check = format!(
        "check {}",
        on_drive(example("pipeline").root.join("kernels"))
    );
    assert_has(&run(&check), &["kernel draw("]);
    let doctor = run("doctor").to_lowercase();
    assert_has(
        &doctor,
        &[r"system32\opencl.dll", "intelocl64.dll", "0 problems"],
    );
}

#[test]
#[ignore = "needs Wine"]
fn an_output_is_replaced_once_a_scanner_lets_go_of_it() {
    const SCANNER: &str = r#"#include <stdio.h>
        #include <windows.h>
        int main(void) {
            HANDLE file = CreateFileA("p", GENERIC_READ, FILE_SHARE_READ, 0, OPEN_EXISTING, 0, 0);
            if (file == INVALID_HANDLE_VALUE) return 1;
            putchar('!');
            fflush(stdout);
            WIN32_FIND_DATAA found;
            for (int i = 0; FindFirstFileA(".clforge-*", &found) == INVALID_HANDLE_VALUE; i++) {
                if (i == 6000) return 1;
                Sleep(10);
            }
            Sleep(300);
        }"#;
    let folder = tree(&[("a.cl", KERNEL), ("b.cl", KERNEL), ("scanner.c", SCANNER)]);
    let folder = folder.path();
    let mut compiler = Command::new("x86_64-w64-mingw32-gcc");
    compiler.arg("scanner.c").current_dir(folder).ok();
    clforge(folder, "compile a.cl -o p").ok();

    let mut scanner = wine(folder.join("a.exe"));
    let scanner = scanner.current_dir(folder).stdout(Stdio::piped());
    let mut scanner = scanner.spawn().unwrap();
    scanner.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let ran = clforge(folder, "compile b.cl -o p").run();
    assert!(scanner.wait().unwrap().success());
    assert_eq!(ran.code, Some(0), "{}", ran.text());
    assert_has(&clforge(folder, "inspect p").ok().stdout, &["b.cl"]);
}

#[test]
#[ignore = "needs Wine"]
fn clang_is_found_by_any_name_but_in_no_folder_that_anyone_can_make() {
    let folder = tree(&[("a.cl", KERNEL)]);
    let drive = tool("wine/drive_c");
    // Once there is a clang, the next tool is missed.
    let finds = |file: &str, on_path: bool| {
        let (path, top) = (drive.join(file), file.split('/').next().unwrap());
        write(&path, "@exit 1\r\n");
        let mut check = clforge(&drive, "compile --emit spirv -o");
        check.args(["p", "a.cl"].map(|it| on_drive(folder.path().join(it))));
        if on_path {
            check.env("WINEPATH", format!(r"C:\{top}"));
        }
        let error = check.fails().stderr;
        fs::remove_file(&path).unwrap();
        let is_found = error.contains("spirv-val is not on `PATH`");
        assert_ne!(
            is_found,
            error.contains("clang is not on `PATH`"),
            "{error}"
        );
        is_found
    };
    assert!(finds("mine/CLANG.EXE", true));
    assert!(finds("mine/clang.cmd", true));
    let build_tools = "Program Files (x86)/Microsoft Visual Studio/2022/BuildTools";
    assert!(finds(
        &format!("{build_tools}/VC/Tools/Llvm/x64/bin/clang.exe"),
        false
    ));
    assert!(!finds("opt/homebrew/bin/clang.exe", false));
}

#[test]
#[ignore = "needs Wine"]
fn the_systems_dll_comes_before_a_library_that_anyone_could_have_left() {
    let mut machine = Machine::new(MSVC);
    let library = machine.library("/OpenCL.lib").path("/OpenCL.lib");
    let planted = tool("wine/drive_c").join("notes-opencl/OpenCL.lib");
    write(planted, fs::read(library).unwrap());
    let find = || clforge(repo(), "find --json");
    let library = |find: &mut Command| find.ok().json()["library"].to_string().to_lowercase();
    assert_has(&library(&mut find()), &["system32", "opencl.dll"]);
    let named = library(find().env("OPENCL_ROOT", r"C:\notes-opencl"));
    assert_has(&named, &["notes-opencl"]);
}

#[test]
#[ignore = "needs Wine"]
fn a_static_loader_links_under_crates_that_declare_a_dll() {
    let mut machine = Machine::new(MSVC);
    machine.archive("/installed/x64-windows-static-md/lib/OpenCL.lib");
    // As opencl-sys and cl-sys declare it. The library's functions all give 0.
    let call = "#[link(name = \"OpenCL\")]
        unsafe extern \"system\" { safe fn clGetPlatformIDs(n: u32, ids: usize, count: usize) -> i32; }
        pub fn status() -> i32 { clGetPlatformIDs(0, 0, 0) }";
    let main = "fn main() { println!(\"{} {}\", status(), inner::status()); }";
    let manifest = |name: &str| {
        format!(
            "package = {{ name = '{name}', edition = '2024' }}\n\
             build-dependencies.clforge = {{ path = '{}', default-features = false, features = ['link'] }}\n",
            on_drive(repo())
        )
    };
    let outer = manifest("static-loader") + "dependencies.inner.path = 'inner'\n[workspace]\n";
    let project = Project::new("static-loader");
    project
        .file("Cargo.toml", outer)
        .build_rs("clforge::link();\nclforge::link();")
        .file("src/main.rs", format!("{call}\n{main}"))
        .file("inner/Cargo.toml", manifest("inner"))
        .file("inner/build.rs", "fn main() { clforge::link(); }")
        .file("inner/src/lib.rs", call);
    let mut run = windows_cargo(&project.root, "run");
    let ran = run.env("VCPKG_ROOT", on_drive(&machine.root)).ok();
    assert_eq!(ran.stdout.trim(), "0 0");
}

#[test]
#[ignore = "needs Wine"]
fn the_doctor_agrees_with_khronos_loader() {
    const REMOVED_GPU: &str =
        r"HKLM\SYSTEM\CurrentControlSet\Control\Class\{4d36e968-e325-11ce-bfc1-08002be10318}\0007";
    let mut reg = wine("reg");
    reg.args(["add", REMOVED_GPU, "/v", "OpenCLDriverName"]);
    reg.args(["/d", r"C:\gone\nvopencl64.dll", "/f"]).ok();

    // Off the search path, the driver's own libraries are found only by lying beside it.
    let mut doctor = clforge(repo(), "doctor --json");
    doctor.env_remove("WINEPATH").env("OCL_ICD_VENDORS", "C:");
    let report = doctor.ok().json();
    let only = |key: &str| match &report[key].as_array().unwrap()[..] {
        [one] => one.to_string(),
        _ => panic!("{report:#}"),
    };
    assert_has(&only("drivers"), &["intelocl64.dll", r#""devices":1"#]);
    assert_has(&only("problems"), &["OCL_ICD_VENDORS is set", "ignores it"]);
}
