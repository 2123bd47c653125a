//! `clforge fetch-tools`.

use super::output::{CommandResult, tell};
use crate::sys::{Env, text::shell_word};
use crate::{error::Result, toolchain::fetch::RECIPES};
use serde_json::json;
use std::path::PathBuf;

/// Download the compilers for NVIDIA, AMD and Intel GPUs, and print the variables to set
///
/// It needs no root. NVIDIA's and AMD's come from conda-forge, through micromamba, mamba or conda.
/// Intel's comes from Debian, through apt-get. Each is under its maker's licence.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  eval \"$(clforge fetch-tools ~/gpu-tools)\"
  clforge fetch-tools gpu-tools --only nvidia,amd")]
pub(super) struct Args {
    /// The folder, which gets one for each vendor. What it already has is not fetched again.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Only these vendors' tools
    #[arg(long, value_name = "VENDORS", value_delimiter = ',', value_parser = RECIPES.map(|it| it.vendor))]
    only: Vec<String>,
}

pub(super) fn run(args: Args) -> Result<CommandResult> {
    let env = Env::current();
    let (mut text, mut variables) = (String::new(), json!({}));
    for recipe in RECIPES {
        let vendor = recipe.vendor;
        if !args.only.is_empty() && args.only.iter().all(|it| it != vendor) {
            continue;
        }
        tell(&format!("getting the tools for {vendor}"));
        let fetched = recipe.fetch(&args.folder, &env);
        for (name, path) in
            fetched.map_err(|it| it.context(&format!("cannot fetch {vendor}'s tools")))?
        {
            let path = path.to_string_lossy();
            text += &format!("export {name}={}\n", shell_word(&path));
            variables[name] = json!(path);
        }
    }
    Ok(CommandResult {
        ok: true,
        text,
        json: json!({ "ok": true, "variables": variables }),
    })
}
