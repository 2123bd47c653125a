//! The stored format.

use crate::runtime::rig::{Rig, assert_fails};
use crate::support::{Driver, Run, assert_has, clforge, on_drivers, repo, tree, write};
use clforge::opencl3::{command_queue::CommandQueue, context::Context, memory::Buffer};
use clforge::{Kind, LoadOptions, Programs, arg::Any};
use serde_json::json;

const VERSION_1: &[u8] = include_bytes!("v1.clpack");

#[test]
fn a_version_1_pack_opens_whole() {
    let path = repo().join("tests/it/pack/v1.clpack");
    let shown = clforge().args(["inspect", "--json"]).arg(path).ok().json();
    let program = &shown["programs"][0];
    let column = |list: &str, key: &str| {
        json!(Vec::from_iter(
            program[list]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| &row[key])
        ))
    };
    assert_eq!(
        column("kernels", "name"),
        json!(["ramp", "everything", "wide"])
    );
    assert_eq!(
        column("kernels", "work_group_size"),
        json!([[2, 1, 1], null, null])
    );
    assert_eq!(column("structs", "size"), json!([48]));
    let kinds = json!(["source", "spirv", "spirv", "spir", "spir", "binary"]);
    assert_eq!(column("artifacts", "kind"), kinds);
}

#[test]
fn a_version_1_pack_runs() {
    on_drivers(&[Driver::Intel], |_| {
        let context = Context::from_device(&clforge::select_device().unwrap()).unwrap();
        let queue = CommandQueue::create_default(&context, 0).unwrap();
        for kind in [Kind::Source, Kind::Spirv, Kind::Spir] {
            let options = LoadOptions::new().define("SCALE", 2).kinds([kind]);
            let program = Programs::embedded(VERSION_1)
                .load_with("v1", &context, &options)
                .unwrap();
            let mut values = [0; 4];
            // SAFETY: the buffer has an element for each work-item, and the read blocks.
            unsafe {
                let out = Buffer::<i32>::create(&context, 0, 4, std::ptr::null_mut()).unwrap();
                let launch = program.call("ramp", [Any::buffer(&out)]).unwrap();
                launch.global(4).enqueue(&queue).unwrap();
                queue
                    .enqueue_read_buffer(&out, 1, 0, &mut values, &[])
                    .unwrap();
            }
            assert_eq!(values, [1, 3, 5, 7], "{kind}");
        }
    });
}

#[test]
fn newer_versions_and_huge_sizes_are_refused() {
    let folder = tree(&[]);
    let path = folder.path().join("changed.clpack");
    for (offset, bytes, message) in [
        (
            8,
            &[3][..],
            "format version 3, and this clforge reads versions 1 to 2",
        ),
        (12, &[0xff; 8], "not 18446744073709551615"),
        (20, &[0xff; 8], "damaged"),
        (0, b"kernel", "not a clforge pack"),
    ] {
        let mut pack = VERSION_1.to_vec();
        pack[offset..][..bytes.len()].copy_from_slice(bytes);
        write(&path, pack);
        assert_has(
            &clforge().arg("inspect").arg(&path).fails().stderr,
            &[message, "help: "],
        );
    }
}

#[test]
fn packs_of_each_version_still_serve_their_source() {
    on_drivers(&[Driver::Intel], |_| {
        let (rig, folder) = (Rig::new(), tree(&[]));
        let merged = folder.path().join("merged.clpack");
        for name in ["lines-v1.clpack", "lines-v2.clpack"] {
            let mut compile = clforge();
            compile.current_dir(repo().join("tests/it/pack"));
            let ran = compile
                .args(["compile", "lines.cl", name, "-o"])
                .arg(&merged)
                .ok();
            assert_eq!(ran.stderr, "");
            assert_has(&ran.stdout, &["spirv: 1 of 1", "binary: 1 of 1"]);
            let options = LoadOptions::new().kinds([Kind::Spirv]);
            let program =
                Programs::open(&merged)
                    .unwrap()
                    .load_with("lines", &rig.context, &options);
            assert_eq!(rig.answer(&program.unwrap()), 107);
        }
    });
}

#[test]
fn a_version_2_pack_keeps_its_constants_and_variables() {
    on_drivers(&[Driver::Intel], |_| {
        let path = repo().join("tests/it/pack/lines-v2.clpack");
        let shown = clforge().arg("inspect").arg(&path).ok().stdout;
        assert_has(&shown, &["made under OCLGRIND_BUILD_OPTIONS"]);
        let programs = Programs::open(path).unwrap();
        let edited =
            LoadOptions::new().text(programs.source("lines").unwrap().replace("100", "200"));
        assert_fails(
            programs.load_with("lines", &Rig::new().context, &edited),
            &["`BASE` is 100"],
        );
    });
}

#[test]
fn version_1_spir_that_names_a_variable_is_made_again_for_a_pack_without_source() {
    let (old, folder) = (repo().join("tests/it/pack/names-v1.clpack"), tree(&[]));
    let has_name = |kinds: &str| {
        let mut compile = clforge();
        compile.current_dir(folder.path()).arg("compile").arg(&old);
        let ran = compile.args(["-o", "p", "--emit", kinds]).ok();
        assert_has(&ran.stdout, &["spir: 1 of 1"]);
        let pack = crate::compile::unpacked(&folder.path().join("p"));
        String::from_utf8_lossy(&pack).contains("k.hushTile")
    };
    assert!(has_name("source,spir") && !has_name("spir"));
}
