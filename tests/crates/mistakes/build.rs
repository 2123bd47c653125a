fn main() {
    clforge::Build::new()
        .dir("kernels")
        .map_type("Shifted", "crate::Shifted")
        .compile("kernels");
}
