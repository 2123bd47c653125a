//! Matching devices against selectors, and choosing the best.

use super::listing::{self, Listed};
use super::{DeviceInfo, DeviceType};
use crate::error::{Error, ErrorKind, Result};
use crate::runtime::{api, setup};
use crate::{drivers, interface::Program, sys::Env};
use opencl3::context::Context;
use opencl3::device::Device;
use std::sync::Arc;

const VARIABLE: &str = "CLFORGE_DEVICE";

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
    Ok(choose(&Env::current(), || Ok(Vec::new()))?.info.device)
}

/// The devices that `[platform:]device` matches, of which there is at least one.
pub(crate) fn matching(env: &Env, selector: &str) -> Result<Vec<Listed>> {
    let all = listing::devices(env)?;
    let names = all.iter().map(|one| drivers::Candidate {
        identity: &one.info.identity,
        board_name: one.info.board_name.as_deref(),
        indices: Some(one.indices),
    });
    let found = drivers::select(selector, &names.collect::<Vec<_>>());
    if found.is_empty() {
        let line = |one: &Listed| {
            let platform = &one.info.identity.platform_name;
            format!(
                "\n{}  {} ({platform})",
                one.selector(),
                one.info.full_name()
            )
        };
        let lines: String = all.iter().map(line).collect();
        let message = format!("no OpenCL device matches `{selector}`");
        let error = Error::new(ErrorKind::NoDevice, message)
            .note(format!("the devices are:{lines}"))
            .help("give `[platform:]device`, each an index or part of a name");
        return Err(setup::with_findings(error, env));
    }
    Ok(found.iter().map(|&at| all[at].clone()).collect())
}

/// The device that a [`Listed::selector`] of another process names.
pub(crate) fn selected(env: &Env, selector: &str) -> Result<Arc<DeviceInfo>> {
    Ok(matching(env, selector)?.swap_remove(0).info)
}

/// The devices that any of `selectors` matches, each once, or with none those that are [`allowed`].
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
        None => listing::devices(env),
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
    candidates.sort_by_cached_key(|one| rank(&one.info, &programs));
    let mut error = Error::new(ErrorKind::NoDevice, "no OpenCL device will open a context");
    for candidate in candidates {
        let name = candidate.info.full_name();
        let _alone = candidate.info.lock();
        match Context::from_device(&candidate.info.device) {
            Ok(_) => return Ok(candidate),
            Err(code) => error = error.note(format!("{name}: {}", api::code_name(code.0))),
        }
    }
    Err(error.help("`clforge doctor` looks for the cause"))
}

const PREFERENCE: [DeviceType; 4] = [
    DeviceType::Gpu,
    DeviceType::Accelerator,
    DeviceType::Cpu,
    DeviceType::Other,
];

/// A key that sorts the best device first.
fn rank(info: &DeviceInfo, programs: &[Program]) -> impl Ord + use<> {
    let unfit = |program: &&Program| {
        !info.unlisted_needs(program).is_empty() || !info.exceeded_limits(program).is_empty()
    };
    let shares_memory = info.driver.is_integrated(info.name())
        || info.device.host_unified_memory().unwrap_or(false);
    (
        programs.iter().filter(unfit).count(),
        info.driver.is_last_resort(info.name()),
        PREFERENCE.iter().position(|&it| it == info.device_type),
        info.device_type == DeviceType::Gpu && shares_memory,
        info.driver.is_second_choice,
    )
}
