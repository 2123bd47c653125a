//! `Build` under Cargo: when it runs, what it says, and what its output depends on.

use crate::support::{Driver, Project, Ran, Run, assert_has, copy_tree, tree, write};
use std::path::{Path, PathBuf};
use std::{fs, process::Command, sync::LazyLock};

const MAIN: &str = r#"
use clforge::opencl3::{command_queue::CommandQueue, context::Context, memory::Buffer};

mod kernels {
    clforge::include_kernels!("kernels");
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::from_device(&clforge::select_device()?)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let out = unsafe { Buffer::<i32>::create(&context, 0, 1, std::ptr::null_mut()) }?;
    let mut value = [0];
    let mut answer = kernels::answer::load(&context)?;
    unsafe { answer.get(&out).global(1).enqueue(&queue)? };
    unsafe { queue.enqueue_read_buffer(&out, 1, 0, &mut value, &[]) }?;
    println!("device {}, host {}", value[0], kernels::ANSWER);
    Ok(())
}"#;

#[test]
fn it_reruns_when_a_source_changes_and_only_then() {
    let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("crates/dossier spécial -g");
    let project = Project::at(root, "odd-path");
    let kernel = "#include \"../include/outer.h\"\nkernel void get(global int *o) { *o = ANSWER; }";
    project
        .build_rs(
            r#"let made = std::env::var("OUT_DIR").unwrap() + "/made.cl";
            std::fs::write(&made, "kernel void made() {}").unwrap();
            clforge::Build::new().dir("kernels").file(made).compile("kernels");"#,
        )
        .file("kernels/answer.cl", kernel)
        .file("include/outer.h", "#include \"deep/inner.h\"\n")
        .file("include/deep/inner.h", "#define ANSWER 41\n")
        .file("src/main.rs", MAIN);
    let run = || project.cargo(&["run", "--verbose"]).on(Driver::Pocl).ok();
    let reran = |ran: &Ran| ran.stderr.contains("build-script-build`");
    assert_eq!(run().stdout, "device 41, host 41\n");
    assert_has(&run().stderr, &["Fresh odd-path"]);

    project.edit(
        "src/main.rs",
        "fn main",
        "// An edit to Rust alone.\nfn main",
    );
    assert!(!reran(&run()));
    project.edit("include/deep/inner.h", "41", "42");
    let ran = run();
    assert!(reran(&ran));
    assert_eq!(ran.stdout, "device 42, host 42\n");

    project.file("kernels/new/extra.cl", "kernel void extra() {}");
    project.edit("src/main.rs", "fn main", "pub use kernels::extra;\nfn main");
    project.build();
}

/// Runs as a build script would, in `root`, with settings that `CASE` chooses.
pub fn script(root: &Path, case: &str) -> Command {
    static SCRIPT: LazyLock<PathBuf> = LazyLock::new(|| {
        // A test that runs on each driver comes here from processes of its own.
        let name = if std::env::var_os("CLFORGE_TEST_DRIVER").is_some() {
            "driver-script"
        } else {
            "script"
        };
        let project = Project::new(name);
        let main = r#"fn main() {
            let mut build = clforge::Build::new();
            build.dir("kernels");
            match &*std::env::var("CASE").unwrap() {
                "define" => build.define("A", "1\ncargo::error=injected"),
                "option" => build.option("-Xclang -load"),
                "derive" => build.derive("Hash)] struct Evil; #[derive(Debug"),
                "single" => build.option("-cl-single-precision-constant"),
            "type" => build.bind_type("Missing"),
                "enum" => build.map_type("enum mode", "crate::Mode"),
                "exclude" => build.exclude("kernels/broken.cl"),
                _ => &mut build,
            }
            .compile("kernels");
        }"#;
        project.build_rs("").file("src/main.rs", main);
        project.edit(
            "Cargo.toml",
            ", default-features = false, features = [\"runtime\"]",
            "",
        );
        project.build()
    });
    let mut command = Command::new(&*SCRIPT);
    command.current_dir(root).env("CASE", case);
    command
        .env("CARGO_MANIFEST_DIR", root)
        .env("OUT_DIR", root.join("out"));
    command
}

fn output(root: &Path) -> [Vec<u8>; 2] {
    ["bindings.rs", "programs.clpack"]
        .map(|name| fs::read(root.join("out/clforge-kernels").join(name)).unwrap())
}

#[test]
fn its_output_is_the_same_with_any_clang_folder_target_or_line_ends() {
    let header = "/// A pair.\ntypedef struct { char a; long b; } Pair;\n";
    let kernel = "#include \"pair.h\"\n/// Does it.\nkernel void k(Pair p) {}\n";
    let first = tree(&[("kernels/pair.h", header), ("kernels/k.cl", kernel)]);
    let second = tree(&[]);
    let second = second.path().join("Users/someone else");
    copy_tree(first.path(), &second);
    write(
        second.join("kernels/pair.h"),
        format!("\u{feff}{}", header.replace('\n', "\r\n")),
    );
    let utf16 = format!("\u{feff}{kernel}");
    write(
        second.join("kernels/k.cl"),
        Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes)),
    );

    script(first.path(), "")
        .env("TARGET", "x86_64-unknown-linux-gnu")
        .ok();
    let target = [
        ("TARGET", "i686-pc-windows-msvc"),
        ("CARGO_CFG_TARGET_OS", "windows"),
        ("CARGO_CFG_TARGET_POINTER_WIDTH", "32"),
    ];
    script(&second, "")
        .envs(target)
        .env("CLFORGE_CLANG", "none")
        .ok();
    assert!(output(first.path()) == output(&second));
}

#[test]
fn a_mistake_in_a_body_is_a_warning_unless_strict() {
    let root = tree(&[(
        "kernels/k.cl",
        "kernel void k(global int *p) {\n  *p = missing;\n}\n",
    )]);
    let ran = script(root.path(), "").ok();
    assert_has(
        &ran.stdout,
        &["cargo::warning=", "kernels/k.cl:2:8", "missing"],
    );
    assert!(ran.stdout.lines().all(|line| line.starts_with("cargo::")));
    let ran = script(root.path(), "").env("CLFORGE_CLANG", "none").ok();
    assert!(!ran.stdout.contains("cargo::warning"), "{}", ran.stdout);

    let ran = script(root.path(), "").env("CLFORGE_STRICT", "1").fails();
    assert_has(&ran.stderr, &["kernels/k.cl:2:8"]);
    let strict_without_clang = [("CLFORGE_STRICT", "1"), ("CLFORGE_CLANG", "none")];
    let ran = script(root.path(), "").envs(strict_without_clang).fails();
    assert_has(&ran.stderr, &["clang"]);
}

#[test]
fn wrong_settings_are_refused_and_leave_the_old_output() {
    let root = tree(&[("kernels/k.cl", "enum mode { ON };\nkernel void k() {}")]);
    script(root.path(), "").ok();
    let before = output(root.path());
    for (case, message) in [
        ("define", "the value of `A` must be one whole line"),
        ("option", "\"-Xclang\" cannot be a build option"),
        ("derive", "is not a Rust path"),
        ("type", "no program has a type named `Missing`"),
        ("enum", "the enum `mode` cannot be mapped"),
    ] {
        let ran = script(root.path(), case).fails();
        assert_has(&ran.stderr, &[message]);
        assert!(!ran.stdout.contains("injected"));
    }
    write(
        root.path().join("kernels/broken.cl"),
        "kernel void broken(size_t n) {}",
    );
    let ran = script(root.path(), "").fails();
    assert_has(&ran.stderr, &["kernels/broken.cl:1:"]);
    assert_has(&ran.stdout, &["cargo::rerun-if-changed=kernels\n"]);
    assert!(output(root.path()) == before);
    script(root.path(), "exclude").ok();
}

#[test]
fn a_full_disk_leaves_the_old_output_whole() {
    let root = tree(&[("kernels/k.cl", "kernel void k() {}")]);
    script(root.path(), "").ok();
    let before = output(root.path());
    write(
        root.path().join("kernels/k.cl"),
        "kernel void k(int a) { a = a + 1; }\n".to_owned() + &"int f(int);\n".repeat(500),
    );

    // A limit on the size of files makes writes fail as a full disk does.
    let script = script(root.path(), "");
    let mut limited = Command::new("bash");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\""])
        .arg(script.get_program());
    limited.envs(
        script
            .get_envs()
            .map(|(name, value)| (name, value.unwrap())),
    );
    let ran = limited
        .current_dir(root.path())
        .env("CLFORGE_CLANG", "none")
        .fails();
    assert_has(&ran.stderr, &["cannot write", "programs.clpack"]);
    assert!(output(root.path()) == before);
    { script }.ok();
    assert!(output(root.path()) != before);
}

#[test]
fn file_names_cannot_add_directives() {
    let root = tree(&[(
        "kernels/a\ncargo::rustc-link-lib=evil\n.cl",
        "kernel void k(global int *p) { *p = missing; }",
    )]);
    let ran = script(root.path(), "").ok();
    assert_has(&ran.stdout, &["cargo::rerun-if-changed=kernels\n"]);
    assert!(
        !ran.stdout
            .lines()
            .filter(|line| !line.starts_with("cargo::rustc-env=CLFORGE_KERNELS_"))
            .any(|line| line.starts_with("cargo::rustc")),
        "{}",
        ran.stdout
    );
}
