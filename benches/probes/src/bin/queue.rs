//! Prints the seconds of a transfer, and of a launch among threads, by clforge and by bare calls.
//!
//! `queue checked` fails if the data that comes back is wrong. `queue unchecked` ignores what the
//! launches give, for the null driver, which runs no kernel.

mod kernels {
    clforge::include_kernels!("launch");
}

use clforge::Queue;
use clforge::opencl3::{kernel::Kernel, memory::ClMem};
use probes::{BATCH, Result, bare, seconds_each, turns};
use std::{hint::black_box, process, sync::Barrier, thread};

const WAYS: [&str; 2] = ["bare", "clforge"];
const THREADS: u8 = 8;
const LAUNCH_ROUNDS: usize = 100;

fn main() -> Result<()> {
    let [how] = probes::arguments()?;
    let (queue, is_checked) = (Queue::open()?, how != "unchecked");
    transfers(&queue, 64, 100, 20)?;
    transfers(&queue, 64 << 20, 12, 1)?;
    launches(&queue, is_checked)
}

/// Both ways use the same memory, since where it lies changes the time of a copy.
fn transfers(queue: &Queue, size: usize, rounds: usize, batch: u32) -> Result<()> {
    let (mut sent, mut back) = (vec![0; size], vec![1; size]);
    fastrand::fill(&mut sent);
    let buffer = queue.upload(&sent)?;
    let (api, context) = (bare::api()?, queue.raw_context().get());
    let (raw, memory) = (queue.raw_queue().get(), buffer.raw().get());

    for way in turns(rounds, WAYS.len()) {
        // Otherwise what the last turn left would pass the check.
        sent.iter_mut()
            .for_each(|byte| *byte = byte.wrapping_add(1));
        let seconds = match way {
            0 => [
                seconds_each(batch, || Ok(bare::write(api, raw, memory, &sent)?))?,
                seconds_each(batch, || Ok(bare::read(api, raw, memory, &mut back)?))?,
                seconds_each(batch, || Ok(bare::upload(api, context, raw, &sent)?))?,
            ],
            _ => [
                seconds_each(batch, || Ok(buffer.write(0, &sent)?))?,
                seconds_each(batch, || Ok(buffer.read_into(0, &mut back)?))?,
                seconds_each(batch, || Ok(queue.upload(&sent).map(drop)?))?,
            ],
        };
        assert!(back == sent, "other bytes came back");
        for (job, seconds) in ["write", "read_into", "upload"].iter().zip(seconds) {
            println!("{} {job} {size}\t{seconds}", WAYS[way]);
        }
    }
    assert!(
        queue.upload(&sent)?.to_vec()? == sent,
        "other bytes were uploaded"
    );
    Ok(())
}

/// A turn's figure is the mean of the threads, which start it together.
fn launches(first: &Queue, is_checked: bool) -> Result<()> {
    let (api, program) = (bare::api()?, kernels::launch::load(first)?);
    let barrier = Barrier::new(THREADS.into());
    // Made by one thread, since the null driver's reference counts are not atomic.
    let queues = (0..THREADS).map(|_| first.sibling());
    let queues = queues.collect::<clforge::Result<Vec<_>>>()?;
    let work = |index: u8| -> Result<Vec<f64>> {
        let (queue, a) = (&queues[usize::from(index)], f32::from(index + 1));
        let kernel = Kernel::create(program.raw_program(), "four")?;
        let (y, x) = (queue.upload(&[0.0])?, queue.upload(&[a])?);
        let (y, x, a, i) = black_box((&y, &x, a, 0));
        let turn = |way| {
            y.write(0, &[0.0])?;
            barrier.wait();
            let seconds = match way {
                0 => seconds_each(BATCH, || {
                    let four = (y.raw(), x.raw(), a, i);
                    Ok(bare::launch(api, queue.raw_queue(), &kernel, 1, four)?)
                }),
                _ => seconds_each(BATCH, || {
                    // SAFETY: one work-item reads and writes the only element of each buffer.
                    Ok(unsafe { program.four(y, x, a, i).global(1).enqueue(queue) }?)
                }),
            }?;
            // A thread that waits for the device could hold up those that are still on the clock.
            barrier.wait();
            if y.to_vec()? != [a * a] && is_checked {
                return Err(format!("a launch by {} gave a wrong result", WAYS[way]).into());
            }
            Ok(seconds)
        };
        turns(LAUNCH_ROUNDS, WAYS.len()).map(turn).collect()
    };
    // The other threads would wait at the barrier for ever.
    let work = |index: u8| {
        work(index).unwrap_or_else(|error| {
            eprintln!("{error}");
            process::exit(1)
        })
    };
    let times: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS)
            .map(|index| scope.spawn(move || work(index)))
            .collect();
        threads.into_iter().map(|it| it.join().unwrap()).collect()
    });
    for (turn, way) in turns(LAUNCH_ROUNDS, WAYS.len()).enumerate() {
        let sum: f64 = times.iter().map(|seconds| seconds[turn]).sum();
        println!("{} threads\t{}", WAYS[way], sum / f64::from(THREADS));
    }
    Ok(())
}
