//! Draws lamps, makes them glow and writes a PNG: `pipeline [OUT.png] [HEIGHT]`.

mod cpu;
mod device;
mod scene;

mod kernels {
    clforge::include_kernels!("kernels");
}

use std::{error::Error, fs::File, process::ExitCode};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> ExitCode {
    let Err(error) = run() else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {error}");
    match error.downcast_ref().map(clforge::Error::kind) {
        Some(clforge::ErrorKind::NoDevice) => ExitCode::from(3),
        _ => ExitCode::FAILURE,
    }
}

fn run() -> Result<()> {
    let mut args = std::env::args().skip(1);
    let path = args.next().unwrap_or_else(|| "pipeline.png".into());
    let height = args.next().map_or(Ok(360), |text| text.parse::<u16>())?;
    if !(1..=4096).contains(&height) {
        return Err("the height must be from 1 to 4096".into());
    }
    let scene = scene::Scene::new(height);

    let queue = kernels::open()?;
    println!("device: {}", queue.device().name()?);
    let programs = kernels::load_all(&queue, &clforge::LoadOptions::new())?;
    for program in [&*programs.scene, &*programs.glow, &*programs.tone] {
        println!("{}", program.report());
    }

    let pixels = device::render(&queue, &programs, &scene)?;
    let expected = cpu::render(&scene);
    // Devices round differently, by at most one step of 255.
    let differs = |&i: &usize| pixels[i].abs_diff(expected[i]) > 1;
    if let Some(i) = (0..pixels.len()).find(differs) {
        return Err(format!("byte {i} is {}, but {} on the CPU", pixels[i], expected[i]).into());
    }
    println!("result: matches the CPU version");

    let (width, height) = (scene.width.try_into()?, scene.height.try_into()?);
    let mut encoder = png::Encoder::new(File::create(&path)?, width, height);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&pixels)?;
    println!("wrote {path}");

    let report = clforge::verify::Verifier::new(&kernels::PROGRAMS)
        .device(queue.device())
        .run()?;
    println!("verifier:\n{report}");
    Ok(report.into_result()?)
}
