//! Prints the seconds that it takes to build programs and create all their kernels: `load HOW PATH`.
//!
//! The context is opened and the files are read before the clock starts.

use clforge::opencl3::kernel::{Kernel, create_program_kernels};
use clforge::opencl3::{context::Context, program::Program};
use clforge::{LoadOptions, Programs};
use probes::Result;
use std::{fs, path::Path, time::Instant};

fn main() -> Result<()> {
    let [how, path] = probes::arguments()?;
    let (context, path) = (probes::context()?, Path::new(&path));
    match how.as_str() {
        "source" => plain(path, "cl", |text| {
            probes::build_source(&context, str::from_utf8(text)?, path)
        }),
        "binaries" => plain(path, "bin", |bytes| {
            Ok(Program::create_and_build_from_binary(
                &context,
                &[bytes],
                "",
            )?)
        }),
        "parallel" => packed(&context, path, true),
        "serial" => packed(&context, path, false),
        _ => Err(format!("unknown way to load: {how}").into()),
    }
}

/// Builds each file in `folder` that has this ending.
fn plain(folder: &Path, ending: &str, build: impl Fn(&[u8]) -> Result<Program>) -> Result<()> {
    let mut files = Vec::new();
    for path in probes::files(folder, ending)? {
        // NVIDIA's driver reads PTX up to a NUL, whatever length it is given.
        files.push([fs::read(path)?, vec![0]].concat());
    }
    let start = Instant::now();
    let mut loaded = Vec::<(Vec<Kernel>, Program)>::new();
    for file in &files {
        let program = build(&file[..file.len() - 1])?;
        loaded.push((create_program_kernels(&program)?, program));
    }
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}

fn packed(context: &Context, path: &Path, in_parallel: bool) -> Result<()> {
    let pack = Programs::embedded(fs::read(path)?.leak());
    let start = Instant::now();
    let loaded = if in_parallel {
        pack.load_all(context, &LoadOptions::new())?
    } else {
        let load = |name| pack.load(name, context);
        (pack.names()?.into_iter().map(load)).collect::<clforge::Result<_>>()?
    };
    println!("{}", start.elapsed().as_secs_f64());
    if path.ends_with("binaries.clpack") {
        for program in &loaded {
            probes::expect_binary(program.report())?;
        }
    }
    Ok(())
}
