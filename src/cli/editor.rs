//! `clforge editor`.

use super::check::SourceArgs;
use super::output::CommandResult;
use crate::build::{Description, editor};
use crate::sys::text::{count, line};
use crate::{error::Result, sources::Sources, sys::Env};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Write the compile commands with which clangd reads kernels and their headers
///
/// They join the project's own in compile_commands.json. Run it again when the files, the includes
/// or build.rs have changed.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clforge editor
  clforge editor --workspace --features f64
  clforge editor kernels -I include -D RADIUS=3")]
pub(super) struct Args {
    #[command(flatten)]
    sources: SourceArgs,
}

pub(super) fn run(args: Args) -> Result<CommandResult> {
    let args = args.sources;
    let (root, builds) = if args.paths.is_empty() {
        let workspace = args.cargo.load(&Env::current())?;
        (workspace.root, workspace.builds)
    } else {
        let here = PathBuf::from(".");
        let build = Description {
            name: Vec::from_iter(args.paths.iter().map(|it| it.to_string_lossy())).join(" "),
            manifest_dir: here.clone(),
            working_dir: here.clone(),
            sources: Sources::at(&args.paths, args.settings(None)),
            ..Description::default()
        };
        (here, vec![build])
    };
    let written = editor::write(&root, &builds)?;
    let shown = |path: &Path| line(&path.to_string_lossy());
    let mut text = String::new();
    for database in &written.databases {
        text += &format!("wrote {}\n", shown(&root.join(database)));
    }
    text += &format!(
        "clangd has a command for {}\n",
        count(written.files.len(), "file")
    );
    for (file, why) in &written.left {
        text += &format!("left out {}: {why}\n", shown(file));
    }
    text += &format!(
        "\nThese hold this machine's paths. Add them to .gitignore:\n{}",
        written.ignore.join("\n")
    );
    let list = |paths: &[PathBuf]| Value::from_iter(paths.iter().map(|it| it.to_string_lossy()));
    let left = written
        .left
        .iter()
        .map(|(file, why)| json!({ "file": file.to_string_lossy(), "reason": why }));
    let json = json!({
        "ok": true,
        "root": root.to_string_lossy(),
        "databases": list(&written.databases),
        "files": list(&written.files),
        "left_out": Value::from_iter(left),
        "ignore": written.ignore,
    });
    Ok(CommandResult {
        ok: true,
        text,
        json,
    })
}
