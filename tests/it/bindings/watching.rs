//! Changes that Cargo would not notice from the watched files alone, and the exported pack.

use crate::support::{Project, Run, assert_has, clforge, tree};
use std::os::unix::fs::symlink;
use std::{fs, path::Path};

const MAIN: &str = r#"
mod kernels {
    clforge::include_kernels!("kernels");
}
fn main() {
    print!("{}", kernels::VALUE);
}"#;

#[test]
fn a_header_that_appears_or_is_relinked_is_noticed_and_nothing_else() {
    let project = Project::new("shadowed");
    project
        .build_rs(r#"clforge::Build::new().dir("kernels").include("local/headers").include(".").include("links").compile("kernels");"#)
        .file("kernels/a.cl", "#include <value.h>\nkernel void k() {}\n")
        .file("store/one.h", "#define VALUE 1\n")
        .file("store/two.h", "#define VALUE 2\n")
        .file("links/.keep", "")
        .file("src/main.rs", MAIN);
    let link = project.root.join("links/value.h");
    symlink("../store/one.h", &link).unwrap();
    let expect = |value: &str| {
        assert_eq!(project.cargo(&["run"]).ok().stdout, value);
        assert_has(
            &project.cargo(&["build", "--verbose"]).ok().stderr,
            &["Fresh shadowed"],
        );
    };
    expect("1");
    fs::remove_file(&link).unwrap();
    symlink("../store/two.h", &link).unwrap();
    expect("2");
    project.file("value.h", "#define VALUE 3\n");
    expect("3");
    project.file("local/headers/value.h", "#define VALUE 4\n");
    expect("4");
}

fn kernels_of(pack: &Path) -> String {
    clforge().arg("inspect").arg(pack).ok().stdout
}

#[test]
fn the_export_is_always_that_of_the_last_build() {
    let project = Project::new("toggled");
    project
        .edit(
            "Cargo.toml",
            "[workspace]",
            "[features]\nwide = []\n[workspace]",
        )
        .build_rs(
            r#"let name = if cfg!(feature = "wide") { "wide" } else { "narrow" };
            clforge::Build::new().dir("kernels").define("NAME", name).compile("kernels");"#,
        )
        .file("kernels/a.cl", "#define VALUE 1\nkernel void NAME() {}\n")
        .file("src/main.rs", MAIN);
    let export = project.root.join("exported/kernels.clpack");
    let check = |features: &str| {
        let mut cargo = project.cargo(&["check", "--verbose", "--features", features]);
        cargo.env("CLFORGE_EXPORT_DIR", "exported").run()
    };
    for (features, kernel) in [("", "narrow"), ("wide", "wide"), ("", "narrow")] {
        check(features);
        assert_has(&kernels_of(&export), &[kernel]);
        assert_has(&check(features).stderr, &["Fresh toggled"]);
    }
    fs::remove_file(&export).unwrap();
    check("");
    assert_has(&kernels_of(&export), &["narrow"]);
    fs::write(&export, "notes").unwrap();
    assert_has(&check("").stderr, &["clforge did not write"]);
    assert_eq!(fs::read_to_string(&export).unwrap(), "notes");
}

#[test]
fn two_crates_that_export_under_one_name_keep_both_packs() {
    let folder = tree(&[
        ("first/kernels/a.cl", "kernel void one() {}"),
        ("first-fork/kernels/a.cl", "kernel void three() {}"),
        ("second/kernels/a.cl", "kernel void two() {}"),
    ]);
    let exported = folder.path().join("exported");
    let export = |name: &str| {
        let mut script = super::build_script::script(&folder.path().join(name), "");
        script
            .env("CARGO_PKG_NAME", name.trim_end_matches("-fork"))
            .env(
                "CARGO_PKG_VERSION",
                if name.ends_with("-fork") {
                    "2.0.0"
                } else {
                    "1.0.0"
                },
            )
            .env("CLFORGE_EXPORT_DIR", &exported)
            .ok()
            .stdout
    };
    for _ in 0..2 {
        assert!(!export("first").contains("warning"));
        assert_has(
            &export("second"),
            &["warning=the crate `first` exports `kernels.clpack`"],
        );
        assert_has(&export("first-fork"), &["kernels.first-2.0.0.clpack"]);
        assert_has(&kernels_of(&exported.join("kernels.clpack")), &["one()"]);
        assert_has(
            &kernels_of(&exported.join("kernels.second.clpack")),
            &["two()"],
        );
    }
}

#[test]
fn after_any_edits_the_output_is_that_of_a_clean_build() {
    let project = Project::new("edited");
    let script = r#"let build = clforge::Build::new().dir("kernels").include("first").include("second")
            .define("SET", std::env::var("SET").unwrap_or("0".into())).runtime_define("TILE", 2_u8).expose("f").clone();
        for name in ["kept", "fresh"] {
            let folder = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("clforge-fresh");
            let _ = std::fs::remove_dir_all(folder);
            build.compile(name);
        }"#;
    let program = |n: u32| {
        format!(
            "#include <h.h>\n#define OWN {}.5f\nenum E {{ A = {} }};\ntypedef struct {{ char c[{}]; }} Hidden;\nint f(Hidden h) {{ return 1; }}\n\
             /// Comment {}.\nkernel void k(global S *s /* {} */, enum E e) {{ s->x = {n} + SET; }}",
            n / 2,
            n / 3,
            1 + n / 5,
            n / 7,
            n / 11
        )
    };
    project
        .build_rs(script)
        .file("src/lib.rs", "")
        .file("first/.keep", "");
    project
        .file("second/h.h", "typedef struct { int x; } S;")
        .file("kernels/a.cl", program(0));
    let out = project.out_dir();
    let builds = fs::read_dir(out.ancestors().nth(2).unwrap())
        .unwrap()
        .map(|it| it.unwrap().path());
    let scripts = builds.filter(|it| {
        it.file_name()
            .unwrap()
            .to_str()
            .unwrap()
            .starts_with("edited-")
    });
    let scripts = scripts
        .map(|it| it.join("build-script-build"))
        .filter(|it| it.exists());
    let script = scripts
        .max_by_key(|it| it.metadata().unwrap().modified().unwrap())
        .unwrap();

    let (mut random, mut setting) = (fastrand::Rng::with_seed(19), 0);
    let (once, twin) = ("#pragma once\n+1\n", project.root.join("second/twin.h"));
    let counted = "constant int n = 0\n#include <once.h>\n#include <twin.h>\n;";
    project
        .file("second/once.h", once)
        .file("second/twin.h", once)
        .file("kernels/d.cl", counted);
    for step in 0..80 {
        let name = format!("kernels/{}.cl", random.choice(["a", "b", "c"]).unwrap());
        match random.u8(..14) {
            5 => {
                let was_link = twin.is_symlink();
                fs::remove_file(&twin).unwrap();
                match was_link {
                    true => fs::write(&twin, once).unwrap(),
                    false => std::os::unix::fs::symlink("once.h", &twin).unwrap(),
                }
            }
            6 | 7 => {
                let path = out
                    .join("clforge-kept")
                    .join(random.choice(["memo", "bindings.rs"]).unwrap());
                let mut bytes = fs::read(&path).unwrap();
                let place = random.usize(..bytes.len());
                bytes[place] ^= 1;
                fs::write(path, bytes).unwrap();
            }
            0 => drop(project.file(
                "first/h.h",
                format!("typedef struct {{ int x, y{step}; }} S;"),
            )),
            1 => drop(fs::remove_file(project.root.join("first/h.h"))),
            2 => drop(fs::remove_file(project.root.join("kernels/b.cl"))),
            3 => setting += 1,
            4 => drop(project.file("kernels/c.cl", "#include \"a.cl\"")),
            _ => drop(project.file(&name, program(step))),
        }
        let mut run = std::process::Command::new(&script);
        run.current_dir(&project.root)
            .env("OUT_DIR", &out)
            .env("CARGO_MANIFEST_DIR", &project.root);
        let said = run
            .env("SET", setting.to_string())
            .env("CLFORGE_CLANG", "none")
            .ok()
            .stdout;
        assert_eq!(said.matches("rerun-if-changed=kernels/a.cl").count(), 2);
        for file in ["bindings.rs", "programs.clpack", "tests.clpack"] {
            let read = |build: &str| fs::read(out.join(build).join(file)).unwrap();
            assert!(
                read("clforge-kept") == read("clforge-fresh"),
                "{file} at step {step}"
            );
        }
    }
}
