//! Splices a function into a kernel at run time, and reloads the kernel from its file.
//!
//! With a path as its argument, such as `kernels/plot.cl`, it reloads that file at each Enter.

use clforge::LoadOptions;
use clforge::opencl3::memory::{Buffer, CL_MEM_WRITE_ONLY};
use clforge::opencl3::{command_queue::CommandQueue, context::Context, types::CL_BLOCKING};
use std::{env, fs, io, ptr};

mod kernels {
    clforge::include_kernels!("kernels");
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const POINTS: usize = 5;

fn main() -> Result<()> {
    let context = Context::from_device(&kernels::select_device()?)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let source = kernels::PROGRAMS.source("plot")?;

    // The edited program has the same typed methods, and its binary is cached like any other.
    let parabola = source.replace("return x;", "return x * x + 1;");
    let mut plot = kernels::plot::load_with(&context, &LoadOptions::new().text(parabola))?;
    println!("{}", plot.report());
    let y = sample(&mut plot, &context, &queue)?;
    assert_eq!(y, [1.0, 1.25, 2.0, 3.25, 5.0]);
    println!("{y:?}");

    // This edit would make the kernel read floats as integers.
    let integers = source.replace("typedef float real;", "typedef int real;");
    let refusal = kernels::plot::load_with(&context, &LoadOptions::new().text(integers));
    let refusal = refusal.expect_err("the signature has changed");
    println!("refused, as it should be: {refusal}");

    let Some(path) = env::args_os().nth(1) else {
        return Ok(());
    };
    for _ in io::stdin().lines() {
        let edited = LoadOptions::new().text(fs::read_to_string(&path)?);
        match kernels::plot::load_with(&context, &edited) {
            Ok(reloaded) => plot = reloaded,
            Err(error) => eprintln!("keeping the old kernel: {error}"),
        }
        println!("now {:?}", sample(&mut plot, &context, &queue)?);
    }
    Ok(())
}

fn sample(
    plot: &mut kernels::plot::Program,
    context: &Context,
    queue: &CommandQueue,
) -> Result<[f32; POINTS]> {
    let mut y = [0.0; POINTS];
    // SAFETY: the buffer has one element for each work-item, and the read blocks.
    unsafe {
        let buffer = Buffer::<f32>::create(context, CL_MEM_WRITE_ONLY, POINTS, ptr::null_mut())?;
        plot.plot(&buffer, 0.5).global(POINTS).enqueue(queue)?;
        queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut y, &[])?;
    }
    Ok(y)
}
