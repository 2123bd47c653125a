//! Machine code from the current tools of all three vendors, as `clforge fetch-tools` gets them.

use super::gpus::{gpus, offered, spilling};
use super::{SCALE, forge, secrets::readable, shipping::project};
use crate::runtime::{profiles::Machine, rig::Rig, rig::pack};
use crate::support::in_copies;
use crate::support::{
    Run, assert_has, clforge, darktable, darktable_kernels, darktable_programs, example, gpu_tools,
    out_dir, tree, write,
};
use std::{collections::BTreeMap, fs, process::Command};

const ALL: &str = "--nvidia-gpu all --amd-gpu all --intel-gpu all";

#[test]
#[ignore = "needs the GPU vendors' tools, and takes minutes"]
fn darktable_compiles_for_all_and_amds_runtime_takes_every_object() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let folder = folder.path();
    let mut compile = clforge();
    compile
        .current_dir(folder)
        .args(["compile", "-o", "p"])
        .args(ALL.split(' '));
    compile.arg(darktable()).envs(gpu_tools()).ok();
    let shown = forge(folder, "inspect p --json --extract out").ok().json();
    let programs = shown["programs"].as_array().unwrap().iter();
    let artifacts = programs.flat_map(|it| it["artifacts"].as_array().unwrap());
    let (mut files, mut bytes) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for (artifact, file) in artifacts.zip(shown["extracted"].as_array().unwrap()) {
        let file = folder.join(file.as_str().unwrap());
        bytes += fs::metadata(&file).unwrap().len();
        files
            .entry(artifact["gpu"].as_str().unwrap_or("source"))
            .or_default()
            .push(file);
    }
    let (programs, kernels) = (darktable_programs().len(), darktable_kernels());
    assert!(files.len() == 29 && files.values().all(|it| it.len() == programs));
    assert!(fs::metadata(folder.join("p")).unwrap().len() * 4 < bytes);
    for (gpu, files) in files.iter().filter(|(gpu, _)| gpu.starts_with("gfx")) {
        let device = match *gpu {
            "gfx9-generic" => "gfx906",
            "gfx10-1-generic" => "gfx1012",
            "gfx10-3-generic" => "gfx1034",
            "gfx11-generic" => "gfx1103",
            "gfx12-generic" => "gfx1201",
            own => own,
        };
        let script = format!(
            "{} {device} -cl-std=CL1.2 \"$@\"",
            crate::compilers::amd_runtime()
        );
        let ran = Command::new("sh")
            .args(["-c", &script, "sh"])
            .args(files)
            .ok();
        assert_eq!(ran.stdout, format!("{kernels}\n"), "{gpu}");
    }
}

#[test]
#[ignore = "needs the GPU vendors' tools"]
fn a_gpu_is_offered_its_own_code_and_what_is_compatible() {
    let folder = tree(&[("a.cl", SCALE)]);
    let pack = folder.path().join("p");
    forge(
        folder.path(),
        &format!("compile a.cl -o p {ALL} --intel-gpu 0xE223"),
    )
    .envs(gpu_tools())
    .ok();
    let nvidia = |major: u32, minor: u32| {
        let machine = Machine::with(&["nvidia"]).edited("MAJOR_NV=9", &format!("MAJOR_NV={major}"));
        machine.edited("MINOR_NV=0", &format!("MINOR_NV={minor}"))
    };
    let amd = |name: &str, build: &str| {
        let machine =
            Machine::with(&["amd-discrete"]).edited("NAME=gfx1100", &format!("NAME={name}"));
        machine.edited("3602.0 (", &format!("{build} ("))
    };
    let intel = |version: &str| Machine::with(&["intel-integrated"]).edited("0x300c000", version);
    let ptx = "driver 575";
    for (machine, platform, expected) in [
        (nvidia(9, 0), "NVIDIA:", &["sm_90", ptx][..]),
        (nvidia(13, 0), "NVIDIA:", &[ptx]),
        (nvidia(6, 1), "NVIDIA:", &[]),
        (nvidia(9, 0).edited("580.178", "550.54"), "NVIDIA:", &[]),
        (amd("gfx1100", "3602.0"), "AMD:", &["gfx1100"]),
        (
            amd("gfx1100", "3649.0"),
            "AMD:",
            &["gfx11-generic", "gfx1100"],
        ),
        (amd("gfx90c:xnack-", "3581.0"), "AMD:", &["gfx9-generic"]),
        (amd("gfx908", "3649.0"), "AMD:", &[]),
        (intel("0x311c004"), "Graphics:", &["12.70.4", "12.71.4"]),
        (intel("0x311c000"), "Graphics:", &[]),
        (intel("0x5008000"), "Graphics:", &["20.1.0", "20.2.0"]),
        (Machine::with(&["intel-arc"]), "Graphics:", &["12.55.8"]),
    ] {
        let found = offered(&machine, platform, &pack);
        let is_expected = found
            .iter()
            .zip(expected)
            .all(|(it, end)| it.ends_with(end));
        assert!(
            is_expected && found.len() == expected.len(),
            "{expected:?}: {found:?}"
        );
    }
}

#[test]
#[ignore = "needs the GPU vendors' tools"]
fn a_load_tries_the_closest_code_first_and_is_silent_about_other_gpus() {
    let machine = Machine::with(&["amd-discrete"]).edited("3602.0 (", "3649.0 (");
    let start = |()| {
        let mut command = machine.hosts(Command::new(std::env::current_exe().unwrap()));
        command
            .envs(gpu_tools())
            .env("FAKE_CRASH", "build@gfx11-generic");
        command
    };
    in_copies(&[()], start, |()| {
        let load = |gpus: &[&str]| {
            pack(&[("a.cl", SCALE)], gpus)
                .load("a", &Rig::new().context)
                .unwrap()
        };
        let own = format!("{:#}", load(&["--amd-gpu", "all"]).report());
        assert!(
            own.contains("from binary") && !own.contains("passed over"),
            "{own}"
        );
        let other = load(&["--amd-gpu", "gfx90a", "--intel-gpu", "dg2"]);
        assert_has(
            &format!("{:#}", other.report()),
            &["from source", "other GPUs: gfx90a, dg2"],
        );
    });
}

#[test]
#[ignore = "needs the GPU vendors' tools"]
fn check_gives_the_verdicts_of_a_real_nvidia_gpu() {
    let lines = include_str!("verdicts.txt")
        .lines()
        .filter(|it| !it.starts_with('#'));
    let (folder, tools) = (tree(&[]), gpu_tools());
    for line in lines {
        let fields = Vec::from_iter(line.splitn(4, '|').map(str::trim));
        let [verdict, language, before, body] = fields[..] else {
            panic!("{line}")
        };
        let before = before.replace("\\n", "\n");
        let source =
            format!("{before}\nkernel void k(global int *p, global float *f) {{ {body} }}");
        write(folder.path().join("a.cl"), source);
        let mut check = forge(folder.path(), "check a.cl --nvidia-gpu sm_90");
        check.args((language != "-").then(|| format!("--std={language}")));
        let ran = check.envs(tools.clone()).run();
        assert_eq!(
            ran.code,
            Some((verdict == "fails").into()),
            "{line}\n{}",
            ran.text()
        );
        assert!(
            verdict == "builds" || ran.stderr.contains("a.cl:"),
            "{line}\n{}",
            ran.text()
        );
    }
}

#[test]
#[ignore = "needs the GPU vendors' tools"]
fn every_vendor_reports_spills_and_the_users_lines() {
    let wrong = "#include \"h.h\"\nkernel void k(global int *p) {\n  *p = wrong; }";
    let folder = tree(&[("a.cl", &spilling()), ("b.cl", wrong), ("h.h", "\n\n\n")]);
    let words = "check . --json --nvidia-gpu sm_86 --amd-gpu gfx12-generic --intel-gpu bmg-g21";
    let report = forge(folder.path(), words).envs(gpu_tools()).fails().json();
    for gpu in 0..3 {
        let programs = &report["gpus"][gpu]["programs"];
        assert!(
            programs[0]["kernels"][0]["spill_bytes"].as_u64() > Some(0),
            "{programs}"
        );
        assert_has(
            programs[1]["diagnostics"][0].as_str().unwrap(),
            &["b.cl:3:8: error"],
        );
    }
}

#[test]
#[ignore = "needs the GPU vendors' tools"]
fn every_vendor_builds_printf_generic_pointers_and_odd_names_the_same_each_time() {
    let source = "kernel void größe(global atomic_int *n, global float *x, read_only image2d_depth_t depth) {\n\
        float c; *x = sincos(*x, &c) + vload4(0, x).y + read_imagef(depth, (int2)0);\n\
        printf(\"%d\\n\", atomic_fetch_add(n, 1)); }";
    let folder = tree(&[("a.cl", source)]);
    let words =
        "compile a.cl -o p --std 2.0 --option=-g --emit binary --amd-gpu gfx1100 --intel-gpu dg2";
    let made = [(); 2].map(|()| {
        forge(folder.path(), words).envs(gpu_tools()).ok();
        fs::read(folder.path().join("p")).unwrap()
    });
    assert!(made[0] == made[1]);
    let check = |words| forge(folder.path(), words).envs(gpu_tools()).fails().stderr;
    assert_has(
        &check("check a.cl --std 2.0 --amd-gpu gfx942"),
        &["has no images"],
    );
}

#[test]
#[ignore = "needs the GPU vendors' tools"]
fn nvidias_spills_count_the_functions_that_a_kernel_calls() {
    let helper = spilling().replace("kernel void", "__attribute__((noinline)) void");
    let source = helper + "\nkernel void k(global float16 *p, int n) { spill(p, n); }";
    let folder = tree(&[("a.cl", &source)]);
    let ran = forge(folder.path(), "check a.cl --nvidia-gpu sm_86")
        .envs(gpu_tools())
        .ok();
    assert_has(&ran.stderr, &["`k` of `a` spills"]);
}

#[test]
#[ignore = "needs the GPU vendors' tools"]
fn all_passes_over_the_gpus_that_a_program_is_not_for() {
    let wide = "kernel void k(global double *p) { *p = 1; }";
    let shuffle = "#pragma OPENCL EXTENSION cl_intel_subgroups : enable\n\
        kernel void k(global int *p) { *p = intel_sub_group_shuffle(*p, 1); }";
    let folder = tree(&[("wide.cl", wide), ("shuffle.cl", shuffle)]);
    let compile = |words: &str| {
        forge(folder.path(), &format!("compile -o p {words}"))
            .envs(gpu_tools())
            .run()
    };
    let made = |words| {
        assert_eq!(compile(words).code, Some(0), "{words}");
        gpus(&folder.path().join("p"))
    };
    assert_eq!(made("wide.cl --intel-gpu all")[0], "mtl-u");
    assert_eq!(made("shuffle.cl --nvidia-gpu all --intel-gpu dg2"), ["dg2"]);
    assert_eq!(
        compile("wide.cl --intel-gpu all --intel-gpu dg2").code,
        Some(1)
    );
}

#[test]
#[ignore = "needs the GPU vendors' tools"]
fn a_build_script_without_the_runtime_compiles_for_nvidia() {
    let calls =
        r#".emit(Emit::nvidia_gpu("sm_90")).emit(Emit::nvidia_gpu("sm_75")).without_source()"#;
    let mut build = project("for_nvidia", SCALE, calls).cargo(&["build"]);
    build.envs(gpu_tools()).env("CUDA_FORCE_PTX_JIT", "1");
    let pack = out_dir(build).join("clforge-kernels/programs.clpack");
    assert_eq!(gpus(&pack), ["sm_90", "sm_75", "compute_75"]);
    assert_eq!(
        offered(&Machine::with(&["nvidia"]), "NVIDIA:", &pack).len(),
        2
    );

    let mut build = example("pipeline").cargo(&["build", "--features", "gpus"]);
    build.envs(gpu_tools());
    assert_eq!(
        gpus(&out_dir(build).join("clforge-kernels/programs.clpack")).len(),
        28
    );
}

#[test]
#[ignore = "needs the GPU vendors' tools"]
fn machine_code_has_only_the_names_that_the_manual_lists() {
    for (gpu, allowed) in [
        ("--nvidia-gpu sm_90", &["global"][..]),
        ("--amd-gpu gfx11-generic", &["hushAlias", "global"]),
        ("--intel-gpu dg2", &["hushAlias", "global"]),
    ] {
        let mut found = readable(&format!("--emit binary {gpu}"), |it| it.envs(gpu_tools()));
        found.retain(|word| !allowed.iter().any(|start| word.starts_with(start)));
        assert!(found.is_empty(), "{gpu}: {found:?}");
    }
}

#[test]
#[ignore = "needs the GPU vendors' tools"]
fn nvidia_code_has_64_bit_ids_and_writes_images_as_the_drivers_does() {
    let source = "kernel void ids(global ulong *p) { p[0] = get_global_id(0); }
        kernel void fill(write_only image2d_t out) { write_imagef(out, (int2)0, (float4)1); }";
    let folder = tree(&[("a.cl", source)]);
    let folder = folder.path();
    forge(folder, "compile a.cl --nvidia-gpu sm_90 -o p")
        .envs(gpu_tools())
        .ok();
    forge(folder, "inspect p --extract out").ok();
    let ptx = fs::read_to_string(folder.join("out/a.2.bin")).unwrap();
    assert_has(&ptx, &["mul.wide", "sust.p"]);
    assert!(!ptx.contains("sust.b"));
}
