fn main() {
    clforge::Build::new().dir("kernels").compile("kernels");
}
