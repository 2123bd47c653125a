//! A build script for the folder `kernels`, to be timed without Cargo: `build-script [spirv|gpus]`.

fn main() {
    let mut build = clforge::Build::new();
    if std::env::args().any(|word| word == "spirv") {
        build.emit(clforge::Emit::spirv());
    }
    if std::env::args().any(|word| word == "gpus") {
        build.all_gpus();
    }
    build.dir("kernels").compile("kernels");
}
