//! Listing devices, matching them by name, and choosing the best.

use super::{Class, Facts};
use crate::error::{Error, ErrorKind, Result};
use crate::host::Env;
use crate::interface::Program;
use crate::runtime::{api, exclusive, setup};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use std::{cmp::Reverse, sync::Arc};

const VARIABLE: &str = "CLFORGE_DEVICE";

/// A device, and its place in the loader's lists.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub(crate) platform: usize,
    pub(crate) index: usize,
    pub(crate) facts: Arc<Facts>,
}

impl Listed {
    /// The selector that matches this device alone.
    pub(crate) fn selector(&self) -> String {
        format!("{}:{}", self.platform, self.index)
    }
}

/// Chooses a device: a GPU before an accelerator before a CPU, passing over any whose context will
/// not open.
///
/// `CLFORGE_DEVICE` narrows the choice. Its form is `[platform:]device`, each an index or part of a
/// name. The `select_device` of generated bindings also weighs what their programs need.
///
/// # Errors
/// If there is no loader, driver or device, or `CLFORGE_DEVICE` matches none. The error says what
/// to install, or lists the devices.
pub fn select_device() -> Result<Device> {
    Ok(choose(&Env::current(), || Ok(Vec::new()))?.facts.device)
}

/// Every device that answers queries. One broken driver must not hide the others.
pub(crate) fn list(env: &Env) -> Result<Vec<Listed>> {
    exclusive::refuse_fork()?;
    // PoCL starts when its devices are first listed, and a second thread then finds half of that done.
    let _alone = exclusive::lock();
    let mut listed = Vec::new();
    let mut faults = Vec::new();
    let platforms = opencl3::platform::get_platforms().unwrap_or_default();
    for (platform, handle) in platforms.iter().enumerate() {
        let devices = handle.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default();
        for (index, id) in devices.into_iter().enumerate() {
            match Facts::of(Device::new(id)) {
                Ok(facts) => listed.push(Listed {
                    platform,
                    index,
                    facts,
                }),
                Err(fault) => faults.push(format!("device {platform}:{index}: {fault}")),
            }
        }
    }
    exclusive::refuse_fork()?;
    if listed.is_empty() {
        return Err((faults.into_iter()).fold(setup::why_no_device(env), Error::note));
    }
    Ok(listed)
}

/// The devices that `[platform:]device` matches, of which there is at least one.
pub(crate) fn matching(env: &Env, selector: &str) -> Result<Vec<Listed>> {
    let all = list(env)?;
    let pick = |matches: &dyn Fn(usize, &Listed) -> bool| -> Vec<Listed> {
        let found = all.iter().enumerate().filter(|(n, one)| matches(*n, one));
        found.map(|(_, one)| one.clone()).collect()
    };
    let mut found = Vec::new();
    if let Some((platform, device)) = selector.split_once(':') {
        found = pick(&|_, one| {
            let names = [&one.facts.identity.platform_name, one.facts.driver.name];
            part_matches(platform, one.platform, &names)
                && part_matches(device, one.index, &[one.facts.name()])
        });
    }
    // Names such as `gfx90a:xnack-` have a colon of their own.
    if found.is_empty() {
        found = pick(&|position, one| part_matches(selector, position, &[one.facts.name()]));
    }
    if found.is_empty() {
        let line = |one: &Listed| {
            let platform = &one.facts.identity.platform_name;
            format!("\n{}  {} ({platform})", one.selector(), one.facts.name())
        };
        let lines: String = all.iter().map(line).collect();
        let message = format!("no OpenCL device matches `{selector}`");
        return Err(Error::new(ErrorKind::NoDevice, message)
            .note(format!("the devices are:{lines}"))
            .help("give `[platform:]device`, each an index or part of a name"));
    }
    Ok(found)
}

/// The device that a [`Listed::selector`] of another process names.
pub(crate) fn selected(selector: &str) -> Result<Arc<Facts>> {
    Ok(matching(&Env::current(), selector)?.swap_remove(0).facts)
}

/// The devices that any of `selectors` matches, each once, or with none those that are [`allowed`].
#[cfg(feature = "build")]
pub(crate) fn matching_any(env: &Env, selectors: &[String]) -> Result<Vec<Listed>> {
    let mut found = if selectors.is_empty() {
        allowed(env)?
    } else {
        Vec::new()
    };
    for selector in selectors {
        let mut more = matching(env, selector)?;
        more.retain(|one| found.iter().all(|known| known.selector() != one.selector()));
        found.extend(more);
    }
    Ok(found)
}

/// The selector in `CLFORGE_DEVICE`.
pub(crate) fn chosen_by_user(env: &Env) -> Option<String> {
    env.text(VARIABLE)
}

/// The devices that `CLFORGE_DEVICE` matches, or all if it is not set.
pub(crate) fn allowed(env: &Env) -> Result<Vec<Listed>> {
    match chosen_by_user(env) {
        Some(selector) => matching(env, &selector)
            .map_err(|error| error.note(format!("{VARIABLE} is set to `{selector}`"))),
        None => list(env),
    }
}

/// One or two digits are an index. More, as in `4090`, are part of a name.
fn part_matches(part: &str, index: usize, names: &[&str]) -> bool {
    let part = part.trim().to_lowercase();
    match part.parse::<usize>() {
        Ok(number) if part.len() <= 2 => number == index,
        _ => names.iter().any(|name| name.to_lowercase().contains(&part)),
    }
}

/// The default device for `programs`, which are read only if there is a choice to make.
///
/// When no device meets every need, the one that meets most is taken: the other programs can still
/// run, and a load names what is missing.
pub(crate) fn choose(env: &Env, programs: impl FnOnce() -> Result<Vec<Program>>) -> Result<Listed> {
    let mut candidates = allowed(env)?;
    // A GPU's context takes a tenth of a second to open, and the caller is about to open its own.
    if let [only] = &candidates[..] {
        return Ok(only.clone());
    }
    let programs = programs()?;
    candidates.sort_by_cached_key(|one| rank(&one.facts, &programs));
    let mut error = Error::new(ErrorKind::NoDevice, "no OpenCL device will open a context");
    for candidate in candidates {
        let name = candidate.facts.name();
        let _alone = candidate.facts.lock();
        match Context::from_device(&candidate.facts.device) {
            Ok(_) => return Ok(candidate),
            Err(code) => error = error.note(format!("{name}: {}", api::code_name(code.0))),
        }
    }
    Err(error.help("`clforge doctor` looks for the cause"))
}

/// A key that sorts the best device first.
fn rank(facts: &Facts, programs: &[Program]) -> impl Ord + use<> {
    let unfit = |program: &&Program| {
        !facts.unmet(program).is_empty() || !facts.exceeded(program).is_empty()
    };
    let shares_memory = facts.device.host_unified_memory().unwrap_or(false);
    (
        programs.iter().filter(unfit).count(),
        facts.driver.last_resort,
        Reverse(facts.class),
        facts.class == Class::Gpu && shares_memory,
    )
}
