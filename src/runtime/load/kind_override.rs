//! Making every load into one context take one kind of artifact.
//!
//! Going by the context, rather than by options that a test could forget to pass on, lets the test
//! call the application's own code.

use super::{BuildSettings, LoadOptions};
use crate::pack::{Entry, Kind};
use crate::{runtime::device::DeviceInfo, sys::Env, sys::threads::locked};
use opencl3::context::Context;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};

/// Overrides the kind of a context's loads while it lives. It borrows the context, because a driver
/// reuses the handle of one that has been released.
pub(crate) struct OverrideGuard<'a>(&'a Context);

struct KindOverride {
    kind: Kind,
    used: bool,
}

/// By the handles of their contexts.
fn overrides() -> MutexGuard<'static, BTreeMap<usize, KindOverride>> {
    static OVERRIDES: Mutex<BTreeMap<usize, KindOverride>> = Mutex::new(BTreeMap::new());
    locked(&OVERRIDES)
}

impl<'a> OverrideGuard<'a> {
    pub(crate) fn begin(context: &'a Context, kind: Kind) -> Self {
        overrides().insert(context.get().addr(), KindOverride { kind, used: false });
        Self(context)
    }

    /// Whether some load has been sent to the kind.
    pub(crate) fn was_used(&self) -> bool {
        overrides()[&self.0.get().addr()].used
    }
}

impl Drop for OverrideGuard<'_> {
    fn drop(&mut self) {
        overrides().remove(&self.0.get().addr());
    }
}

/// The options that a load must use instead of its own, if its context has an override.
pub(super) fn overridden(
    context: &Context,
    info: &DeviceInfo,
    entry: &Entry,
    options: &LoadOptions,
    env: &Env,
) -> Option<LoadOptions> {
    let key = context.get().addr();
    let kind = overrides().get(&key)?.kind;
    let settings = BuildSettings::new(entry, info, options, env).ok()?;
    if !settings.offers(context, kind) {
        return None;
    }
    overrides().get_mut(&key)?.used = true;
    Some(options.clone().kinds([kind]))
}
