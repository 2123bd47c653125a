//! Code for certain vendors, and SPIR-V that real drivers are offered.

use crate::runtime::rig::{Rig, answering, assert_fails, pack};
use crate::support::{Driver, Project, Ran, Run, assert_has, clforge, on_drivers, tree};
use clforge::Kind;

/// Runs `clforge` with these words beside one file.
fn forge(file: &str, source: &str, words: &str, variables: &[(&str, &str)]) -> Ran {
    let (folder, mut command) = (tree(&[(file, source)]), clforge());
    command
        .current_dir(folder.path())
        .args(words.split(' '))
        .arg(file);
    command.envs(variables.iter().copied()).run()
}

/// What a program answers as SPIR-V, after `check` has accepted it.
#[track_caller]
fn from_spirv(source: &str, version: &str) -> i32 {
    let checked = forge("a.cl", source, &format!("check --std {version}"), &[]);
    assert_eq!(checked.code, Some(0), "{}", checked.text());
    let (rig, programs) = (
        Rig::new(),
        pack(&[("a.cl", source)], &["--emit", "spirv", "--std", version]),
    );
    let program = programs.load("a", &rig.context).unwrap();
    assert_eq!(program.report().loaded_from(), Kind::Spirv);
    rig.answer(&program)
}

#[test]
fn a_module_loads_whatever_compiler_made_it_and_whichever_name_a_feature_has() {
    on_drivers(&[Driver::Intel], |_| {
        let by_compiler = "#ifdef __llvm__\n#define N (3 << 1)\n#else\n#define N (3 * 2)\n#endif\n";
        assert_eq!(
            from_spirv(&(by_compiler.to_owned() + &answering("N")), "1.2"),
            6
        );
        // This driver lists only the feature.
        let pragma = "#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n".to_owned();
        assert_eq!(
            from_spirv(&(pragma + &answering("sub_group_reduce_add(5)")), "3.0"),
            5
        );
    });
}

#[test]
fn code_for_some_devices_is_checked_and_compiled_for_those() {
    on_drivers(&[Driver::Intel], |_| {
        let shuffle = "intel_sub_group_shuffle(9, 0)";
        let lanes = "#if defined(cl_qcom_x)\n#define N 64\n#elif defined(cl_intel_subgroups)\n#define N 9\n";
        for (before, expression, version) in [
            (format!("{lanes}#endif"), "N", "1.2"),
            (
                format!("{lanes}#else\n#error no such device\n#endif"),
                "N",
                "1.2",
            ),
            (
                "#pragma OPENCL EXTENSION cl_intel_subgroups : enable".into(),
                shuffle,
                "1.2",
            ),
            (String::new(), shuffle, "1.2"),
            (
                format!(
                    "#ifdef cl_intel_subgroups\n#define N {shuffle}\n#else\n#define N 1\n#endif"
                ),
                "N",
                "1.2",
            ),
            (
                "#ifdef cl_khr_subgroup_shuffle\n#endif".into(),
                "sub_group_shuffle(9, 0)",
                "3.0",
            ),
        ] {
            let source = format!("{before}\n{}", answering(expression));
            assert_eq!(from_spirv(&source, version), 9, "{source}");
        }
    });
}

#[test]
fn common_devices_get_a_module_however_many_macros_there_are() {
    on_drivers(&[Driver::Intel], |_| {
        let test = |name: &str| format!("#ifdef {name}\n+ 1\n#endif\n");
        let absent: String = (0..7)
            .map(|n| format!("#ifdef cl_amd_absent_{n}\n#endif\n"))
            .collect();
        let sum = format!(
            "0\n{absent}{}{}",
            test("cl_intel_subgroups"),
            test("cl_khr_fp16")
        );
        assert_eq!(from_spirv(&answering(&sum), "1.2"), 2);
    });
}

#[test]
fn a_mistake_is_an_error_on_every_device_and_a_warning_on_some() {
    let with = |intel: &str, other: &str| {
        let body = format!("\n#ifdef cl_intel_subgroups\n{intel}\n#else\n{other}\n#endif\n");
        forge("a.cl", &answering(&body), "check", &[])
    };
    let everywhere = with("wrong", "wrong");
    assert_eq!(everywhere.code, Some(1));
    assert_has(&everywhere.stderr, &["undeclared identifier 'wrong'"]);
    let somewhere = with("1", "wrong");
    assert_eq!(somewhere.code, Some(0));
    assert_has(
        &somewhere.stderr,
        &["builds only where `cl_intel_subgroups`", "'wrong'"],
    );
    let unknown = forge("a.cl", &answering("qcom_get_cubemap_size(1)"), "check", &[]);
    assert_eq!(unknown.code, Some(0));
    assert_has(&unknown.stderr, &["only a driver can check"]);
}

#[test]
fn a_common_device_that_is_left_with_no_module_is_named() {
    let source = "#ifdef cl_intel_subgroups\ntypedef short number;\n#else\ntypedef int number;\n#endif\n\
        kernel void k(global number *x) { *x = 1; }";
    let ran = forge("a.cl", source, "compile --emit spirv -o p", &[]);
    assert_eq!(ran.code, Some(0));
    assert_has(&ran.stderr, &["no SPIR-V module of `a` is for Intel GPUs"]);
    assert!(!ran.stderr.contains("rusticl"));
}

#[test]
fn each_vendors_kernels_are_optional_and_run_where_they_are() {
    let source = "kernel void everywhere(global int *p) {}\n\
        #if defined(cl_qcom_x)\nstruct q { char c; long l; };\nkernel void adreno(struct q v) {}\n\
        #elif defined(cl_intel_subgroups)\nstruct i { short s[3]; };\n\
        kernel void answer(global int *out) { *out = 5; }\nkernel void intel(global struct i *p) {}\n#endif\n";
    on_drivers(&[Driver::Intel, Driver::Rusticl], |driver| {
        let (rig, programs) = (Rig::new(), pack(&[("a.cl", source)], &[]));
        let interface = programs.interface("a").unwrap();
        let sizes: Vec<_> = interface.records.iter().map(|it| it.size).collect();
        assert_eq!((interface.kernels.len(), &sizes[..]), (4, &[16, 6][..]));
        let mut program = programs.load("a", &rig.context).unwrap();
        assert!(!program.has_kernel("adreno"));
        if driver == Driver::Intel {
            assert_eq!(rig.answer(&program), 5);
        } else {
            assert_fails(
                program.raw_kernel("intel"),
                &["defined(cl_intel_subgroups)"],
            );
        }
    });
}

#[test]
fn a_function_that_is_never_defined_is_named_with_the_remedy() {
    let source = |call: &str| {
        format!(
            "int far(int);\nint near(int x) {{ return far(x); }}\n{}",
            answering(call)
        )
    };
    for words in [
        "check",
        "compile --emit spirv -o p",
        "compile --emit spir -o p",
    ] {
        let ran = forge("a.cl", &source("near(1)"), words, &[]);
        assert_eq!(ran.code, Some(1), "{words}");
        assert_has(&ran.stderr, &["a.cl:2:26", "`far` is used", "Source::join"]);
    }
    // An edit at run time can still supply it to source.
    let ran = forge("a.cl", &source("near(1)"), "compile -o p", &[]);
    assert_eq!(ran.code, Some(0));
    assert_has(&ran.stderr, &["warning: the function `far`"]);
    let elsewhere = source("near(1)") + "#ifdef __NV__\nint far(int x) { return x; }\n#endif\n";
    for text in [source("1"), elsewhere] {
        assert_eq!(
            forge("a.cl", &text, "check", &[])
                .text()
                .matches("far")
                .count(),
            0
        );
    }
}

#[test]
fn a_call_that_can_never_happen_needs_no_definition() {
    let source = format!("int far(int);\n{}", answering("0 ? far(1) : 4"));
    on_drivers(&[Driver::Intel], |_| {
        assert_eq!(from_spirv(&source, "1.2"), 4)
    });
}

#[test]
fn a_kernel_that_devices_name_or_mark_differently_is_optional_under_each_name() {
    for (source, names) in [
        (
            "#ifdef cl_intel_subgroups\n#define NAME fast\n#else\n#define NAME slow\n#endif\n\
             kernel void NAME(global int *p) {}",
            ["slow", "fast"],
        ),
        (
            "#ifdef __NV__\n#define K kernel\n#else\n#define K\n#endif\n\
             kernel void all(global int *p) {}\nK void some(global int *p) {}",
            ["all", "some"],
        ),
        (
            "kernel void all(global int *p) {}\n\
             #if __AMDGCN_WAVEFRONT_SIZE == 32\nkernel void some(global int *p) {}\n#endif",
            ["all", "some"],
        ),
    ] {
        let programs = pack(&[("a.cl", source)], &[]);
        let kernels = &programs.interface("a").unwrap().kernels;
        assert_eq!(Vec::from_iter(kernels.iter().map(|it| &it.name)), names);
        assert!(kernels[1].condition.is_some(), "{source}");
    }
}

#[test]
fn a_mistake_in_an_optional_kernel_is_shown() {
    let source = answering("1")
        + "\n#ifdef cl_intel_subgroups\nkernel void k(global int *p) { *p = wrong; }\n#endif";
    let ran = forge("a.cl", &source, "check", &[]);
    assert_has(
        &ran.stderr,
        &["where `cl_intel_subgroups` is defined", "'wrong'"],
    );
}

#[test]
fn cpp_for_opencl_is_refused() {
    let ran = forge(
        "a.clcpp",
        &answering("1"),
        "check",
        &[("CLFORGE_CLANG", "none")],
    );
    assert_eq!(ran.code, Some(1));
    assert_has(&ran.stderr, &["C++ for OpenCL is not supported"]);
}

#[test]
fn printf_makes_a_module_with_no_translator() {
    let source = "kernel void first(global float *x) { printf(\"%f %s\\n\", *x, \"a\"); }\n\
        kernel void second(global int *x) { printf(\"done\\n\"); }\nkernel void third() {}";
    let alone = [
        ("CLFORGE_CLANG", "clang-22"),
        ("CLFORGE_LLVM_SPIRV", "none"),
    ];
    let ran = forge("a.cl", source, "compile --emit spirv -o p", &alone);
    assert_eq!(ran.code, Some(0), "{}", ran.text());
}

#[test]
fn a_build_shows_a_few_warnings_unless_it_is_told_otherwise() {
    let project = Project::new("warnings");
    let body: String = (0..9).map(|n| format!("*x == {n};\n")).collect();
    project.file(
        "kernels/a.cl",
        format!("kernel void k(global int *x) {{\n{body}}}"),
    );
    project.file("src/main.rs", "fn main() {}");
    let build = |setting: &str, variable: Option<&str>| {
        project.build_rs(&format!(
            r#"clforge::Build::new().dir("kernels"){setting}.compile("k");"#
        ));
        let mut cargo = project.cargo(&["build"]);
        let text = cargo
            .envs(variable.map(|it| ("CLFORGE_WARNINGS", it)))
            .ok()
            .stderr;
        (
            text.matches("result unused").count(),
            text.contains("6 more messages"),
        )
    };
    assert_eq!(build("", None), (3, true));
    assert_eq!(build(".warnings(true)", None), (9, false));
    assert_eq!(build(".warnings(false)", None), (0, false));
    assert_eq!(build(".warnings(false)", Some("1")), (9, false));
}
