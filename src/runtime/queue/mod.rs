//! A queue with buffers and images, for programs that have no host library of their own.

mod buffer;
mod image;
mod memory;

pub use buffer::Buffer;
pub use image::Image;

use super::device::DeviceInfo;
use super::exclusive::{self, Owned};
use super::handles::owns;
use super::{AsContext, AsQueue, Program, api, calls::Calls, probe};
use crate::error::{Error, Result};
use crate::sys::Env;
use opencl3::command_queue::{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue};
use opencl3::{context::Context, device::Device, error_codes::ClError};
use std::{fmt, mem::ManuallyDrop, sync::Arc, sync::Mutex};

/// A device, its context and one in-order queue. It serves wherever a context or a queue is taken.
///
/// ```no_run
/// let queue = clforge::Queue::open()?;
/// let numbers = queue.upload(&[1, 2, 3])?;
/// numbers.write(1, &[5])?;
/// assert_eq!(numbers.to_vec()?, [1, 5, 3]);
/// # Ok::<(), clforge::Error>(())
/// ```
///
/// A clone is the same queue, and threads may share one. A queue that clforge made waits for its
/// commands when its last clone, buffer and image are gone.
#[derive(Clone)]
pub struct Queue(Arc<Shared>);

struct Shared {
    /// The programs that exposed functions have loaded, each with what names it.
    exposed: Mutex<Vec<(String, Program)>>,
    queue: Owned<CommandQueue>,
    context: Owned<Context>,
    info: Arc<DeviceInfo>,
    api: Calls,
    is_wrapped: bool,
}

owns!(Queue: AsContext, as_context = |queue| queue.0.context.get());
owns!(Queue: AsQueue, as_queue = |queue| queue.0.queue.get());

impl Queue {
    /// Opens the device that [`select_device`](crate::select_device) gives.
    ///
    /// ```no_run
    /// let queue = clforge::Queue::open()?;
    /// println!("{}", queue.device().name()?);
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such device. The error says what to install.
    pub fn open() -> Result<Self> {
        Self::on(&super::select_device()?)
    }

    /// Opens the first device that `[platform:]device` matches, each an index or part of a name.
    ///
    /// ```no_run
    /// let queue = clforge::Queue::select("nvidia:0")?;
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// If none does. The error lists the devices.
    pub fn select(selector: &str) -> Result<Self> {
        Self::on(&super::device::selected(&Env::current(), selector)?.device)
    }

    /// Opens a device, in a new context.
    ///
    /// # Errors
    /// If the driver refuses.
    pub fn on(device: &Device) -> Result<Self> {
        exclusive::refuse_fork()?;
        let info = DeviceInfo::of(*device, &Env::current())?;
        let _alone = info.lock();
        let context = api::context(device)?;
        let queue = probe::queue(&context, device.id())?;
        Ok(Self::new(queue, context, info, false))
    }

    /// Shares a queue of another library, and so its context. They stay alive as long as this does.
    ///
    /// ```no_run
    /// # fn run(theirs: &clforge::opencl3::command_queue::CommandQueue) -> clforge::Result<()> {
    /// let numbers = clforge::Queue::wrap(theirs)?.upload(&[1, 2, 3])?;
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// If that queue runs its commands out of order.
    pub fn wrap(queue: &impl AsQueue) -> Result<Self> {
        exclusive::refuse_fork()?;
        let failed = api::cannot("query the queue");
        let borrowed = ManuallyDrop::new(CommandQueue::new(queue.as_queue(), 3));
        if borrowed.properties().map_err(&failed)? & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 {
            return Err(Error::config("cannot wrap an out-of-order queue")
                .help("make an in-order one in its context; launches can still go to either"));
        }
        let device = Device::new(borrowed.device().map_err(&failed)?);
        let info = DeviceInfo::of(device, &Env::current())?;
        let _alone = info.lock();
        let context = retained_context(&borrowed, device)?;
        // SAFETY: the handle is valid, and the wrapper below releases it.
        unsafe { cl3::command_queue::retain_command_queue(borrowed.get()) }
            .map_err(|code| failed(ClError(code)))?;
        let queue = CommandQueue::new(borrowed.get(), 3);
        Ok(Self::new(queue, context, info, true))
    }

    /// Opens another queue in this context, which can use the same programs and buffers.
    ///
    /// A buffer's own methods keep their place among the commands of the queue that made it, so
    /// [`finish`](Self::finish) one queue before the other uses what it wrote.
    ///
    /// # Errors
    /// If the driver refuses.
    pub fn sibling(&self) -> Result<Self> {
        let _alone = self.enter()?;
        let context = retained_context(self.raw_queue(), self.device())?;
        let queue = probe::queue(&context, self.device().id())?;
        Ok(Self::new(queue, context, Arc::clone(&self.0.info), false))
    }

    fn new(queue: CommandQueue, context: Context, info: Arc<DeviceInfo>, is_wrapped: bool) -> Self {
        Self(Arc::new(Shared {
            exposed: Mutex::default(),
            api: Calls::get().expect("the loader has made a queue"),
            queue: Owned::new(queue, info.driver),
            context: Owned::new(context, info.driver),
            info,
            is_wrapped,
        }))
    }

    /// Waits for every command so far. Reads do so by themselves.
    ///
    /// # Errors
    /// If the driver reports that a command has failed.
    pub fn finish(&self) -> Result<()> {
        let _alone = self.enter()?;
        let failed = |ClError(code)| self.explain("finish the queue's commands", code);
        self.0.queue.finish().map_err(failed)
    }

    /// Its device.
    pub fn device(&self) -> Device {
        self.0.info.device
    }

    /// The opencl3 context.
    pub fn raw_context(&self) -> &Context {
        &self.0.context
    }

    /// The opencl3 queue.
    pub fn raw_queue(&self) -> &CommandQueue {
        &self.0.queue
    }

    pub(super) fn exposed(&self) -> &Mutex<Vec<(String, Program)>> {
        &self.0.exposed
    }

    /// What must be held during a call to the driver.
    #[inline]
    fn enter(&self) -> Result<Option<exclusive::Guard>> {
        exclusive::refuse_fork()?;
        Ok(self.0.info.lock())
    }
}

fn retained_context(queue: &CommandQueue, device: Device) -> Result<Context> {
    let failed = api::cannot("share the queue's context");
    let context = queue.context().map_err(&failed)?;
    // SAFETY: the queue keeps its context valid, and the wrapper below releases it.
    unsafe { cl3::context::retain_context(context) }.map_err(|code| failed(ClError(code)))?;
    Ok(Context::new(context, &[device.id()]))
}

/// A process that ends while a CPU driver still works for it can crash.
impl Drop for Shared {
    fn drop(&mut self) {
        if !self.is_wrapped && exclusive::refuse_fork().is_ok() {
            let _alone = self.info.lock();
            let _ = self.queue.finish();
        }
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Queue").field(&self.0.info.name()).finish()
    }
}
