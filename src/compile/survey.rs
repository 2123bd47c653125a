//! The offline compilers of this machine, for `clforge doctor`.

use super::portable::{Format, Toolchain};
use super::{Cache, Workshop, ocloc, tools};
use crate::error::Result;
use crate::host::Env;
use std::path::PathBuf;

/// One installed tool.
pub(crate) struct Surveyed {
    pub(crate) name: &'static str,
    pub(crate) path: PathBuf,
    /// Empty if the tool does not say.
    pub(crate) version: String,
    /// What a clang was seen to make, with the other tools here.
    pub(crate) makes: Vec<&'static str>,
}

/// Finds the tools, and tries each clang. An error is a variable that names no program.
pub(crate) fn survey(env: &Env) -> Result<Vec<Surveyed>> {
    let shop = Workshop {
        env,
        cache: Cache::new(None, env),
        folder: std::env::temp_dir(),
        progress: &|_| (),
    };
    let formats = [Format::Spirv(None), Format::Spir].into_iter();
    let toolchains = formats.filter_map(|f| Some((f, Toolchain::find(&shop, f, 64).ok()?)));
    let toolchains: Vec<_> = toolchains.collect();
    let makes = |tool: &tools::Tool| {
        let able = toolchains.iter().filter(|(_, toolchain)| {
            let recipes = toolchain.recipes().iter();
            let mut own = recipes.filter(|recipe| recipe.clang.tool.identity == tool.identity);
            own.any(|recipe| toolchain.probe(recipe).is_ok())
        });
        able.map(|(format, _)| format.name()).collect()
    };

    let clangs = tools::CLANG.find(env, &[])?;
    let mut surveyed = Vec::new();
    for wanted in tools::ALL {
        for tool in wanted.find(env, &clangs)? {
            let version = match wanted.name == tools::OCLOC.name {
                true => ocloc::driver_version(&tool, &shop).ok(),
                false => tool.version(&shop.cache).map(|version| version.to_string()),
            };
            surveyed.push(Surveyed {
                name: wanted.name,
                version: version.unwrap_or_default(),
                makes: makes(&tool),
                path: tool.path,
            });
        }
    }
    Ok(surveyed)
}
