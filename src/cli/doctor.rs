//! `clforge doctor`.

use super::output::CommandResult;
use super::values::{seconds, version};
use crate::health::{DeviceType, Problem, Report};
use crate::sys::{Env, InstallHint};
use crate::toolchain::{InstalledTool, installed_tools};
use crate::{Finder, artifacts, error::Result, interface::Version, isolate};
use serde_json::{Value, json};
use std::{fmt, time::Duration};

const EXAMPLES: &str = "\
Examples:
  clforge doctor
  clforge doctor --min-version 3.0
  clforge doctor --json > opencl.json    to attach to a bug report";

/// Say whether this machine is ready for OpenCL, and if not, what to do
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The OpenCL version that the default device must have
    #[arg(long, value_name = "VERSION", default_value_t, value_parser = version)]
    min_version: Version,
    /// Take a driver as hung when one step lasts this many seconds
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,
}

pub(super) fn run(args: Args) -> Result<CommandResult> {
    let env = Env::current();
    let mut report = isolate::examine(&env, args.min_version, args.timeout)?;

    // A program needs neither of these to run, so what is wrong with them is only a warning.
    let mut warn = |error: crate::Error| {
        let remedy = error.remedy().unwrap_or("correct that setting");
        // A wrong `CLFORGE_TIMEOUT` spoils the search for every tool.
        if report
            .problems
            .iter()
            .all(|it| it.message != error.message())
        {
            report
                .problems
                .push(Problem::warning(error.message(), remedy));
        }
    };
    let linking = Finder::new().search(&env).map_err(&mut warn).ok();
    let compilers = installed_tools(&env, &mut warn);

    let mut json = json!({ "ok": report.ok() });
    if let (Some(all), Value::Object(more)) = (json.as_object_mut(), json!(report)) {
        all.extend(more);
    }
    let counts = DeviceType::ALL.map(|kind| (kind.name().to_lowercase(), report.count(kind)));
    json["device_counts"] = counts.into_iter().collect();
    json["compilers"] = compilers.iter().map(compiler_json).collect();
    json["linking"] = json!(linking.as_ref().map(|found| json!({
        "header": found.header().map(|path| path.display().to_string()),
        "library": found.library().map(|path| path.display().to_string()),
    })));

    let summary = linking.map(|found| found.summary()).unwrap_or_default();
    let mut tools: Vec<_> = compilers.iter().map(compiler_text).collect();
    if tools.is_empty() {
        tools.push(format!(
            "none; for SPIR-V or SPIR, {}",
            InstallHint::CLANG.remedy()
        ));
    }
    let lacking = artifacts::vendors_without_tools(&env);
    if !lacking.is_empty() {
        tools.push(format!(
            "none for all the GPUs of {}; `clforge fetch-tools DIR` fetches those",
            lacking.join(" or ")
        ));
    }
    json["gpu_vendors_without_tools"] = json!(lacking);
    let more = [
        ("Linking", summary.lines().map(str::to_owned).collect()),
        ("Offline compilers", tools),
    ];
    let text = format!("{:#}", Text(&report, &more));
    Ok(CommandResult {
        ok: report.ok(),
        text,
        json,
    })
}

struct Text<'a>(&'a Report, &'a [(&'a str, Vec<String>)]);

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.write(f, self.1)
    }
}

fn compiler_json(tool: &InstalledTool) -> Value {
    let path = tool.path.display().to_string();
    json!({ "name": tool.name, "path": path, "version": tool.version, "makes": tool.makes })
}

fn compiler_text(tool: &InstalledTool) -> String {
    let mut text = format!("{:12}{}", tool.name, tool.path.display());
    if !tool.version.is_empty() {
        text += &format!(" ({})", tool.version);
    }
    if !tool.makes.is_empty() {
        text += &format!(": makes {}", tool.makes.join(" and "));
    }
    text
}
