extern crate clforge;

use clforge::{Build, Source};

fn main() {
    let mut sum = Source::file("kernels/sum.cl");
    sum.variant("f32", [("REAL", "float")])
        .variant("i64", [("REAL", "long")]);
    let mut tuned = Source::file("kernels/tuned.cl");
    tuned
        .runtime_define("SCALE", 2.0_f32)
        .runtime_define("MIX(a, b)", "(a + b)");
    tuned
        .optional_define("BIAS", Some(1_u8))
        .optional_define("UNUSED", None::<f64>)
        .runtime_flag("NEGATE", false)
        .splice("MORE", "");
    Build::new()
        .program(sum)
        .program(tuned)
        .map_type("Params", "crate::Params")
        .compile("kernels");
}
