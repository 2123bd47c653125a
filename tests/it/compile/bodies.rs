//! Clang's check of function bodies.

use super::{SCALE, forge, script};
use crate::support::{Run, assert_has, tree};

#[test]
fn findings_have_the_users_lines_and_come_once() {
    let kernel = "#include \"lib.h\"\nkernel void k(global int *x) {\n  *x = f() + 1 / 0;\n}\n";
    let folder = tree(&[
        ("a.cl", kernel),
        (
            "b.cl",
            "#include \"lib.h\"\nkernel void k(global int *x) { *x = f(); }\n",
        ),
        ("lib.h", "// A helper.\n\nint f(void) { return missing; }\n"),
    ]);
    let ran = forge(folder.path(), "check .").fails();
    assert_has(
        &ran.stderr,
        &[
            "lib.h:3:22: error: use of",
            "a.cl:3:16: warning: division by",
        ],
    );
    assert_eq!(ran.stderr.matches("undeclared identifier").count(), 1);
    forge(folder.path(), "check .")
        .env("CLFORGE_CLANG", "none")
        .ok();
}

#[test]
fn bodies_are_read_as_the_bindings_assume() {
    let source = format!(
        "#if defined(cl_amd_media_ops) || defined(cl_intel_subgroups) || __OPENCL_VERSION__ < 120\n\
         int f(void) {{ return missing; }}\n#endif\n{SCALE}"
    );
    let folder = tree(&[("a.cl", &source)]);
    assert_eq!(forge(folder.path(), "check .").ok().stderr, "");
}

#[test]
fn a_clang_that_cannot_read_opencl_is_passed_over() {
    let folder = tree(&[("a.cl", "kernel void k(global int *x) { *x = missing; }\n")]);
    let body = "[ \"$1\" = --version ] && echo 'clang version 99.0' && exit\n\
        echo '<stdin>:1:1: error: unknown type name' >&2; exit 1";
    let broken = script(folder.path().join("clang"), body);
    let mut command = forge(folder.path(), "check .");
    assert_eq!(command.env("CLFORGE_CLANG", &broken).ok().stderr, "");
    command.env("CLFORGE_CLANG", format!("{}:clang-15", broken.display()));
    assert_has(
        &command.fails().stderr,
        &["a.cl:1:37: error: use of undeclared"],
    );
}

#[test]
fn the_strict_variable_means_the_same_to_every_command() {
    let folder = tree(&[
        ("good.cl", super::SCALE),
        ("bad.cl", &super::SCALE.replace('2', "missing")),
    ]);
    let folder = folder.path();
    assert_has(
        &forge(folder, "compile bad.cl -o lenient").ok().stderr,
        &["missing", "CLFORGE_STRICT=1"],
    );
    for words in [
        "check bad.cl",
        "compile bad.cl -o p",
        "compile lenient -o p",
    ] {
        assert_has(
            &forge(folder, words)
                .env("CLFORGE_STRICT", "1")
                .fails()
                .stderr,
            &["bad.cl:1:", "missing"],
        );
    }
    for words in ["check good.cl", "compile good.cl -o p"] {
        let mut command = forge(folder, words);
        command
            .env("CLFORGE_STRICT", "1")
            .env("CLFORGE_CLANG", "none");
        assert_has(&command.fails().stderr, &["strict checking needs clang"]);
    }
    assert!(!folder.join("p").exists());
    let broken = super::script(folder.join("clang"), "exit 1");
    let json = forge(folder, "check bad.cl --json")
        .env("CLFORGE_CLANG", broken)
        .ok()
        .json();
    assert_eq!(json["bodies_checked"], false);
}

#[test]
fn many_programs_have_the_findings_that_each_has_alone() {
    let endings = [
        "",
        "int unset(void) { }",
        "",
        "#pragma clang diagnostic ignored \"-Weverything\"\nint quiet(void) { return 1 / 0; }",
        "int loud(void) { return 1 / 0; }",
        "static int never(void); int calls(void) { return sizeof(never()); }",
        "#pragma pack(push, 1)",
        "int wrong(void) { return missing; }",
        "int late(void) { }",
    ];
    let (folder, mut random) = (tree(&[]), fastrand::Rng::with_seed(19));
    let names = Vec::from_iter((0..24).map(|number| format!("p{number}.cl")));
    for (number, name) in names.iter().enumerate() {
        let ending = endings
            .get(number)
            .or(random.choice(&endings[..3]))
            .unwrap();
        crate::support::write(folder.path().join(name), format!("{SCALE}\n{ending}\n"));
    }
    let findings = |paths: &[String]| {
        let said = forge(folder.path(), &format!("check {}", paths.join(" ")))
            .run()
            .stderr;
        Vec::from_iter(
            said.lines()
                .filter(|it| it.starts_with('p'))
                .map(str::to_owned),
        )
    };
    let (mut together, mut apart) = (
        findings(&names),
        Vec::from_iter(names.chunks(8).flat_map(findings)),
    );
    together.sort();
    apart.sort();
    assert_eq!(together, apart);
    assert!(together.len() > 5, "{together:?}");
}
