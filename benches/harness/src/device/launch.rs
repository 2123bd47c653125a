//! What one launch costs the host.

use super::{Device, Driver, on_machine};
use crate::results::{Target, Unit};
use crate::{Bench, files::bundled, process::Measure, race::Race};
use anyhow::Result;

const EXECUTE: &str = "`ExecuteKernel`";

pub fn run(bench: &mut Bench) -> Result<()> {
    let mut race = Race::default();
    race.arm_with_figures(|| on_machine(bundled("launch"), &bench.work).figures());
    let samples = race.run(1)?;

    let is_null = Device::chosen()?.driver() == Driver::Null;
    for count in [4, 20] {
        let of = |way: &str, figure: &str| samples.spread(&format!("{way} {count}{figure}"));
        let what = format!("A launch with {count} arguments");
        let (ours, results) = ((&*what, of("clforge", "")?), &mut bench.results);
        let bare = ("bare calls", of("bare", "")?);
        results.add(ours, bare, Target::Cost((!is_null).then_some(1.03)));
        let execute = (EXECUTE, of("ExecuteKernel", "")?);
        results.add(ours, execute, Target::Faster(is_null.then_some(2.0)));

        let what = format!("Allocations in a launch with {count} arguments");
        let ours = (&*what, of("clforge", " allocations")?);
        let execute = (EXECUTE, of("ExecuteKernel", " allocations")?);
        results.add_in(Unit::Count, ours, execute, Target::at_most(0.0));
    }
    Ok(())
}
