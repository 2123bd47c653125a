//! The `clforge` command: arguments, child processes and printing.

mod cache;
mod check;
mod compile;
mod doctor;
mod find;
mod init;
mod inspect;
mod output;
mod verify;
mod worker;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

/// OpenCL as an ordinary part of `cargo build`
#[derive(Parser)]
#[command(name = "clforge", version)]
struct Cli {
    /// Print the result as one JSON document
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

/// Declares the commands. Each module has `Args` and `run(Args) -> Result<Outcome>`.
macro_rules! commands {
    ($($(#[$attribute:meta])* $variant:ident => $module:ident,)*) => {
        #[derive(Subcommand)]
        enum Command {
            $($(#[$attribute])* $variant($module::Args),)*
        }

        impl Command {
            fn run(self) -> crate::Result<output::Outcome> {
                match self {
                    $(Self::$variant(args) => $module::run(args),)*
                }
            }
        }
    };
}

commands! {
    Find => find,
    Check => check,
    Compile => compile,
    Inspect => inspect,
    Verify => verify,
    Doctor => doctor,
    Init => init,
    Cache => cache,
    #[command(hide = true)]
    Worker => worker,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    output::finish(cli.command.run(), cli.json)
}
