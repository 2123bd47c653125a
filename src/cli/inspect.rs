//! `clforge inspect`.

use super::check::{program_json, program_text};
use super::output::{CommandResult, tell};
use crate::pack::{Artifact, Assumption, Fit, Pack, Target, extract, files};
use crate::{error::Result, sys::Env};
use serde_json::{Value, json};
use std::path::PathBuf;

/// Show the programs and artifacts of a pack, extract them, or check that it is not stale
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  clforge inspect kernels.clpack
  clforge inspect kernels.clpack --extract out
  clforge inspect prebuilt/gpus.clpack --against        is it fresh for this crate?
  clforge inspect old.clpack --against new.clpack")]
#[command(mut_group("CargoArgs", |group| group.requires("against")))]
pub(super) struct Args {
    /// The pack
    pack: PathBuf,
    /// Write each artifact there, uncompressed, as NAME.cl, NAME.spv, NAME.bc or NAME.bin
    #[arg(long, value_name = "DIR")]
    extract: Option<PathBuf>,
    /// Let `--extract` replace files that it did not write, or that were edited since
    #[arg(long, requires = "extract")]
    force: bool,
    /// Fail unless the pack has the same programs, with the same code, as this one or else the crate
    #[arg(long, value_name = "PACK")]
    against: Option<Option<PathBuf>>,
    #[command(flatten)]
    cargo: super::cargo::CargoArgs,
}

pub(super) fn run(args: Args) -> Result<CommandResult> {
    let pack = files::read(&args.pack)?;
    let mut outcome = describe(&pack);
    if let Some(current) = &args.against {
        let current = match current {
            Some(path) => files::read(path)?,
            None => {
                args.cargo
                    .load(&Env::current())?
                    .single()?
                    .inputs(false)?
                    .pack
            }
        };
        let differences = pack.differences(&current);
        outcome.ok = differences.is_empty();
        if outcome.ok {
            outcome.text += &format!("`{}` is fresh\n", args.pack.display());
        } else {
            tell(&format!("error: `{}` is stale", args.pack.display()));
            for (name, how) in &differences {
                tell(&format!("  = note: `{}` {how}", name.escape_debug()));
            }
            tell("  = help: make it again with `clforge compile`");
        }
        outcome.json["ok"] = outcome.ok.into();
        outcome.json["stale"] = differences.into_iter().map(|(name, _)| name).collect();
    }
    if let Some(folder) = &args.extract {
        let paths = extract::write(&pack, folder, args.force)?;
        outcome.json["extracted"] = paths.iter().map(|path| path.to_string_lossy()).collect();
    }
    Ok(outcome)
}

pub(super) fn describe(pack: &Pack) -> CommandResult {
    let mut text = String::new();
    let mut programs = Vec::new();
    for entry in &pack.programs {
        text += &program_text(&entry.interface);
        text.extend(entry.artifacts.iter().map(artifact_text));
        let mut program = program_json(&entry.interface);
        program["content"] = entry.content.to_string().into();
        program["artifacts"] = entry.artifacts.iter().map(artifact_json).collect();
        programs.push(program);
    }
    let mut json = json!({ "ok": true });
    json["programs"] = programs.into();
    CommandResult {
        ok: true,
        text,
        json,
    }
}

fn artifact_json(artifact: &Artifact) -> Value {
    json!({
        "kind": artifact.kind().name(),
        "bytes": artifact.len(),
        "stored_bytes": artifact.blob.len(),
        "gpu": artifact.fit().and_then(Fit::gpu),
        "for": audience(&artifact.target),
        "producer": artifact.producer,
        "assumes": assumptions(artifact),
        "parameters": artifact.parameters,
    "variables": Value::from_iter(artifact.settings.iter().map(|it| it.name.as_str())),
        "reveals_source": !artifact.hides_source,
    })
}

fn artifact_text(artifact: &Artifact) -> String {
    let mut facts = vec![format!("{} bytes", artifact.len())];
    if artifact.target != Target::Source {
        facts.push(format!("for {}", audience(&artifact.target)));
        facts.push(format!("by {}", artifact.producer));
    }
    facts.extend(assumptions(artifact).iter().map(|it| format!("if {it}")));
    facts.extend(
        artifact
            .settings
            .iter()
            .map(|it| format!("made under {}", it.name)),
    );
    // Drivers chose some of these words.
    let facts = facts.join(", ").replace(char::is_control, " ");
    format!("  {}: {facts}\n", artifact.kind())
}

fn audience(target: &Target) -> String {
    match target {
        Target::Source => "any device".to_owned(),
        Target::Spirv {
            version,
            address_bits,
        } => {
            format!("{address_bits}-bit devices that take SPIR-V {version}")
        }
        Target::Spir { llvm, address_bits } => {
            format!("{address_bits}-bit devices that read the bitcode of LLVM {llvm}")
        }
        Target::Binary { fit, .. } => fit.to_string(),
    }
}

/// One condition for each macro.
fn assumptions(artifact: &Artifact) -> Vec<String> {
    let macros = artifact.assumptions.chunk_by(|a, b| a.name == b.name);
    let condition = |choices: &[Assumption]| {
        let values = choices
            .iter()
            .map(|it| it.value.as_deref().unwrap_or("undefined"));
        format!(
            "{} is {}",
            choices[0].name,
            values.collect::<Vec<_>>().join(" or ")
        )
    };
    macros.map(condition).collect()
}
