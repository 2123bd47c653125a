//! Whole builds of users' crates, through Cargo.

use super::{clang, repository, run_script, seconds_and_memory, syntax_check};
use crate::files::{self, bundled};
use crate::results::{Target, Unit};
use crate::{Bench, generate, process::Measure, race::Race};
use anyhow::Result;
use std::{path::Path, path::PathBuf, process::Command};

/// The first release, which some rows are measured against.
const RELEASE: &str = "6505840";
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
        files::write(
            &root.join("Cargo.lock"),
            std::fs::read(repository().join("Cargo.lock"))?,
        )?;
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
        Self::using(&repository(), work, name, sources)
    }

    /// As [`Project::with_kernels`], with the clforge at `path`.
    fn using(path: &Path, work: &Path, name: &str, sources: &Path) -> Result<Self> {
        let build = format!("[build-dependencies]\nclforge.path = {path:?}\n");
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

/// Unpacks the first release from the repository's history.
fn release(work: &Path) -> Result<PathBuf> {
    let (folder, archive) = (work.join(RELEASE), work.join("release.tar"));
    let mut git = Command::new("git");
    git.args(["archive", RELEASE, "--output"])
        .arg(&archive)
        .current_dir(repository())
        .text()?;
    Command::new("tar")
        .arg("-xf")
        .arg(&archive)
        .current_dir(files::empty(&folder)?)
        .text()?;
    Ok(folder)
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

    let (sources, what) = (
        bench.work.join("360"),
        "`cargo check` after editing one kernel of 360 programs",
    );
    generate::write(&sources, bench.seed, 360, 8)?;
    let project = Project::with_kernels(&bench.work, "programs", &sources)?;
    project.cargo("check").text()?;
    let mut race = Race::default();
    for (name, file, place, text) in [
        (what, "kernels/program_7.cl", "get_global_id(0)", "+1"),
        (rust, "src/main.rs", "\"loaded", "!"),
    ] {
        let project = &project;
        race.arm(name, move || {
            files::insert(&project.root.join(file), place, text)?;
            project.cargo("check").seconds()
        });
    }
    let samples = race.run(0)?;
    (bench.results).add(
        samples.named(what)?,
        samples.named(rust)?,
        Target::at_most(1.2),
    );
    Ok(())
}

pub fn scale(bench: &mut Bench) -> Result<()> {
    let (large, small) = ("`cargo build` of 360 generated programs", "of 36");
    let constants = "`cargo build` of a header with 20,000 constants";
    let [old_large, old_constants] = ["programs", "constants"].map(|it| format!("{RELEASE}, {it}"));
    let (ours, old) = (repository(), release(&bench.work)?);
    for count in [36, 360] {
        generate::write(&bench.work.join(count.to_string()), bench.seed, count, 8)?;
    }
    generate::write_constants(&bench.work.join("constants"), 20_000)?;
    let arms = [
        (large, &ours, "360"),
        (&old_large, &old, "360"),
        (small, &ours, "36"),
        (constants, &ours, "constants"),
        (&old_constants, &old, "constants"),
    ];
    let mut race = Race::default();
    for (index, (label, clforge, sources)) in arms.into_iter().enumerate() {
        let (name, sources) = (format!("crate-{index}"), bench.work.join(sources));
        let project = Project::using(clforge, &bench.work, &name, &sources)?;
        race.arm_with_figures(move || {
            project
                .cargo("clean")
                .args(["--package", &project.name])
                .text()?;
            seconds_and_memory(label, &project.cargo("build"))
        });
    }
    let samples = race.run(0)?;
    for (ours, old) in [(large, &old_large), (constants, &old_constants)] {
        (bench.results).add(
            samples.named(ours)?,
            (RELEASE, samples.spread(old)?),
            Target::faster(3.0),
        );
    }
    (bench.results).add(
        samples.named(large)?,
        samples.named(small)?,
        Target::at_most(11.0),
    );
    let [memory, old] = [large, &old_large].map(|name| format!("{name}, peak memory"));
    let old = (RELEASE, samples.spread(&old)?);
    (bench.results).add_in(
        Unit::Kilobytes,
        samples.named(&memory)?,
        old,
        Target::at_most(0.5),
    );
    Ok(())
}

/// Build scripts alone, on one program that tests many device macros.
pub fn macros(bench: &mut Bench) -> Result<()> {
    let build = BUILD_RS.replace(".compile", ".emit(clforge::Emit::spirv()).compile");
    let mut scripts = Vec::new();
    for (name, path) in [("new", repository()), ("old", release(&bench.work)?)] {
        // As a program of its own, the script is easy to find. It is as unoptimised.
        let dependency = format!("[dependencies]\nclforge.path = {path:?}\n");
        let project = Project::new(&bench.work, name, &dependency, ["fn main() {}", &build])?;
        project.cargo("build").text()?;
        scripts.push(project.target.join("debug").join(name));
    }
    for used in [2, 5] {
        let root = bench.work.join("case");
        generate::write_with_macros(&root.join("kernels"), bench.seed, used)?;
        let what = format!(
            "SPIR-V of a program that tests 6 extensions, with {} outcomes",
            1 << used
        );
        let mut race = Race::default();
        for (name, script) in [&what, RELEASE].into_iter().zip(&scripts) {
            let root = &root;
            race.arm(name, move || {
                run_script(script, root, files::empty(&root.join("out"))?).seconds()
            });
        }
        let samples = race.run(0)?;
        (bench.results).add(
            samples.named(&what)?,
            samples.named(RELEASE)?,
            Target::faster(4.0),
        );
    }
    Ok(())
}

/// The commands that ask Cargo, when nothing has changed.
pub fn commands(bench: &mut Bench) -> Result<()> {
    let darktable = Project::with_kernels(&bench.work, "darktable", &bundled("darktable"))?;
    for (place, root, target) in [
        (
            "a workspace of two",
            repository().join("examples/library"),
            Some(1.5),
        ),
        ("darktable", darktable.root.clone(), None),
    ] {
        let (what, cargo) = (
            format!("An idle `clforge check` in {place}"),
            "an idle `cargo check`",
        );
        let mut race = Race::default();
        for (name, program) in [(&*what, bundled("clforge")), (cargo, "cargo".into())] {
            let mut command = Command::new(program);
            command
                .args(["check", "--offline"])
                .current_dir(&root)
                .env("CARGO_TARGET_DIR", &darktable.target);
            command.text()?;
            race.arm(name, move || command.seconds());
        }
        let samples = race.run(3)?;
        (bench.results).add(
            samples.named(&what)?,
            samples.named(cargo)?,
            Target::Cost(target),
        );
    }
    Ok(())
}
