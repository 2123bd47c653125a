//! The objects of one kernel, of which each launch has one to itself.
//!
//! A launch sets arguments on its object, so two at once need two. There is one until threads
//! collide. From then on each thread starts its search at a slot of its own, and so keeps to one.

use super::kernel::PreparedKernel;
use crate::sys::threads::locked;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, TryLockError};

/// Further threads wait for one another.
const SLOTS: usize = 64;

/// Empty until a launch needs it.
pub(super) type Slot = Option<PreparedKernel>;

pub(super) struct KernelPool {
    first: Mutex<Slot>,
    more: OnceLock<Vec<OwnCacheLine>>,
}

#[derive(Default)]
#[repr(align(128))]
struct OwnCacheLine(Mutex<Slot>);

impl KernelPool {
    pub(super) fn new(first: Slot) -> Self {
        Self {
            first: Mutex::new(first),
            more: OnceLock::new(),
        }
    }

    pub(super) fn first(&mut self) -> &mut Slot {
        self.first.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(super) fn take(&self) -> MutexGuard<'_, Slot> {
        if self.more.get().is_none()
            && let Some(slot) = if_free(&self.first)
        {
            return slot;
        }
        self.take_own()
    }

    fn take_own(&self) -> MutexGuard<'_, Slot> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local! {
            static OWN: usize = THREADS.fetch_add(1, Ordering::Relaxed) % SLOTS;
        }
        let more =
            (self.more).get_or_init(|| (0..SLOTS).map(|_| OwnCacheLine::default()).collect());
        let own = OWN.with(|own| *own);
        let mut slots = (own..own + SLOTS).map(|at| &more[at % SLOTS].0);
        slots
            .find_map(if_free)
            .unwrap_or_else(|| locked(&more[own].0))
    }
}

/// A launch that panicked has left only arguments, and the next sets them all.
#[inline]
fn if_free(slot: &Mutex<Slot>) -> Option<MutexGuard<'_, Slot>> {
    match slot.try_lock() {
        Ok(slot) => Some(slot),
        Err(TryLockError::Poisoned(slot)) => Some(slot.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}
