//! Kernels' results and own running times, from each kind of artifact.

use super::{Device, Driver, compile, on_machine};
use crate::results::{Target, Unit};
use crate::{Bench, files::bundled, process::Measure, race::Race};
use anyhow::{Result, ensure};

/// The kernels that do enough work to be timed.
const TIMED: [&str; 3] = [
    "sharpen_hblur",
    "colorspaces_transform_lab_to_rgb_matrix",
    "gaussian_column_4c",
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let work = &bench.work;
    let (portable, optimised) = (bundled("portable.clpack"), bundled("optimised.clpack"));
    let (binaries, ptx) = (work.join("binaries.clpack"), work.join("ptx.clpack"));
    compile(&portable, &binaries)?
        .args(["--local-size", "8x1"])
        .text()?;
    let [offline, older] =
        ["all", "older"].map(|it| bundled(&format!("offline/{it}/kernels.clpack")));
    // Source comes first, since it writes the results that the others are compared with.
    let mut ways = vec![
        ("source", "source", &portable),
        ("a device binary", "binary", &binaries),
        ("SPIR-V", "spirv", &portable),
        ("SPIR", "spir", &portable),
    ];
    if optimised.exists() {
        ways.push(("`-O2` SPIR-V", "spirv", &optimised));
    }
    if Device::chosen()?.driver() == Driver::Nvidia {
        compile(&portable, &ptx)?
            .env("CLFORGE_PTXAS", "none")
            .text()?;
        ways.push(("PTX", "binary", &ptx));
        if offline.exists() {
            ways.push(("machine code made with no GPU", "binary", &offline));
            ways.push(("the PTX of an older GPU", "binary", &older));
        }
    }

    let mut race = Race::default();
    for (index, &(way, kind, pack)) in ways.iter().enumerate() {
        // With shared caches, a driver could run one kind's code in place of another's.
        let mut command = on_machine(bundled("kernels"), &work.join(format!("home-{index}")));
        command.arg(kind).arg(pack).arg(work);
        race.arm_with_figures(move || {
            let figures = command.figures()?.into_iter();
            Ok(figures
                .map(|(name, value)| (format!("{name} {way}"), value))
                .collect())
        });
    }
    let samples = race.run(3)?;

    let mut wrong = Vec::new();
    for &(way, kind, _) in &ways[1..] {
        let of = |name: &str, way: &str| samples.spread(&format!("{name} {way}"));
        let Ok(differing) = of("differing", way) else {
            eprintln!("this device is not offered {way}");
            continue;
        };
        let what = format!("Elements that differ from source's, from {way}");
        let all = ("elements compared", of("compared", way)?);
        (bench.results).add_in(Unit::Count, (&what, differing), all, Target::at_most(0.0));
        if differing.high > 0.0 {
            wrong.push(way);
        }
        for kernel in TIMED {
            let ours = (&*format!("`{kernel}` from {way}"), of(kernel, way)?);
            let target = Target::Cost((kind == "binary").then_some(1.05));
            (bench.results).add(ours, ("from source", of(kernel, "source")?), target);
        }
    }
    ensure!(wrong.is_empty(), "these differ from source: {wrong:?}");
    Ok(())
}
