//! The offline compilers of this machine, for `clforge doctor`.

use super::portable::{Format, Toolchain};
use super::{CompileContext, GPU_COMPILERS, tools};
use crate::error::Error;
use crate::sys::Env;
use std::path::PathBuf;

/// One installed tool.
pub(crate) struct InstalledTool {
    pub(crate) name: &'static str,
    pub(crate) path: PathBuf,
    /// Empty if the tool does not say.
    pub(crate) version: String,
    /// What a clang was seen to make, with the other tools here.
    pub(crate) makes: Vec<&'static str>,
}

/// Finds the tools, and tries each clang. `warn` is given each variable that names no program.
pub(crate) fn installed_tools(env: &Env, warn: &mut dyn FnMut(Error)) -> Vec<InstalledTool> {
    let context = CompileContext::new(env, None, std::env::temp_dir());
    let formats = [Format::Spirv(None), Format::Spir].into_iter();
    let toolchains = formats.filter_map(|f| Some((f, Toolchain::find(&context, f, 64).ok()?)));
    let toolchains: Vec<_> = toolchains.collect();
    let makes = |tool: &tools::Tool| {
        let able = toolchains.iter().filter(|(_, toolchain)| {
            let recipes = toolchain.recipes().iter();
            let mut own = recipes.filter(|recipe| recipe.clang.tool.identity == tool.identity);
            own.any(|recipe| toolchain.probe(recipe).is_ok())
        });
        able.map(|(format, _)| format.name()).collect()
    };

    let clangs = tools::CLANG.find(env, &[]).unwrap_or_default();
    let mut installed = Vec::new();
    let mut add = |name, tool: tools::Tool, version| {
        let makes = makes(&tool);
        installed.push(InstalledTool {
            name,
            version,
            makes,
            path: tool.path,
        });
    };
    for wanted in [
        tools::CLANG,
        tools::TRANSLATOR,
        tools::VALIDATOR,
        tools::LINKER,
    ] {
        for tool in wanted
            .find(env, &clangs)
            .map_err(&mut *warn)
            .unwrap_or_default()
        {
            let version = tool.version(&context.cache).map(|it| it.to_string());
            add(wanted.name, tool, version.unwrap_or_default());
        }
    }
    for compiler in GPU_COMPILERS {
        for (name, tool, version) in (compiler.installed)(&context)
            .map_err(&mut *warn)
            .unwrap_or_default()
        {
            add(name, tool, version);
        }
    }
    installed
}
