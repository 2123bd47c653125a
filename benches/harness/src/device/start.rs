//! From the start of a process to its first correct result.

use super::{FROM_SOURCE, compile, on_machine};
use crate::files::{bundled, empty};
use crate::{Bench, process::Measure, race::Race, results::Target};
use anyhow::Result;

const EXAMPLE: &str = "Fresh machine: main example to its first result";
const AMONG: &str = "Later run: first result of one kernel, with darktable embedded too";
const ALONE: &str = "only that kernel embedded";

pub fn run(bench: &mut Bench) -> Result<()> {
    let (sources, pack) = (
        bundled("pipeline-kernels"),
        bench.work.join("pipeline.clpack"),
    );
    compile(&sources, &pack)?.text()?;
    let (fresh, warm) = (&bench.work.join("fresh"), &bench.work.join("warm"));

    let mut race = Race::default();
    for (name, how, path) in [(EXAMPLE, "pack", &pack), (FROM_SOURCE, "source", &sources)] {
        race.arm(name, move || {
            let mut command = on_machine(bundled("pipeline"), empty(fresh)?);
            command.arg(how).arg(path).seconds_to_output()
        });
    }
    // With warm caches the load is at its shortest, and any cost of the other programs shows most.
    for (name, probe) in [(AMONG, "first-among"), (ALONE, "first-alone")] {
        let mut command = on_machine(bundled(probe), warm);
        command.text()?;
        race.arm(name, move || command.seconds_to_output());
    }
    let samples = race.run(4)?;

    let rows = [
        (EXAMPLE, FROM_SOURCE, Target::faster(2.0)),
        (AMONG, ALONE, Target::at_most(1.05)),
    ];
    for (ours, baseline, target) in rows {
        bench
            .results
            .add(samples.named(ours)?, samples.named(baseline)?, target);
    }
    Ok(())
}
