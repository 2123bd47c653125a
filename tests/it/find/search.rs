//! Which file wins, and what is said of the others.

use super::machine::{ANDROID, APPLE, ARM, Found, LINUX, MINGW, MSVC, Machine};
use super::objects::{self, FUNCTIONS, Kind};
use crate::support::{Run, assert_has, clforge};
use std::process::Command;

const SYSTEM_LIBRARY: &str = "/usr/lib/x86_64-linux-gnu/libOpenCL.so";
const SYSTEM_HEADER: &str = "/usr/include/CL/cl.h";

fn debian() -> Machine {
    let mut machine = Machine::new(LINUX);
    machine.library(SYSTEM_LIBRARY).header(SYSTEM_HEADER);
    machine
}

#[test]
fn a_dll_alone_links_through_a_stub_and_an_import_library_in_lib_is_better() {
    for (target, stub) in [(MSVC, "lib/OpenCL.lib"), (MINGW, "lib/libOpenCL.dll.a")] {
        let mut machine = Machine::new(target);
        machine.library("C:/Windows/System32/opencl.dll");
        machine.finds(Some("C:/Windows/System32/opencl.dll"), None);
        let out = machine.path("/out");
        machine.command().arg("--out-dir").arg(&out).ok();
        assert!(out.join(stub).is_file());

        machine
            .library("D:/odd place/OpenCL.lib")
            .set("LIB", r"C:\none;d:\odd place\");
        machine.finds(Some("D:/odd place/OpenCL.lib"), None);
    }
}

#[test]
fn a_dangling_link_is_passed_over_though_the_host_has_its_target() {
    let mut machine = Machine::new(LINUX);
    let (link, deep) = (
        "/sdk/lib/libOpenCL.so",
        "/sdk/lib/unheard/of/libOpenCL.so.1.2",
    );
    machine.set("AMDAPPSDKROOT", "/sdk").library(deep);
    machine.link(link, "/usr/lib/x86_64-linux-gnu/libOpenCL.so.1");
    assert_has(
        machine.finds(Some(deep), None).reason(&machine.path(link)),
        &["dangling"],
    );
}

#[test]
fn absolute_links_are_followed_inside_the_root_and_loops_end() {
    let mut machine = Machine::new(LINUX);
    machine.link("/usr/local/cuda", "/etc/alternatives/cuda");
    machine.link("/etc/alternatives/cuda", "../../../../data/cuda");
    machine
        .link("/usr/lib/libOpenCL.so", "libOpenCL.so")
        .link("/opt/rocm", "/opt/rocm");
    machine
        .library("/data/cuda/lib64/libOpenCL.so")
        .header("/data/cuda/include/CL/cl.h");
    machine.finds(
        Some("/data/cuda/lib64/libOpenCL.so"),
        Some("/data/cuda/include/CL/cl.h"),
    );
}

#[test]
fn the_newest_of_several_versions_wins_by_number() {
    let library = |version| format!("/usr/local/cuda-{version}/lib64/libOpenCL.so");
    let header = |version| format!("/usr/local/cuda-{version}/include/CL/cl.h");
    let mut machine = Machine::new(LINUX);
    for version in ["9.2", "12.10", "12.9"] {
        machine.library(&library(version)).header(&header(version));
    }
    let found = machine.finds(Some(&library("12.10")), Some(&header("12.10")));
    for older in ["9.2", "12.9"] {
        assert_has(
            found.reason(&machine.path(&library(older))),
            &["cuda-12.10"],
        );
    }

    let mut machine = Machine::new(MSVC);
    for version in ["9_2", "12_10", "12_9"] {
        machine.set(&format!("CUDA_PATH_V{version}"), &format!("C:/{version}"));
        machine.library(&format!("C:/{version}/lib/x64/OpenCL.lib"));
    }
    machine.finds(Some("C:/12_10/lib/x64/OpenCL.lib"), None);

    let [old, new] = ["intelFPGA/17.1", "intelFPGA_pro/21.2"]
        .map(|edition| format!("/opt/{edition}/hld/host/linux64/lib/libalteracl.so"));
    let mut machine = Machine::new(LINUX);
    machine.library(&old).library(&new).finds(Some(&new), None);
}

#[test]
fn a_driver_is_never_linked_under_any_name() {
    let mut machine = Machine::new(LINUX);
    machine
        .file("/etc/os-release", "ID=fedora\n")
        .driver("/usr/lib64/libOpenCL.so");
    let found = machine.finds(None, None);
    assert_has(
        found.0["problem"].as_str().unwrap(),
        &["driver", "dnf install ocl-icd"],
    );
    assert_eq!(found.0["stub"], true);
}

#[test]
fn a_boards_driver_that_is_also_its_loader_is_linked() {
    let functions = [&FUNCTIONS[..], &["clIcdGetPlatformIDsKHR"]].concat();
    let mut machine = Machine::new(ARM);
    machine.file(
        "/usr/lib/libmali.so.1",
        objects::library(ARM, Kind::Shared("libmali.so.1"), &functions),
    );
    machine.link("/usr/lib/libOpenCL.so", "libmali.so.1");
    machine.finds(Some("/usr/lib/libOpenCL.so"), None);
}

#[test]
fn a_version_that_the_library_lacks_is_an_error_that_names_both() {
    let require = |machine: &Machine| {
        machine
            .command()
            .args(["--min-version", "2.0"])
            .fails()
            .stderr
    };
    let conflict = "OpenCL 2.0 is required, but Apple's framework has OpenCL 1.2";
    assert_has(&require(&Machine::new(APPLE)), &[conflict]);

    let mut machine = debian();
    machine.library_of(LINUX, SYSTEM_LIBRARY, &FUNCTIONS[..3]);
    assert_has(
        &require(&machine),
        &[
            "2.0 is required",
            "libOpenCL.so` has OpenCL 1.2",
            "declares OpenCL 3.0",
        ],
    );

    // Unasked, C and Rust code are held to the library's version.
    let found = machine.find_with(&["--cflags"]);
    assert_eq!(
        found.directives("rustc-cfg").last(),
        Some(&"opencl_at_least=\"1.2\"")
    );
    assert_has(
        &found.0["cflags"].to_string(),
        &["-DCL_TARGET_OPENCL_VERSION=120"],
    );

    machine.library("/opt/rocm/lib/libOpenCL.so");
    assert_eq!(
        machine.find_with(&["--min-version", "2.0"]).0["version"],
        "3.0"
    );
}

#[test]
fn an_archive_is_static_or_import_by_its_content() {
    let links = |machine: &Machine| machine.find().directives("rustc-link-lib").join(" ");
    let mut machine = Machine::new(MSVC);
    machine
        .set("OPENCL_ROOT", "C:/sdk")
        .library("C:/sdk/lib/OpenCL.lib");
    assert_eq!(links(&machine), "dylib=OpenCL");
    machine.archive("C:/sdk/lib/OpenCL.lib");
    assert_has(
        &links(&machine),
        &["static:", "cfgmgr32", "runtimeobject", "advapi32"],
    );
    machine.target = MINGW.to_owned();
    assert_has(&machine.command().fails().stderr, &["another toolchain"]);
}

#[test]
fn a_cross_build_takes_nothing_of_the_host() {
    let on_host = |target| {
        let mut find = clforge();
        find.args(["find", "--json", "--target", target]);
        find.envs([
            ("CPATH", "/usr/include"),
            ("CONDA_PREFIX", "/usr"),
            ("PKG_CONFIG_ALLOW_CROSS", "1"),
            ("TARGET", target),
        ]);
        Found(find.ok().json())
    };
    assert!(on_host(LINUX).0["library"].is_string());
    for target in [
        ANDROID,
        ARM,
        MINGW,
        APPLE,
        "x86_64-linux-android",
        "x86_64-unknown-linux-musl",
    ] {
        let found = on_host(target);
        assert!(
            found.0["library"].is_null() && found.0["header"].is_null(),
            "{:#}",
            found.0
        );

        let mut image = debian();
        image.target = target.to_owned();
        image.finds(None, None);
    }
}

#[test]
fn a_cross_build_searches_the_sysroot_that_its_flags_name() {
    let mut sysroot = Machine::new(ARM);
    let library = "/usr/lib/aarch64-linux-gnu/libOpenCL.so.1";
    sysroot.library(library).header(SYSTEM_HEADER);
    sysroot.link("/usr/lib/aarch64-linux-gnu/libOpenCL.so", library);
    let flags = format!("-O2 --sysroot={}", sysroot.root.path().display());
    let mut find = clforge();
    find.args(["find", "--json", "--target", ARM]);
    let found = find
        .env("CFLAGS_aarch64_unknown_linux_gnu", flags)
        .ok()
        .json();
    assert_eq!(found["library"], sysroot.path(library).to_str().unwrap());
    assert_eq!(
        found["header"],
        sysroot.path(SYSTEM_HEADER).to_str().unwrap()
    );
}

#[test]
fn a_cross_linker_is_asked_for_its_sysroot() {
    let mut machine = Machine::new(ARM);
    let script = format!(
        "#!/bin/sh\nexec cc --sysroot={:?} \"$@\"\n",
        machine.root.path()
    );
    machine
        .library("/usr/lib/libOpenCL.so")
        .file("/script", script);
    // A child makes the executable, so that no other thread's fork holds it open for writing.
    Command::new("install")
        .args(["script", "linker"])
        .current_dir(&machine.root)
        .ok();
    let mut find = clforge();
    find.env("RUSTC_LINKER", machine.path("/linker"));
    let found = find.args(["find", "--json", "--target", ARM]).ok().json();
    assert_eq!(
        found["library"],
        machine.path("/usr/lib/libOpenCL.so").to_str().unwrap()
    );
}

#[test]
fn an_override_that_leads_nowhere_is_an_error_with_no_fallback() {
    let suffixed = "OPENCL_ROOT_x86_64_unknown_linux_gnu";
    for name in [
        "OPENCL_ROOT",
        suffixed,
        "CLFORGE_LIBRARY",
        "CLFORGE_INCLUDE_DIR",
    ] {
        for value in ["/empty", "/missing"] {
            let mut machine = debian();
            let ran = machine
                .file("/empty/readme", "")
                .set(name, value)
                .command()
                .arg("--json")
                .fails();
            assert_eq!(ran.code, Some(1));
            assert_has(&ran.stderr, &[&format!("{name} names `{value}`")]);
            assert!(ran.json()["library"].is_null() && ran.json()["header"].is_null());
        }
    }
}

#[test]
fn each_source_yields_to_the_one_before_it() {
    let mut machine = Machine::new(LINUX);
    for (prefix, variable, value) in [
        ("/opt/rocm", "UNRELATED", "/"),
        ("/sdk", "INTELOCLSDKROOT", "/sdk"),
        ("/usr", "UNRELATED", "/"),
        ("/conda", "CONDA_PREFIX", "/conda"),
        ("/toolchain", "LIBRARY_PATH", "/none:/toolchain/lib"),
        ("/mine", "OPENCL_ROOT", "/mine"),
        ("/this", "OPENCL_ROOT_x86_64-unknown-linux-gnu", "/this"),
        ("/file", "CLFORGE_LIBRARY", "/file/lib/libOpenCL.so"),
    ] {
        let library = format!("{prefix}/lib/libOpenCL.so");
        machine
            .library(&library)
            .header(&format!("{prefix}/include/CL/cl.h"));
        let header = format!("{}/include/CL/cl.h", prefix.replace("/file", "/this"));
        let found = machine
            .set(variable, value)
            .finds(Some(&library), Some(&header));
        let watched = found.directives("rerun-if-env-changed");
        assert_eq!(watched.contains(&variable), variable != "UNRELATED");
    }
}

#[test]
fn the_systems_loader_wins_and_may_borrow_a_header() {
    let (loader, header) = ("/usr/lib64/libOpenCL.so.1", "/opt/cuda/include/CL/cl.h");
    let mut machine = Machine::new(LINUX);
    machine
        .library(loader)
        .library("/opt/cuda/lib64/libOpenCL.so")
        .header(header);
    machine.finds(Some(loader), Some(header));
    machine.header("/mine/CL/cl.h").header(SYSTEM_HEADER);
    machine.finds(Some(loader), Some(SYSTEM_HEADER));
    machine
        .set("OPENCL_ROOT", "/mine")
        .finds(Some(loader), Some("/mine/CL/cl.h"));
    let own = machine
        .library("/own/x/y/libOpenCL.so")
        .find_with(&["--search", "/own"]);
    assert_has(own.reason(&machine.path(loader)), &["own/x/y"]);
}

#[test]
fn libraries_in_unusual_folders_are_found() {
    for (library, listed) in [
        ("/usr/lib/x86_64-linux-gnu/vendor/libOpenCL.so.1", ""),
        ("/usr/lib64/OpenCL/vendors/nvidia/libOpenCL.so.1", ""),
        ("/opt/rocm-9.0/core-9/lib/opencl/libOpenCL.so", ""),
        (
            "/me/.local/lib/python3.12/site-packages/nvidia/cu13/lib/libOpenCL.so.1",
            "",
        ),
        ("/spack/rocm/opencl/lib/libOpenCL.so", ""),
        ("/srv/gpu/libOpenCL.so.1", "# vendor\n/srv/gpu\n"),
    ] {
        let mut machine = Machine::new(LINUX);
        machine
            .set("HOME", "/me")
            .set("CMAKE_PREFIX_PATH", "/spack/rocm");
        machine.file("/etc/ld.so.conf.d/gpu.conf", listed);
        machine.library(library).finds(Some(library), None);
    }
}

#[test]
fn pkg_config_is_asked_on_the_host_and_never_under_a_root() {
    let mut machine = Machine::new(LINUX);
    let sdk = machine.path("/sdk").display().to_string();
    let package = format!(
        "Name: OpenCL\nDescription: x\nVersion: 3\nLibs: -L{sdk}/a -lOpenCL\nCflags: -I{sdk}/b\n"
    );
    machine
        .file("/sdk/OpenCL.pc", package)
        .library("/sdk/a/libOpenCL.so")
        .header("/sdk/b/CL/cl.h");
    let found = Found(
        clforge()
            .args(["find", "--json"])
            .env("PKG_CONFIG_PATH", &sdk)
            .ok()
            .json(),
    );
    assert_eq!(found.0["library"], format!("{sdk}/a/libOpenCL.so"));
    assert_eq!(found.0["header"], format!("{sdk}/b/CL/cl.h"));
    assert!(
        found
            .directives("rerun-if-env-changed")
            .contains(&"PKG_CONFIG_PATH")
    );
    machine.set("PKG_CONFIG_PATH", &sdk).finds(None, None);
}

#[test]
fn a_universal_library_is_judged_by_the_targets_part() {
    let mut machine = Machine::new(APPLE);
    machine
        .library_of("x86_64-apple-darwin", "/intel.dylib", &FUNCTIONS[..3])
        .library("/arm.dylib");
    let mut lipo = Command::new("llvm-lipo-15");
    lipo.args([
        "-create",
        "intel.dylib",
        "arm.dylib",
        "-output",
        "libOpenCL.dylib",
    ]);
    lipo.current_dir(&machine.root).ok();
    assert_eq!(machine.set("OPENCL_ROOT", "/").find().0["version"], "3.0");
    machine.target = "x86_64-apple-darwin".to_owned();
    assert_eq!(machine.find().0["version"], "1.2");
}

#[test]
fn damaged_files_are_passed_over_or_read_but_never_fatal() {
    let mut random = fastrand::Rng::with_seed(3);
    for (target, kind, path) in [
        (
            LINUX,
            Kind::Shared("libOpenCL.so.1"),
            "/usr/lib/libOpenCL.so",
        ),
        (MSVC, Kind::Import, "C:/Windows/System32/OpenCL.lib"),
        (MSVC, Kind::Shared(""), "C:/Windows/System32/OpenCL.dll"),
    ] {
        let (mut machine, good) = (
            Machine::new(target),
            objects::library(target, kind, &FUNCTIONS),
        );
        let found = machine.file(path, &good[..40]).finds(None, None);
        assert_has(found.reason(&machine.path(path)), &["damaged"]);
        for _ in 0..20 {
            let mut bytes = good.clone();
            for _ in 0..20 {
                bytes[random.usize(..good.len())] = random.u8(..);
            }
            machine.file(path, bytes).find();
        }
    }
}

#[test]
fn the_ndks_folder_of_static_libraries_is_kept_from_the_linker() {
    let folder = "/ndk/toolchains/llvm/prebuilt/linux-x86_64/sysroot/usr/lib/aarch64-linux-android";
    let library = format!("{folder}/libOpenCL.so");
    let mut machine = Machine::new(ANDROID);
    machine
        .set("ANDROID_NDK_HOME", "/ndk")
        .library(&library)
        .file(&format!("{folder}/libc.a"), "");
    assert_eq!(machine.finds(Some(&library), None).0["stub"], true);

    let of_one_level = format!("{folder}/24/libOpenCL.so");
    machine
        .file(&library, "")
        .library(&of_one_level)
        .file(&format!("{folder}/24/libc.so"), "");
    assert_eq!(machine.finds(Some(&of_one_level), None).0["stub"], true);
}

#[test]
fn apples_framework_wins_over_homebrews_loader_unless_it_is_too_old() {
    let framework = "/sdk/System/Library/Frameworks/OpenCL.framework/OpenCL.tbd";
    let keg = "/opt/homebrew/opt/opencl-icd-loader/lib/libOpenCL.dylib";
    let mut machine = Machine::new(APPLE);
    machine.set("HOMEBREW_PREFIX", "/opt/homebrew").library(keg);
    machine.set("SDKROOT", "/sdk").library(framework);
    machine.finds(Some(framework), None);
    let found = machine.find_with(&["--min-version", "2.0"]);
    assert_eq!(found.0["library"], machine.path(keg).to_str().unwrap());
}

#[test]
fn an_import_library_in_any_letter_case_links() {
    for name in ["opencl.lib", "OpenCl.lib", "OPENCL.LIB"] {
        let library = format!("C:/sdk/Lib/X64/{name}");
        let mut machine = Machine::new(MSVC);
        machine.file(&library, objects::library(MSVC, Kind::Import, &FUNCTIONS));
        let found = machine
            .set("OCL_ROOT", r"c:\sdk\")
            .finds(Some(&library), None);
        assert_eq!(found.0["stub"], true);
    }
}

#[test]
fn the_fpga_runtime_is_found_in_a_folder_that_the_library_path_names_too() {
    let library = "/hld/host/linux64/lib/libalteracl.so";
    let mut machine = Machine::new(LINUX);
    machine
        .set("INTELFPGAOCLSDKROOT", "/hld")
        .set("LD_LIBRARY_PATH", "/hld/host/linux64/lib");
    machine.library(library).finds(Some(library), None);
}

#[test]
fn a_path_cannot_add_a_directive() {
    let root = "/sdk\ncargo::rustc-cfg=evil\n";
    let mut machine = Machine::new(LINUX);
    let (library, header) = (
        format!("{root}/lib/libOpenCL.so"),
        format!("{root}/include/CL/cl.h"),
    );
    machine
        .set("OPENCL_ROOT", root)
        .library(&library)
        .header(&header);
    let found = machine.finds(Some(&library), Some(&header));
    assert!(!found.0["directives"].to_string().contains("evil"));
    assert_eq!(found.0["stub"], true);
}

#[test]
fn a_static_program_takes_only_a_static_library() {
    let mut machine = debian();
    machine.set("CARGO_CFG_TARGET_FEATURE", "crt-static,sse2");
    assert_has(&machine.command().fails().stderr, &["-crt-static"]);
    let beside = SYSTEM_LIBRARY.replace(".so", ".a");
    machine
        .archive(&beside)
        .finds(Some(&beside), Some(SYSTEM_HEADER));
    machine
        .archive("/sdk/odd.a")
        .set("CLFORGE_LIBRARY", "/sdk/odd.a");
    let out = machine.path("/out");
    let found = machine.find_with(&["--out-dir", out.to_str().unwrap()]);
    assert_eq!(found.directives("rustc-link-lib")[0], "static=OpenCL");
    assert!(out.join("lib/libOpenCL.a").is_file());
}

#[test]
fn bad_arguments_are_refused_by_name() {
    for [option, value] in [
        ["--target", "wasm32-unknown-unknown"],
        ["--root", "/no/such/folder"],
    ] {
        let ran = clforge().args(["find", option, value]).fails();
        assert_eq!(ran.code, Some(1));
        assert_has(&ran.stderr, &[value]);
    }
}
