fn main() {
    clforge::Build::new()
        .dir("kernels")
        .splice("CURVE", "real curve(real x) { return x; }")
        .compile("kernels");
}
