//! Whole builds of users' crates, through Cargo.

use super::{clang, repository, seconds_and_memory, syntax_check};
use crate::files::{self, bundled};
use crate::results::{Target, Unit};
use crate::{Bench, generate, process::Measure, race::Race};
use anyhow::Result;
use std::{path::Path, path::PathBuf, process::Command};

const BUILD_RS: &str = r#"fn main() { clforge::Build::new().dir("kernels").compile("kernels"); }"#;
const MAIN_RS: &str = r#"
mod kernels { clforge::include_kernels!("kernels"); }

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = clforge::opencl3::context::Context::from_device(&kernels::select_device()?)?;
    let _programs = kernels::load_all(&context, &clforge::LoadOptions::new())?;
    println!("loaded");
    Ok(())
}
"#;

/// A crate in the work folder, whose dependencies have been downloaded.
struct Project {
    root: PathBuf,
    name: String,
    target: PathBuf,
}

impl Project {
    fn new(work: &Path, name: &str, dependencies: &str, [build, main]: [&str; 2]) -> Result<Self> {
        let (root, name, target) = (work.join(name), name.to_owned(), work.join("target"));
        let manifest = format!("[package]\nname = {name:?}\nedition = \"2024\"\n[workspace]\n");
        files::write(&root.join("Cargo.toml"), manifest + dependencies)?;
        files::write(&root.join("build.rs"), build)?;
        files::write(&root.join("src/main.rs"), main)?;
        Command::new("cargo")
            .arg("fetch")
            .current_dir(&root)
            .text()?;
        Ok(Self { root, name, target })
    }

    /// A program that loads all of `sources`. It has been built once.
    fn with_kernels(work: &Path, name: &str, sources: &Path) -> Result<Self> {
        let (build, path) = (clforge_for_build_script(), repository());
        let dependencies = format!(
            "{build}[dependencies]\n\
             clforge = {{ path = {path:?}, default-features = false, features = [\"runtime\"] }}\n"
        );
        let project = Self::new(work, name, &dependencies, [BUILD_RS, MAIN_RS])?;
        files::copy(sources, &project.root.join("kernels"))?;
        project.cargo("build").text()?;
        Ok(project)
    }

    fn cargo(&self, action: &str) -> Command {
        let mut command = Command::new("cargo");
        command.args([action, "--offline"]).current_dir(&self.root);
        // A wrapper such as sccache would make a clean build less than clean.
        command
            .env("CARGO_TARGET_DIR", &self.target)
            .env("RUSTC_WRAPPER", "");
        command
    }
}

fn clforge_for_build_script() -> String {
    format!(
        "[build-dependencies]\n\
         clforge = {{ path = {:?}, default-features = false, features = [\"bindings\"] }}\n",
        repository()
    )
}

pub fn dependency(bench: &mut Bench) -> Result<()> {
    let (ours, prost) = ("Clean build with `bindings`", "prost-build 0.14");
    let both = "Clean build with `bindings` and `link`";
    let default = format!("[build-dependencies]\nclforge.path = {:?}\n", repository());
    let crates = [
        (ours, "with-clforge", clforge_for_build_script()),
        (both, "with-both", default),
        (
            prost,
            "with-prost",
            "[build-dependencies]\nprost-build = \"0.14\"\n".to_owned(),
        ),
    ];
    let mut race = Race::default();
    for (label, name, dependency) in crates {
        let project = Project::new(&bench.work, name, &dependency, ["fn main() {}"; 2])?;
        race.arm(label, move || {
            files::empty(&project.target)?;
            // Cargo builds a dependency from a registry without incremental state.
            project
                .cargo("build")
                .env("CARGO_INCREMENTAL", "0")
                .seconds()
        });
    }
    let samples = race.run(50)?;
    for (label, factor) in [(ours, 2.0), (both, 1.0)] {
        let (ours, prost) = (samples.named(label)?, samples.named(prost)?);
        bench.results.add(ours, prost, Target::faster(factor));
    }
    Ok(())
}

pub fn edit(bench: &mut Bench) -> Result<()> {
    let (rust, clang) = ("the same after editing Rust", clang()?);
    for (set, file, target) in [
        ("darktable", "gaussian.cl", Some(1.5)),
        ("one", "saxpy.cl", None),
    ] {
        let project = Project::with_kernels(&bench.work, set, &bundled(set))?;
        let kernel = project.root.join("kernels").join(file);
        for action in ["check", "build"] {
            let what = format!("`cargo {action}` after editing `{file}`, less clang's time on it");
            project.cargo(action).text()?;
            let mut race = Race::default();
            race.arm(&what, || {
                files::insert(&kernel, "get_global_id(0)", "+1")?;
                Ok(project.cargo(action).seconds()? - syntax_check(clang, &kernel).seconds()?)
            });
            race.arm(rust, || {
                files::insert(&project.root.join("src/main.rs"), "\"loaded", "!")?;
                project.cargo(action).seconds()
            });
            let samples = race.run(3)?;
            (bench.results).add(
                samples.named(&what)?,
                samples.named(rust)?,
                Target::Cost(target),
            );
        }
    }
    Ok(())
}

pub fn scale(bench: &mut Bench) -> Result<()> {
    let (large, small) = ("`cargo build` of 360 generated programs", "of 36");
    let mut race = Race::default();
    for (label, count) in [(large, 360), (small, 36)] {
        let sources = bench.work.join(count.to_string());
        generate::write(&sources, bench.seed, count, 8)?;
        let project = Project::with_kernels(&bench.work, &format!("programs-{count}"), &sources)?;
        race.arm_with_figures(move || {
            project
                .cargo("clean")
                .args(["--package", &project.name])
                .text()?;
            seconds_and_memory(label, &project.cargo("build"))
        });
    }
    let samples = race.run(0)?;
    (bench.results).add(
        samples.named(large)?,
        samples.named(small)?,
        Target::at_most(11.0),
    );
    let [large, memory] = [large, small].map(|name| format!("{name}, peak memory"));
    let small = (small, samples.spread(&memory)?);
    (bench.results).add_in(
        Unit::Kilobytes,
        samples.named(&large)?,
        small,
        Target::Cost(None),
    );
    Ok(())
}
