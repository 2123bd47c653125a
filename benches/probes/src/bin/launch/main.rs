//! Prints the host's seconds and allocations for one launch, made in each of three ways.

mod allocator;

mod kernels {
    clforge::include_kernels!("launch");
}

use allocator::ALLOCATIONS;
use clforge::opencl3::kernel::{ExecuteKernel, Kernel};
use clforge::opencl3::memory::{Buffer, ClMem};
use clforge::opencl3::{command_queue::CommandQueue, error_codes::ClError};
use probes::Result;
use std::{hint::black_box, ptr, time::Instant};

const BATCHES: usize = 300;
/// Few enough that no driver's queue fills up and blocks.
const BATCH: u32 = 100;

/// What each group of four arguments is set to.
type Four<'a> = (&'a Buffer<f32>, &'a Buffer<f32>, f32, u32);

fn main() -> Result<()> {
    let context = probes::context()?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let mut program = kernels::launch::load(&context)?;
    let (y, x) = (
        probes::buffer(&context, &[0.0])?,
        probes::buffer(&context, &[1.0])?,
    );
    let four @ (y, x, a, i) = black_box((&y, &x, 2.0, 0));
    let api = cl3::load_library()
        .as_ref()
        .map_err(|error| format!("{error:?}"))?;

    for (name, groups) in [("four", 1), ("twenty", 5)] {
        let kernel = Kernel::create(program.raw_program(), name)?;
        // Whichever way comes first in a batch finds the driver's threads asleep, so they rotate.
        for turn in (0..BATCHES).flat_map(|batch| batch..batch + 3) {
            let label = |way| format!("{way} {}", 4 * groups);
            // SAFETY: one work-item reads and writes the only element of each buffer.
            unsafe {
                match turn % 3 {
                    0 => time(&label("bare"), &queue, || {
                        Ok(bare(api, &queue, &kernel, groups, four)?)
                    }),
                    1 => time(&label("ExecuteKernel"), &queue, || {
                        execute(&queue, &kernel, groups, four)
                    }),
                    _ if groups == 1 => time(&label("clforge"), &queue, || {
                        Ok(program.four(y, x, a, i).global(1).enqueue(&queue)?)
                    }),
                    _ => time(&label("clforge"), &queue, || {
                        let launch = program
                            .twenty(y, x, a, i, y, x, a, i, y, x, a, i, y, x, a, i, y, x, a, i);
                        Ok(launch.global(1).enqueue(&queue)?)
                    }),
                }?;
            }
        }
    }
    Ok(())
}

/// Times one batch. The device finishes it off the clock, which would otherwise hide the host's part.
fn time(label: &str, queue: &CommandQueue, mut launch: impl FnMut() -> Result<()>) -> Result<()> {
    let (before, start) = (ALLOCATIONS.get(), Instant::now());
    (0..BATCH).try_for_each(|_| launch())?;
    let seconds = start.elapsed().as_secs_f64() / f64::from(BATCH);
    let allocations = (ALLOCATIONS.get() - before) as f64 / f64::from(BATCH);
    queue.finish()?;
    println!("{label}\t{seconds}\n{label} allocations\t{allocations}");
    Ok(())
}

/// The calls that a C program makes: each status checked, and no event.
fn bare(
    api: &cl3::OpenCl,
    queue: &CommandQueue,
    kernel: &Kernel,
    groups: u32,
    (y, x, a, i): Four,
) -> std::result::Result<(), ClError> {
    let check = |status| match status {
        Some(0) => Ok(()),
        _ => Err(ClError(status.unwrap_or(-1))),
    };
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

unsafe fn execute(
    queue: &CommandQueue,
    kernel: &Kernel,
    groups: u32,
    (y, x, a, i): Four,
) -> Result<()> {
    let mut call = ExecuteKernel::new(kernel);
    // SAFETY: the caller vouches for the launch.
    unsafe {
        for _ in 0..groups {
            call.set_arg(y).set_arg(x).set_arg(&a).set_arg(&i);
        }
        call.set_global_work_size(1).enqueue_nd_range(queue)?;
    }
    Ok(())
}
