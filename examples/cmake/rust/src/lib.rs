//! Runs the project's kernel through its typed binding, for a C++ caller.

use clforge::opencl3::command_queue::CommandQueue;
use clforge::opencl3::context::Context;
use clforge::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use clforge::opencl3::types::CL_BLOCKING;

mod kernels {
    clforge::include_kernels!("kernels");
}

fn amplify(samples: &mut [i32]) -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::from_device(&kernels::select_device()?)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let mut program = kernels::amplify::load(&context)?;
    let (start, count) = (samples.as_mut_ptr().cast(), samples.len());
    // SAFETY: the buffer is a copy of `samples`, with an element for each work-item.
    unsafe {
        let buffer = Buffer::<i32>::create(&context, CL_MEM_COPY_HOST_PTR, count, start)?;
        program.amplify(&buffer).global(count).enqueue(&queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, samples, &[])?;
    }
    Ok(())
}

/// Amplifies the samples in place, and returns whether that worked.
///
/// # Safety
///
/// `samples` points to `count` numbers that nothing else uses during the call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn rust_amplify(samples: *mut i32, count: usize) -> bool {
    // SAFETY: the caller promises it.
    let samples = unsafe { std::slice::from_raw_parts_mut(samples, count) };
    amplify(samples)
        .inspect_err(|error| eprintln!("error: {error}"))
        .is_ok()
}
