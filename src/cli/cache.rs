//! `clforge cache`.

use super::output::CommandResult;
use crate::runtime::cache::{Cache, CacheLocation};
use crate::{error::Result, sys::Env};
use serde_json::json;

/// Show or clear the run-time cache of device binaries
#[derive(clap::Args)]
#[command(after_help = "\
CLFORGE_CACHE_DIR names the folder, or turns the cache off with `none`.
CLFORGE_CACHE_MB limits its size.

Examples:
  clforge cache
  clforge cache clear")]
pub(super) struct Args {
    #[arg(value_enum, default_value_t = Action::Show)]
    action: Action,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    /// Print the folder, its entries and its size
    Show,
    /// Remove every entry, and no other file
    Clear,
}

pub(super) fn run(args: Args) -> Result<CommandResult> {
    let env = Env::current();
    let Some(path) = Cache::path(&CacheLocation::Usual, &env) else {
        return Ok(CommandResult {
            ok: true,
            text: "the cache is turned off".to_owned(),
            json: json!({ "ok": true, "path": null, "entries": 0, "bytes": 0, "removed": 0 }),
        });
    };
    let Cache { folder, limit } = Cache::at(&CacheLocation::Usual, &env)?;
    let mut text = String::new();
    let mut removed = 0;
    if args.action == Action::Clear {
        removed = folder.clear()?;
        text += &format!("removed  {removed}\n");
    }
    let files = folder.files()?;
    let entries = files.iter().filter(|file| file.is_whole).count();
    let bytes: u64 = files.iter().map(|file| file.bytes).sum();
    text += &format!(
        "folder   {}\nentries  {entries}\nsize     {:.1} MB of {} MB\n",
        path.display(),
        bytes as f64 / 1e6,
        limit / 1_000_000,
    );
    let problem = folder.check_private().err().map(|error| error.to_string());
    if let Some(problem) = &problem {
        text += &format!("not in use: {problem}");
    }
    let ok = problem.is_none();
    let json = json!({
        "ok": ok,
        "path": path.to_string_lossy(),
        "entries": entries,
        "bytes": bytes,
        "limit": limit,
        "removed": removed,
        "problem": problem,
    });
    Ok(CommandResult { ok, text, json })
}
