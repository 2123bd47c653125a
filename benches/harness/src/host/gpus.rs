//! A clean build for all GPUs, beside Ninja running the same tools.

use super::{build_script, repository};
use crate::files::{self, bundled, empty};
use crate::{Bench, process::Measure, race::Race, results::Target};
use anyhow::{Context, Result};
use std::{env, fs, path::Path, process::Command};

const NINJA: &str = "Ninja with the same tools";
const RULES: &str = "builddir = out
rule nvidia
  command = ./nvidia $$CLFORGE_NVVM -w $gpu $out.ptx <$in && $$CLFORGE_PTXAS -arch=$gpu $out.ptx -o $out
rule amd
  command = $$CLFORGE_ROCM_DEVICE_LIBS/../../../bin/clang-19 -target amdgcn-amd-amdhsa -O3 -w -mcpu=$gpu $
    -mcode-object-version=6 -mllvm -amdgpu-internalize-symbols -D__IMAGE_SUPPORT__=1 $
    --rocm-device-lib-path=$$CLFORGE_ROCM_DEVICE_LIBS $in -o $out
rule intel
  command = $$CLFORGE_OCLOC compile -q -file $in -device $gpu -o $out -exclude_ir $
    -stateful_address_mode bindful -options -w
";

pub fn sample(bench: &mut Bench) -> Result<()> {
    run(bench, "every sixth program of darktable", 6)
}

pub fn whole(bench: &mut Bench) -> Result<()> {
    run(bench, "darktable", 1)
}

fn run(bench: &mut Bench, input: &str, step: usize) -> Result<()> {
    env::var("CLFORGE_NVVM").context("set what `clforge fetch-tools` prints")?;
    let [ours, theirs] = ["clforge", "ninja"].map(|name| bench.work.join(name));
    files::copy(&bundled("darktable"), &ours.join("kernels"))?;
    for (index, file) in files::list(&ours.join("kernels"), ".cl")?
        .iter()
        .enumerate()
    {
        if index % step != step - 1 {
            fs::remove_file(file)?;
        }
    }
    let mut script = build_script(&ours, &ours.join("out"));
    script.arg("gpus");

    let what = format!("Machine code of {input} for all GPUs, clean");
    let mut race = Race::default();
    let ninja = ninja(&ours.join("kernels"), &theirs)?;
    for (name, root, mut command) in [(&*what, &ours, script), (NINJA, &theirs, ninja)] {
        race.arm(name, move || {
            empty(&root.join("out"))?;
            command.seconds()
        });
    }
    let samples = race.run(1)?;
    (bench.results).add(
        samples.named(&what)?,
        samples.named(NINJA)?,
        Target::faster(1.0),
    );
    Ok(())
}

/// Writes a build file for the programs, with their includes inlined, and gives its command.
fn ninja(kernels: &Path, root: &Path) -> Result<Command> {
    let clforge = |words: &str| {
        let mut command = Command::new(bundled("clforge"));
        command.current_dir(root).args(words.split(' '));
        command
    };
    empty(root)?;
    clforge("compile -o sources.clpack").arg(kernels).text()?;
    clforge("inspect sources.clpack --extract kernels").text()?;
    let caller = repository().join("tests/it/compilers/nvidia.c");
    Command::new("cc")
        .current_dir(root)
        .args(["-O2", "-o", "nvidia"])
        .arg(caller)
        .text()?;

    let mut text = RULES.to_owned();
    for vendor in ["nvidia", "amd", "intel"] {
        // The table's heading has the GPUs of `all`.
        let table = clforge(&format!("check --{vendor}-gpu all"))
            .arg(bundled("one"))
            .text()?;
        for gpu in table
            .lines()
            .take(1)
            .flat_map(str::split_whitespace)
            .skip(1)
        {
            for file in files::list(&root.join("kernels"), ".cl")? {
                let name = files::name(&file);
                text +=
                    &format!("build out/{name}.{gpu}: {vendor} kernels/{name}\n  gpu = {gpu}\n");
            }
        }
    }
    super::ninja_in(root, text)
}
