//! Gives a pack the artifacts that were asked for, for `Build` and the command line alike.

#[cfg(feature = "runtime")]
mod binaries;
pub(crate) mod constants;
mod coverage;
#[cfg(feature = "cli")]
mod depfile;
mod emit;
mod failures;
mod offline;
mod options;
#[cfg(feature = "cli")]
mod outputs;

pub use emit::Emit;
pub(crate) use options::ArtifactOptions;
#[cfg(feature = "cli")]
pub(crate) use outputs::Outputs;

use crate::{error::Result, pack::Pack};
use emit::Product;

/// Makes each of `emits` for the programs that lack it. What can be made is added even on failure.
pub(crate) fn make(
    pack: &mut Pack,
    emits: &[Emit],
    options: &ArtifactOptions<'_>,
    warnings: &mut Vec<String>,
) -> Result<()> {
    for emit in emits {
        let result = match &emit.product {
            Product::Portable(portable) => offline::add(pack, portable, false, options),
            Product::Binary(compiler) => {
                offline::add(pack, &**compiler, options.renews_binaries, options)
            }
            #[cfg(feature = "runtime")]
            Product::Driver(request) => binaries::add(pack, request, options, warnings),
            #[cfg(not(feature = "runtime"))]
            Product::Driver(request) => request.require_prebuilt(pack),
        };
        match result.map_err(|cause| cause.context(&format!("cannot make {}", emit.product))) {
            Err(error) if emit.is_optional => warnings.push(error.to_string()),
            result => result?,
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
