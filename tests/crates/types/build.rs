//! Uses every way of naming and setting up programs.

use clforge::{Build, Source};

fn main() {
    let ramp =
        "kernel void ramp(global int *out) { out[get_global_id(0)] = STEP * get_global_id(0); }";
    Build::new()
        .dir("kernels")
        .include("include")
        .define("STEP", 3)
        .define("TWICE(x)", "(2 * (x))")
        .source("generated", ramp)
        .program(
            Source::file("kernels/first.cl")
                .join("kernels/second.cl")
                .name("joined"),
        )
        .program(Source::file("kernels/tiled.cl").runtime_define("TILE", 4))
        .program(
            Source::file("kernels/sum.cl")
                .variant("f32", [("REAL", "float")])
                .variant("i32", [("REAL", "int")]),
        )
        .program(Source::text(
            "say \"*/\"\ncargo::error=no",
            "kernel void hush() {}",
        ))
        .bind_type("Hidden")
        .derive_for("Hidden", "Eq")
        .derive_for("Hidden", "Hash")
        .map_type("Camera", "crate::Camera")
        .c_header(true)
        .compile("kernels");

    Build::new()
        .source("other", ramp)
        .define("STEP", "5")
        .option("-cl-mad-enable")
        .compile("more");

    Build::new()
        .dir("awkward")
        .program(Source::file("awkward/core.cl").runtime_define("CONTEXT", f32::INFINITY))
        .derive_for("struct options", "Hash")
        .compile("awkward");
}
