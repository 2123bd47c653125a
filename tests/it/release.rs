//! clforge outside its checkout: packaged, from git, and in the dependency graphs that people have.

use crate::runtime::rig::{Rig, pack};
use crate::support::{
    Driver, Project, Run, assert_has, cargo, clforge, copy_tree, on_drivers, repo, tool, tree,
    write,
};
use std::path::{Path, PathBuf};
use std::{fs, process::Command};

fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("release")
        .join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Unpacks the file that `cargo package` makes, and gives its folder.
fn packaged(name: &str) -> PathBuf {
    let folder = scratch(name);
    let mut package = cargo(repo());
    package
        .args(["package", "--allow-dirty", "--no-verify", "--target-dir"])
        .arg(&folder)
        .ok();
    let stem = concat!("clforge-", env!("CARGO_PKG_VERSION"));
    let file = format!("package/{stem}.crate");
    // With the archive's fixed times, Cargo would take an earlier run's output for theirs.
    Command::new("tar")
        .args(["--touch", "-xzf", &file])
        .current_dir(&folder)
        .ok();
    folder.join(stem)
}

/// A git repository of the packaged files, by its URL.
fn git_url(name: &str) -> String {
    let folder = packaged(name);
    let identity = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
    ];
    for args in [
        &["init", "-q"][..],
        &["add", "."],
        &["commit", "-qm", "Add all"],
    ] {
        Command::new("git")
            .args(identity)
            .args(args)
            .current_dir(&folder)
            .ok();
    }
    format!("file://{}", folder.display())
}

/// A library crate as `cargo new` makes it.
fn empty_crate(name: &str) -> PathBuf {
    let root = scratch(name);
    let manifest = format!("[package]\nname = {name:?}\nedition = \"2021\"\n\n[workspace]\n");
    write(root.join("Cargo.toml"), manifest);
    write(root.join("src/lib.rs"), "");
    fs::copy(repo().join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
    root
}

/// `clforge init` with this command and source, then the test that it adds.
fn adopts(mut command: Command, name: &str, from: &str) -> PathBuf {
    let root = empty_crate(name);
    command
        .args(["init", "--from", from])
        .current_dir(&root)
        .ok();
    let ran = cargo(&root)
        .args(["test", "--test", "kernels"])
        .on(Driver::Pocl)
        .ok();
    assert_has(&ran.stdout, &["2 passed"]);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    root
}

#[test]
fn init_gives_a_crate_that_passes_its_test_with_the_packaged_library() {
    let package = packaged("library");
    let root = adopts(clforge(), "adopter", package.to_str().unwrap());
    cargo(&root).args(["build", "--offline"]).ok();
}

#[test]
fn init_overwrites_nothing() {
    let manifest =
        "# Mine.\n[package]\nname = \"mine\"\n\n[dependencies]\nclforge = \"0.1.7\" # Pinned.\n";
    let files = [
        ("Cargo.toml", manifest),
        ("build.rs", "mine"),
        ("kernels/blas.cl", "mine"),
    ];
    let root = tree(&files);
    let read = |name| fs::read_to_string(root.path().join(name)).unwrap();
    let ran = clforge().arg("init").arg(root.path()).ok();
    assert_has(
        &ran.stdout,
        &[
            "added  tests/kernels.rs",
            "kept   build.rs: its `main` needs",
        ],
    );
    let extended = format!(
        "{manifest}\n[build-dependencies]\nclforge = {{ version = \"0.1.7\", default-features = false, features = [\"bindings\"] }}\n"
    );
    assert_eq!(read("Cargo.toml"), extended);
    assert_eq!([read("build.rs"), read("kernels/blas.cl")], ["mine"; 2]);

    let again = clforge().args(["init", "--json"]).arg(root.path()).ok();
    assert_eq!(again.json()["added"], serde_json::json!([]));
    let ran = clforge()
        .arg("init")
        .arg(root.path().join("kernels"))
        .fails();
    assert_has(&ran.stderr, &["Cargo.toml", "cargo new"]);
}

/// An application whose two libraries each have kernels of the same names.
fn workspace(name: &str) -> Project {
    let app = Project::new(name);
    let manifest = fs::read_to_string(app.root.join("Cargo.toml")).unwrap();
    for (member, number) in [("left", 1), ("right", 2)] {
        let manifest = manifest.replace(&format!("{name:?}"), &format!("\"{name}-{member}\""));
        let script = "fn main() { clforge::Build::new().dir(\"kernels\").compile(\"kernels\"); }";
        let kernel =
            format!("#define NUMBER {number}\nkernel void k(global int *p) {{ *p = NUMBER; }}");
        app.file(
            &format!("{member}/Cargo.toml"),
            manifest.replace("[workspace]\n", ""),
        )
        .file(&format!("{member}/build.rs"), script)
        .file(&format!("{member}/kernels/k.cl"), kernel)
        .file(
            &format!("{member}/src/lib.rs"),
            "clforge::include_kernels!(\"kernels\");",
        );
    }
    let manifest = format!(
        "[package]\nname = {name:?}\nedition = \"2021\"\n\n[workspace]\nresolver = \"1\"\n\n\
         [dependencies]\nleft = {{ path = \"left\", package = \"{name}-left\" }}\n\
         right = {{ path = \"right\", package = \"{name}-right\" }}\n"
    );
    let main = "fn main() {
        assert!(left::verify().unwrap().ok() && right::verify().unwrap().ok());
        println!(\"{} {}\", left::NUMBER, right::NUMBER);
    }";
    app.file("Cargo.toml", manifest)
        .build_rs("")
        .file("src/main.rs", main);
    app
}

#[test]
fn it_works_twice_in_a_graph_on_resolver_1_and_writes_nothing_in_the_source_tree() {
    let app = workspace("graph");
    app.cargo(&["metadata", "--format-version=1"]).ok();
    // Permissions do not bind root, so the tree is also compared with a copy.
    let copy = tree(&[]);
    copy_tree(&app.root, copy.path());
    let chmod = |mode| Command::new("chmod").args(["-R", mode]).arg(&app.root).ok();
    chmod("a-w");
    let ran = app
        .cargo(&["run", "--offline", "--locked"])
        .on(Driver::Pocl)
        .run();
    chmod("u+w");
    assert_eq!(ran.stdout, "1 2\n", "{}", ran.stderr);
    Command::new("diff")
        .arg("-r")
        .arg(copy.path())
        .arg(&app.root)
        .ok();
}

#[test]
fn docs_rs_needs_no_tool_or_driver() {
    let project = Project::new("docs-rs");
    project
        .edit("Cargo.toml", "\"bindings\"", "\"build\"")
        .build_rs(
            "clforge::link();
            clforge::Build::new().dir(\"kernels\").strict(true).emit(clforge::Emit::spirv()).compile(\"kernels\");",
        )
        .file("kernels/k.cl", "kernel void k() {}")
        .file("src/lib.rs", "clforge::include_kernels!(\"kernels\");");
    let build = || project.cargo(&["build"]);
    let ran = build().env("CLFORGE_CLANG", "none").fails();
    assert_has(&ran.stderr, &["clang"]);
    build()
        .env("CLFORGE_CLANG", "none")
        .env("DOCS_RS", "1")
        .ok();
}

#[test]
#[ignore = "compiles the command twice"]
fn the_command_and_the_library_install_from_the_package_and_from_git() {
    let (package, url) = (packaged("installed"), git_url("git"));
    let package = package.to_str().unwrap();
    for (flag, from, name) in [
        ("--path", package, "from-package"),
        ("--git", &url, "from-git"),
    ] {
        let prefix = scratch(&format!("{name}-prefix"));
        let install = [
            "install",
            "--debug",
            "--locked",
            "--features",
            "cli",
            flag,
            from,
            "--root",
        ];
        cargo(&prefix).args(install).arg(&prefix).ok();
        let installed = || Command::new(prefix.join("bin/clforge"));
        let root = adopts(installed(), name, from);
        let compile = ["compile", "kernels", "-o", "k.clpack", "--device", "0"];
        for args in [&compile[..], &["verify", "k.clpack"]] {
            installed()
                .args(args)
                .current_dir(&root)
                .on(Driver::Pocl)
                .ok();
        }
    }
}

#[test]
#[ignore = "needs Rust 1.88"]
fn it_works_on_the_oldest_supported_rust() {
    let bin = tool("rust-oldest/bin");
    let oldest = |folder: &Path| {
        let mut cargo = Command::new(bin.join("cargo"));
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("oldest");
        cargo
            .current_dir(folder)
            .env("RUSTC", bin.join("rustc"))
            .env("CARGO_TARGET_DIR", target);
        cargo.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER", "cc");
        cargo
    };
    let version = oldest(repo()).arg("--version").ok();
    assert_has(&version.stdout, &[env!("CARGO_PKG_RUST_VERSION")]);
    oldest(repo())
        .args(["check", "--locked", "--all-features"])
        .ok();
    let ran = oldest(&workspace("oldest").root)
        .arg("run")
        .on(Driver::Pocl)
        .ok();
    assert_eq!(ran.stdout, "1 2\n");
}

#[test]
fn each_build_feature_leaves_out_the_dependencies_of_the_other() {
    let has = |feature: &str, name: &str| {
        let mut tree = cargo(repo());
        tree.args(["tree", "--locked", "--edges=normal", "--prefix=none"]);
        let ran = tree.args(["--no-default-features", "-F", feature]).ok();
        ran.stdout.contains(&format!("\n{name} v"))
    };
    for (name, feature, other) in [
        ("object", "link", "bindings"),
        ("pkg-config", "link", "bindings"),
        ("jobserver", "bindings", "link"),
        ("serde", "serde", "runtime"),
    ] {
        assert!(has(feature, name) && !has(other, name), "{name}");
    }
}

#[test]
fn bindings_do_not_compile_against_another_release() {
    let project = Project::new("mixed-releases");
    let script = r#"
        let folder = clforge::Build::new().dir("kernels").compile("kernels");
        let text = std::fs::read_to_string(folder.join("bindings.rs")).unwrap();
        let older = text.replace("is_release(\"", "is_release(\"0.0.9 before ");
        std::fs::write(folder.join("bindings.rs"), older).unwrap();"#;
    let main = "mod kernels { clforge::include_kernels!(\"kernels\"); }\nfn main() {}";
    project
        .file("kernels/a.cl", "kernel void k() {}")
        .file("src/main.rs", main)
        .build_rs(script);
    let ran = project.cargo(&["check"]).fails();
    assert_has(&ran.stderr, &["must name the same clforge"]);
}

#[test]
fn an_error_gives_the_systems_error_as_its_source() {
    let error = clforge::Programs::open("no such pack").unwrap_err();
    let source = std::error::Error::source(&error).unwrap();
    let kind = source.downcast_ref().map(std::io::Error::kind);
    assert_eq!(kind, Some(std::io::ErrorKind::NotFound));
    // Callers can still hold one across a panic.
    assert!(std::panic::catch_unwind(|| error.notes().is_empty()).unwrap());
}

#[test]
fn reports_can_be_serialised() {
    on_drivers(&[Driver::Pocl], |_| {
        let programs = pack(&[("a.cl", "kernel void k() {}")], &[]);
        let report = clforge::verify::Verifier::new(&programs).run().unwrap();
        let program = &serde_json::json!(report)["devices"][0]["programs"][0];
        assert_eq!(program["checks"][0]["status"], "passed");
        let options = clforge::LoadOptions::new().no_cache();
        let loaded = programs.load_with("a", &Rig::new().context, &options);
        let load = serde_json::json!(loaded.unwrap().report());
        assert_eq!(load["loaded_from"], "source");
        assert_eq!(load["passed_over"][0]["reason"], "the cache is turned off");
    });
}
