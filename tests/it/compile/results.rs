//! Each kind of artifact computes what the source does.

use super::forge;
use super::rig::{Rig, SIDE, noise};
use crate::support::{Driver, Run, darktable, on_drivers, repo, tree};
use clforge::opencl3::memory::{CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, Sampler};
use clforge::{Kind, Program, Programs, arg::Any, types::Float4};

/// Launches kernels of one program, and gives what they wrote.
type Case = fn(&Rig, &mut Program) -> Vec<f32>;

const CASES: [(&str, Case); 4] = [
    ("sharpen", images_and_local_memory),
    ("colorspaces", struct_in_constant_memory),
    ("gaussian", vectors_by_value),
    ("constructs", constructs),
];

/// Every launch starts away from the origin.
const OFFSET: usize = 8;

fn launch(rig: &Rig, program: &mut Program, kernel: &str, args: &[Any], rows: usize) {
    let launch = program.call(kernel, args).unwrap();
    let launch = launch
        .global([SIDE - OFFSET, rows])
        .local([8, 1])
        .offset([OFFSET, 0]);
    // SAFETY: each case gives its kernel memory for the whole range.
    unsafe { launch.enqueue(&rig.queue) }.unwrap();
}

fn images_and_local_memory(rig: &Rig, program: &mut Program) -> Vec<f32> {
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
    launch(rig, program, "sharpen_hblur", &args, SIDE);
    rig.read_image(&output)
}

fn struct_in_constant_memory(rig: &Rig, program: &mut Program) -> Vec<f32> {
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
    launch(
        rig,
        program,
        "colorspaces_transform_lab_to_rgb_matrix",
        &args,
        SIDE,
    );
    rig.read_image(&output)
}

fn vectors_by_value(rig: &Rig, program: &mut Program) -> Vec<f32> {
    let (input, output, side) = (rig.buffer(noise()), rig.buffer(vec![]), SIDE as u32);
    let (factors, limits) = (noise(), [[0.9; 4], [0.1; 4]].map(Float4::from));
    let mut args = vec![Any::buffer(&input), Any::buffer(&output)];
    args.extend([Any::value(&side); 2]);
    args.extend(factors[..8].iter().map(Any::value));
    args.extend(limits.iter().map(Any::value));
    launch(rig, program, "gaussian_column_4c", &args, 1);
    rig.read(&output)
}

fn constructs(rig: &Rig, program: &mut Program) -> Vec<f32> {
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
        launch(
            rig,
            program,
            kernel,
            &[&[Any::buffer(&output)], args].concat(),
            1,
        );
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

/// `portable` are the kinds that the driver takes. Binaries are made from source, and from those.
fn compare(portable: &[Kind]) {
    let (rig, folder) = (Rig::new(), tree(&[]));
    let pack = |emit: &str| {
        let mut command = forge(folder.path(), &format!("compile -o p --emit {emit}"));
        command.args(
            CASES[..3]
                .iter()
                .map(|(name, _)| darktable().join(format!("{name}.cl"))),
        );
        command
            .arg(repo().join("tests/it/compile/constructs.cl"))
            .ok();
        Programs::open(folder.path().join("p")).unwrap()
    };
    let (all, discreet) = (pack("source,spirv,spir,binary"), pack("binary"));
    let mut others: Vec<_> = portable.iter().map(|&kind| (&all, kind)).collect();
    others.extend([(&all, Kind::Binary), (&discreet, Kind::Binary)]);
    for (name, case) in CASES {
        let expected = case(&rig, &mut rig.load(&all, name, Kind::Source).unwrap());
        assert!(
            expected[..OFFSET].iter().all(|&value| value == 0.0),
            "{name} has no offset"
        );
        assert!(
            expected.iter().filter(|value| value.is_normal()).count() >= 32,
            "{name}"
        );
        for &(pack, kind) in &others {
            println!("{name} from {kind}");
            let found = case(&rig, &mut rig.load(pack, name, kind).unwrap());
            for (index, (found, expected)) in found.iter().zip(&expected).enumerate() {
                // Compilers may fuse different multiplications with additions.
                let is_close = (found - expected).abs() <= 1e-5 * expected.abs().max(1.0);
                assert!(is_close, "element {index} is {found}, not {expected}");
            }
        }
    }
}

#[test]
fn every_kind_gives_the_results_of_source() {
    on_drivers(&[Driver::Intel, Driver::Pocl], |driver| match driver {
        Driver::Intel => compare(&[Kind::Spirv, Kind::Spir]),
        _ => compare(&[Kind::Spir]),
    });
}

#[test]
#[ignore = "needs PoCL 7"]
fn every_kind_gives_the_results_of_source_on_pocl_7() {
    on_drivers(&[Driver::Pocl7], |_| compare(&[Kind::Spirv]));
}
