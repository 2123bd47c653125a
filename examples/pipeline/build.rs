//! Turns `kernels/` into typed bindings.

use clforge::{Build, Emit};

fn main() {
    let mut build = Build::new();
    build.dir("kernels").expose("brightness");
    if cfg!(feature = "spirv") {
        build.emit(Emit::spirv()).without_source();
    }
    if cfg!(feature = "spir") {
        build.emit(Emit::spir()).without_source();
    }
    if cfg!(feature = "gpus") {
        build.all_gpus();
    }
    // Device binaries for a fast start, from `clforge compile kernels --device SEL -o PACK`.
    if let Some(pack) = option_env!("PIPELINE_PREBUILT") {
        build.prebuilt(pack);
    }
    build.compile("kernels");
}
