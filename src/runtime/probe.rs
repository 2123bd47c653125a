//! Running a small kernel of our own.

use super::api::cannot;
use crate::error::Result;
use opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_device_id};
use opencl3::{command_queue::CommandQueue, context::Context, kernel::Kernel};
use std::ptr;

pub(crate) fn queue(context: &Context, device: cl_device_id) -> Result<CommandQueue> {
    // SAFETY: a device of another context gives an error.
    unsafe { CommandQueue::create(context, device, 0) }.map_err(cannot("create a queue"))
}

/// Runs `items` work-items on a copy of `words`, and reads that back.
///
/// # Safety
/// The kernel's first argument is a `global uint *`, and it stays within the length of `words`.
/// Any other argument has been set.
pub(crate) unsafe fn run(
    context: &Context,
    device: cl_device_id,
    kernel: &Kernel,
    items: usize,
    words: &mut [u32],
) -> Result<()> {
    let queue = queue(context, device)?;
    let flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    // SAFETY: the buffer is as long as `words`, and the caller answers for the kernel.
    unsafe {
        let buffer = Buffer::<u32>::create(context, flags, words.len(), words.as_mut_ptr().cast())
            .map_err(cannot("create a buffer"))?;
        (kernel.set_arg(0, &buffer.get())).map_err(cannot("set an argument"))?;
        (queue.enqueue_nd_range_kernel(kernel.get(), 1, ptr::null(), &items, ptr::null(), &[]))
            .map_err(cannot("launch a kernel"))?;
        (queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, words, &[]))
            .map_err(cannot("read a buffer"))?;
    }
    Ok(())
}
