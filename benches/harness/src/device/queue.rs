//! What `Queue` and `Buffer` add to a transfer, and sharing a program to a launch.

use super::{Device, Driver, on_machine};
use crate::{Bench, files::bundled, process::Measure, race::Race, results::Target};
use anyhow::Result;

pub fn run(bench: &mut Bench) -> Result<()> {
    let is_null = Device::chosen()?.driver() == Driver::Null;
    let how = if is_null { "unchecked" } else { "checked" };
    let mut race = Race::default();
    race.arm_with_figures(|| on_machine(bundled("queue"), &bench.work).arg(how).figures());
    let samples = race.run(1)?;

    let mut add = |what: &str, job: &str| -> Result<()> {
        let of = |way: &str| samples.spread(&format!("{way} {job}"));
        let target = Target::Cost((!is_null).then_some(1.03));
        (bench.results).add((what, of("clforge")?), ("bare calls", of("bare")?), target);
        Ok(())
    };
    for (size, bytes) in [("64 bytes", 64), ("64 MiB", 64 << 20)] {
        for (owner, job) in [
            ("Buffer", "write"),
            ("Buffer", "read_into"),
            ("Queue", "upload"),
        ] {
            add(
                &format!("`{owner}::{job}` of {size}"),
                &format!("{job} {bytes}"),
            )?;
        }
    }
    add("A launch while 8 threads share a program", "threads")
}
