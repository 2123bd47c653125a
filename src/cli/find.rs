//! `clforge find`.

use super::output::{CommandResult, tell};
use crate::error::{Error, Result};
use crate::find::{Finder, Plan, Report, export};
use crate::{interface::Version, sys::Env};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Show where OpenCL is and why, or print flags for a C or CMake build
#[derive(clap::Args)]
#[command(after_help = "Examples:
  clforge find
  clforge find --target aarch64-unknown-linux-gnu --root /srv/board
  cc main.c $(clforge find --out-dir opencl --cflags --libs)
  clforge find --out-dir opencl --cmake > OpenCLConfig.cmake")]
pub(super) struct Args {
    /// The Rust target to search for [default: this machine]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Search as if DIR were `/`; paths in variables are taken inside it too
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Search DIR before the usual places
    #[arg(long, value_name = "DIR")]
    search: Vec<PathBuf>,
    /// Pass over what is older than this version
    #[arg(long, value_name = "X.Y", value_parser = super::values::version)]
    min_version: Option<Version>,
    /// Link the generated stub even where a library is installed
    #[arg(long)]
    stub: bool,
    /// Write `include/clforge/opencl.h` here, and the link stub under `lib` if one is needed
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Let `--out-dir` replace files that it did not write, or that were edited since
    #[arg(long, requires = "out_dir")]
    force: bool,
    /// Print the C compiler's flags
    #[arg(long)]
    cflags: bool,
    /// Print the linker's flags
    #[arg(long)]
    libs: bool,
    /// Print a CMake file that defines `OpenCL::OpenCL`
    #[arg(long, conflicts_with_all = ["cflags", "libs"])]
    cmake: bool,
}

pub(super) fn run(args: Args) -> Result<CommandResult> {
    let env = Env::current();
    let report = args.finder().report(&env)?;
    let mut json = describe(&report);
    let text = answer(&args, &report, &env, &mut json);
    json["ok"] = text.is_ok().into();
    if let Err(error) = &text {
        tell(&format!("error: {error}"));
        json["error"] = error.to_string().into();
    }
    Ok(CommandResult {
        ok: text.is_ok(),
        text: text.unwrap_or_default(),
        json,
    })
}

impl Args {
    fn finder(&self) -> Finder {
        let mut finder = Finder::new();
        finder.stub(self.stub).target.clone_from(&self.target);
        if let Some(root) = &self.root {
            finder.root(root);
        }
        if let Some(Version { major, minor }) = self.min_version {
            finder.min_version(major, minor);
        }
        for folder in &self.search {
            finder.search_in(folder);
        }
        finder
    }
}

/// The text that was asked for. What is learnt on the way goes into `json`.
fn answer(args: &Args, report: &Report, env: &Env, json: &mut Value) -> Result<String> {
    report.check()?;
    let folder = match &args.out_dir {
        Some(folder) => {
            std::path::absolute(folder).map_err(|cause| Error::io("write to", folder, cause))?
        }
        None => "$OUT_DIR/clforge-link".into(),
    };
    let plan = Plan::new(report, &folder)?;
    let directives = plan.directives(report, env);
    json["directives"] = directives.iter().map(ToString::to_string).collect();
    json["stub"] = plan.links_own_file().into();

    let writes = args.out_dir.is_some();
    let compiling = (args.cflags || args.cmake).then(|| plan.compiling(report, writes));
    let compiling = compiling.transpose()?;
    if writes {
        let files = plan.files.iter();
        let files = files.map(|(path, bytes)| (path.clone(), &bytes[..]));
        crate::sys::write_into(&folder, &files.collect::<Vec<_>>(), args.force)?;
    } else if plan.links_own_file() && (args.libs || args.cmake) {
        return Err(Error::config("linking needs a generated stub here")
            .help("name a folder for it with `--out-dir`"));
    }

    if let (true, Some(compiling)) = (args.cmake, &compiling) {
        let text = export::cmake(report, &plan, compiling)?;
        json["cmake"] = text.clone().into();
        return Ok(text);
    }
    let mut flags = Vec::new();
    let libs = args.libs.then(|| export::libs(report, &plan));
    for (key, more) in [
        ("cflags", compiling.as_ref().map(export::cflags)),
        ("libs", libs),
    ] {
        if let Some(more) = more {
            json[key] = more.clone().into();
            flags.extend(more);
        }
    }
    Ok(if flags.is_empty() {
        explain(report, &plan)
    } else {
        export::for_shell(&flags)
    })
}

fn explain(report: &Report, plan: &Plan) -> String {
    let mut lines = vec![report.summary()];
    lines.extend(report.problem.iter().map(|it| format!("note:       {it}")));
    lines.push("\nwhat `clforge::link()` tells the linker:".to_owned());
    let directives = plan.link_directives(report);
    lines.extend(directives.iter().map(|line| format!("  {line}")));
    lines.push(format!("\n{}", report.explanation()));
    lines.join("\n")
}

fn describe(report: &Report) -> Value {
    let text = |path: Option<&Path>| path.map(|path| path.display().to_string());
    let tried = report.tried.iter().map(|tried| {
        let reason = tried.outcome.reason();
        json!({ "source": tried.source, "path": text(tried.path.as_deref()), "used": reason.is_none(), "reason": reason })
    });
    json!({
        "ok": true,
        "target": report.triple(),
        "header": text(report.header()),
        "cpp_header": text(report.cpp_header()),
        "library": text(report.library()),
        "version": report.version.to_string(),
        "problem": report.problem,
        "directives": [],
        "tried": tried.collect::<Value>(),
    })
}
