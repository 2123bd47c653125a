//! Work shared among threads, within the job slots that Cargo or Make allows.

use jobserver::{Acquired, Client};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError, mpsc};
use std::thread;

/// The parser recurses, and its frames are large in unoptimised builds.
const STACK_BYTES: usize = 16 << 20;

static JOBSERVER: LazyLock<Option<Client>> = LazyLock::new(|| {
    // SAFETY: the descriptors are claimed once and never closed, and only if they are pipes.
    unsafe { Client::from_env_ext(true) }.client.ok()
});

enum Event {
    /// One more thread may run. Without a jobserver that takes no token.
    Slot(Option<Acquired>),
    /// A thread has ended, so no item is left to start.
    Drained,
}

/// Tells the pool that a thread has ended, even by a panic.
struct Farewell(mpsc::Sender<Event>);

impl Drop for Farewell {
    fn drop(&mut self) {
        let _ = self.0.send(Event::Drained);
    }
}

/// The most threads that [`parallel`] runs.
pub(crate) fn width() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// Maps `items` on several threads. They are started, and their results given, in order.
pub(crate) fn parallel<T: Sync, R: Send>(items: &[T], f: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let results: Vec<_> = items.iter().map(|_| Mutex::new(None)).collect();
    for_each_index(items.len(), &|index| {
        let result = Some(f(&items[index]));
        let slot = results[index].lock();
        *slot.unwrap_or_else(PoisonError::into_inner) = result;
    });
    let take = |slot: Mutex<Option<R>>| slot.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.into_iter().filter_map(take).collect()
}

fn for_each_index(count: usize, job: &(dyn Fn(usize) + Sync)) {
    if count == 0 {
        return;
    }
    let (events, inbox) = mpsc::channel();
    let grant = {
        let events = events.clone();
        move |token| drop(events.send(Event::Slot(token)))
    };
    // A process owns one slot without asking.
    grant(None);
    let extra = count.min(width()) - 1;
    let helper = match &*JOBSERVER {
        Some(client) if extra > 0 => {
            let on_token = move |token: std::io::Result<_>| token.map_or((), |t| grant(Some(t)));
            client.clone().into_helper_thread(on_token).ok()
        }
        _ => {
            (0..extra).for_each(|_| grant(None));
            None
        }
    };
    if let Some(helper) = &helper {
        (0..extra).for_each(|_| helper.request_token());
    }

    let next = AtomicUsize::new(0);
    let drain = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.take_while(|&index| index < count).for_each(job);
    };
    thread::scope(|scope| {
        while let Ok(Event::Slot(token)) = inbox.recv() {
            let held = (token, Farewell(events.clone()));
            let worker = thread::Builder::new().stack_size(STACK_BYTES);
            let started = worker.spawn_scoped(scope, || {
                drain();
                drop(held);
            });
            if started.is_err() {
                drain();
            }
        }
        // Tokens that come late go back to the jobserver now, not when the last item ends.
        drop((helper, inbox));
    });
}

#[cfg(test)]
mod tests {
    use super::parallel;

    #[test]
    fn results_keep_the_order_of_their_items() {
        let items: Vec<u32> = (0..1000).collect();
        let doubled: Vec<_> = items.iter().map(|item| item * 2).collect();
        assert_eq!(parallel(&items, |item| item * 2), doubled);
        assert!(parallel(&items[..0], |item| item * 2).is_empty());
    }

    #[test]
    #[should_panic = "a scoped thread panicked"]
    fn a_panic_reaches_the_caller() {
        parallel(&[1, 2, 3], |&item| assert_ne!(item, 2));
    }
}
