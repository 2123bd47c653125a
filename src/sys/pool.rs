//! Work shared among threads, within the job slots that Cargo or Make allows.

use super::threads::{self, Drain};
use jobserver::{Acquired, Client};
use std::sync::{LazyLock, mpsc};
use std::thread;

static JOBSERVER: LazyLock<Option<Client>> = LazyLock::new(|| {
    // SAFETY: the descriptors are claimed once and never closed, and only if they are pipes.
    let given = unsafe { Client::from_env_ext(true) }.client;
    // With slots of our own, work within work runs no more threads than there are cores.
    given
        .ok()
        .or_else(|| Client::new(threads::width() - 1).ok())
});

enum Event {
    /// One more thread may run. Without a jobserver that takes no token.
    Slot(Option<Acquired>),
    /// A thread has ended, so no item is left to start.
    Drained,
}

/// Tells the pool that a thread has ended, even by a panic.
struct DoneGuard(mpsc::Sender<Event>);

impl Drop for DoneGuard {
    fn drop(&mut self) {
        let _ = self.0.send(Event::Drained);
    }
}

/// Maps `items` on several threads. They are started, and their results given, in order.
pub(crate) fn parallel<T: Sync, R: Send>(items: &[T], f: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let spread = |drain: Drain<'_>| spread(items.len(), drain);
    threads::map(items.len(), &|index| f(&items[index]), &spread)
}

/// Calls `drain` on one thread for each job slot that comes while some of `count` items are left.
fn spread(count: usize, drain: Drain<'_>) {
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
    let extra = count.min(threads::width()) - 1;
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

    thread::scope(|scope| {
        while let Ok(Event::Slot(token)) = inbox.recv() {
            let held = (token, DoneGuard(events.clone()));
            let started = threads::builder().spawn_scoped(scope, || {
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
