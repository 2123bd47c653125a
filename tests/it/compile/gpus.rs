//! Machine code for GPUs that are not there, from the distribution's own tools.

use super::{SCALE, forge, holds, kinds, script, shipping::project, unpacked};
use crate::runtime::profiles::Machine;
use crate::support::{Driver, Run, assert_has, out_dir, repo, tree};
use serde_json::{Value, json};
use std::{fs, path::Path, process::Command};

const BOTH: &str = "--amd-gpu gfx1030 --intel-gpu tgllp";

/// The GPUs that the first program of a pack has code for.
pub fn gpus(pack: &Path) -> Vec<String> {
    let shown = crate::support::clforge()
        .args(["inspect", "--json"])
        .arg(pack)
        .ok()
        .json();
    let artifacts = shown["programs"][0]["artifacts"].as_array().unwrap().iter();
    artifacts
        .filter_map(|it| Some(it["gpu"].as_str()?.to_owned()))
        .collect()
}

/// The producers of the binaries that a machine's GPU is offered.
pub fn offered(machine: &Machine, platform: &str, pack: &Path) -> Vec<String> {
    let report = machine
        .clforge(&["verify", "--json", "--device", platform])
        .arg(pack)
        .run()
        .json();
    let checks = report["devices"][0]["programs"][0]["checks"]
        .as_array()
        .unwrap()
        .iter();
    let producer = |check: &Value| {
        let detail = check["detail"].as_str()?.strip_prefix("binary (")?;
        Some(detail.strip_suffix(") loads")?.to_owned())
    };
    checks.filter_map(producer).collect()
}

/// A kernel that keeps more values than any GPU has registers.
pub fn spilling() -> String {
    let each = |line: &dyn Fn(usize) -> String| (0..32).map(line).collect::<String>();
    format!(
        "kernel void spill(global float16 *p, int n) {{ p += get_global_id(0) * 32;\n{}\nwhile (n--) {{ {} }}\n{} }}",
        each(&|i| format!("float16 a{i} = p[{i}];")),
        each(&|i| format!("a{i} = a{i} * a{} + n;", (i + 7) % 32)),
        each(&|i| format!("p[{i}] = a{i};")),
    )
}

#[test]
fn each_gpu_is_offered_its_own_code_and_no_other() {
    let folder = tree(&[("a.cl", SCALE)]);
    let words = "compile a.cl -o p --amd-gpu gfx1030 --amd-gpu gfx902 --intel-gpu adl-p --intel-gpu tgllp \
        --intel-gpu acm-g10";
    forge(folder.path(), words).ok();
    let amd = Machine::with(&["amd-discrete"]);
    let named = |name: &str| amd.edited("NAME=gfx1100", &format!("NAME={name}"));
    let (iris, arc) = (
        Machine::with(&["intel-integrated"]),
        Machine::with(&["intel-arc"]),
    );
    for (machine, platform, expected) in [
        (&amd, "AMD:", ""),
        (&named("gfx1030"), "AMD:", "gfx1030"),
        (&named("gfx1031"), "AMD:", ""),
        (&named("gfx902:xnack-"), "AMD:", "gfx902"),
        (
            &named("gfx1030").edited("3602.0 (HSA1.1,LC)", "3608.0 (PAL,LC)"),
            "AMD:",
            "gfx1030",
        ),
        (
            &named("gfx902").edited("3602.0 (HSA1.1,LC)", "3608.0 (PAL,HSAIL)"),
            "AMD:",
            "",
        ),
        // Its runtime is older than the code object's version.
        (&Machine::with(&["amd-apu"]), "AMD:", ""),
        (&iris, "Graphics:", "adl-p"),
        // As on Windows.
        (
            &iris.edited("22.43.24595.35", "32.0.101.6556"),
            "Graphics:",
            "adl-p",
        ),
        // As older drivers have the IP version.
        (&iris.edited("=0x300c000", "=0xc0000"), "Graphics:", "adl-p"),
        (&iris.edited("=0x300c000", "=0x311c004"), "Graphics:", ""),
        (&arc, "Graphics:", "acm-g10"),
        (
            &arc.edited("ID_INTEL=0x56a0", "ID_INTEL=0x56a5"),
            "Graphics:",
            "acm-g10",
        ),
        (&Machine::with(&["rusticl"]), "rusticl:", ""),
        (&Machine::with(&["nvidia"]), "NVIDIA:", ""),
        (&Machine::with(&["intel-mac"]), "Apple:Radeon", ""),
    ] {
        let found = offered(machine, platform, &folder.path().join("p"));
        assert_eq!(
            found.len(),
            usize::from(!expected.is_empty()),
            "{expected}: {found:?}"
        );
        assert_has(&found.concat(), &[expected]);
    }
}

#[test]
fn amd_code_has_the_drivers_macros_and_is_offered_only_where_they_hold() {
    let source = format!(
        "#if __OPENCL_VERSION__ != 200 || !__IMAGE_SUPPORT__ || __AMDGCN_WAVEFRONT_SIZE__ != 32\n\
         #define get_global_id(n) wrong\n#endif\n#ifdef cl_khr_gl_sharing\n#endif\n{SCALE}"
    );
    let folder = tree(&[("a.cl", &source)]);
    forge(folder.path(), "compile a.cl -o p --amd-gpu gfx1030").ok();
    let machine = Machine::with(&["amd-discrete"]).edited("NAME=gfx1100", "NAME=gfx1030");
    let count = |machine: &Machine| offered(machine, "AMD:", &folder.path().join("p")).len();
    assert_eq!(count(&machine), 1);
    assert_eq!(
        count(&machine.edited("cl_khr_fp16", "cl_khr_gl_sharing")),
        0
    );
    forge(folder.path(), "compile a.cl -o p --amd-gpu gfx900").fails();
}

#[test]
fn check_gives_each_vendors_verdict_at_the_users_line() {
    let folder = tree(&[
        (
            "good.cl",
            "kernel void good(global int *p) { local int t[16]; t[*p] = 1; barrier(1); *p = t[p[1]]; }",
        ),
        (
            "amd.cl",
            "#include \"sub/h.h\"\nkernel void k(global int *p) { *p = get(); }",
        ),
        (
            "sub/h.h",
            "int get(void) {\n#ifdef __AMD__\n  return wrong;\n#endif\n  return 1; }",
        ),
        (
            "far.cl",
            "\n\nint far(int);\nkernel void k(global int *p) { *p = far(1); }",
        ),
        (
            "large.cl",
            "kernel void k(global int *p) { local int t[20000]; t[*p] = 1; barrier(1); *p = t[p[1]]; }",
        ),
        ("spill.cl", &spilling()),
        ("wide.cl", "kernel void k(global double *p) { *p = 1; }"),
    ]);
    let ran = forge(folder.path(), &format!("check . {BOTH}")).run();
    assert_eq!(ran.code, Some(1));
    assert_has(
        &ran.stderr,
        &[
            "sub/h.h:3:10: error: use of undeclared identifier 'wrong'",
            "far.cl:3: error: undefined symbol: far\n  = on tgllp",
            "wide.cl:1:",
            "the kernel `spill` of `spill` spills registers to memory\n  = on gfx1030 (",
        ],
    );
    assert!(!ran.stderr.contains("clforge-guard"), "{}", ran.stderr);
    let table = Vec::from_iter(ran.stdout.split_whitespace()).join(" ");
    assert_has(
        &table,
        &["AMD gfx1030 amd FAILS k - far FAILS", "Intel tgllp amd ok"],
    );

    let report = forge(folder.path(), &format!("check . --json {BOTH}"))
        .run()
        .json();
    let verdicts = |gpu: usize| {
        let programs = report["gpus"][gpu]["programs"].as_array().unwrap().iter();
        Value::from_iter(programs.map(|it| it["ok"].clone()))
    };
    assert_eq!(verdicts(0), json!([false, false, true, false, true, true]));
    assert_eq!(verdicts(1), json!([true, false, true, false, true, false]));
    for gpu in 0..2 {
        let kernel = &report["gpus"][gpu]["programs"][2]["kernels"][0];
        assert_eq!(kernel["local_bytes"], 64);
        assert!(kernel["registers"].as_u64() > Some(0));
    }
    forge(folder.path(), &format!("check good.cl {BOTH}")).ok();
}

#[test]
fn an_interface_that_differs_on_a_gpu_gets_no_code() {
    let source = "#ifdef __AMD__\ntypedef long n;\n#else\ntypedef int n;\n#endif\nkernel void k(global n *p) {}";
    let folder = tree(&[("a.cl", source)]);
    let ran = forge(folder.path(), "compile a.cl -o p --amd-gpu gfx1030").fails();
    assert_has(
        &ran.stderr,
        &["does not match its bindings", "takes (global int *)"],
    );
}

#[test]
fn the_same_tools_give_the_same_small_pack_from_any_folder() {
    let folder = tree(&[("one/a.cl", &spilling()), ("é -g/a.cl", &spilling())]);
    let made = ["one", "é -g"].map(|name| {
        let folder = folder.path().join(name);
        forge(&folder, &format!("compile a.cl -o p --emit binary {BOTH}"))
            .env("TMPDIR", &folder)
            .ok();
        fs::read(folder.join("p")).unwrap()
    });
    assert!(made[0] == made[1]);
    let whole = unpacked(&folder.path().join("one/p"));
    assert!(whole.len() > made[0].len() * 3);
    assert!(!holds(&whole, folder.path().to_str().unwrap()));
}

#[test]
fn an_edit_compiles_one_program_and_a_prebuilt_pack_needs_no_tools() {
    let calls =
        r#".prebuilt("packs").emit(Emit::amd_gpu("gfx1030")).emit(Emit::amd_gpu("gfx900"))"#;
    let project = project("for_gpus", SCALE, calls);
    project
        .file("kernels/b.cl", SCALE.replace('2', "3"))
        .file("packs/.keep", "");
    let linker = script(
        project.root.join("tools/ld.lld"),
        "echo >> \"$0.log\"\nexec ld.lld-15 \"$@\"",
    );
    let links = || {
        fs::write(linker.with_extension("lld.log"), "").unwrap();
        project
            .cargo(&["build"])
            .env("CLFORGE_LLD", &linker)
            .env("CLFORGE_EXPORT_DIR", "out")
            .ok();
        fs::read(linker.with_extension("lld.log")).unwrap().len()
    };
    assert_eq!(links(), 4);
    project.file("kernels/a.cl", format!("// A comment.\n{SCALE}"));
    assert_eq!(links(), 0);
    project.edit("kernels/b.cl", "3", "4");
    assert_eq!(links(), 2);

    let without_tools = || {
        let mut cargo = project.cargo(&["run", "-q"]);
        cargo
            .env("CLFORGE_ROCM_DEVICE_LIBS", "none")
            .on(Driver::Pocl)
            .run()
    };
    assert_has(
        &without_tools().stderr,
        &["gfx1030", "clforge fetch-tools", "optional()"],
    );
    project.file(
        "packs/p.clpack",
        fs::read(project.root.join("out/kernels.clpack")).unwrap(),
    );
    assert_eq!(without_tools().stdout, "source 2");
}

#[test]
fn a_strict_build_asks_gpus_and_ships_none_of_their_code() {
    let project = project("strict_gpus", SCALE, r#".strict(Emit::intel_gpu("tgllp"))"#);
    let pack = out_dir(project.cargo(&["build"])).join("clforge-kernels");
    assert_eq!(kinds(&pack, "programs.clpack"), ["a: source"]);
    project.edit("kernels/a.cl", "*= 2;", "*= (double)x[1];");
    assert_has(
        &project.cargo(&["build"]).fails().stderr,
        &["`tgllp`", "kernels/a.cl:1:", "double"],
    );
}

#[test]
fn faults_of_nvidias_library_are_errors() {
    let folder = tree(&[("a.cl", SCALE)]);
    let (folder, source) = (folder.path(), repo().join("tests/it/compile/fake_nvvm.c"));
    let library = folder.join("libnvidia-nvvm.so.4");
    Command::new("cc")
        .args(["-shared", "-fPIC", "-o"])
        .args([&library, &source])
        .ok();
    let ptxas = script(
        folder.join("ptxas"),
        "echo 'release 12.9'; echo cubin > program.cubin",
    );
    let compile = |library: &Path, ptx: Option<String>| {
        let mut compile = forge(folder, "compile a.cl -o p --nvidia-gpu sm_86");
        compile
            .env("CLFORGE_NVVM", library)
            .env("CLFORGE_PTXAS", &ptxas);
        compile.envs(ptx.map(|it| ("FAKE_PTX", it))).run()
    };
    let sound = ".version 8.8\n.target sm_86\n.address_size 64\n.entry scale(\n\t.param .u64 .ptr .global x\n)\n";
    assert_eq!(compile(folder, Some(sound.into())).code, Some(0));
    assert_eq!(gpus(&folder.join("p")), ["sm_86", "compute_86"]);
    for (old, new, message) in [
        ("size 64", "size 32", "did not write 64-bit PTX"),
        ("sm_86", "sm_52", "did not write 64-bit PTX"),
        ("scale", "other", "`scale` is missing"),
        (".ptr .global", "", "takes `x` as a value"),
    ] {
        let ran = compile(&library, Some(sound.replace(old, new)));
        assert_eq!(ran.code, Some(1));
        assert_has(&ran.stderr, &[message]);
    }
    assert_has(&compile(&library, None).stderr, &["crashed", "fetch-tools"]);
    assert_has(
        &compile(&ptxas, None).stderr,
        &["is not NVIDIA's OpenCL compiler"],
    );
    assert_has(
        &compile(&folder.join("absent"), None).stderr,
        &["`CLFORGE_NVVM` names"],
    );
}

#[test]
fn wrong_names_and_missing_tools_have_remedies() {
    let folder = tree(&[("a.cl", SCALE), ("tools/nvidia/mine.txt", "kept")]);
    for (words, message) in [
        ("check a.cl --nvidia-gpu sm_090", "such as sm_86"),
        ("check a.cl --amd-gpu gfx90a:xnack-", "such as gfx1100"),
        ("check a.cl --amd-gpu gfx9999", "OpenCL C 1.2 for gfx9999"),
        ("check a.cl --intel-gpu xe-hpg", "stands for several GPUs"),
        ("check a.cl --intel-gpu nothing", "--only intel"),
        ("check a.cl --nvidia-gpu all", "--only nvidia"),
        ("fetch-tools tools", "files that clforge did not fetch"),
    ] {
        let ran = forge(folder.path(), words)
            .env("CLFORGE_NVVM", "none")
            .run();
        assert_eq!(ran.code, Some(1), "{words}");
        assert_has(&ran.stderr, &[message]);
    }
    let doctor = forge(folder.path(), "doctor")
        .env("CLFORGE_NVVM", "none")
        .on(Driver::Pocl)
        .ok();
    assert_has(&doctor.stdout, &["NVIDIA", "`clforge fetch-tools DIR`"]);
}
