//! Programs whose code depends on the device, as SPIR-V and SPIR.

use super::{forge, rig::Rig};
use crate::support::{Driver, Run, assert_has, on_drivers, tree};
use clforge::{Kind, Programs, arg::Any};

/// Each sets `x` to a number that tells which way its conditions went.
const PROGRAMS: [(&str, &str); 11] = [
    (
        "packed",
        "#ifdef cl_khr_fp16\n#define U 1\n#else\n#define U 4\n#endif\n\
         #pragma pack(U)\nstruct S { char a; int b; };\n*x = sizeof(struct S);",
    ),
    (
        "line",
        "#ifdef cl_khr_fp16\n*x = __builtin_LINE();\n#else\n*x = __builtin_LINE();\n#endif",
    ),
    (
        "limits",
        "#ifdef cl_khr_fp16\n#endif\n#ifdef HALF_MAX\n*x = 2;\n#else\n*x = 1;\n#endif",
    ),
    (
        "shared",
        "#ifdef __OPENCL_VERSION__\n*x = 2;\n#else\n#include <stdint.h>\n#endif",
    ),
    (
        "doubles",
        "#ifdef cl_khr_fp64\n*x = (float)sqrt((double)*x + 4);\n#else\n*x = 1;\n#endif",
    ),
    ("literal", "*x = (*x + 16777217.0) - 16777216.0;"),
    (
        "version",
        "#if __OPENCL_VERSION__ >= 200\n*x = 2;\n#else\n*x = 1;\n#endif",
    ),
    (
        "pragma",
        "#ifdef cl_khr_int64_base_atomics\n\
         #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n#endif\n*x = 1;",
    ),
    (
        "several",
        "#if defined(cl_intel_subgroups) && __IMAGE_SUPPORT__\n*x = 3;\n\
         #elif defined(__NV_CL_C_VERSION)\n*x = 2;\n#else\n*x = 1;\n#endif",
    ),
    (
        "compiler",
        "#if defined(__llvm__) && __clang_major__ > 3\n*x = 2;\n#else\n*x = 1;\n#endif",
    ),
    (
        "vendor",
        "#if defined(__x86_64__) || defined(__INTEL_LLVM_COMPILER)\n*x = 2;\n#else\n*x = 1;\n#endif",
    ),
];

fn compile(emit: &str) -> (tempfile::TempDir, serde_json::Value) {
    let folder = tree(&[]);
    for (name, body) in PROGRAMS {
        let source = format!("kernel void k(global float *x) {{\n{body}\n}}\n");
        crate::support::write(folder.path().join(format!("{name}.cl")), source);
    }
    let json = forge(
        folder.path(),
        &format!("compile . -o p --json --emit {emit}"),
    )
    .ok()
    .json();
    (folder, json)
}

#[test]
fn there_is_one_module_for_each_way_the_code_comes_out() {
    let (_, json) = compile("spirv");
    let assumed = |name: &str| {
        let mut programs = json["programs"].as_array().unwrap().iter();
        let program = programs.find(|program| program["name"] == name).unwrap();
        let artifacts = program["artifacts"].as_array().unwrap().iter();
        artifacts
            .map(|it| it["assumes"].to_string())
            .collect::<Vec<_>>()
    };
    let either = [r#"["cl_khr_fp64 is 1"]"#, r#"["cl_khr_fp64 is undefined"]"#];
    assert_eq!(assumed("doubles"), either);
    assert_eq!(assumed("literal"), either);
    assert_eq!(assumed("pragma"), ["[]"]);
    assert_eq!(assumed("compiler"), ["[]"]);
    let later = r#"["__OPENCL_VERSION__ is 200 or 210 or 220 or 300 or 310"]"#;
    assert_eq!(
        assumed("version"),
        [r#"["__OPENCL_VERSION__ is 120"]"#, later]
    );
}

#[test]
fn a_module_is_loaded_only_where_it_is_what_the_source_would_be() {
    on_drivers(&[Driver::Intel, Driver::Pocl], |driver| {
        let kind = driver.portable();
        let (folder, _) = compile(&format!("source,{kind}"));
        let (rig, pack) = (Rig::new(), Programs::open(folder.path().join("p")).unwrap());
        let result = |name, kind| {
            let (program, x) = (rig.load(&pack, name, kind)?, rig.buffer(vec![]));
            // SAFETY: the kernel touches one element.
            unsafe {
                program
                    .call("k", [Any::buffer(&x)])?
                    .global(1)
                    .enqueue(&rig.queue)?
            };
            Ok::<_, clforge::Error>(rig.read(&x)[0])
        };
        for (name, _) in &PROGRAMS[..9] {
            assert_eq!(
                result(name, kind).unwrap(),
                result(name, Kind::Source).unwrap(),
                "{name}"
            );
        }
        assert_has(
            &result("vendor", kind).unwrap_err().to_string(),
            &["` undefined, and that is not so on this device"],
        );
    });
}

#[test]
fn a_state_that_breaks_the_interface_gets_no_module() {
    let source = "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif\n\
        kernel void k(global real *x) { *x += 1; }\n";
    let folder = tree(&[("a.cl", source)]);
    let json = forge(folder.path(), "compile a.cl -o p --json --emit spirv")
        .ok()
        .json();
    let artifacts = json["programs"][0]["artifacts"].as_array().unwrap();
    assert_eq!(artifacts.len(), 1);
    assert_eq!(artifacts[0]["assumes"][0], "cl_khr_fp64 is 1");
}
