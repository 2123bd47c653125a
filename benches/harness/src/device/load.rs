//! Loading a set of programs: from a pack of binaries, and from source through the cache.

use super::{Device, Driver, FROM_SOURCE, compile, on_machine};
use crate::files::{self, bundled};
use crate::results::Target;
use crate::{Bench, generate, process::Measure, race::Race};
use anyhow::Result;
use std::{fs, path::Path, process::Command};

const BARE: &str = "bare calls on the same binaries";
const PTX: &str = "the driver's own binaries";
const PYOPENCL: &str = "PyOpenCL with its cache";
const PARALLEL: &str = "prebuilt, parallel";
const SERIAL: &str = "prebuilt, serial";
const DEBUG: &str = "prebuilt, serial, debug build";
const DEBUG_PARALLEL: &str = "prebuilt, parallel, debug build";
const UNPACKED: &str = "nothing prebuilt, serial";

/// How many times faster than source a load should be, where that is set.
#[derive(Default)]
struct Targets {
    first: Option<f64>,
    first_serial: Option<f64>,
    first_against_ptx: Option<f64>,
    later: Option<f64>,
    later_from_cache: Option<f64>,
}

pub fn darktable(bench: &mut Bench) -> Result<()> {
    let mut targets = Targets::default();
    match Device::chosen()?.driver() {
        Driver::Nvidia => {
            (targets.first, targets.later) = (Some(400.0), Some(4.0));
            targets.first_against_ptx = Some(200.0);
        }
        Driver::Intel => {
            (targets.first, targets.later) = (Some(70.0), Some(70.0));
            (targets.first_serial, targets.later_from_cache) = (Some(15.0), Some(50.0));
        }
        Driver::Pocl => {
            (targets.first, targets.later) = (Some(15.0), Some(7.0));
            targets.first_serial = Some(15.0);
        }
        Driver::Null | Driver::Other => {}
    }
    run(bench, &bundled("darktable"), &targets, 2)
}

pub fn generated(bench: &mut Bench) -> Result<()> {
    let folder = bench.work.join("generated");
    generate::write(&folder, bench.seed, 8, 4)?;
    run(bench, &folder, &Targets::default(), 1)
}

pub fn one(bench: &mut Bench) -> Result<()> {
    run(bench, &bundled("one"), &Targets::default(), 1)
}

/// Source that is known only at run time.
pub fn reflect(bench: &mut Bench) -> Result<()> {
    const REFLECTED: &str = "reflected at run time";
    let few = bench.work.join("darktable");
    files::copy(&bundled("darktable"), &few)?;
    for (index, path) in files::list(&few, ".cl")?.iter().enumerate() {
        if index % 9 != 0 {
            fs::remove_file(path)?;
        }
    }
    let some = format!(
        "{} of darktable's programs",
        files::list(&few, ".cl")?.len()
    );
    for (what, sources) in [("one kernel", &*bundled("one")), (&some, &few)] {
        let ways = [
            (FROM_SOURCE, "load", "source", sources),
            (REFLECTED, "reflect", "load", sources),
        ];
        let samples = race(&ways, &bench.work, true).run(2)?;
        let what = format!("Fresh machine: {what}, {REFLECTED}");
        let ours = (&*what, samples.spread(REFLECTED)?);
        (bench.results).add(ours, samples.named(FROM_SOURCE)?, Target::at_most(1.1));
    }
    Ok(())
}

/// Packs of darktable that were made on a machine with no GPU.
pub fn offline(bench: &mut Bench) -> Result<()> {
    const ALL: &str = "code for all GPUs, parallel";
    const ALL_SERIAL: &str = "code for all GPUs, serial";
    const ONE: &str = "code for `sm_90` alone, serial";
    const OLDER: &str = "code for older GPUs and no source, serial";
    if Device::chosen()?.driver() != Driver::Nvidia || !bundled("offline").exists() {
        eprintln!("the group `load-offline` needs an NVIDIA GPU, and `scripts/bench bundle`");
        return Ok(());
    }
    let sources = bundled("darktable");
    let [all, one, older] =
        ["all", "one", "older"].map(|it| bundled(&format!("offline/{it}/binaries.clpack")));
    let ways = [
        (FROM_SOURCE, "load", "source", &*sources),
        (ALL, "load", "parallel", &all),
        (ALL_SERIAL, "load", "serial", &all),
        (ONE, "load", "serial", &one),
        (OLDER, "load", "serial", &older),
    ];
    for (when, is_fresh, speed_up) in [("Fresh machine", true, 500.0), ("Later run", false, 4.0)] {
        let samples = race(&ways, &bench.work, is_fresh).run(4)?;
        for (ours, baseline, target) in [
            (ALL, FROM_SOURCE, Target::faster(speed_up)),
            (ALL_SERIAL, FROM_SOURCE, Target::faster(speed_up)),
            (ALL_SERIAL, ONE, Target::at_most(1.1)),
            (OLDER, FROM_SOURCE, Target::Faster(None)),
        ] {
            let ours = (&*format!("{when}: {ours}"), samples.spread(ours)?);
            (bench.results).add(ours, samples.named(baseline)?, target);
        }
    }
    Ok(())
}

/// A way is its name, the probe that loads, how that does, and from what. Each has caches of its own.
/// A later run finds what the last first run left in them.
fn race<'a>(
    ways: &[(&'a str, &'a str, &'a str, &'a Path)],
    work: &Path,
    is_fresh: bool,
) -> Race<'a> {
    let mut race = Race::default();
    for (index, &(name, probe, how, path)) in ways.iter().enumerate() {
        let home = work.join(format!("home-{index}"));
        race.arm(name, move || {
            let home = if is_fresh {
                files::empty(&home)?
            } else {
                &home
            };
            on_machine(bundled(probe), home).arg(how).arg(path).number()
        });
    }
    race
}

fn run(bench: &mut Bench, sources: &Path, targets: &Targets, seconds: u64) -> Result<()> {
    let (device, work) = (Device::chosen()?, &bench.work);
    let [plain, pack, best, ptx] =
        ["source.clpack", "binaries.clpack", "best", "ptx"].map(|name| work.join(name));
    let clforge = || Command::new(bundled("clforge"));
    clforge()
        .arg("compile")
        .arg(sources)
        .arg("-o")
        .arg(&plain)
        .text()?;
    compile(&plain, &pack)?.text()?;
    clforge()
        .arg("inspect")
        .arg(&pack)
        .arg("--extract")
        .arg(&best)
        .text()?;
    // A second binary is the PTX behind NVIDIA's machine code.
    for path in files::list(&best, ".2.bin")? {
        fs::create_dir_all(&ptx)?;
        fs::rename(&path, ptx.join(files::name(&path)))?;
    }

    let mut ways = vec![
        (FROM_SOURCE, "load", "source", sources),
        (UNPACKED, "load", "serial", &plain),
        (PARALLEL, "load", "parallel", &pack),
        (SERIAL, "load", "serial", &pack),
        (BARE, "load", "binaries", &best),
        (DEBUG, "load-debug", "serial", &pack),
        (DEBUG_PARALLEL, "load-debug", "parallel", &pack),
    ];
    if ptx.exists() {
        ways.push((PTX, "load", "binaries", &ptx));
    }
    let race = |is_fresh| race(&ways, work, is_fresh);
    let first = race(true).run(seconds)?;

    let mut later = race(false);
    let mut python = on_machine("python3", &work.join("home-python"));
    python
        .arg(bundled("pyopencl_load.py"))
        .arg(&device.name)
        .arg(sources);
    let has_pyopencl = Command::new("python3")
        .args(["-c", "import pyopencl"])
        .text()
        .is_ok();
    if has_pyopencl {
        python.text()?;
        later.arm(PYOPENCL, move || python.number());
    } else {
        eprintln!("python3 cannot import pyopencl, so its row is left out");
    }
    let later = later.run(seconds)?;

    let (share, no_slower) = (Target::at_most(1.15), Target::faster(1.0));
    let from_cache = targets.later_from_cache.map_or(no_slower, Target::faster);
    let (first, later) = (("Fresh machine", &first), ("Later run", &later));
    let rows = [
        (first, PARALLEL, FROM_SOURCE, Target::Faster(targets.first)),
        (
            first,
            SERIAL,
            FROM_SOURCE,
            Target::Faster(targets.first_serial),
        ),
        (
            first,
            PARALLEL,
            PTX,
            Target::Faster(targets.first_against_ptx),
        ),
        (first, SERIAL, PTX, Target::Faster(None)),
        (later, PARALLEL, FROM_SOURCE, Target::Faster(targets.later)),
        (later, SERIAL, FROM_SOURCE, Target::Faster(None)),
        (later, SERIAL, PTX, Target::Faster(None)),
        (first, SERIAL, BARE, share),
        (later, SERIAL, BARE, share),
        (later, DEBUG, BARE, Target::at_most(1.3)),
        (later, DEBUG_PARALLEL, BARE, Target::at_most(1.3)),
        (first, UNPACKED, FROM_SOURCE, Target::at_most(1.1)),
        (later, UNPACKED, FROM_SOURCE, from_cache),
        (later, UNPACKED, PYOPENCL, no_slower),
    ];
    for ((when, samples), ours, baseline, target) in rows {
        if (baseline != PTX || ptx.exists()) && (baseline != PYOPENCL || has_pyopencl) {
            let ours = (&*format!("{when}: {ours}"), samples.spread(ours)?);
            (bench.results).add(ours, (baseline, samples.spread(baseline)?), target);
        }
    }
    Ok(())
}
