//! Trying each kind of artifact in turn until a program loads.

use super::{
    BuildSettings, Built, LoadOptions, LoadReport, PassedOver, binary, kind_override, text,
};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Entry, Kind, wire};
use crate::runtime::cache::{Cache, Slot};
use crate::runtime::device::DeviceInfo;
use crate::runtime::exclusive::{self, Owned};
use crate::runtime::{AsContext, api};
use crate::sys::{Env, Hash, RELEASE};
use opencl3::{context::Context, device::Device, kernel::Kernel, program::Program};
use std::{collections::BTreeMap, mem::ManuallyDrop, sync::Arc, time::Instant};

/// A caller's context with its devices, and the environment that loads into it go by.
pub(crate) struct BorrowedContext<'a> {
    env: &'a Env,
    /// Never dropped, since the handle is only borrowed.
    context: ManuallyDrop<Context>,
    pub(crate) devices: Vec<Arc<DeviceInfo>>,
}

impl<'a> BorrowedContext<'a> {
    pub(crate) fn of(context: &dyn AsContext, env: &'a Env) -> Result<Self> {
        exclusive::refuse_fork()?;
        let handle = context.as_context();
        let ids = cl3::context::get_context_info(handle, cl3::context::CL_CONTEXT_DEVICES)
            .map_err(|code| api::failed(ErrorKind::Driver, "cannot query the context", code))?;
        let ids = Vec::<isize>::from(ids).into_iter();
        let devices = ids.map(|id| DeviceInfo::of(Device::new(id as _), env));
        let devices = devices.collect::<Result<Vec<_>>>()?;
        if devices.is_empty() {
            return Err(Error::new(ErrorKind::NoDevice, "the context has no device"));
        }
        // With no devices listed, the wrapper owns no memory to leak.
        let context = ManuallyDrop::new(Context::new(handle, &[]));
        Ok(Self {
            env,
            context,
            devices,
        })
    }
}

/// A program on one device, which threads can share.
#[derive(Debug)]
pub(crate) struct Loaded {
    pub(crate) program: Owned<Program>,
    /// Whether the last work-group of a launch may be smaller than the others.
    pub(crate) allows_uneven_groups: bool,
    pub(crate) info: Arc<DeviceInfo>,
    pub(crate) report: LoadReport,
    /// Where its binary belongs and the options to record, unless it came from a binary.
    unsaved: Option<(Result<Slot>, String)>,
}

impl Loaded {
    pub(crate) fn save_to_cache(&self, env: &Env) -> Result<()> {
        let Some((slot, options)) = &self.unsaved else {
            return Ok(());
        };
        let slot = slot.as_ref().map_err(Error::clone)?;
        let _alone = self.info.lock();
        slot.put(|| binary::extract(&self.program, &self.info, options.clone(), env))
    }
}

/// Loads a program on one device, and gives the kernels that proved it whole.
pub(crate) fn load(
    target: &BorrowedContext,
    info: &Arc<DeviceInfo>,
    entry: &Entry,
    options: &LoadOptions,
) -> Result<(Loaded, BTreeMap<String, Kernel>)> {
    let started = Instant::now();
    let overridden = kind_override::overridden(&target.context, info, entry, options, target.env);
    let options = overridden.as_ref().unwrap_or(options);
    let mut attempt = Attempt {
        settings: BuildSettings::new(entry, info, options, target.env)?,
        context: &target.context,
        options,
        slot: None,
        passed_over: Vec::new(),
    };
    let mut order = options.order().iter();
    let Some((kind, built)) = order.find_map(|&kind| Some((kind, attempt.try_kind(kind)?))) else {
        return Err(attempt.into_error());
    };
    let compiled = !matches!(kind, Kind::Binary | Kind::Cache);
    let unsaved = compiled.then(|| (attempt.slot(), built.options));
    let log = compiled.then(|| super::build::log(&built.program, info));
    let mut loaded = Loaded {
        program: Owned::new(built.program, info.driver),
        allows_uneven_groups: attempt.settings.allows_uneven_groups(),
        info: Arc::clone(info),
        report: LoadReport {
            program: entry.interface.name.clone(),
            device: info.name().to_owned(),
            loaded_from: kind,
            time: started.elapsed(),
            passed_over: attempt.passed_over,
            log: log.unwrap_or_default(),
        },
        unsaved,
    };
    if info.driver.fills_cache && options.order().contains(&Kind::Cache) {
        // A full or read-only disk costs only the next run's speed.
        let _ = loaded.save_to_cache(target.env);
        loaded.report.time = started.elapsed();
    }
    Ok((loaded, built.kernels))
}

/// One load on one device.
struct Attempt<'a> {
    settings: BuildSettings<'a>,
    context: &'a Context,
    options: &'a LoadOptions,
    slot: Option<Result<Slot>>,
    passed_over: Vec<PassedOver>,
}

impl Attempt<'_> {
    fn try_kind(&mut self, kind: Kind) -> Option<Built> {
        if kind == Kind::Cache {
            let result = self.try_cache();
            return self.keep_reason(kind, result);
        }
        let all = &self.settings.entry.artifacts;
        let of_kind = || all.iter().filter(|it| it.kind() == kind);
        let ranked = |it| Some((self.settings.info.rank(it)?, it));
        let mut candidates = Vec::from_iter(of_kind().filter_map(ranked));
        candidates.sort_by_key(|(rank, _)| *rank);
        if candidates.is_empty() && of_kind().next().is_some() {
            let gpus = Vec::from_iter(of_kind().filter_map(|it| it.fit()?.gpu()));
            let reason = format!("it is only for other GPUs: {}", gpus.join(", "));
            return self.keep_reason(kind, Err(Error::new(ErrorKind::Load, reason)));
        }
        candidates.into_iter().find_map(|(_, artifact)| {
            let result = match self.settings.misfit(self.context, artifact) {
                Some(reason) => Err(Error::new(ErrorKind::Load, reason)),
                None => self.settings.build(self.context, artifact),
            };
            self.keep_reason(kind, result)
        })
    }

    fn keep_reason(&mut self, kind: Kind, result: Result<Built>) -> Option<Built> {
        let pass_over = |reason| self.passed_over.push(PassedOver { kind, reason });
        result.map_err(pass_over).ok()
    }

    fn try_cache(&mut self) -> Result<Built> {
        let slot = self.slot()?;
        let artifact = slot.get(&self.settings.info.identity)?;
        let built = self.settings.build(self.context, &artifact);
        built.inspect_err(|_| slot.remove())
    }

    /// The program's place in the cache, which is worked out only when no binary has served.
    fn slot(&mut self) -> Result<Slot> {
        let (settings, place) = (&self.settings, &self.options.cache);
        let find = || {
            let cache = Cache::at(place, settings.env)?;
            if text::reads_files(settings) {
                let message = "the source includes files, which could change unseen";
                return Err(Error::new(ErrorKind::Load, message));
            }
            Ok(cache.slot(key(settings)))
        };
        self.slot.get_or_insert_with(find).clone()
    }

    fn into_error(self) -> Error {
        let (program, info) = (&self.settings.entry.interface, self.settings.info);
        let mut message = format!(
            "cannot load program `{}` on {}",
            program.name,
            info.full_name()
        );
        // A remedy means that the cause is known, as when the guard has failed.
        let mut steps = self
            .passed_over
            .iter()
            .filter(|step| step.kind == Kind::Source);
        let remedy = steps.find_map(|step| step.reason.remedy());
        let mut unmet = [info.unlisted_needs(program), info.exceeded_limits(program)].concat();
        let missing_hardware = info.missing_hardware(&program.requirements);
        unmet.retain(|need| !missing_hardware.contains(need));
        if !missing_hardware.is_empty() {
            let subject = if remedy.is_some() {
                "for its bindings it"
            } else {
                "it"
            };
            message += &format!(": {subject} needs {}", missing_hardware.join(" and "));
        }
        let mut error = Error::new(ErrorKind::Load, message);
        if !unmet.is_empty() {
            let unmet = unmet.join(" and ");
            error = error.note(format!("it asks for {unmet}, which the device lacks"));
        }
        for step in &self.passed_over {
            error = error.note(step.to_string());
            if let Some(code) = step.reason.code() {
                error = error.with_code(code);
            }
        }
        let tried = |kind: Kind| self.passed_over.iter().any(|step| step.kind == kind);
        let absent = self.options.order().iter().filter(|&&kind| !tried(kind));
        let absent: Vec<_> = absent.map(|kind| kind.name()).collect();
        if !tried(Kind::Source) && !absent.is_empty() {
            error = error.note(format!("the pack has no {}", absent.join(", no ")));
        }
        if remedy.is_none() && !missing_hardware.is_empty() {
            error = error.help("choose another device, or build a variant that does without");
        }
        error
    }
}

/// Names everything that a cached binary depends on.
fn key(settings: &BuildSettings<'_>) -> Hash {
    let (info, entry) = (settings.info, settings.entry);
    // A file of settings can change what a device lists, and so its macros.
    let listed = (
        (info.extensions.clone(), info.features.clone()),
        info.images,
    );
    let device = wire::to_bytes(&(
        (info.identity.clone(), info.settings(settings.variables())),
        listed,
    ));
    // A define or an option can read line numbers and spacing, which the content leaves out.
    let may_read_lines = !settings.defines.is_empty() || !settings.added.is_empty();
    let text = entry
        .source()
        .filter(|_| may_read_lines)
        .map(|source| source.checksum());
    let program = wire::to_bytes(&(entry.content, (text, entry.constants.checksum())));
    let options = settings.options();
    Hash::of([
        RELEASE.as_bytes(),
        &device,
        &program,
        options.as_bytes(),
        settings.defines.as_bytes(),
    ])
}
