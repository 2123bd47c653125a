//! Each line that is marked wrong must be an error, and no other.

use clforge::arg::Local;
use clforge::opencl3::{command_queue::CommandQueue, memory::Buffer};

mod kernels {
    clforge::include_kernels!("kernels");
}

#[repr(C, packed)]
pub struct Shifted {
    tag: i8,
    value: f32,
    unused: [u8; 3],
}

fn calls(k: &mut kernels::k::Program, floats: Buffer<f32>, ints: Buffer<i32>) {
    let _ = k.scale(&floats, 1.0);
    let _ = k.scale(clforge::cast(&ints), 1.0);
    let _ = k.scale(&floats, 1.0_f64); // wrong
    let _ = k.scale(&floats, 1_i32); // wrong
    let _ = k.scale(&ints, 1.0); // wrong
    let _ = k.scale(&floats); // wrong
    let _ = k.scale(&floats, 1.0, 2.0); // wrong
    let _ = k.scale(Local::<f32>::new(4), 1.0); // wrong
    let _ = k.tiled(&floats); // wrong
    let _ = k.tiled(Local::<i32>::new(4)); // wrong
    let _ = k.points(&floats); // wrong
    let _ = k.show(&floats); // wrong
}

fn without_unsafe(k: &mut kernels::k::Program, floats: Buffer<f32>, queue: CommandQueue) {
    let _ = k.scale(&floats, 1.0).global(1).enqueue(&queue); // wrong
}

fn after_drop(k: &mut kernels::k::Program, floats: Buffer<f32>) {
    let launch = k.scale(&floats, 1.0);
    drop(floats); // wrong
    drop(launch);
}

fn main() {}
