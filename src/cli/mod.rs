//! The `clforge` command: arguments and printing.

mod cache;
mod cargo;
mod check;
mod compile;
mod doctor;
mod editor;
mod fetch_tools;
mod find;
mod gpu_report;
mod init;
mod inspect;
mod output;
mod values;
mod verify;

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

#[derive(Subcommand)]
enum Command {
    Find(find::Args),
    Check(check::Args),
    Compile(compile::Args),
    Inspect(inspect::Args),
    Verify(verify::Args),
    Editor(editor::Args),
    Doctor(doctor::Args),
    Init(init::Args),
    Cache(cache::Args),
    FetchTools(fetch_tools::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    // Windows's shells leave `*.cl` to the program.
    let cli = Cli::parse_from(wild::args_os());
    let result = match cli.command {
        Command::Find(args) => find::run(args),
        Command::Check(args) => check::run(args),
        Command::Compile(args) => compile::run(args),
        Command::Inspect(args) => inspect::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Editor(args) => editor::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Init(args) => init::run(args),
        Command::Cache(args) => cache::run(args),
        Command::FetchTools(args) => fetch_tools::run(args),
    };
    output::finish(result, cli.json)
}
