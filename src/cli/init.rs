//! `clforge init`.

use super::output::CommandResult;
use crate::{build::scaffold, error::Result};
use serde_json::json;
use std::path::PathBuf;

/// Add clforge to a crate: its dependencies, a build script, a kernel and a test
///
/// Nothing that the crate already has is overwritten.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clforge init
  clforge init my-crate --from ../clforge")]
pub(super) struct Args {
    /// The crate's folder
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Where the crate gets clforge: a folder, a git URL or a version
    ///
    /// By default, from where it already does; else from the checkout that this command was built
    /// in; else from crates.io.
    #[arg(long, value_name = "SOURCE")]
    from: Option<String>,
}

pub(super) fn run(args: Args) -> Result<CommandResult> {
    let [changed, left] = scaffold::add_to(&args.path, args.from.as_deref())?;
    let added = changed.iter().map(|line| format!("added  {line}\n"));
    let kept = left.iter().map(|line| format!("kept   {line}\n"));
    Ok(CommandResult {
        ok: true,
        text: added.chain(kept).collect::<String>() + "\nNext: cargo test",
        json: json!({ "ok": true, "added": changed, "kept": left }),
    })
}
