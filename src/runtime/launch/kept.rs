//! A launch that owns its program and arguments.

use super::{Launch, range::Range};
use crate::error::Result;
use crate::runtime::arg::{Arguments, Setter, list::Each, stored::Stored};
use crate::runtime::{AsQueue, Program, api, exclusive};
use opencl3::{error_codes::ClError, event::Event};
use std::fmt;

/// A launch that borrows nothing, to keep in a struct or send to a thread. [`Launch::keep`] makes it.
///
/// It has copies of the values, and keeps the buffers, images, samplers and events alive. Shared
/// virtual memory, and host memory behind a buffer, are still the caller's to keep.
#[must_use = "nothing runs until `enqueue` is called"]
pub struct KeptLaunch {
    program: Program,
    kernel: Option<usize>,
    range: Range,
    args: Vec<Stored>,
    events: Vec<Event>,
}

impl<A: Arguments> Launch<'_, A> {
    /// The same launch, with its sizes and events, in a form that borrows nothing.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let programs = clforge::Programs::open("kernels.clpack")?;
    /// # let program = programs.load("blur", &queue)?;
    /// # let launch = program.call("blur", [])?;
    /// let kept = launch.global(1024).keep()?;
    /// // SAFETY: the kernel stays within its buffers at these sizes.
    /// let thread = std::thread::spawn(move || unsafe { kept.enqueue(&queue) });
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the driver does not know one of the handles.
    pub fn keep(self) -> Result<KeptLaunch> {
        exclusive::refuse_fork()?;
        let _alone = self.program.lock();
        let failed = |code| api::cannot("keep a launch")(ClError(code));
        let retain = |&event| {
            // SAFETY: the event is borrowed, and the wrapper releases it.
            unsafe { cl3::event::retain_event(event) }.map(|()| Event::new(event))
        };
        let events = self.events.as_slice().iter().map(retain);
        Ok(KeptLaunch {
            program: self.program.clone(),
            kernel: self.kernel,
            range: self.range,
            args: Setter::store(&|setter| self.args.set(setter)).map_err(failed)?,
            events: events.collect::<Result<_, _>>().map_err(failed)?,
        })
    }
}

impl KeptLaunch {
    /// The launch, to give other sizes, an offset or events this time.
    pub fn launch(&self) -> Launch<'_, impl Arguments + '_> {
        let set = Each(|setter: &mut Setter<'_>| {
            self.args
                .iter()
                .for_each(|stored| stored.as_any().set(setter));
        });
        let launch = Launch {
            range: self.range,
            ..Launch::new(&self.program, self.kernel, set)
        };
        launch.wait_for(&self.events)
    }

    /// Enqueues it as it is.
    ///
    /// # Safety
    /// As for [`Launch::enqueue`].
    ///
    /// # Errors
    /// As for [`Launch::enqueue`].
    pub unsafe fn enqueue(&self, queue: &impl AsQueue) -> Result<()> {
        // SAFETY: the caller makes the same promises.
        unsafe { self.launch().enqueue(queue) }
    }
}

impl Drop for KeptLaunch {
    fn drop(&mut self) {
        let _alone = self.program.lock();
        let handles = (
            std::mem::take(&mut self.args),
            std::mem::take(&mut self.events),
        );
        // After a fork they are the parent's to release.
        if exclusive::refuse_fork().is_err() {
            std::mem::forget(handles);
        }
    }
}

impl fmt::Debug for KeptLaunch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.launch().fmt(f)
    }
}
