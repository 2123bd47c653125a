//! Layouts for devices with 32-bit pointers. `cross::linux` runs them on one.

use crate::support::{Driver, Project, Run, assert_has, clforge, tree};

const SIZED: &str = "typedef struct { char tag; size_t count; global int *next; } Node;
    typedef struct { char bytes[sizeof(intptr_t) + 1]; } Bytes;
    kernel void k(global Node *nodes, global Bytes *bytes) { nodes->count = 1; }";

#[test]
fn layouts_follow_the_width_and_clang_agrees() {
    let plain = "kernel void k(global int *p) { size_t i = get_global_id(0); p[i] = 1; }";
    let folder = tree(&[("sized.cl", SIZED), ("plain.cl", plain)]);
    let forge = |words: &str| {
        let mut command = clforge();
        command.current_dir(&folder).args(words.split(' '));
        command.env("CLFORGE_STRICT", "1");
        command
    };
    for (bits, node, bytes) in [(32, 12, 5), (64, 24, 9)] {
        let shown = forge(&format!("check sized.cl --address-bits {bits}")).ok();
        assert_has(
            &shown.stdout,
            &[&format!("{node} bytes"), &format!("{bytes} bytes")],
        );
        // The guard is compiled too, so clang has the same layouts.
        forge(&format!(
            "compile . --emit source,spirv --address-bits {bits} -o {bits}"
        ))
        .ok();
    }
    let [narrow, wide] = ["inspect 32 --json", "inspect 64 --json"].map(|it| forge(it).ok().json());
    let shares =
        |index: usize| narrow["programs"][index]["content"] == wide["programs"][index]["content"];
    assert_eq!([shares(0), shares(1)], [true, false]);
    let merged = forge("compile 32 64 -o both").fails();
    assert_has(&merged.stderr, &["different code for `sized`"]);
    // Unless a width is named, each program's modules have its own.
    forge("compile 32 --emit source,spir -o again").ok();
    assert_has(&forge("inspect again").ok().stdout, &["for 32-bit devices"]);
    let both = forge("compile . --emit spirv --address-bits 32,64 -o both").fails();
    assert_has(&both.stderr, &["its bindings are for 64-bit pointers"]);
    let ran = forge("verify 32").on(Driver::Pocl).fails();
    assert_has(&ran.text(), &["`address_bits(64)`"]);
    forge("check sized.cl --address-bits 16").fails();
}

#[test]
fn a_builds_width_is_that_of_its_modules_and_constants() {
    let project = Project::new("narrow-build");
    let main = r#"mod kernels { clforge::include_kernels!("kernels"); }
        const _: () = assert!(size_of::<kernels::Node>() == 12 && kernels::ALL == u32::MAX);
        fn main() {}"#;
    let source = format!("#define ALL (~(size_t)0)\n{SIZED}");
    project
        .file("kernels/sized.cl", source)
        .file("src/main.rs", main);
    let settings = ".emit(clforge::Emit::spirv()).address_bits(32).compile(";
    project.edit("build.rs", ".compile(", settings).build();
    project.edit("build.rs", "(32)", "(16)");
    assert_has(
        &project.cargo(&["build"]).fails().stderr,
        &["32 or 64, not 16"],
    );
}
