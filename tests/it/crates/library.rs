//! Headers and types that one crate publishes for another.

use super::workspace;
use crate::support::{Driver, Project, Run, assert_has, cargo, example, executable, repo, tree};
use std::process::Command;

#[test]
fn an_application_shares_a_librarys_header_and_struct() {
    let program = executable(example("library").cargo(&["build"]));
    assert_eq!(
        Command::new(program).on(Driver::Pocl).ok().stdout,
        "[1, 0, 0]\n"
    );
}

#[test]
fn a_library_builds_from_its_package_offline_and_for_docs() {
    let project = workspace("packaged");
    let patch = format!("patch.crates-io.clforge.path={:?}", repo());
    let target = tree(&[]);
    let mut package = project.cargo(&[
        "package",
        "-p",
        "colour-packaged",
        "--no-verify",
        "--allow-dirty",
        "--exclude-lockfile",
    ]);
    package
        .args(["--config", &patch, "--target-dir"])
        .arg(target.path())
        .ok();
    let mut tar = Command::new("tar");
    tar.args(["-xf", "package/colour-packaged-0.1.0.crate"])
        .current_dir(&target)
        .ok();
    let unpacked = target.path().join("colour-packaged-0.1.0");
    std::fs::copy(repo().join("Cargo.lock"), unpacked.join("Cargo.lock")).unwrap();
    cargo(&unpacked)
        .args(["doc", "--no-deps", "--offline", "--config", &patch])
        .env("DOCS_RS", "1")
        .ok();

    std::fs::remove_dir_all(project.root.join("colour")).unwrap();
    project.edit("Cargo.toml", "\"colour\", ", "");
    project.edit("poster/Cargo.toml", "../colour", unpacked.to_str().unwrap());
    let program = executable(project.cargo(&["build", "--offline", "--config", &patch]));
    assert_eq!(
        Command::new(program).on(Driver::Pocl).ok().stdout,
        "[1, 0, 0]\n"
    );
}

#[test]
fn a_library_of_headers_alone_is_passed_on_and_mistakes_have_remedies() {
    let project = workspace("headers");
    let base = Project::at(project.root.join("base"), "base-headers");
    base.edit("Cargo.toml", "[workspace]", "rust-version = \"1.70\"")
        .edit("Cargo.toml", "2024", "2021")
        .build_rs(r#"clforge::Build::new().publish("h").file("h/unit.h").bind_type("Unit").compile("types");"#)
        .file("h/unit.h", "#pragma once\n#define ONE 1\ntypedef struct { int n; } Unit;")
        .file("src/lib.rs", "clforge::include_kernels!(\"types\");");
    let dependency = "[dependencies]\nbase = { package = \"base-headers\", path = \"../base\" }";
    project
        .edit("colour/Cargo.toml", "[dependencies]", dependency)
        .edit(
            "colour/build.rs",
            ".publish(",
            ".import_types(\"base\", \"base\").bind_type(\"Unit\").publish(",
        )
        .edit(
            "colour/include/colour/rgb.h",
            "/// Linear",
            "#include <unit.h>\n/// Linear",
        )
        .edit(
            "colour/src/lib.rs",
            "/// The",
            "const _: kernels::Unit = base::Unit::new(base::ONE);\n/// The",
        );
    let fails = |remedy: &str| assert_has(&project.cargo(&["check"]).fails().stderr, &[remedy]);
    assert_has(
        &base.cargo(&["check"]).fails().stderr,
        &["add `links = \"base-headers\"`"],
    );
    base.edit(
        "Cargo.toml",
        "rust-version",
        "links = \"basis\"\nrust-version",
    );
    fails("these do: `basis`");
    base.edit("Cargo.toml", "basis", "base");
    project.cargo(&["check"]).ok();

    // A struct that the application sees otherwise is its own.
    project.edit(
        "poster/build.rs",
        ".import_types(",
        ".define(\"g\", \"green\").import_types(",
    );
    fails("the kernel wants memory of");
    base.edit("build.rs", "publish(\"h\")", "publish(\"../colour\")");
    fails("outside the package");
}
