//! Reading kernels with no clang, beside `clang -fsyntax-only`, and how that grows with the input.

use super::{build_script, clang, repository, seconds_and_memory, syntax_check};
use crate::files::{self, bundled};
use crate::results::{Target, Unit};
use crate::{Bench, generate, process::Measure, race::Race};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use std::{ffi::OsStr, path::Path, process::Command, time::Instant};

/// What hashcat itself would define for a run.
const HASHCAT_DEFINES: &str = "KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) INCLUDE_PATH=. \
    VENDOR_ID=64 DEVICE_TYPE=2 LOCAL_MEM_TYPE=2 VECT_SIZE=1 DGST_R0=0 DGST_R1=3 DGST_R2=2 \
    DGST_R3=1 DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=3 ATTACK_MODE=3";
/// clang takes minutes over all of hashcat, so one program in this many is read.
const HASHCAT_STEP: usize = 16;

pub fn run(bench: &mut Bench) -> Result<()> {
    hashcat(bench)?;
    folder(
        bench,
        "darktable",
        &bundled("darktable"),
        Target::faster(2.0),
    )?;
    let generated = bench.work.join("generated");
    generate::write(&generated, bench.seed, 36, 8)?;
    folder(
        bench,
        "36 generated programs",
        &generated,
        Target::Faster(None),
    )?;
    growth(bench, "programs", [(36, 8), (360, 8)])?;
    growth(bench, "kernels in one file", [(1, 300), (1, 3000)])
}

fn check(paths: impl IntoIterator<Item: AsRef<OsStr>>) -> Command {
    let mut command = Command::new(bundled("clforge"));
    command
        .arg("check")
        .args(paths)
        .env("CLFORGE_CLANG", "none");
    command
}

fn hashcat(bench: &mut Bench) -> Result<()> {
    let folder = repository().join(".tools/kernels/usr/share/hashcat/OpenCL");
    let mut flags = vec![format!("-I{}", folder.display())];
    flags.extend(
        HASHCAT_DEFINES
            .split(' ')
            .map(|define| format!("-D{define}")),
    );
    let clang = clang()?;
    let with_clang = |file: &Path| syntax_check(clang, file).args(&flags).text().map(drop);

    let mut programs = files::list(&folder, ".cl")?;
    programs.retain(|path| files::name(path).starts_with('m'));
    let sample = programs.into_par_iter().step_by(HASHCAT_STEP);
    let programs: Vec<_> = sample.filter(|file| with_clang(file).is_ok()).collect();
    ensure!(
        !programs.is_empty(),
        "{clang} accepts no program of hashcat"
    );

    let ours = format!("`clforge check` of {} hashcat programs", programs.len());
    let theirs = format!("`{clang} -fsyntax-only`, parallel");
    let mut race = Race::default();
    race.arm(&ours, || check(&programs).args(&flags).seconds());
    race.arm(&theirs, || {
        let start = Instant::now();
        (programs.iter().par_bridge()).try_for_each(|file| with_clang(file))?;
        Ok(start.elapsed().as_secs_f64())
    });
    let samples = race.run(2)?;
    (bench.results).add(
        samples.named(&ours)?,
        samples.named(&theirs)?,
        Target::faster(10.0),
    );
    Ok(())
}

fn folder(bench: &mut Bench, name: &str, sources: &Path, target: Target) -> Result<()> {
    let (root, out, clang) = (bench.work.join(name), bench.work.join("out"), clang()?);
    files::copy(sources, &root.join("kernels"))?;
    let programs = files::list(sources, ".cl")?;
    let ours = format!("Build script on {name}");
    let theirs = format!("`{clang} -fsyntax-only`, serial");
    let mut race = Race::default();
    race.arm(&ours, || {
        build_script(&root, files::empty(&out)?)
            .env("CLFORGE_CLANG", "none")
            .seconds()
    });
    race.arm(&theirs, || {
        programs
            .iter()
            .map(|file| syntax_check(clang, file).seconds())
            .sum()
    });
    let samples = race.run(2)?;
    (bench.results).add(samples.named(&ours)?, samples.named(&theirs)?, target);
    Ok(())
}

/// Compares two inputs, each so many programs of so many kernels.
fn growth(bench: &mut Bench, what: &str, sizes: [(usize, usize); 2]) -> Result<()> {
    let count = |(programs, kernels)| if programs > 1 { programs } else { kernels };
    let names = sizes.map(|size| format!("`clforge check` of {} {what}", count(size)));
    let mut race = Race::default();
    for (name, (programs, kernels)) in names.iter().zip(sizes) {
        let folder = bench.work.join(format!("{programs}x{kernels}"));
        generate::write(&folder, bench.seed, programs, kernels)?;
        race.arm_with_figures(move || seconds_and_memory(name, &check([&folder])));
    }
    let samples = race.run(1)?;
    for (unit, ending) in [(Unit::Seconds, ""), (Unit::Kilobytes, ", peak memory")] {
        let [small, large] = names.each_ref().map(|name| format!("{name}{ending}"));
        let small = ("a tenth as many", samples.spread(&small)?);
        (bench.results).add_in(unit, samples.named(&large)?, small, Target::at_most(12.0));
    }
    Ok(())
}
