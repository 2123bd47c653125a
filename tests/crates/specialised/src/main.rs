//! Defines as a struct, variants behind a trait, and types of a crate's own. It is of any edition.

#![deny(warnings, unreachable_pub, clippy::pedantic)]
#![allow(clippy::float_cmp)]

extern crate bytemuck;
extern crate clforge;

use clforge::types::{Plain, StandsFor};
use clforge::{Queue, Result};

mod kernels {
    clforge::include_kernels!("kernels");
}

#[derive(Clone, Copy)]
struct Flags(u32);
clforge::newtype!(Flags(u32));

#[derive(Clone, Copy)]
#[repr(i32)]
enum Mode {
    _Off = 0,
    Three = 3,
}
// SAFETY: zero is a variant, and no kernel writes one.
unsafe impl StandsFor<i32> for Mode {}

#[derive(Clone, Copy)]
#[repr(C)]
struct Params {
    flags: Flags,
    mode: Mode,
}
// SAFETY: it is two numbers.
unsafe impl Plain for Params {}

/// As another crate would have it.
#[derive(Clone, Copy)]
#[repr(C)]
struct Pair([f32; 2]);
// SAFETY: it is two numbers.
unsafe impl bytemuck::Zeroable for Pair {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Pair {}

fn doubled<V: kernels::sum::Variant>(
    queue: &Queue,
    values: &[V::Real],
    two: V::Real,
) -> Result<Vec<V::Real>> {
    let (sum, y) = (V::load(queue)?, queue.upload(values)?);
    // SAFETY: each work-item has one element.
    unsafe { sum.scale(&y, two).global(y.len()).enqueue(queue)? };
    y.to_vec()
}

fn computed(queue: &Queue, tuned: &kernels::tuned::Program) -> Result<f32> {
    let (out, flags, mode) = (queue.zeros(1)?, Flags(4), Mode::Three);
    let launch = tuned.compute(&out, Params { flags, mode });
    // SAFETY: the kernel writes one element.
    unsafe { launch.global(1).enqueue(queue)? };
    Ok(out.to_vec()?[0])
}

fn main() -> Result<()> {
    let queue = kernels::open()?;
    assert_eq!(
        doubled::<kernels::sum_f32::Program>(&queue, &[1.5], 2.0)?,
        [3.0]
    );
    assert_eq!(
        doubled::<kernels::sum_i64::Program>(&queue, &[1 << 40], 2)?,
        [1 << 41]
    );

    let mut defines = kernels::tuned::Defines::default();
    assert_eq!(computed(&queue, &defines.load(&queue)?)?, 15.0);
    defines.bias = None;
    defines.negate = true;
    defines.more = "x /= 4".into();
    assert_eq!(computed(&queue, &defines.load(&queue)?)?, -3.5);
    let tuned = kernels::tuned::load(&queue, 0.5_f32, "a * b", Some(3), None, false, "")?;
    assert_eq!(computed(&queue, &tuned)?, 9.0);

    let pairs = queue.upload_pod(&[Pair([1.0, 2.0])])?;
    let sum = kernels::sum_f32::load(&queue)?;
    let launch = sum.scale(clforge::pod(&pairs), 3.0);
    // SAFETY: the pair has two numbers.
    unsafe { launch.global(2).enqueue(&queue)? };
    assert_eq!(bytemuck::cast_slice::<_, f32>(&pairs.to_vec()?), [3.0, 6.0]);
    Ok(())
}
