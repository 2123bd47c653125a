//! The smallest whole program: one kernel, one typed launch.

use clforge::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use clforge::opencl3::{command_queue::CommandQueue, context::Context, types::CL_BLOCKING};

mod kernels {
    clforge::include_kernels!("kernels");
}

#[rustfmt::skip]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = clforge::select_device()?;
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default(&context, 0)?;

    let n = 4;
    let mut values = [1.0_f32, 2.0, 3.0, 4.0];
    // SAFETY: the driver copies the four values.
    let mut upload = || unsafe {
        Buffer::<f32>::create(&context, CL_MEM_COPY_HOST_PTR, 4, values.as_mut_ptr().cast())
    };
    let (x, y) = (upload()?, upload()?);

    let mut blas = kernels::blas::load(&context)?;
    // SAFETY: both buffers have `n` elements.
    unsafe { blas.saxpy(&y, &x, 2.0, n).global(n as usize).enqueue(&queue)? };

    // SAFETY: the read ends before the call returns.
    unsafe { queue.enqueue_read_buffer(&y, CL_BLOCKING, 0, &mut values, &[])? };
    println!("{values:?}");
    Ok(())
}
