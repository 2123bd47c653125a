//! Times clforge beside its alternatives. `docs/performance.md` has the method.

mod chart;
mod device;
mod files;
mod generate;
mod host;
mod process;
mod race;
mod results;
mod table;

use anyhow::{Context, Result, ensure};
use clap::{Parser, builder::PossibleValuesParser};
use results::Results;
use std::{fs, path::PathBuf, time::Instant};

type Group = (&'static str, fn(&mut Bench) -> Result<()>);

/// Time clforge beside its alternatives
#[derive(Parser)]
enum Arguments {
    /// Measure on the device that CLFORGE_DEVICE names
    Device {
        /// The groups to run [default: all]
        #[arg(value_parser = names(device::GROUPS))]
        groups: Vec<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Measure builds, which needs the repository and its tools
    Host {
        /// The groups to run [default: all]
        #[arg(value_parser = names(host::GROUPS))]
        groups: Vec<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Print the names of the groups, each after `device` or `host`
    List,
    /// Print the results in these files as Markdown tables
    Report {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Also draw them as SVG
        #[arg(long, value_name = "FILE")]
        chart: Option<PathBuf>,
    },
}

#[derive(clap::Args)]
struct Options {
    /// The file that results are added to
    #[arg(long, value_name = "FILE", default_value = "results.tsv")]
    tsv: PathBuf,
    /// The seed of the generated programs
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// What a group works with.
struct Bench {
    /// An empty folder.
    work: PathBuf,
    seed: u64,
    results: Results,
}

fn names(groups: &[Group]) -> PossibleValuesParser {
    groups
        .iter()
        .map(|(name, _)| *name)
        .collect::<Vec<_>>()
        .into()
}

fn main() -> Result<()> {
    match Arguments::parse() {
        Arguments::Device { groups, options } => run(
            device::GROUPS,
            &groups,
            &options,
            &device::Device::chosen()?.label(),
        ),
        Arguments::Host { groups, options } => {
            run(host::GROUPS, &groups, &options, &host::processor()?)
        }
        Arguments::List => {
            for (place, groups) in [("device", device::GROUPS), ("host", host::GROUPS)] {
                groups
                    .iter()
                    .for_each(|(name, _)| println!("{place} {name}"));
            }
            Ok(())
        }
        Arguments::Report { files, chart } => {
            let rows = results::read(&files)?;
            print!("{}", table::markdown(&rows));
            chart.map_or(Ok(()), |path| {
                fs::write(path, chart::svg(&rows)).context("cannot write the chart")
            })
        }
    }
}

/// Runs the wanted groups. One that fails does not keep the others from running.
fn run(groups: &[Group], wanted: &[String], options: &Options, machine: &str) -> Result<()> {
    let mut failed = Vec::new();
    for &(name, group) in groups {
        if !wanted.is_empty() && !wanted.iter().any(|word| word == name) {
            continue;
        }
        eprintln!("\n==> {name} on {machine}");
        let (start, work) = (Instant::now(), tempfile::tempdir()?);
        let mut bench = Bench {
            work: work.path().to_owned(),
            seed: options.seed,
            results: Results::new(name, machine),
        };
        if let Err(error) = group(&mut bench) {
            eprintln!("error: {error:#}");
            failed.push(name);
        }
        bench.results.append_to(&options.tsv)?;
        eprintln!(
            "{}took {:.0?}",
            table::markdown(&bench.results.rows),
            start.elapsed()
        );
    }
    ensure!(
        failed.is_empty(),
        "these groups failed: {}",
        failed.join(", ")
    );
    Ok(())
}
