//! The CMake example, which mixes C++ and Rust.

use crate::support::{Driver, Project, Run, assert_has, clforge, copy_tree, repo};
use std::{path::Path, process::Command};

#[test]
fn a_mixed_cmake_project_runs_and_follows_its_kernel_header() {
    let project = Project::new("cmake example");
    copy_tree(&repo().join("examples/cmake"), &project.root);
    for _ in ["build-dependencies", "dependencies"] {
        project.edit("rust/Cargo.toml", "\"../../..\"", &format!("{:?}", repo()));
    }
    let cargo = project.cargo(&[]);
    let cmake = |args: &[&str]| {
        let mut cmake = Command::new("cmake");
        cmake
            .args(args)
            .current_dir(&project.root)
            .env("CLFORGE_LIBRARY", "stub");
        cmake.envs(cargo.get_envs().map(|(name, value)| (name, value.unwrap())));
        cmake.ok().stdout
    };
    cmake(&[
        "-GNinja",
        "-Bbuild",
        "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror",
        &format!("-DCLFORGE={}", Path::new(clforge().get_program()).display()),
        concat!(
            "-DCARGO_TARGET_DIR=",
            env!("CARGO_TARGET_TMPDIR"),
            "/target"
        ),
    ]);
    let build = || cmake(&["--build", "build"]);
    let run = || {
        Command::new(project.root.join("build/mixed"))
            .on(Driver::Pocl)
            .ok()
            .stdout
    };

    assert_has(&build(), &["Generating kernels"]);
    assert_eq!(run(), "C++: 3 6\nRust: 9 18\n");
    let again = build();
    assert!(
        !again.contains("Generating") && !again.contains("Linking"),
        "{again}"
    );
    project.edit("kernels/gain.h", "3", "5");
    build();
    assert_eq!(run(), "C++: 5 10\nRust: 25 50\n");
}
