//! A build script for the folder `kernels`, to be timed without Cargo: `build-script [spirv]`.

fn main() {
    let mut build = clforge::Build::new();
    if std::env::args().any(|word| word == "spirv") {
        build.emit(clforge::Emit::spirv());
    }
    build.dir("kernels").compile("kernels");
}
