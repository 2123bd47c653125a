//! Asks the vendors' compilers whether programs build, and keeps none of the code.

use super::{Emit, emit::gpus_of};
use crate::error::{ErrorKind, Result};
use crate::toolchain::{CompileContext, GPU_COMPILERS, GpuBuild, longest_first_by};
use crate::{pack::Pack, sys::Env};

/// What one GPU's compiler makes of each program of a pack. An error has its messages.
pub(crate) struct GpuReport {
    pub(crate) vendor: &'static str,
    pub(crate) gpu: String,
    pub(crate) programs: Vec<Result<GpuBuild>>,
}

/// Compiles every program for every GPU of `emits`. It fails only if some tools cannot be run.
pub(crate) fn check_gpus(pack: &Pack, emits: &[Emit], env: &Env) -> Result<Vec<GpuReport>> {
    emits.iter().try_for_each(Emit::check)?;
    let context = CompileContext::new(env, None, std::env::temp_dir());
    let gpus = Vec::from_iter(gpus_of(emits).into_iter().flatten());
    let (mut tools, mut entries) = (Vec::new(), Vec::new());
    for gpu in &gpus {
        let found = gpu.tools(&context);
        tools.push(found.map_err(|it| it.context(&format!("cannot check for {}", gpu.name)))?);
        entries.extend(&pack.programs);
    }
    let count = pack.programs.len();
    let build = |index: usize| {
        tools[index / count]
            .build(entries[index])
            .map(GpuBuild::without_code)
    };
    let mut results = longest_first_by(&entries, &build).into_iter();
    let mut reports = Vec::new();
    for gpu in &gpus {
        let programs = Vec::from_iter(results.by_ref().take(count));
        for (entry, result) in pack.programs.iter().zip(&programs) {
            if let Some(error) = result
                .as_ref()
                .err()
                .filter(|it| it.kind() != ErrorKind::Source)
            {
                let action = format!("cannot check `{}` for {}", entry.interface.name, gpu.name);
                return Err(error.clone().context(&action));
            }
        }
        let (vendor, gpu) = (gpu.compiler.vendor, gpu.name.clone());
        reports.push(GpuReport {
            vendor,
            gpu,
            programs,
        });
    }
    Ok(reports)
}

/// The vendors for the newest of whose GPUs this machine has no tools.
pub(crate) fn vendors_without_tools(env: &Env) -> Vec<&'static str> {
    let context = CompileContext::new(env, None, std::env::temp_dir());
    let mut vendors = Vec::new();
    for compiler in GPU_COMPILERS {
        let newest = gpus_of(&[Emit::gpu(compiler.option, "all")])
            .remove(0)
            .pop();
        if newest.is_some_and(|gpu| gpu.tools(&context).is_err()) {
            vendors.push(compiler.vendor);
        }
    }
    vendors
}
