fn main() {
    clforge::Build::new()
        .dir("kernels")
        .runtime_define("TILE", 8_usize)
        .runtime_define("VECTOR", "float")
        .opaque("VECTOR")
        .compile("kernels");
}
