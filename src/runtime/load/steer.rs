//! Making every load into one context take one kind of artifact.
//!
//! Going by the context, rather than by options that a test could forget to pass on, lets the test
//! call the application's own code.

use super::{LoadOptions, Recipe};
use crate::pack::{Entry, Kind};
use crate::runtime::device::Facts;
use opencl3::context::Context;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Steers a context's loads until it is dropped, which is before the handle can name another.
pub(crate) struct Steering<'a>(&'a Context);

struct Course {
    kind: Kind,
    used: bool,
}

/// By the handles of their contexts.
fn courses() -> MutexGuard<'static, BTreeMap<usize, Course>> {
    static COURSES: Mutex<BTreeMap<usize, Course>> = Mutex::new(BTreeMap::new());
    COURSES.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> Steering<'a> {
    pub(crate) fn begin(context: &'a Context, kind: Kind) -> Self {
        courses().insert(context.get().addr(), Course { kind, used: false });
        Self(context)
    }

    /// Whether some load has been sent to the kind.
    pub(crate) fn was_used(&self) -> bool {
        courses()[&self.0.get().addr()].used
    }
}

impl Drop for Steering<'_> {
    fn drop(&mut self) {
        courses().remove(&self.0.get().addr());
    }
}

/// The options that a load must use instead of its own, if its context is being steered.
pub(super) fn steered(
    context: &Context,
    facts: &Facts,
    entry: &Entry,
    options: &LoadOptions,
) -> Option<LoadOptions> {
    let key = context.get().addr();
    let kind = courses().get(&key)?.kind;
    if !offers(context, facts, entry, options, kind) {
        return None;
    }
    courses().get_mut(&key)?.used = true;
    Some(options.clone().kinds([kind]))
}

/// Whether `entry` has an artifact of this kind that may be offered to the device.
pub(crate) fn offers(
    context: &Context,
    facts: &Facts,
    entry: &Entry,
    options: &LoadOptions,
    kind: Kind,
) -> bool {
    let mut artifacts = entry.artifacts.iter().filter(|a| a.kind() == kind);
    Recipe::new(entry, facts, options)
        .is_ok_and(|recipe| artifacts.any(|artifact| recipe.misfit(context, artifact).is_none()))
}
