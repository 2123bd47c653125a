//! Work that threads share, whoever starts them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

/// Takes items until none is left. Any number of threads may call it at once.
pub(crate) type Drain<'a> = &'a (dyn Fn() + Sync);

/// Locks a mutex whose data a panic cannot leave half changed.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The most threads that are worth running.
pub(crate) fn width() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// A thread with room for a compiler: our parser recurses, in frames that are large when it is not
/// optimised, and drivers run theirs on the caller's stack.
pub(crate) fn builder() -> thread::Builder {
    thread::Builder::new().stack_size(16 << 20)
}

/// Maps `0..count`, on the threads from which `spread` calls its argument. The items are started,
/// and their results given, in order.
pub(crate) fn map<R: Send>(
    count: usize,
    job: &(dyn Fn(usize) -> R + Sync),
    spread: &dyn Fn(Drain<'_>),
) -> Vec<R> {
    let mut slots = Vec::new();
    slots.resize_with(count, || Mutex::new(None));
    let next = AtomicUsize::new(0);
    spread(&|| {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && index < count
        {
            let result = Some(job(index));
            *locked(&slots[index]) = result;
        }
    });
    let mut results = Vec::new();
    for slot in &slots {
        results.push(locked(slot).take().expect("every job has run"));
    }
    results
}

/// Maps `0..count` through two steps. The calling thread takes the `second` for one item after
/// another, while `helpers` take the `first` ahead of it.
pub(crate) fn pipe<T: Send, R>(
    count: usize,
    helpers: usize,
    first: &(dyn Fn(usize) -> T + Sync),
    second: &dyn Fn(T) -> R,
) -> Vec<R> {
    let slots = Vec::from_iter((0..count).map(|_| OnceLock::new()));
    let slot = |index: usize| slots[index].get_or_init(|| Mutex::new(Some(first(index))));
    let next = AtomicUsize::new(1);
    let work_ahead = || {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && index < count
        {
            slot(index);
        }
    };
    thread::scope(|scope| {
        (0..helpers).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work_ahead)));
        let take = |index| locked(slot(index)).take().expect("each is taken once");
        (0..count).map(|index| second(take(index))).collect()
    })
}
