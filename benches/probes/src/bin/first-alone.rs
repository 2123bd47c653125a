//! The first result from a kernel that is the only one.

#[path = "../first_result.rs"]
mod first_result;

mod kernels {
    clforge::include_kernels!("alone");
}

fn main() -> probes::Result<()> {
    first_result::run()
}
