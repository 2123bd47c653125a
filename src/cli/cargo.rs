//! The options that choose a crate's builds, for the commands that are given no path.

use super::output::{CommandResult, tell, warn};
use crate::build::{Description, workspace::Selection, workspace::Workspace};
use crate::{error::Result, sys::Env};
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(next_help_heading = "In a crate, with no path")]
pub(super) struct CargoArgs {
    /// The package whose build.rs has the programs and settings
    #[arg(short, long, value_name = "SPEC")]
    package: Vec<String>,
    /// All the packages of the workspace
    #[arg(long)]
    workspace: bool,
    /// Only the build that `compile` gives this name
    #[arg(long, value_name = "NAME")]
    build: Option<String>,
    /// The features to turn on, separated by spaces or commas
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Turn on all features
    #[arg(long)]
    all_features: bool,
    /// Leave the feature `default` off
    #[arg(long)]
    no_default_features: bool,
    /// Run build.rs as for this target
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
    /// Run build.rs as for the release profile
    #[arg(long)]
    release: bool,
    /// The crate's Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    locked: bool,
    /// Keep Cargo off the network
    #[arg(long)]
    offline: bool,
}

impl CargoArgs {
    pub(super) fn load(&self, env: &Env) -> Result<Workspace> {
        let mut arguments =
            Vec::from_iter(self.features.iter().map(|it| format!("--features={it}")));
        arguments.extend(self.target.iter().map(|it| format!("--target={it}")));
        for (is_set, flag) in [
            (self.all_features, "--all-features"),
            (self.no_default_features, "--no-default-features"),
            (self.release, "--release"),
            (self.locked, "--locked"),
            (self.offline, "--offline"),
        ] {
            arguments.extend(is_set.then(|| flag.to_owned()));
        }
        let selection = Selection {
            manifest_path: self.manifest_path.clone(),
            packages: self.package.clone(),
            workspace: self.workspace,
            arguments,
            build: self.build.clone(),
        };
        let workspace = selection.load(env, &tell)?;
        warn(&workspace.warnings);
        Ok(workspace)
    }

    /// Runs a command for each build, even after one has failed, and joins the results.
    pub(super) fn each(
        &self,
        env: &Env,
        run: &dyn Fn(&Description) -> Result<CommandResult>,
    ) -> Result<CommandResult> {
        let builds = self.load(env)?.builds;
        if let [only] = &builds[..] {
            return run(only);
        }
        let results = builds.iter().map(|build| {
            let result =
                run(build).map_err(|error| error.context(&format!("in {}", build.label())));
            let mut result = result.unwrap_or_else(CommandResult::of_error);
            if !result.text.is_empty() {
                result.text = format!("== {}\n{}\n", build.label(), result.text.trim_end());
            }
            result
        });
        Ok(results
            .reduce(CommandResult::join)
            .expect("there is a build"))
    }
}
