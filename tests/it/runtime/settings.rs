//! Code that was made under one setting of a driver's variables never runs under another.

use super::rig::{Rig, again, answering, part};
use crate::support::Driver::Pocl;
use crate::support::{Run, assert_has, clforge, on_drivers, tree};
use crate::verify::fake::OnFake;
use clforge::Programs;

#[test]
fn a_binary_is_used_only_under_the_variables_that_it_was_made_with() {
    on_drivers(&[Pocl], |_| {
        if let Some(pack) = part() {
            let rig = Rig::new();
            let program = Programs::open(pack)
                .unwrap()
                .load("a", &rig.context)
                .unwrap();
            return println!("{} {:#}", rig.answer(&program), program.report());
        }
        let source = format!("#ifndef V\n#define V 1\n#endif\n{}", answering("V"));
        let folder = tree(&[("a.cl", &source)]);
        let mut compile = clforge();
        compile
            .args(["compile", "a.cl", "--device", "0", "-o", "p"])
            .current_dir(folder.path());
        compile.env("POCL_EXTRA_BUILD_FLAGS", "-DV=2").ok();
        let load = |variables: &[&str]| again(variables, folder.path().join("p")).ok().stdout;
        let same = [
            "POCL_EXTRA_BUILD_FLAGS=-DV=2",
            "POCL_MAX_PTHREAD_COUNT=1",
            "CUDA_X=1",
        ];
        assert_has(&load(&same), &["2 a: loaded from binary"]);
        assert_has(
            &load(&[]),
            &[
                "1 a: loaded from source",
                "another setting of POCL_EXTRA_BUILD_FLAGS",
            ],
        );
        assert_has(
            &load(&["POCL_EXTRA_BUILD_FLAGS=-DV=3"]),
            &["3 a: loaded from source"],
        );
        assert_has(
            &load(&[same[0], "POCL_OF_A_LATER_RELEASE=1"]),
            &["2 a: loaded from source"],
        );
    });
}

#[test]
fn the_cache_is_keyed_by_whole_families_of_variables() {
    let folder = tree(&[("a.cl", &answering("1"))]);
    clforge()
        .args(["compile", "a.cl", "-o", "p"])
        .current_dir(folder.path())
        .ok();
    for (platform, variable, harmless) in [
        (
            "AMD Accelerated Parallel Processing",
            "GPU_ENABLE_WAVE32_MODE",
            "GPU_MAX_ALLOC_PERCENT",
        ),
        ("clvk", "CLVK_SPIRV_ARCH", "CLVK_LOG"),
        (
            "Intel(R) OpenCL Graphics",
            "IGC_ForceOCLSIMDWidth",
            "POCL_ANY",
        ),
        ("Never Heard Of", "GPU_ENABLE_WAVE32_MODE", "UNRELATED"),
    ] {
        let cache = folder.path().join(platform);
        let loaded_from = |name: &str, value: &str| {
            let mut verify = clforge();
            verify
                .args(["verify", "p", "--json"])
                .current_dir(folder.path());
            verify
                .on_fake(&[("FAKE_PLATFORM", platform), (name, value)])
                .env("CLFORGE_CACHE_DIR", &cache);
            verify.run().json()["devices"][0]["programs"][0]["loaded_from"].clone()
        };
        let runs = [
            (harmless, "0"),
            (harmless, "1"),
            (variable, "0"),
            (variable, "1"),
            (variable, "0"),
        ];
        let kinds = runs.map(|(name, value)| loaded_from(name, value));
        assert_eq!(
            kinds,
            ["source", "cache", "source", "source", "cache"],
            "{platform}"
        );
    }
}
