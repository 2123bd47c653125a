fn main() {
    clforge::Build::new()
        .dir("kernels")
        .publish("include")
        .compile("kernels");
}
