//! The calls that a C program makes: each status checked, and no event.

use cl3::OpenCl;
use clforge::opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use clforge::opencl3::types::{CL_BLOCKING, cl_command_queue, cl_context, cl_int, cl_mem};
use clforge::opencl3::{command_queue::CommandQueue, error_codes::ClError, kernel::Kernel};
use std::ptr;

type Status = Result<(), ClError>;

/// What each group of four arguments is set to.
pub type Four<'a> = (&'a Buffer<f32>, &'a Buffer<f32>, f32, u32);

pub fn api() -> crate::Result<&'static OpenCl> {
    Ok((cl3::load_library().as_ref()).map_err(|error| format!("{error:?}"))?)
}

#[inline]
fn check(status: Option<cl_int>) -> Status {
    match status {
        Some(0) => Ok(()),
        _ => Err(ClError(status.unwrap_or(-1))),
    }
}

#[inline]
pub fn launch(
    api: &OpenCl,
    queue: &CommandQueue,
    kernel: &Kernel,
    groups: u32,
    (y, x, a, i): Four,
) -> Status {
    let (kernel, y, x) = (kernel.get(), y.get(), x.get());
    for first in (0..groups).map(|group| 4 * group) {
        check(api.clSetKernelArg(kernel, first, size_of_val(&y), (&raw const y).cast()))?;
        check(api.clSetKernelArg(kernel, first + 1, size_of_val(&x), (&raw const x).cast()))?;
        check(api.clSetKernelArg(kernel, first + 2, 4, (&raw const a).cast()))?;
        check(api.clSetKernelArg(kernel, first + 3, 4, (&raw const i).cast()))?;
    }
    let (none, no_events, no_event) = (ptr::null(), ptr::null(), ptr::null_mut());
    check(api.clEnqueueNDRangeKernel(
        queue.get(),
        kernel,
        1,
        none,
        &1,
        none,
        0,
        no_events,
        no_event,
    ))
}

#[inline]
pub fn write(api: &OpenCl, queue: cl_command_queue, memory: cl_mem, bytes: &[u8]) -> Status {
    let (size, from) = (bytes.len(), bytes.as_ptr().cast());
    check(api.clEnqueueWriteBuffer(
        queue,
        memory,
        CL_BLOCKING,
        0,
        size,
        from,
        0,
        ptr::null(),
        ptr::null_mut(),
    ))
}

#[inline]
pub fn read(api: &OpenCl, queue: cl_command_queue, memory: cl_mem, bytes: &mut [u8]) -> Status {
    let (size, to) = (bytes.len(), bytes.as_mut_ptr().cast());
    check(api.clEnqueueReadBuffer(
        queue,
        memory,
        CL_BLOCKING,
        0,
        size,
        to,
        0,
        ptr::null(),
        ptr::null_mut(),
    ))
}

/// Creates a buffer, writes it and releases it.
#[inline]
pub fn upload(api: &OpenCl, context: cl_context, queue: cl_command_queue, bytes: &[u8]) -> Status {
    let (no_host, mut status) = (ptr::null_mut(), -1);
    let memory = api.clCreateBuffer(
        context,
        CL_MEM_READ_WRITE,
        bytes.len(),
        no_host,
        &mut status,
    );
    let memory = memory.filter(|_| status == 0).ok_or(ClError(status))?;
    write(api, queue, memory, bytes)?;
    check(api.clReleaseMemObject(memory))
}
