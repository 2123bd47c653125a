//! Splices a function into a kernel at run time, and reloads that from a file.
//!
//! With a path as its argument, it takes the function from that file at each Enter.

use clforge::{Fragment, LoadOptions, Queue};
use std::{env, fs, io};

mod kernels {
    clforge::include_kernels!("kernels");
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let queue = kernels::open()?;

    // The program has the same typed methods, and its binary is cached like any other.
    let mut plot = kernels::plot::load(&queue, "real curve(real x) { return x * x + 1; }")?;
    println!("{}", plot.report());
    let y = sample(&plot, &queue)?;
    assert_eq!(y, [1.0, 1.25, 2.0, 3.25, 5.0]);
    println!("{y:?}");

    // Any other edit is possible too, but this one would make the kernel read floats as integers.
    let source = kernels::PROGRAMS.source("plot")?;
    let edited = LoadOptions::new().text(source.replace("float real", "int real"));
    let refusal = kernels::plot::load_with(&queue, &edited);
    let refusal = refusal.expect_err("the signature has changed");
    println!("refused, as it should be: {refusal}");

    let Some(path) = env::args().nth(1) else {
        return Ok(());
    };
    for _ in io::stdin().lines() {
        let curve = Fragment::new(&path, fs::read_to_string(&path)?);
        match kernels::plot::load(&queue, curve) {
            Ok(reloaded) => plot = reloaded,
            Err(error) => eprintln!("keeping the old kernel: {error}"),
        }
        println!("now {:?}", sample(&plot, &queue)?);
    }
    Ok(())
}

fn sample(plot: &kernels::plot::Program, queue: &Queue) -> clforge::Result<Vec<f32>> {
    let y = queue.zeros(5)?;
    // SAFETY: the buffer has one element for each work-item.
    unsafe { plot.plot(&y, 0.5).global(y.len()).enqueue(queue)? };
    y.to_vec()
}
