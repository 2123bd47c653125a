use clforge::{Build, Source};

fn main() {
    let mut build = Build::new();
    build.dir("kernels").file("include/alone.h");
    build.runtime_define("BIAS", 0).program(
        Source::text(
            "halve",
            "REAL half_of(REAL x) { return x / 2; } kernel void k() {}",
        )
        .expose("half_of")
        .variant("int", [("REAL", "int")])
        .variant("float", [("REAL", "float")]),
    );
    let functions = "bin_of is_wide hit_of shift sum rounds trace count_in turn answer load \
        only_nvidia peek alone from_half shadowed";
    for name in functions.split(' ') {
        build.expose(name);
    }
    build.compile("kernels");
}
