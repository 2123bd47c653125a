//! Colours on an OpenCL device.

/// The kernels and their types.
pub mod kernels {
    clforge::include_kernels!("kernels");
}
