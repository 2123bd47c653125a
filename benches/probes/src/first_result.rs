//! Runs one kernel, and prints a line as soon as its result is back.

use crate::kernels;
use clforge::opencl3::{command_queue::CommandQueue, context::Context, types::CL_BLOCKING};

pub fn run() -> probes::Result<()> {
    let context = Context::from_device(&kernels::select_device()?)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = kernels::saxpy::load(&context)?;
    let mut values = [1.0_f32; 1024];
    let x = probes::buffer(&context, &values)?;
    let y = probes::buffer(&context, &values)?;
    let launch = program.saxpy(&y, &x, 2.0, 1024).global(1024);
    // SAFETY: the buffers and `values` have 1024 elements, and the read blocks.
    unsafe {
        launch.enqueue(&queue)?;
        queue.enqueue_read_buffer(&y, CL_BLOCKING, 0, &mut values, &[])?;
    }
    assert_eq!(values, [3.0; 1024]);
    println!("ready");
    Ok(())
}
