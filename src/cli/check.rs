//! `clforge check`, and the arguments that name sources.

use super::gpu_report;
use super::output::{CommandResult, tell, warn};
use crate::artifacts::{Emit, check_gpus};
use crate::interface::{Program, Version};
use crate::sources::{Given, Settings, Sources};
use crate::toolchain::BodyCheck;
use crate::{error::Result, front::source_errors, sys::Env};
use crate::{pack::Pack, sys::text::quoted};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

/// Show the kernels and types of OpenCL C sources, and report their mistakes
///
/// Declarations are always checked. Function bodies are checked if clang is installed. With
/// GPUs named, their vendors' compilers build each program instead, and need no GPU.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clforge check                 the programs of this crate's build.rs
  clforge check kernels
  clforge check blur.cl -I include -D RADIUS=3 --json
  clforge check kernels --nvidia-gpu all --amd-gpu all --intel-gpu all")]
pub(super) struct Args {
    #[command(flatten)]
    gpus: super::values::Gpus,
    /// The width of the device's pointers and `size_t`: 32 or 64 [default: 64]
    #[arg(long, value_name = "BITS", requires = "paths", value_parser = super::values::bits)]
    address_bits: Option<u32>,
    #[command(flatten)]
    sources: SourceArgs,
}

/// Which programs there are, and how they are read.
#[derive(clap::Args)]
pub(super) struct SourceArgs {
    /// Files, or folders to search for `.cl` files that define kernels [default: as the crate's build.rs says]
    #[arg(value_name = "PATH", conflicts_with = "CargoArgs")]
    pub(super) paths: Vec<PathBuf>,
    #[command(flatten)]
    settings: SettingArgs,
    #[command(flatten)]
    pub(super) cargo: super::cargo::CargoArgs,
}

#[derive(clap::Args)]
#[group(requires = "paths")]
struct SettingArgs {
    /// A folder for `#include` to look in
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Define a macro, as 1 if it has no value
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Declare a macro whose value is given at load time
    #[arg(long, value_name = "NAME=SAMPLE")]
    runtime_define: Vec<String>,
    /// Declare a macro that a load may leave undefined; with no sample, so do offline artifacts
    #[arg(long, value_name = "NAME[=SAMPLE]")]
    optional_define: Vec<String>,
    /// Declare a line that a load can replace with code
    #[arg(long, value_name = "PLACE[=SAMPLE]")]
    splice: Vec<String>,
    /// Let a type that kernels take a pointer to differ from load to load
    #[arg(long, value_name = "TYPE")]
    opaque: Vec<String>,
    /// The version of OpenCL C [default: 1.2]
    #[arg(long, value_name = "X.Y", value_parser = super::values::version)]
    std: Option<Version>,
    /// An OpenCL build option, such as -cl-fast-relaxed-math
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    option: Vec<String>,
}

impl SourceArgs {
    pub(super) fn settings(&self, address_bits: Option<u32>) -> Settings {
        Settings {
            address_bits,
            ..self.settings.parse()
        }
    }
}

impl SettingArgs {
    fn parse(&self) -> Settings {
        let mut settings = Settings {
            include_dirs: self.include.clone(),
            language: self.std,
            options: self.option.clone(),
            opaque: self.opaque.clone(),
            ..Settings::default()
        };
        for (defines, given) in [
            (&self.define, Given::AtBuildTime),
            (&self.runtime_define, Given::AtRunTime),
            (&self.optional_define, Given::Optionally),
        ] {
            for define in defines {
                match define.split_once('=') {
                    Some((name, value)) => settings.define(name, value, given),
                    None if given == Given::Optionally => {
                        settings.define(define, false, Given::AsFlag)
                    }
                    None => settings.define(define, 1, given),
                }
            }
        }
        for splice in &self.splice {
            let (place, sample) = splice.split_once('=').unwrap_or((splice, ""));
            settings.places.push((place.to_owned(), sample.to_owned()));
        }
        settings
    }
}

pub(super) fn run(args: Args) -> Result<CommandResult> {
    let env = Env::current();
    let (sources, gpus) = (&args.sources, &args.gpus.0);
    if !sources.paths.is_empty() {
        return check(
            &Sources::at(&sources.paths, sources.settings(args.address_bits)),
            gpus,
            None,
            &env,
        );
    }
    sources.cargo.each(&env, &|build| {
        let mut result =
            build.in_working_dir(|| check(&build.sources, gpus, Some(&build.cache_dir), &env))?;
        warn(&build.warnings);
        for program in result.json["programs"].as_array_mut().into_iter().flatten() {
            program["package"] = build.package.clone().into();
            program["build"] = build.name.clone().into();
        }
        // The script can fail over more than the kernels, as over a missing tool.
        Ok(match (result.ok, build.embedded()) {
            (true, Err(error)) => result.join(CommandResult::of_error(error)),
            _ => result,
        })
    })
}

fn check(
    sources: &Sources,
    gpus: &[Emit],
    cache_dir: Option<&Path>,
    env: &Env,
) -> Result<CommandResult> {
    // Only compilers need the programs' text.
    let policy = BodyCheck::new(false, env);
    let needs_text = !gpus.is_empty() || policy.needs_text(env)?;
    let translated = sources.translate(needs_text, &mut Vec::new())?;
    translated.warnings.iter().for_each(|warning| tell(warning));
    let pack = translated.pack;
    if !gpus.is_empty() {
        return on_gpus(&pack, gpus, env);
    }
    let checked = policy.run(&pack, cache_dir, env)?;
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

fn on_gpus(pack: &Pack, gpus: &[Emit], env: &Env) -> Result<CommandResult> {
    let reports = check_gpus(pack, gpus, env)?;
    gpu_report::messages(pack, &reports)
        .iter()
        .for_each(|text| tell(text));
    let mut failing = Vec::new();
    for (index, program) in pack.interfaces().enumerate() {
        if reports.iter().any(|it| it.programs[index].is_err()) {
            failing.push(&program.name);
        }
    }
    let ok = failing.is_empty();
    if !ok {
        tell(&format!("error: not every GPU builds {}", quoted(&failing)));
    }
    let programs: Vec<_> = pack.interfaces().map(program_json).collect();
    let gpus: Vec<_> = reports
        .iter()
        .map(|it| gpu_report::json(pack, it))
        .collect();
    Ok(CommandResult {
        ok,
        text: gpu_report::tables(pack, &reports),
        json: json!({ "ok": ok, "bodies_checked": true, "programs": programs, "gpus": gpus }),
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
