//! One launch of a kernel.

mod call;
mod explain;
mod kept;
mod range;
mod timing;

pub use kept::KeptLaunch;
pub use range::{Length, WorkSize};

use super::arg::{Arguments, Setter};
use super::{AsEvent, AsQueue, Program, calls::WaitList, exclusive, program};
use crate::error::Result;
use cl3::error_codes::{CL_INVALID_GLOBAL_WORK_SIZE, CL_INVALID_WORK_GROUP_SIZE};
use explain::refused;
use opencl3::event::Event;
use opencl3::types::{cl_command_queue, cl_event};
use range::{Extent, Range};
use std::{fmt, ptr};

/// A kernel with its arguments, waiting for its sizes and a queue.
///
/// It borrows the program and the arguments, and can be enqueued any number of times.
/// [`keep`](Self::keep) gives one that borrows nothing.
///
/// ```no_run
/// # let queue = clforge::Queue::open()?;
/// # let programs = clforge::Programs::open("kernels.clpack")?;
/// # let program = programs.load("blur", &queue)?;
/// # let launch = program.call("blur", [])?;
/// // `launch` comes from a kernel's method, such as `blur.blur(&out, &image)`.
/// let launch = launch.global([640, 480]).local([16, 16]);
/// // SAFETY: the kernel stays within its buffers at these sizes.
/// unsafe { launch.enqueue(&queue)? };
/// # Ok::<(), clforge::Error>(())
/// ```
#[must_use = "nothing runs until `enqueue` is called"]
pub struct Launch<'a, A> {
    program: &'a Program,
    /// Its index in the interface, unless the program is not the one that the method is for.
    kernel: Option<usize>,
    args: A,
    range: Range,
    events: Events,
}

/// A wait list, which is on the heap only when it is long.
#[derive(Default)]
struct Events {
    count: usize,
    few: [cl_event; 4],
    many: Vec<cl_event>,
}

impl Events {
    fn push(&mut self, event: cl_event) {
        match self.few.get_mut(self.count) {
            Some(place) => *place = event,
            None if self.many.is_empty() => self.many = [&self.few[..], &[event]].concat(),
            None => self.many.push(event),
        }
        self.count += 1;
    }

    #[inline]
    fn as_slice(&self) -> &[cl_event] {
        self.few.get(..self.count).unwrap_or(&self.many)
    }
}

impl<'a, A> Launch<'a, A> {
    #[inline]
    pub(super) fn new(program: &'a Program, kernel: Option<usize>, args: A) -> Self {
        Self {
            program,
            kernel,
            args,
            range: Range::default(),
            events: Events::default(),
        }
    }
}

impl<'a, A: Arguments> Launch<'a, A> {
    /// Sets the number of work-items, which every launch needs. With a zero in it, nothing runs.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let programs = clforge::Programs::open("kernels.clpack")?;
    /// # let program = programs.load("blur", &queue)?;
    /// # let launch = program.call("blur", [])?;
    /// let launch = launch.global([640, 480]);
    /// # Ok::<(), clforge::Error>(())
    /// ```
    #[inline]
    pub fn global(mut self, size: impl WorkSize) -> Self {
        self.range.global = Some(size.extent());
        self
    }

    /// Sets the size of a work-group. The default is the kernel's `reqd_work_group_size`, which
    /// this must not contradict, or else the driver's choice.
    ///
    /// It must divide the global size, unless the program is OpenCL C 2.0 or later and the device
    /// allows a smaller last group.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let programs = clforge::Programs::open("kernels.clpack")?;
    /// # let program = programs.load("blur", &queue)?;
    /// # let launch = program.call("blur", [])?;
    /// let launch = launch.global(1000).local(64).round_up();
    /// # Ok::<(), clforge::Error>(())
    /// ```
    #[inline]
    pub fn local(mut self, size: impl WorkSize) -> Self {
        self.range.local = Some(size.extent());
        self
    }

    /// Sets the first global id.
    #[inline]
    pub fn offset(mut self, offset: impl WorkSize) -> Self {
        self.range.offset = Some(offset.extent());
        self
    }

    /// Rounds the global size up to a multiple of the given or required local size, if there is
    /// one. The kernel must check its ids against the real size.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let programs = clforge::Programs::open("kernels.clpack")?;
    /// # let program = programs.load("blur", &queue)?;
    /// # let launch = program.call("blur", [])?;
    /// // 1024 work-items run.
    /// let launch = launch.global(1000).local(64).round_up();
    /// # Ok::<(), clforge::Error>(())
    /// ```
    #[inline]
    pub fn round_up(mut self) -> Self {
        self.range.round_up = true;
        self
    }

    /// Makes the kernel wait for these events too, such as `[&upload]` or `&events`.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let programs = clforge::Programs::open("kernels.clpack")?;
    /// # let program = programs.load("blur", &queue)?;
    /// # let launch = program.call("blur", [])?;
    /// # let second = program.call("blur", [])?;
    /// // SAFETY: the kernel stays within its buffers at these sizes.
    /// unsafe {
    ///     let done = launch.global(1024).enqueue_with_event(&queue)?;
    ///     second.global(1024).wait_for([&done]).enqueue(&queue)?;
    /// }
    /// # Ok::<(), clforge::Error>(())
    /// ```
    pub fn wait_for<E: AsEvent + 'a>(mut self, events: impl IntoIterator<Item = &'a E>) -> Self {
        for event in events {
            self.events.push(event.as_event());
        }
        self
    }

    /// Sets the arguments and enqueues the kernel. It makes no event.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let programs = clforge::Programs::open("kernels.clpack")?;
    /// # let program = programs.load("blur", &queue)?;
    /// # let launch = program.call("blur", [])?;
    /// // SAFETY: the kernel stays within its buffers at these sizes.
    /// unsafe { launch.global(1024).enqueue(&queue)? };
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Safety
    /// The types of the arguments have been checked, but not what the kernel does with them. For
    /// these arguments and sizes, the caller promises that:
    ///
    /// - the kernel stays within its buffers, images and local memory, follows no null pointer and
    ///   has no data race;
    /// - nothing else writes memory that it uses, or reads memory that it writes, until it ends;
    /// - shared virtual memory, and host memory behind a buffer, live until it ends;
    /// - the queue, the arguments and the events are of the program's context, which not every
    ///   driver checks;
    /// - a raw argument, and each argument of a program from
    ///   [`from_source`](Program::from_source), is of the sort that the kernel declares.
    ///
    /// # Errors
    /// If the sizes are missing or at odds, the device lacks the kernel or what it needs, or the
    /// driver refuses an argument or the launch.
    #[inline]
    pub unsafe fn enqueue(&self, queue: &impl AsQueue) -> Result<()> {
        // SAFETY: the caller makes the same promises.
        unsafe { self.submit(queue.as_queue(), ptr::null_mut()) }
    }

    /// As [`enqueue`](Self::enqueue), and returns the launch's event.
    ///
    /// # Safety
    /// As for [`enqueue`](Self::enqueue).
    ///
    /// # Errors
    /// As for [`enqueue`](Self::enqueue).
    #[inline]
    pub unsafe fn enqueue_with_event(&self, queue: &impl AsQueue) -> Result<Event> {
        let mut event = ptr::null_mut();
        // SAFETY: the caller makes the same promises.
        unsafe { self.submit(queue.as_queue(), &raw mut event) }?;
        Ok(Event::new(event))
    }

    /// # Safety
    /// As for [`enqueue`](Self::enqueue). `queue` is valid, and `event` is null or can be written.
    #[inline]
    unsafe fn submit(&self, queue: cl_command_queue, event: *mut cl_event) -> Result<()> {
        exclusive::refuse_fork()?;
        let Some(index) = self.kernel else {
            return Err(explain::replaced(self.program.interface()));
        };
        let declared = &self.program.interface().kernels[index];
        // SAFETY: the queue is valid.
        let on_device = unsafe { self.program.on_device_of(queue, declared) }?;
        let mut slot = on_device.kernels[index].take();
        let prepared = program::filled(&mut slot, &on_device.loaded, declared)?;
        let mut range = self.range;
        let global = range.settle(prepared.required_size);
        let global = global.map_err(|why| refused(declared, &why))?;
        let local = range.local;
        let bad_launch = |status| explain::bad_launch(declared, prepared, global, local, status);
        // From some kinds of artifact, a driver would run these with work-items added or missing.
        if !prepared.allows_uneven_groups && local.is_some_and(|it| !global.is_multiple_of(it)) {
            return Err(bad_launch(CL_INVALID_WORK_GROUP_SIZE));
        }
        if !global.fits(range.offset, prepared.largest_size) {
            return Err(bad_launch(CL_INVALID_GLOBAL_WORK_SIZE));
        }
        let alone = prepared.info.lock();
        let (api, kernel) = (prepared.api, prepared.kernel.get());
        // SAFETY: the slot is held, and the arguments have been checked or vouched for.
        let mut setter = unsafe { Setter::new(api, kernel, &declared.args, prepared.checks) };
        self.args.set(&mut setter);
        let local_memory = prepared.local_memory.saturating_add(setter.local_bytes);
        if local_memory > prepared.checks.local_limit {
            return Err(explain::no_room(declared, prepared, local_memory));
        }
        if let Some((index, fault)) = setter.fault {
            return Err(explain::bad_argument(declared, index, fault));
        }

        let sizes = |extent: &Option<Extent>| match extent {
            Some(extent) => extent.sizes.as_ptr(),
            None => ptr::null(),
        };
        let after = self.events.as_slice();
        let wait_list = WaitList { after, event };
        let mut status = if !global.is_empty() {
            // SAFETY: the sizes have as many dimensions as one another, and the caller answers for the rest.
            unsafe {
                api.launch(
                    queue,
                    kernel,
                    sizes(&range.offset),
                    global.used(),
                    sizes(&local),
                    wait_list,
                )
            }
        } else if !after.is_empty() || !event.is_null() {
            // An empty range is an error before OpenCL 2.1, and acts as a marker since.
            // SAFETY: the events are borrowed, and the caller answers for the rest.
            unsafe { api.marker(queue, wait_list, prepared.info.version) }
        } else {
            return Ok(());
        };
        if alone.is_some() && status == 0 {
            // The driver would otherwise run the kernel in some later call, outside the lock.
            // SAFETY: the queue is valid, and the events are borrowed.
            status = unsafe { api.finish_unless_gated(queue, after) };
        }
        match status {
            0 => Ok(()),
            status if local_memory > prepared.info.local_memory => {
                Err(explain::no_room(declared, prepared, local_memory).with_code(status))
            }
            status => Err(bad_launch(status)),
        }
    }
}

impl<A> fmt::Debug for Launch<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kernels = &self.program.interface().kernels;
        f.debug_struct("Launch")
            .field("kernel", &self.kernel.map_or("", |at| &kernels[at].name))
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}
