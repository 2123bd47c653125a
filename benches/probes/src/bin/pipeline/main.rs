//! The main example up to its first result: `pipeline pack PACK`, or `pipeline source FOLDER`.
//!
//! It prints a line when the picture is back, and then fails if the picture is wrong.

#[path = "../../../../../examples/pipeline/src/cpu.rs"]
mod cpu;
#[path = "../../../../../examples/pipeline/src/device.rs"]
mod device;
mod plain;
#[path = "../../../../../examples/pipeline/src/scene.rs"]
mod scene;

mod kernels {
    include!(concat!(env!("OUT_DIR"), "/clforge-pipeline/from_file.rs"));
}

use clforge::{LoadOptions, Programs};
use probes::Result;
use std::sync::LazyLock;

/// What the bindings load from, in place of an embedded pack.
pub static PROGRAMS: LazyLock<Programs> =
    LazyLock::new(|| Programs::open(std::env::args().next_back().unwrap()).unwrap());

fn main() -> Result<()> {
    let [how, path] = probes::arguments()?;
    let scene = scene::Scene::new(360);
    if how == "source" {
        return plain::render(&probes::context()?, path.as_ref(), &scene);
    }
    let queue = kernels::open()?;
    let programs = kernels::load_all(&queue, &LoadOptions::new())?;
    finish(&device::render(&queue, &programs, &scene)?, &scene)?;
    [&*programs.scene, &*programs.glow, &*programs.tone]
        .iter()
        .try_for_each(|program| probes::expect_binary(program.report()))
}

fn finish(pixels: &[u8], scene: &scene::Scene) -> Result<()> {
    println!("ready");
    let expected = cpu::render(scene);
    match (0..expected.len()).find(|&i| pixels[i].abs_diff(expected[i]) > 1) {
        Some(i) => Err(format!("byte {i} is {}, not {}", pixels[i], expected[i]).into()),
        None => Ok(()),
    }
}
