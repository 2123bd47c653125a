//! Finds the fastest tile size and vector width of a matrix product on this device.

use clforge::{Buffer, Queue, Result};
use kernels::gemm::Defines;
use std::time::Duration;

mod kernels {
    clforge::include_kernels!("kernels");
}

/// Every tile size times every width divides it.
const N: usize = 256;
const VECTORS: [(&str, usize); 3] = [("float", 1), ("float4", 4), ("float8", 8)];

fn main() -> Result<()> {
    let queue = kernels::open()?;
    // Small integers, so that every order of adding gives the same floats.
    let matrix = |modulus| Vec::from_iter((0..N * N).map(|at| (at % modulus) as f32));
    let (a, b) = (matrix(7), matrix(11));
    let product = |at: usize| (0..N).map(|k| a[at / N * N + k] * b[k * N + at % N]).sum();
    let expected: Vec<f32> = (0..N * N).map(product).collect();
    let matrices = [queue.zeros(N * N)?, queue.upload(&a)?, queue.upload(&b)?];

    let mut results = Vec::new();
    for tile in [4, 8, 16] {
        for (vector, width) in VECTORS {
            let label = format!("tile {tile}, {vector}");
            let vector = vector.into();
            match measure(&queue, &Defines { tile, vector }, width, &matrices) {
                Ok(time) => {
                    assert!(matrices[0].to_vec()? == expected, "{label} is wrong");
                    println!("{label}: {time:?}");
                    results.push((time, label));
                }
                // A device may lack the work-items or the local memory for some.
                Err(error) => println!("{label} cannot run: {}", error.message()),
            }
        }
    }
    let (time, label) = results.iter().min().expect("the smallest tile runs");
    println!("best: {label}, in {time:?} on {}", queue.device().name()?);
    Ok(())
}

/// The least time on the device of a few launches.
fn measure(
    queue: &Queue,
    defines: &Defines,
    width: usize,
    [c, a, b]: &[Buffer<f32>; 3],
) -> Result<Duration> {
    let gemm = defines.load(queue)?;
    c.fill(f32::NAN)?;
    let launch = gemm.multiply(c, a, b, N as u32).global((N / width, N));
    // SAFETY: the matrices and sizes are as the kernel documents.
    (0..3).try_fold(Duration::MAX, |least, _| {
        Ok(least.min(unsafe { launch.time(queue) }?))
    })
}
