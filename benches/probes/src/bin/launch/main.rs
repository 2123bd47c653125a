//! Prints the host's seconds and allocations for one launch, made in each of three ways.

mod allocator;

mod kernels {
    clforge::include_kernels!("launch");
}

use allocator::ALLOCATIONS;
use clforge::opencl3::command_queue::CommandQueue;
use clforge::opencl3::kernel::{ExecuteKernel, Kernel};
use probes::bare::{self, Four};
use probes::{BATCH, Result};
use std::hint::black_box;

const BATCHES: usize = 300;

fn main() -> Result<()> {
    let context = probes::context()?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = kernels::launch::load(&context)?;
    let (y, x) = (
        probes::buffer(&context, &[0.0])?,
        probes::buffer(&context, &[1.0])?,
    );
    let four @ (y, x, a, i) = black_box((&y, &x, 2.0, 0));
    let api = bare::api()?;

    for (name, groups) in [("four", 1), ("twenty", 5)] {
        let kernel = Kernel::create(program.raw_program(), name)?;
        for turn in probes::turns(BATCHES, 3) {
            let label = |way| format!("{way} {}", 4 * groups);
            // SAFETY: one work-item reads and writes the only element of each buffer.
            unsafe {
                match turn {
                    0 => time(&label("bare"), &queue, || {
                        Ok(bare::launch(api, &queue, &kernel, groups, four)?)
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
fn time(label: &str, queue: &CommandQueue, launch: impl FnMut() -> Result<()>) -> Result<()> {
    let before = ALLOCATIONS.get();
    let seconds = probes::seconds_each(BATCH, launch)?;
    let allocations = (ALLOCATIONS.get() - before) as f64 / f64::from(BATCH);
    queue.finish()?;
    println!("{label}\t{seconds}\n{label} allocations\t{allocations}");
    Ok(())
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
