//! Keeping threads and forked processes from calls that a driver would not survive.

use crate::error::{Error, ErrorKind, Result};
use crate::sys::threads::locked;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard};
use std::{cell::Cell, mem::ManuallyDrop, ops::Deref, ops::DerefMut};

static LOCK: Mutex<()> = Mutex::new(());
static IS_FORKED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_HELD: Cell<bool> = const { Cell::new(false) };
}

/// Holds the lock, unless this thread held it already.
pub(crate) struct Guard(Option<MutexGuard<'static, ()>>);

/// Takes the one lock for starting drivers, and for every call to one that is not thread-safe.
pub(crate) fn lock() -> Guard {
    // After a fork, the lock's holder may be a thread that is gone.
    if IS_FORKED.load(Ordering::Relaxed) || IS_HELD.replace(true) {
        return Guard(None);
    }
    Guard(Some(locked(&LOCK)))
}

impl Drop for Guard {
    fn drop(&mut self) {
        if self.0.is_some() {
            IS_HELD.set(false);
        }
    }
}

/// A driver's object, which is released under the lock if the driver needs that.
#[derive(Debug)]
pub(crate) struct Owned<T> {
    object: ManuallyDrop<T>,
    needs_lock: bool,
}

impl<T> Owned<T> {
    pub(crate) fn new(object: T, driver: &crate::drivers::Driver) -> Self {
        Self {
            object: ManuallyDrop::new(object),
            needs_lock: !driver.is_thread_safe,
        }
    }
}

impl<T> Deref for Owned<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.object
    }
}

impl<T> DerefMut for Owned<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.object
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // The object is the parent's to release.
        if IS_FORKED.load(Ordering::Relaxed) {
            return;
        }
        let _alone = self.needs_lock.then(lock);
        // SAFETY: it is dropped once, and never used again.
        unsafe { ManuallyDrop::drop(&mut self.object) }
    }
}

/// Notes that a driver has started in this process, so that a fork of it is refused.
pub(crate) fn note_driver_started() {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            IS_FORKED.store(true, Ordering::Relaxed);
        }
        static REGISTERED: std::sync::Once = std::sync::Once::new();
        REGISTERED.call_once(|| {
            // SAFETY: the handler only stores to an atomic, which is safe after a fork.
            unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
        });
    }
}

/// Notes a fork that came before any call of ours, given a driver that has threads of its own.
pub(crate) fn note_if_threads_were_lost() {
    /// Linux's flag for a process that has forked and not run a new program.
    const FORKED_WITHOUT_EXEC: u32 = 0x40;
    // Under Wine the file is there too, and describes Wine's server.
    if !cfg!(target_os = "linux") {
        return;
    }
    let status = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
    // The fields after the program's name start with the third.
    let (_, fields) = status.rsplit_once(')').unwrap_or_default();
    let fields: Vec<_> = fields.split_whitespace().collect();
    let field = |number: usize| fields.get(number - 3)?.parse::<u32>().ok();
    if field(9).is_some_and(|flags| flags & FORKED_WITHOUT_EXEC != 0) && field(20) == Some(1) {
        IS_FORKED.store(true, Ordering::Relaxed);
    }
}

/// A fork keeps a driver's queues and locks but not its threads, so work would wait for ever.
#[inline]
pub(crate) fn refuse_fork() -> Result<()> {
    if IS_FORKED.load(Ordering::Relaxed) {
        Err(forked())
    } else {
        Ok(())
    }
}

#[cold]
fn forked() -> Error {
    let message =
        "this process was made by `fork` after OpenCL had started, and drivers do not survive that";
    Error::new(ErrorKind::Driver, message)
        .help("fork before the first use of OpenCL, or start the child as a new program")
}
