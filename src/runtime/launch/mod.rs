//! One launch of a kernel.

mod explain;
mod range;
mod ready;

pub(super) use explain::refused;
pub use range::WorkSize;
pub(super) use ready::Ready;

use super::arg::{Arguments, Setter};
use super::{AsEvent, AsQueue, Program};
use crate::error::Result;
use cl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE;
use opencl3::event::Event;
use opencl3::types::{cl_command_queue, cl_event};
use range::{Extent, Range};
use std::{fmt, ptr};

/// A kernel with its arguments, waiting for its sizes and a queue.
///
/// It borrows the program and the arguments, and sets every argument in
/// [`enqueue`](Self::enqueue).
#[must_use = "nothing runs until `enqueue` is called"]
pub struct Launch<'a, A> {
    program: &'a mut Program,
    kernel: usize,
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

    /// OpenCL wants a null pointer for an empty list.
    #[inline]
    fn as_ptr(&self) -> *const cl_event {
        match self.count {
            0 => ptr::null(),
            _ if self.many.is_empty() => self.few.as_ptr(),
            _ => self.many.as_ptr(),
        }
    }
}

impl<'a, A: Arguments> Launch<'a, A> {
    #[inline]
    pub(super) fn new(program: &'a mut Program, kernel: usize, args: A) -> Self {
        Self {
            program,
            kernel,
            args,
            range: Range::default(),
            events: Events::default(),
        }
    }

    /// Sets the number of work-items, which every launch needs. With a zero in it, nothing runs.
    #[inline]
    pub fn global(mut self, size: impl WorkSize) -> Self {
        self.range.global = Some(size.extent());
        self
    }

    /// Sets the size of a work-group. The default is the kernel's `reqd_work_group_size`, which
    /// this must not contradict, or else the driver's choice.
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
    #[inline]
    pub fn round_up(mut self) -> Self {
        self.range.round_up = true;
        self
    }

    /// Makes the kernel wait for these events too, such as `[&upload]` or `&events`.
    pub fn wait_for<E: AsEvent + 'a>(mut self, events: impl IntoIterator<Item = &'a E>) -> Self {
        for event in events {
            self.events.push(event.as_event());
        }
        self
    }

    /// Sets the arguments and enqueues the kernel. It makes no event.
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
    pub unsafe fn enqueue(self, queue: &impl AsQueue) -> Result<()> {
        self.submit(queue.as_queue(), ptr::null_mut())
    }

    /// As [`enqueue`](Self::enqueue), and returns the launch's event.
    ///
    /// # Safety
    /// As for [`enqueue`](Self::enqueue).
    ///
    /// # Errors
    /// As for [`enqueue`](Self::enqueue).
    #[inline]
    pub unsafe fn enqueue_with_event(self, queue: &impl AsQueue) -> Result<Event> {
        let mut event = ptr::null_mut();
        self.submit(queue.as_queue(), &raw mut event)?;
        Ok(Event::new(event))
    }

    #[inline]
    fn submit(mut self, queue: cl_command_queue, event: *mut cl_event) -> Result<()> {
        let (declared, ready) = self.program.ready_for(queue, self.kernel)?;
        let global = self.range.settle(ready.required_size);
        let global = global.map_err(|why| refused(declared, &why))?;

        let (api, kernel) = (ready.api, ready.kernel.get());
        let mut setter = Setter::new(api, kernel, &declared.args, ready.checks);
        self.args.set(&mut setter);
        let local_memory = ready.local_memory.saturating_add(setter.local_bytes);
        if local_memory > ready.checks.local_limit {
            return Err(explain::no_room(declared, ready, local_memory));
        }
        if let Some((index, fault)) = setter.fault {
            return Err(explain::bad_argument(declared, index, fault));
        }

        let sizes = |extent: &Option<Extent>| match extent {
            Some(extent) => extent.sizes.as_ptr(),
            None => ptr::null(),
        };
        let (waits, wait_list) = (self.events.count as u32, self.events.as_ptr());
        let status = if !global.is_empty() {
            api.clEnqueueNDRangeKernel(
                queue,
                kernel,
                global.dimensions as u32,
                sizes(&self.range.offset),
                global.sizes.as_ptr(),
                sizes(&self.range.local),
                waits,
                wait_list,
                event,
            )
        } else if waits > 0 || !event.is_null() {
            // An empty range is an error before OpenCL 2.1, and acts as a marker since.
            api.clEnqueueMarkerWithWaitList(queue, waits, wait_list, event)
        } else {
            return Ok(());
        };
        match status.unwrap_or(DLOPEN_FUNCTION_NOT_AVAILABLE) {
            0 => Ok(()),
            status if local_memory > ready.facts.local_memory => {
                Err(explain::no_room(declared, ready, local_memory).with_code(status))
            }
            status => Err(explain::bad_launch(
                declared,
                ready,
                global,
                self.range.local,
                status,
            )),
        }
    }
}

impl<A> fmt::Debug for Launch<'_, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Launch")
            .field(
                "kernel",
                &self.program.interface().kernels[self.kernel].name,
            )
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}
