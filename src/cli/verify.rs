//! `clforge verify`.

use super::output::{CommandResult, tell, warn};
#[cfg(unix)]
use crate::isolate::oclgrind::{self, Finding, Verdict};
use crate::sys::text::{count, line};
use crate::verify::{DeviceReport, ProgramReport, Report, Status};
use crate::{error::Result, isolate::Verification, runtime::Programs, sys::Env};
use serde_json::{Value, json};
use std::io::{self, IsTerminal};
use std::{ffi::OsString, path::Path, path::PathBuf, time::Duration};

const EXAMPLES: &str = "\
Examples:
  clforge verify                                 what this crate embeds
  clforge verify kernels.clpack                  on every device
  clforge verify kernels.clpack --device nvidia:0 --json
  clforge verify kernels.clpack -D TILE=32       with a run-time define
  clforge verify --oclgrind -- cargo test        find bad accesses and races";

/// Load a pack on real devices and check it, or run a command under Oclgrind
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The pack to check [default: those that the crate embeds]
    #[arg(conflicts_with_all = ["oclgrind", "CargoArgs"])]
    pack: Option<PathBuf>,
    /// Check only the devices that match: `[platform:]device`, each an index or part of a name
    #[arg(long = "device", value_name = "SEL", conflicts_with = "oclgrind")]
    devices: Vec<String>,
    /// Give a run-time define this value instead of its sample
    #[arg(short = 'D', value_name = "NAME=VALUE", value_parser = define, conflicts_with = "oclgrind")]
    defines: Vec<(String, String)>,
    /// Fail also if a check could not be made
    #[arg(long, conflicts_with = "oclgrind")]
    strict: bool,
    /// Take a driver as hung when one step lasts this many seconds
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = super::values::seconds, conflicts_with = "oclgrind")]
    timeout: Duration,
    /// Run COMMAND with Oclgrind as its only device, and fail on what that finds
    #[arg(long, requires = "command", conflicts_with = "CargoArgs")]
    oclgrind: bool,
    /// The command for `--oclgrind`
    #[arg(last = true, requires = "oclgrind", conflicts_with = "pack")]
    command: Vec<OsString>,
    #[command(flatten)]
    cargo: super::cargo::CargoArgs,
}

fn define(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub(super) fn run(args: Args) -> Result<CommandResult> {
    let of_pack = |path: &Path| check(path, &args).map(|report| describe(&report, args.strict));
    let outcome = match &args.pack {
        Some(path) => of_pack(path),
        None if !args.oclgrind => args.cargo.each(&Env::current(), &|build| {
            warn(&build.warnings);
            let path = build.embedded()?;
            if !Programs::open(path)?.names()?.is_empty() {
                return of_pack(path);
            }
            let text = "there are only headers, and so nothing to load".to_owned();
            Ok(CommandResult {
                ok: true,
                text,
                json: json!({ "ok": true, "devices": [] }),
            })
        }),
        #[cfg(unix)]
        None => oclgrind::run(&args.command, &Env::current()).map(describe_oclgrind),
        #[cfg(not(unix))]
        None => Err(crate::Error::config("`--oclgrind` needs Linux or macOS")
            .help("on Windows, run it under WSL")),
    };
    // Scripts can count on the keys of the document, even when there was nothing to check.
    outcome.or_else(|error| {
        let mut failure = CommandResult::of_error(error);
        failure.json["devices"] = json!([]);
        Ok(failure)
    })
}

fn check(path: &Path, args: &Args) -> Result<Report> {
    let verification = Verification {
        selectors: &args.devices,
        defines: &args.defines,
        timeout: args.timeout,
        progress: &|programs, device| {
            if io::stderr().is_terminal() {
                let programs = count(programs, "program");
                tell(&format!("checking {programs} on {}", line(device)));
            }
        },
    };
    verification.run(&Programs::open(path)?, &Env::current())
}

fn describe(report: &Report, strict: bool) -> CommandResult {
    let unchecked = report.count(Status::Unchecked);
    let ok = report.ok() && !(strict && unchecked > 0);
    let mut text = format!("{report:#}");
    if report.ok() && !ok {
        text += "\nbut that fails under `--strict`, which needs every check to be made";
    }
    let json = json!({
        "ok": ok,
        "passed": report.count(Status::Passed),
        "failed": report.count(Status::Failed),
        "unchecked": unchecked,
        "devices": report.devices.iter().map(device_json).collect::<Value>(),
    });
    CommandResult { ok, text, json }
}

fn device_json(device: &DeviceReport) -> Value {
    json!({
        "name": device.name,
        "platform": device.platform,
        "ok": device.ok(),
        "error": device.error,
        "programs": device.programs.iter().map(program_json).collect::<Value>(),
    })
}

fn program_json(program: &ProgramReport) -> Value {
    json!({
        "name": program.name,
        "ok": program.ok(),
        "loaded_from": program.loaded.map(|(kind, _)| kind.name()),
        "load_ms": program.loaded.map(|(_, time)| time.as_nanos() as f64 / 1e6),
        "checks": program.checks,
        "passed_over": program.passed_over,
    })
}

#[cfg(unix)]
fn describe_oclgrind(verdict: Verdict) -> CommandResult {
    let (findings, failure) = (verdict.findings, verdict.failure);
    let mut text = String::new();
    for (finding, times) in &findings {
        let Finding { what, places, .. } = finding;
        let kernel = (finding.kernel.as_ref()).map(|name| format!(" in kernel `{name}`"));
        let (kernel, times) = (kernel.unwrap_or_default(), count(*times, "time"));
        text += &format!("{}, {times}\n", line(&format!("FAILED: {what}{kernel}")));
        text.extend(
            places
                .iter()
                .map(|place| format!("  --> {}\n", line(place))),
        );
    }
    text += &match &failure {
        Some(failure) => format!("NOT verified: {failure}"),
        None => "verified: the command passed, and Oclgrind found nothing".to_owned(),
    };
    let findings = findings.iter().map(|(finding, times)| {
        let mut finding = json!(finding);
        finding["times"] = json!(times);
        finding
    });
    let ok = failure.is_none();
    let json = json!({
        "ok": ok, "error": failure, "status": verdict.status.code(), "devices": [],
        "findings": findings.collect::<Vec<_>>(),
    });
    CommandResult { ok, text, json }
}
