//! Finding OpenCL, beside CMake.

use crate::files::{self, bundled};
use crate::{Bench, process::Measure, race::Race, results::Target};
use anyhow::Result;
use std::process::Command;

const OURS: &str = "`clforge find`";
const CMAKE: &str = "what `find_package` adds to a first configure";

pub fn run(bench: &mut Bench) -> Result<()> {
    let configure = |extra: &str| {
        let project = files::empty(&bench.work)?;
        let text = format!("cmake_minimum_required(VERSION 3.10)\nproject(p C)\n{extra}\n");
        files::write(&project.join("CMakeLists.txt"), text)?;
        Command::new("cmake")
            .args(["-B", "build"])
            .current_dir(project)
            .seconds()
    };
    let mut race = Race::default();
    race.arm(OURS, || {
        Command::new(bundled("clforge")).arg("find").seconds()
    });
    race.arm(CMAKE, || {
        Ok(configure("find_package(OpenCL REQUIRED)")? - configure("")?)
    });
    let samples = race.run(5)?;
    (bench.results).add(
        samples.named(OURS)?,
        samples.named(CMAKE)?,
        Target::faster(10.0),
    );
    Ok(())
}
