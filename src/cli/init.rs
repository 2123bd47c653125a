//! `clforge init`.

use super::output::{CommandResult, warn};
use crate::build::scaffold::{self, Changes};
use crate::error::Result;
use serde_json::json;
use std::path::PathBuf;

/// Add clforge to a crate: its dependencies, a build script and a test
///
/// It takes the crate's `.cl` files, or else adds a kernel. Nothing that the crate already has is overwritten.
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
    let Changes {
        added,
        kept,
        warnings,
    } = scaffold::add_to(&args.path, args.from.as_deref())?;
    warn(&warnings);
    let lines = added.iter().map(|line| format!("added  {line}\n"));
    let lines = lines.chain(kept.iter().map(|line| format!("kept   {line}\n")));
    Ok(CommandResult {
        ok: true,
        text: lines.collect::<String>() + "\nNext: cargo test",
        json: json!({ "ok": true, "added": added, "kept": kept, "warnings": warnings }),
    })
}
