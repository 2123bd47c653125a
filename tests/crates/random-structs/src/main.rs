//! Sends a value of each generated struct to a device, and compares what comes back.

use clforge::opencl3::{command_queue::CommandQueue, context::Context, memory::Buffer};
use clforge::types::Plain;
use kernels::*;
use std::{any::type_name, mem::offset_of, slice};

mod kernels {
    clforge::include_kernels!("kernels");
}

fn bytes<T: Plain>(value: &mut T) -> &mut [u8] {
    // SAFETY: a plain value is initialised bytes, and any bytes are valid for it.
    unsafe { slice::from_raw_parts_mut((&raw mut *value).cast(), size_of::<T>()) }
}

/// A value in which nearby bytes differ, and no float is a NaN.
fn pattern<T: Plain>() -> T {
    let mut value = T::zeroed();
    for (byte, number) in bytes(&mut value).iter_mut().zip((1..114).cycle()) {
        *byte = number;
    }
    value
}

fn buffer<T>(context: &Context, count: usize) -> Buffer<T> {
    // SAFETY: there is no host memory.
    unsafe { Buffer::create(context, 0, count, std::ptr::null_mut()) }.unwrap()
}

/// `fields` has the offset and size of each field in Rust.
fn compare<T: Plain>(
    queue: &CommandQueue,
    layout: &Buffer<u64>,
    out: &Buffer<T>,
    mut sent: T,
    fields: &[(usize, usize)],
) {
    let (mut reported, mut back) = (vec![0; 2 + fields.len()], [T::zeroed()]);
    // SAFETY: the reads block, and any bytes are valid for both types.
    unsafe {
        queue
            .enqueue_read_buffer(layout, 1, 0, &mut reported, &[])
            .unwrap();
        queue
            .enqueue_read_buffer(out, 1, 0, &mut back, &[])
            .unwrap();
    }
    let name = type_name::<T>();
    let offsets = fields.iter().map(|&(offset, _)| offset);
    let expected = [size_of::<T>(), align_of::<T>()].into_iter().chain(offsets);
    assert_eq!(
        reported,
        Vec::from_iter(expected.map(|n| n as u64)),
        "{name}"
    );
    for &(offset, size) in fields {
        let field = offset..offset + size;
        assert_eq!(
            bytes(&mut back[0])[field.clone()],
            bytes(&mut sent)[field],
            "{name}"
        );
    }
    println!("{name} agrees");
}

fn main() {
    let context = Context::from_device(&select_device().unwrap()).unwrap();
    let queue = CommandQueue::create_default(&context, 0).unwrap();
    let program = structs::load(&context).unwrap();
    let layout = buffer(&context, 16);
    // The test puts its checks here.
}
