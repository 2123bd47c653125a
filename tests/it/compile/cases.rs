//! Launches that use each sort of argument. The benchmarks run them too, on larger images.

use super::SIDE;
use super::rig::{Rig, noise};
use clforge::opencl3::event::Event;
use clforge::opencl3::memory::{CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, Sampler};
use clforge::{Program, arg::Any, types::Float4};

/// Takes a kernel's name, its arguments and a number of rows, and passes them on to [`enqueue`].
type Launcher<'a> = &'a mut dyn FnMut(&str, &[Any], usize);

/// Launches kernels of one program, and gives what they wrote.
type Case = fn(&Rig, Launcher) -> Vec<f32>;

pub const CASES: [(&str, Case); 4] = [
    ("sharpen", images_and_local_memory),
    ("colorspaces", struct_in_constant_memory),
    ("gaussian", vectors_by_value),
    ("constructs", constructs),
];

/// Every launch starts away from the origin.
pub const OFFSET: usize = 8;

pub fn enqueue(rig: &Rig, program: &Program, kernel: &str, args: &[Any], rows: usize) -> Event {
    let launch = program.call(kernel, args).unwrap();
    let launch = launch
        .global([SIDE - OFFSET, rows])
        .local([8, 1])
        .offset([OFFSET, 0]);
    // SAFETY: each case gives its kernel memory for the whole range.
    unsafe { launch.enqueue_with_event(&rig.queue) }.unwrap()
}

fn images_and_local_memory(rig: &Rig, launch: Launcher) -> Vec<f32> {
    let (input, output, weights) = (rig.image(noise()), rig.image(vec![]), rig.buffer(noise()));
    let (radius, side) = (2, SIDE as i32);
    let args = [
        Any::image(&input),
        Any::image(&output),
        Any::buffer(&weights),
        Any::value(&radius),
        Any::value(&side),
        Any::value(&side),
        Any::value(&8),
        Any::local::<f32>(8 + 2 * 2),
    ];
    launch("sharpen_hblur", &args, SIDE);
    rig.read_image(&output)
}

fn struct_in_constant_memory(rig: &Rig, launch: Launcher) -> Vec<f32> {
    let (input, output) = (rig.image(noise()), rig.image(vec![]));
    // Two matrices, and zeros that turn the tone curve off.
    let (profile, side) = (rig.buffer(noise()[..18].to_vec()), SIDE as i32);
    let args = [
        Any::image(&input),
        Any::image(&output),
        Any::value(&side),
        Any::value(&side),
        Any::cast(&profile),
        Any::image(&input),
    ];
    launch("colorspaces_transform_lab_to_rgb_matrix", &args, SIDE);
    rig.read_image(&output)
}

fn vectors_by_value(rig: &Rig, launch: Launcher) -> Vec<f32> {
    let (input, output, side) = (rig.buffer(noise()), rig.buffer(vec![]), SIDE as u32);
    let (factors, limits) = (noise(), [[0.9; 4], [0.1; 4]].map(Float4::from));
    let mut args = vec![Any::buffer(&input), Any::buffer(&output)];
    args.extend([Any::value(&side); 2]);
    args.extend(factors[..8].iter().map(Any::value));
    args.extend(limits.iter().map(Any::value));
    launch("gaussian_column_4c", &args, 1);
    rig.read(&output)
}

fn constructs(rig: &Rig, launch: Launcher) -> Vec<f32> {
    let (input, image) = (rig.buffer(noise()), rig.image(noise()));
    let sampler = Sampler::create(&rig.context, 1, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST).unwrap();
    let mut look = [0; 48];
    (look[0], look[36], look[40]) = (3, 5, 7);
    look[24..28].copy_from_slice(&1.5_f32.to_le_bytes());
    let (gain, vector) = (2.0_f32.to_le_bytes(), Float4::from([1.0, 2.0, 3.0, 4.0]));
    let by_value = [
        Any::buffer(&input),
        Any::bytes(&look),
        Any::bytes(&gain),
        Any::value(&vector),
    ];
    let kernels: [(_, &[_]); 4] = [
        ("by_value", &by_value),
        ("sampled", &[Any::image(&image), Any::sampler(&sampler)]),
        ("grouped", &[Any::buffer(&input)]),
        ("language", &[Any::buffer(&input)]),
    ];
    let results = kernels.map(|(kernel, args)| {
        let output = rig.buffer(vec![]);
        launch(kernel, &[&[Any::buffer(&output)], args].concat(), 1);
        rig.read(&output)
    });
    let expected = (noise()[OFFSET] * 1.5 + 4.0 + 5.0 + 7.0) * 2.0 + 3.0 + 4.0 + OFFSET as f32;
    assert!(
        (results[0][OFFSET] - expected).abs() < 1e-4,
        "{}",
        results[0][OFFSET]
    );
    results.concat()
}
