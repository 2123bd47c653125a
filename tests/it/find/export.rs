//! What `clforge find` prints for other build systems.

use super::machine::{ANDROID, APPLE, LINUX, MSVC, Machine};
use super::objects::clang;
use crate::support::{Driver, Run, assert_has, clforge, tree};
use std::process::Command;

#[test]
fn a_shell_builds_cpp_with_the_printed_flags() {
    let code = "#include <clforge/opencl.h>\n#include <CL/opencl.hpp>\n#include <cstdio>\n\
        int main() { std::printf(\"%d %s\", CL_TARGET_OPENCL_VERSION, \
        cl::Platform::getDefault().getInfo<CL_PLATFORM_NAME>().c_str()); }";
    let folder = tree(&[("main.cpp", code)]);
    let mut find = clforge();
    find.args([
        "find",
        "--stub",
        "--cflags",
        "--libs",
        "--out-dir",
        "it's $(a) \"b\"",
    ]);
    let flags = find.current_dir(&folder).ok().stdout;
    let line = format!(
        "c++ -Wall -Wextra -Werror main.cpp {} && ./a.out",
        flags.trim()
    );
    let ran = Command::new("sh")
        .args(["-c", &line])
        .current_dir(&folder)
        .on(Driver::Pocl)
        .ok();
    assert_eq!(ran.stdout, "120 Portable Computing Language");
}

#[test]
fn flags_follow_the_target() {
    let mut mac = Machine::new(APPLE);
    mac.header("/sdk/System/Library/Frameworks/OpenCL.framework/Headers/cl.h")
        .set("SDKROOT", "/sdk");
    let flags = mac.command().args(["--cflags", "--libs"]).ok().stdout;
    assert_eq!(
        flags,
        "-DCL_TARGET_OPENCL_VERSION=120 -DCL_SILENCE_DEPRECATION -framework OpenCL\n"
    );
    mac.command().arg("--out-dir").arg(mac.path("/out")).ok();
    let header = std::fs::read_to_string(mac.path("/out/include/clforge/opencl.h")).unwrap();
    assert_has(&header, &["#include <OpenCL/cl.h>"]);

    let mut windows = Machine::new(MSVC);
    windows
        .archive("C:/sdk/lib/OpenCL.lib")
        .set("OPENCL_ROOT", "C:/sdk");
    assert_has(
        &windows.command().arg("--libs").ok().stdout,
        &["sdk/lib/OpenCL.lib cfgmgr32.lib"],
    );
}

#[test]
fn headers_that_lie_among_the_hosts_are_copied_out_for_a_cross_compiler() {
    let folder = tree(&[("code.c", "#include <clforge/opencl.h>\ncl_mem buffer;\n")]);
    let mut find = clforge();
    find.args(["find", "--target", ANDROID, "--cflags", "--out-dir", "."]);
    let flags = find
        .env("CLFORGE_INCLUDE_DIR", "/usr/include")
        .current_dir(&folder)
        .ok()
        .stdout;
    assert!(!flags.contains("/usr/include"), "{flags}");
    let mut clang = clang(ANDROID);
    clang
        .args(flags.split_whitespace())
        .args(["-nostdlibinc", "code.c"])
        .current_dir(&folder)
        .ok();
}

#[test]
fn what_is_missing_is_an_error_only_when_it_is_asked_for() {
    let mut machine = Machine::new(LINUX);
    machine.file("/etc/os-release", "ID=arch\n").command().ok();
    assert_has(
        &machine.command().arg("--cflags").fails().stderr,
        &["pacman -S opencl-headers", "/opt/rocm"],
    );
    assert_has(
        &machine.command().arg("--libs").fails().stderr,
        &["--out-dir"],
    );
}

#[test]
fn cmake_reads_odd_paths_as_they_are() {
    let root = "/a \"b\" ${c} @FLAGS@ #d";
    let mut machine = Machine::new(LINUX);
    machine
        .set("OPENCL_ROOT", root)
        .header(&format!("{root}/include/CL/cl.h"));
    let file = machine
        .library(&format!("{root}/lib/libOpenCL.so"))
        .command()
        .arg("--cmake")
        .ok()
        .stdout;
    let project = "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n\
        find_package(OpenCL CONFIG REQUIRED PATHS .)\n\
        get_target_property(links OpenCL::OpenCL INTERFACE_LINK_LIBRARIES)\nmessage(\"<${links}>\")";
    let folder = tree(&[("OpenCLConfig.cmake", &file), ("CMakeLists.txt", project)]);
    let ran = Command::new("cmake").arg(".").current_dir(&folder).ok();
    assert_has(
        &ran.stderr,
        &[&format!(
            "<{}/lib/libOpenCL.so>",
            machine.path(root).display()
        )],
    );
}
