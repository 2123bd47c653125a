//! Parsers for the values that several commands take.

use crate::{artifacts::Emit, interface::Version, toolchain::GPU_COMPILERS};
use std::time::Duration;

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds above 0")
}

pub(super) fn version(text: &str) -> Result<Version, &'static str> {
    Version::find(text).ok_or("expected a version such as 1.2 or CL2.0")
}

/// What the options of the registered GPU compilers ask for.
pub(super) struct Gpus(pub(super) Vec<Emit>);

impl clap::Args for Gpus {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(GPU_COMPILERS.iter().map(|compiler| {
            let arg = clap::Arg::new(compiler.option).long(compiler.option);
            let arg = arg.action(clap::ArgAction::Append);
            let help = format!(
                "Compile for {} GPUs: {}, or all",
                compiler.vendor, compiler.names
            );
            arg.value_name("GPU").help(help)
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Gpus {
    fn from_arg_matches(matches: &clap::ArgMatches) -> Result<Self, clap::Error> {
        let emits = GPU_COMPILERS.iter().flat_map(|compiler| {
            let gpus = matches.get_many::<String>(compiler.option).into_iter();
            gpus.flatten().map(|gpu| Emit::gpu(compiler.option, gpu))
        });
        Ok(Self(emits.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &clap::ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|gpus| *self = gpus)
    }
}

pub(super) fn bits(text: &str) -> Result<u32, &'static str> {
    let bits = text.parse().ok().filter(|bits| matches!(bits, 32 | 64));
    bits.ok_or("expected 32 or 64")
}
