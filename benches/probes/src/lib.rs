//! What the probes share. Each prints its figures as lines of `NUMBER` or `NAME<tab>NUMBER`.

pub mod bare;

use clforge::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use clforge::opencl3::{context::Context, program::Program};
use clforge::{Kind, LoadReport};
use std::path::{Path, PathBuf};
use std::{fs, time::Instant};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Few enough launches that no driver's queue fills up and blocks.
pub const BATCH: u32 = 100;

/// Which way is next. The first in a round finds the driver's threads asleep, so they rotate.
pub fn turns(rounds: usize, ways: usize) -> impl Iterator<Item = usize> {
    (0..rounds).flat_map(move |round| (round..round + ways).map(move |turn| turn % ways))
}

/// The mean time of `count` calls in a row.
pub fn seconds_each(count: u32, mut call: impl FnMut() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    (0..count).try_for_each(|_| call())?;
    Ok(start.elapsed().as_secs_f64() / f64::from(count))
}

/// The arguments of this process.
pub fn arguments<const N: usize>() -> Result<[String; N]> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    (arguments.try_into()).map_err(|_| format!("expected {N} arguments").into())
}

/// The files in `folder` that have this ending, in order.
pub fn files(folder: &Path, ending: &str) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|other| other == ending));
    paths.sort();
    assert!(!paths.is_empty(), "there is nothing to load");
    Ok(paths)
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
