//! What the probes share. Each prints its figures as lines of `NUMBER` or `NAME<tab>NUMBER`.

use clforge::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use clforge::opencl3::{context::Context, program::Program};
use clforge::{Kind, LoadReport};
use std::path::Path;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The arguments of this process.
pub fn arguments<const N: usize>() -> Result<[String; N]> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    (arguments.try_into()).map_err(|_| format!("expected {N} arguments").into())
}

/// A context on the device that `CLFORGE_DEVICE` names.
pub fn context() -> Result<Context> {
    Ok(Context::from_device(&clforge::select_device()?)?)
}

pub fn buffer<T>(context: &Context, values: &[T]) -> Result<Buffer<T>> {
    let host = values.as_ptr().cast_mut().cast();
    // SAFETY: the driver only reads `values`, and copies them before it returns.
    Ok(unsafe { Buffer::create(context, CL_MEM_COPY_HOST_PTR, values.len(), host) }?)
}

/// Builds source as opencl3's users do, with its headers in `folder`.
pub fn build_source(context: &Context, text: &str, folder: &Path) -> Result<Program> {
    let options = format!("-I {}", folder.display());
    Ok(Program::create_and_build_from_source(
        context, text, &options,
    )?)
}

/// Fails unless a load took its first binary, since a fallback would be timed under a wrong name.
pub fn expect_binary(report: &LoadReport) -> Result<()> {
    if report.loaded_from() == Kind::Binary && report.passed_over().is_empty() {
        return Ok(());
    }
    Err(format!("the first binary did not load: {report:#}").into())
}
