//! Gives a pack the artifacts that were asked for, for `Build` and the command line alike.

#[cfg(feature = "runtime")]
mod binaries;
pub(crate) mod constants;
mod coverage;
#[cfg(feature = "cli")]
mod depfile;
mod emit;
mod failures;
#[cfg(feature = "cli")]
mod gpus;
mod offline;
mod options;
#[cfg(feature = "cli")]
mod outputs;

pub use emit::Emit;
#[cfg(feature = "cli")]
pub(crate) use gpus::{GpuReport, check_gpus, vendors_without_tools};
pub(crate) use options::ArtifactOptions;
#[cfg(feature = "cli")]
pub(crate) use outputs::Outputs;

use crate::error::{Error, Result};
use crate::{pack::Pack, toolchain::OfflineCompiler};
use emit::Product;
use offline::Request;

/// Makes each of `emits` for the programs that lack it. What can be made is added even on failure.
pub(crate) fn make(
    pack: &mut Pack,
    emits: &[Emit],
    options: &ArtifactOptions<'_>,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let gpus = emit::gpus_of(emits);
    let portables = Vec::from_iter(emits.iter().map(|emit| match &emit.product {
        Product::Portable(portable) => portable.for_each_width(),
        _ => Vec::new(),
    }));
    let (mut requests, mut owners) = (Vec::new(), Vec::new());
    for (position, emit) in emits.iter().enumerate() {
        let compilers: Vec<&dyn OfflineCompiler> = match &emit.product {
            Product::Portable(_) => portables[position].iter().map(|it| it as _).collect(),
            Product::Binary(compiler) => vec![&**compiler],
            _ => gpus[position].iter().map(|gpu| gpu as _).collect(),
        };
        for compiler in compilers {
            owners.push(position);
            requests.push(Request {
                compiler,
                renews: options.renews_binaries && !matches!(emit.product, Product::Portable(_)),
                is_optional: emit.is_optional,
            });
        }
    }
    // The GPUs of `all` mostly fail alike, so only the first is shown.
    let mut failures = Vec::from_iter(emits.iter().map(|_| None::<Error>));
    let results = offline::add(pack, &requests, options);
    for ((request, position), result) in requests.iter().zip(owners).zip(results) {
        if let (Err(cause), None) = (result, &failures[position]) {
            failures[position] = Some(cause.context(&format!("cannot make {}", request.compiler)));
        }
    }
    for (emit, failure) in emits.iter().zip(failures) {
        settle(emit, failure, warnings)?;
    }
    for emit in emits {
        if let Product::Driver(request) = &emit.product {
            #[cfg(feature = "runtime")]
            let result = binaries::add(pack, request, options, warnings);
            #[cfg(not(feature = "runtime"))]
            let result = request.require_prebuilt(pack);
            let action = format!("cannot make {}", emit.product);
            settle(emit, result.err().map(|it| it.context(&action)), warnings)?;
        }
    }
    if emits
        .iter()
        .any(|emit| matches!(emit.product, Product::Portable(_)))
    {
        warnings.extend(coverage::warnings(pack));
    }
    Ok(())
}

fn settle(emit: &Emit, failure: Option<Error>, warnings: &mut Vec<String>) -> Result<()> {
    match failure {
        Some(error) if emit.is_optional => warnings.push(error.to_string()),
        Some(error) => return Err(error),
        None => {}
    }
    Ok(())
}
