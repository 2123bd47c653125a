//! `clforge check`, and the arguments that name sources.

use super::output::{CommandResult, tell};
use crate::interface::{Program, Version};
use crate::sources::{Settings, Sources};
use crate::toolchain::BodyCheck;
use crate::{error::Result, front::source_errors, sys::Env};
use serde_json::{Value, json};
use std::path::PathBuf;

/// Show the kernels and types of OpenCL C sources, and report their mistakes
///
/// Declarations are always checked. Function bodies are checked if clang is installed.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clforge check kernels
  clforge check blur.cl -I include -D RADIUS=3 --json")]
pub(super) struct Args {
    #[command(flatten)]
    sources: SourceArgs,
}

/// Which programs there are, and how they are read.
#[derive(clap::Args)]
pub(super) struct SourceArgs {
    /// Files, or folders to search for `.cl` files that define kernels
    #[arg(required = true, value_name = "PATH")]
    pub(super) paths: Vec<PathBuf>,
    /// A folder for `#include` to look in
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Define a macro, as 1 if it has no value
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Declare a macro whose value is given at load time
    #[arg(long, value_name = "NAME=SAMPLE")]
    runtime_define: Vec<String>,
    /// The version of OpenCL C [default: 1.2]
    #[arg(long, value_name = "X.Y", value_parser = super::values::version)]
    std: Option<Version>,
    /// An OpenCL build option, such as -cl-fast-relaxed-math
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    option: Vec<String>,
}

impl SourceArgs {
    pub(super) fn settings(&self) -> Settings {
        let mut settings = Settings {
            include_dirs: self.include.clone(),
            defines: Vec::new(),
            language: self.std,
            options: self.option.clone(),
        };
        for (defines, at_run_time) in [(&self.define, false), (&self.runtime_define, true)] {
            for define in defines {
                let (name, value) = define.split_once('=').unwrap_or((define, "1"));
                settings.define(name, value.to_owned(), at_run_time);
            }
        }
        settings
    }
}

pub(super) fn run(args: Args) -> Result<CommandResult> {
    let env = Env::current();
    let sources = Sources::at(&args.sources.paths, args.sources.settings());
    // Only clang needs the programs' text.
    let policy = BodyCheck::new(false, &env);
    let translated = sources.translate(policy.needs_text(&env)?, &mut Vec::new())?;
    translated.warnings.iter().for_each(|warning| tell(warning));
    let pack = translated.pack;
    let checked = policy.run(&pack, None, &env)?;
    // Finding mistakes is what this command is for, so they fail it under either policy.
    let errors = checked.errors;
    match errors {
        0 => checked.findings.iter().for_each(|text| tell(text)),
        _ => tell(&format!(
            "error: {}",
            source_errors(errors, &checked.findings)
        )),
    }
    let programs: Vec<_> = pack.interfaces().map(program_json).collect();
    Ok(CommandResult {
        ok: errors == 0,
        text: pack.interfaces().map(program_text).collect(),
        json: json!({ "ok": errors == 0, "bodies_checked": checked.is_complete, "programs": programs }),
    })
}

pub(super) fn program_json(program: &Program) -> Value {
    let kernels = program.kernels.iter().map(|kernel| {
        let args = kernel.args.iter();
        let args = args.map(|arg| json!({ "name": arg.name, "type": arg.spelling }));
        json!({
            "name": kernel.name,
            "args": Value::from_iter(args),
            "work_group_size": kernel.work_group_size,
            "condition": kernel.condition,
        })
    });
    let structs = program.records.iter().map(|record| {
        let fields = record.fields.iter();
        let fields = fields.map(|field| json!({ "name": field.name, "offset": field.offset }));
        json!({
            "name": record.name,
            "union": record.is_union,
            "size": record.size,
            "align": record.align,
            "fields": Value::from_iter(fields),
        })
    });
    let mut value = json!({
        "name": program.name,
        "file": program.file,
        "language": program.language.to_string(),
    });
    // `json!` would copy these large values.
    value["kernels"] = Value::from_iter(kernels);
    value["structs"] = Value::from_iter(structs);
    value
}

pub(super) fn program_text(program: &Program) -> String {
    let bold = anstyle::Style::new().bold();
    let (name, file) = (program.name.escape_debug(), program.file.escape_debug());
    let mut text = format!("{bold}{name}{bold:#} ({file})\n");
    for kernel in &program.kernels {
        let args: Vec<_> = kernel.args.iter().map(ToString::to_string).collect();
        text += &format!("  kernel {}({})", kernel.name, args.join(", "));
        if let Some(condition) = &kernel.condition {
            text += &format!(", only under `{condition}`");
        }
        text.push('\n');
    }
    for record in &program.records {
        let kind = if record.is_union { "union" } else { "struct" };
        let (name, size, align) = (&record.name, record.size, record.align);
        text += &format!("  {kind} {name}: {size} bytes, aligned to {align}\n");
    }
    text
}
