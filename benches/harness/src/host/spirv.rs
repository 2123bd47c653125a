//! Clean and incremental SPIR-V builds, beside Ninja.

use super::{build_script, clang};
use crate::files::{self, bundled, empty};
use crate::{Bench, generate, process::Measure, race::Race, results::Target};
use anyhow::{Result, ensure};
use std::{path::Path, process::Command};

/// The quickest known commands that give valid modules for most of darktable. clforge must give one
/// for every program, and these may fail on a few.
const BACK_END: &str = "clang-22 -target spirv64 -O2 $flags -o $out";
const TRANSLATOR: &str = "clang-15 -target spir64 -O2 -emit-llvm -Xclang -no-opaque-pointers \
    -Xclang -disable-llvm-passes -fgnu89-inline $flags -o - | llvm-spirv-15 -o $out";

/// What is done to the folder `kernels` before a build.
type Change<'a> = &'a dyn Fn(&Path) -> Result<()>;

pub fn run(bench: &mut Bench) -> Result<()> {
    let (darktable, generated) = (bundled("darktable"), bench.work.join("generated"));
    generate::write(&generated, bench.seed, 36, 8)?;
    let clean = |kernels: &Path| empty(&kernels.with_file_name("out")).map(drop);
    let edit =
        |kernels: &Path| files::insert(&kernels.join("gaussian.cl"), "get_global_id(0)", "+1");
    let touch = |kernels: &Path| files::copy(kernels, kernels);
    let comment = |kernels: &Path| files::insert(&kernels.join("common.h"), "/*", " edited");
    let (no_slower, cached) = (Target::faster(1.0), Target::faster(5.0));
    let cases: [(&str, &Path, Change, bool, Target); 6] = [
        (
            "darktable, clean",
            &darktable,
            &clean,
            false,
            Target::faster(2.0),
        ),
        (
            "darktable, one file edited",
            &darktable,
            &edit,
            false,
            no_slower,
        ),
        (
            "darktable, all files touched",
            &darktable,
            &touch,
            false,
            cached,
        ),
        (
            "darktable, a header's comment edited",
            &darktable,
            &comment,
            false,
            cached,
        ),
        (
            "darktable, a second profile",
            &darktable,
            &clean,
            true,
            cached,
        ),
        (
            "36 generated programs, clean",
            &generated,
            &clean,
            false,
            no_slower,
        ),
    ];
    let recipe = if clang()? == "clang-22" {
        BACK_END
    } else {
        TRANSLATOR
    };
    let baseline = format!("Ninja with `{}`", clang()?);

    for (what, sources, change, shares_cache, target) in cases {
        let root = bench.work.join("case");
        let [ours, theirs] = ["clforge", "ninja"].map(|name| root.join(name));
        empty(&root)?;
        files::copy(sources, &ours.join("kernels"))?;
        files::copy(sources, &theirs.join("kernels"))?;
        let mut script = build_script(&ours, &ours.join("out"));
        script.arg("spirv");
        if shares_cache {
            script.env("CLFORGE_BUILD_CACHE", root.join("shared"));
        }

        let what = format!("SPIR-V of {what}");
        let mut race = Race::default();
        let ninja = ninja(&theirs, recipe)?;
        for (name, root, mut command) in [(&what, &ours, script), (&baseline, &theirs, ninja)] {
            command.text()?;
            race.arm(name, move || {
                change(&root.join("kernels"))?;
                command.seconds()
            });
        }
        let samples = race.run(2)?;
        let valid = files::list(&theirs.join("out"), ".valid")?.len();
        ensure!(valid >= 30, "Ninja made only {valid} valid modules");
        (bench.results).add(samples.named(&what)?, samples.named(&baseline)?, target);
    }
    Ok(())
}

/// Writes a build file for `root/kernels`, with header dependencies, and gives its command.
fn ninja(root: &Path, recipe: &str) -> Result<Command> {
    let recipe = recipe.replace("$flags", "-cl-std=CL1.2 -w -MMD -MT $out -MF $out.d -c $in");
    let mut text = format!(
        "builddir = out\nrule spirv\n  deps = gcc\n  depfile = $out.d\n  \
         command = {recipe} && spirv-val $out && : >$out.valid || : >$out\n"
    );
    for name in files::list(&root.join("kernels"), ".cl")?
        .iter()
        .map(|path| files::name(path))
    {
        text += &format!("build out/{name}.spv: spirv kernels/{name}\n");
    }
    super::ninja_in(root, text)
}
