fn main() {
    // Unlike clforge's runtime, `ocl` needs OpenCL at link time.
    clforge::link();
    clforge::Build::new().dir("kernels").compile("kernels");
}
