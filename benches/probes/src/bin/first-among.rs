//! The first result from a kernel that is embedded beside darktable's programs.

#[path = "../first_result.rs"]
mod first_result;

mod kernels {
    clforge::include_kernels!("among");
}

fn main() -> probes::Result<()> {
    first_result::run()
}
