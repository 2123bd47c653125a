//! How long a launch takes on the device.

use super::Launch;
use crate::error::Result;
use crate::runtime::{AsQueue, api, arg::Arguments, exclusive};
use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use std::mem::ManuallyDrop;
use std::time::{Duration, Instant};

impl<A: Arguments> Launch<'_, A> {
    /// Runs the kernel after all that is in `queue`, waits for it, and gives its time on the device.
    ///
    /// The queue need not have profiling turned on. Some drivers count their compiling in a kernel's
    /// first launch. Where the driver has no timer, the time is the host's.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let programs = clforge::Programs::open("kernels.clpack")?;
    /// # let program = programs.load("blur", &queue)?;
    /// # let launch = program.call("blur", [])?;
    /// // SAFETY: the kernel stays within its buffers at these sizes.
    /// println!("{:?}", unsafe { launch.global(1024).time(&queue)? });
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Safety
    /// As for [`enqueue`](Self::enqueue).
    ///
    /// # Errors
    /// As for [`enqueue`](Self::enqueue), and if the kernel fails.
    pub unsafe fn time(&self, queue: &impl AsQueue) -> Result<Duration> {
        exclusive::refuse_fork()?;
        let _alone = self.program.lock();
        let failed = api::cannot("time a launch");
        let queue = ManuallyDrop::new(CommandQueue::new(queue.as_queue(), 3));
        queue.finish().map_err(&failed)?;
        // Profiling would slow every command of an ordinary queue, so this launch gets its own.
        let context = ManuallyDrop::new(Context::new(queue.context().map_err(&failed)?, &[]));
        let device = queue.device().map_err(&failed)?;
        // SAFETY: the device is of that context.
        let profiled = unsafe { CommandQueue::create(&context, device, CL_QUEUE_PROFILING_ENABLE) };
        let profiled = profiled.map_err(&failed)?;
        let started = Instant::now();
        // SAFETY: the caller makes the same promises.
        let event = unsafe { self.enqueue_with_event(&profiled) }?;
        event.wait().map_err(&failed)?;
        let on_host = started.elapsed();
        if self.range.global.is_some_and(|it| it.is_empty()) {
            return Ok(Duration::ZERO);
        }
        let start = event.profiling_command_start().map_err(&failed)?;
        let end = event.profiling_command_end().map_err(&failed)?;
        Ok(match end.saturating_sub(start) {
            // Early releases of rusticl only number an event's steps.
            0 | 1 => on_host,
            nanoseconds => Duration::from_nanos(nanoseconds),
        })
    }
}
