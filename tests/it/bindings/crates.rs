//! The crates under `tests/crates`.

use crate::support::{
    Driver, Project, Run, assert_has, darktable, darktable_kernels, darktable_programs,
};
use std::{collections::BTreeSet, fs, process::Command};

#[test]
fn every_kind_of_type_and_source_reaches_the_device() {
    let project = Project::copy_of("types");
    let features = "features = [\"runtime\", \"bytemuck\"] }\nbytemuck = \"1\"";
    project.edit("Cargo.toml", "features = [\"runtime\"] }", features);
    let program = project.build();
    let drivers = [
        (Driver::Pocl, true),
        (Driver::Intel, true),
        (Driver::Rusticl, false),
    ];
    for (driver, has_fp64) in drivers {
        let ran = Command::new(&program).on(driver).ok();
        assert_has(&ran.stdout, &[&format!("fp64: {has_fp64}")]);
    }

    // The library denies pedantic lints, and a kernel's comment holds code blocks that panic.
    project.lint("--lib --");
    let bindings = project.out_dir().join("clforge-awkward/bindings.rs");
    assert_has(
        &fs::read_to_string(bindings)
            .unwrap()
            .replace([' ', '\n'], ""),
        &["value,context,args,options"],
    );
    let doctests = project.cargo(&["test", "--doc"]).ok();
    assert_has(&doctests.stdout, &["running 0 tests"]);
    project.cargo(&["doc", "--no-deps", "--lib"]).ok();

    let header = project.out_dir().join("clforge-kernels/kernels.h");
    let user = "int main(void) { return kernels_layouts_source[kernels_layouts_source_size]; }\n";
    project.file("user.c", user);
    for language in ["c", "c++"] {
        let mut gcc = Command::new("gcc");
        gcc.args([
            "-Wall",
            "-Wextra",
            "-Werror",
            "-pedantic",
            "-x",
            language,
            "user.c",
            "-include",
        ]);
        gcc.arg(&header).current_dir(&project.root).ok();
        Command::new(project.root.join("a.out")).ok();
    }

    project.edit("Cargo.toml", "2024", "2021");
    project.lint("--lib --");
}

#[test]
fn wrong_calls_and_wrong_mapped_types_do_not_compile() {
    let project = Project::copy_of("mistakes");
    let ran = project.cargo(&["build", "--message-format=short"]).fails();
    let errors = ran.stderr.lines().filter(|line| line.contains(": error"));
    let line_of = |error: &str| {
        error
            .strip_prefix("src/main.rs:")?
            .split(':')
            .next()?
            .parse()
            .ok()
    };
    let found: BTreeSet<usize> = errors.filter_map(line_of).collect();
    let source = fs::read_to_string(project.root.join("src/main.rs")).unwrap();
    let marked = (1..)
        .zip(source.lines())
        .filter(|(_, line)| line.ends_with("// wrong"));
    assert_eq!(
        found,
        marked.map(|(number, _)| number).collect(),
        "{}",
        ran.stderr
    );
    assert_has(
        &ran.stderr,
        &["offset_of!(Shifted, value) == 4", "wants memory of `f32`"],
    );
}

#[test]
fn darktable_gets_a_method_for_every_kernel_and_runs() {
    let project = Project::copy_of("darktable");
    let folder = darktable();
    project.build_rs(&format!(
        "clforge::Build::new().dir({folder:?}).compile(\"kernels\");"
    ));
    let built = project.cargo(&["build"]).ok();
    assert!(!built.stderr.contains("warning"), "{}", built.stderr);

    let bindings = project.out_dir().join("clforge-kernels/bindings.rs");
    let bindings = fs::read_to_string(bindings).unwrap();
    assert_eq!(
        bindings.matches("pub mod ").count(),
        darktable_programs().len()
    );
    assert_eq!(
        bindings.matches("self.0.launch(").count(),
        darktable_kernels()
    );
    assert!(!bindings.contains("arg::Raw"));
    let ran = Command::new(project.build()).on(Driver::Pocl).ok();
    assert_has(&ran.stdout, &["777 pixels match"]);
}
