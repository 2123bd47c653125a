//! Makes the bindings that the probes use.

use clforge::Build;
use std::fs;

const DARKTABLE: &str = "../../.tools/kernels/usr/share/darktable/kernels";
const ONE: &str = "../inputs/one";

fn main() {
    Build::new().dir("../inputs/launch").compile("launch");
    Build::new().dir(ONE).compile("alone");
    Build::new().dir(ONE).dir(DARKTABLE).compile("among");

    // A pack of device binaries is made where the device is, which may have no Rust to embed it
    // with. So the example's bindings are changed in one place, to read their pack from a file.
    let example = "../../examples/pipeline/kernels";
    let folder = Build::new()
        .dir(example)
        .expose("brightness")
        .compile("pipeline");
    let bindings = fs::read_to_string(folder.join("bindings.rs")).unwrap();
    let (before, rest) = bindings.split_once("pub static PROGRAMS").unwrap();
    let (_, after) = rest.split_once(';').unwrap();
    let changed = format!("{before}pub use crate::PROGRAMS;{after}");
    fs::write(folder.join("from_file.rs"), changed).unwrap();
}
