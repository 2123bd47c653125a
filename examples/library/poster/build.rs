fn main() {
    clforge::Build::new()
        .dir("kernels")
        .import_types("colour", "colour::kernels")
        .compile("kernels");
}
