fn main() -> clforge::Result<()> {
    let opencl = clforge::link();
    opencl
        .configure(&mut cc::Build::new())?
        .file("src/squares.c")
        .warnings_into_errors(true)
        .compile("squares");
    println!("cargo::rerun-if-changed=src/squares.c");
    Ok(())
}
