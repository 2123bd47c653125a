//! opencl3 in static mode. Its one-line `build.rs` makes it link on a machine with no SDK.

use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::{ExecuteKernel, Kernel};
use opencl3::memory::{Buffer, CL_MEM_WRITE_ONLY};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use std::ptr::null_mut;

const SOURCE: &str = "
    kernel void square(global uint *out) {
        uint i = get_global_id(0);
        out[i] = i * i;
    }";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let devices = get_all_devices(CL_DEVICE_TYPE_ALL)?;
    let device = Device::new(*devices.first().ok_or("no OpenCL device")?);
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_source(&context, SOURCE, "")?;
    let kernel = Kernel::create(&program, "square")?;

    let mut values = [0_u32; 8];
    // SAFETY: the buffer has an element for each work-item, and the read blocks.
    unsafe {
        let buffer = Buffer::<u32>::create(&context, CL_MEM_WRITE_ONLY, values.len(), null_mut())?;
        ExecuteKernel::new(&kernel)
            .set_arg(&buffer)
            .set_global_work_size(values.len())
            .enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut values, &[])?;
    }
    assert_eq!(values, [0, 1, 4, 9, 16, 25, 36, 49]);
    println!("squares: {values:?}");
    Ok(())
}
