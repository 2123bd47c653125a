//! The checks on one device, as steps that can be spread over several processes.

use super::kernels::{self, Kernels};
use super::{Check, Status, Subject, arguments, layouts::Layouts, report::Event};
use crate::error::{Error, Result};
use crate::pack::{Artifact, Entry, Fit, Index, Kind};
use crate::runtime::load::{self, BorrowedContext, BuildSettings, Built};
use crate::runtime::{LoadOptions, api, argument_info};
use crate::{interface::Type, interface::Version, runtime::device::DeviceInfo, sys::Env};
use opencl3::context::Context;
use std::{collections::BTreeMap, sync::Arc};

/// One piece of work on one program.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    /// The program's position in the pack.
    pub(crate) program: usize,
    /// Whether this is the timed load, rather than the checks.
    pub(crate) timed: bool,
}

impl Step {
    /// Every load comes before any check, so that no check warms the driver for one.
    pub(crate) fn all(programs: usize) -> impl Iterator<Item = Self> {
        let pass = move |timed| (0..programs).map(move |program| Self { program, timed });
        pass(true).chain(pass(false))
    }
}

pub(crate) struct DeviceChecker<'a> {
    /// What each timed load left for the checks: its error, or kernels that save a source build.
    left: BTreeMap<usize, Result<Kernels>>,
    index: &'a Index,
    options: &'a LoadOptions,
    env: &'a Env,
    info: Arc<DeviceInfo>,
    context: Context,
}

impl Drop for DeviceChecker<'_> {
    fn drop(&mut self) {
        let _alone = self.info.lock();
        self.left.clear();
    }
}

impl<'a> DeviceChecker<'a> {
    pub(crate) fn open(
        index: &'a Index,
        info: Arc<DeviceInfo>,
        options: &'a LoadOptions,
        env: &'a Env,
    ) -> Result<Self> {
        Ok(Self {
            left: BTreeMap::new(),
            context: api::context(&info.device)?,
            index,
            options,
            env,
            info,
        })
    }

    /// Takes a step, whose first event is always [`Event::Starting`].
    pub(crate) fn take(&mut self, step: Step, listener: &mut dyn FnMut(Event)) {
        let _alone = self.info.lock();
        listener(Event::Starting(Subject::Artifacts, "loading it".to_owned()));
        if step.timed {
            if let Some(left) = self.load(step.program, listener).transpose() {
                self.left.insert(step.program, left);
            }
        } else if let Err(error) = self.check(step.program, listener) {
            listener(Event::Checked(
                Subject::Artifacts.check(Status::Failed, error.to_string()),
            ));
        }
    }

    fn program(&self, position: usize) -> Result<(Entry, LoadOptions)> {
        let mut entry = self.index.entry(position)?;
        let options = self.options.clone().with_samples(&entry.interface);
        if let Some(text) = &options.text {
            entry = load::with_text(entry, text, &options)?;
        }
        Ok((entry, options))
    }

    fn load(&self, position: usize, listener: &mut dyn FnMut(Event)) -> Result<Option<Kernels>> {
        let (entry, options) = self.program(position)?;
        let context = BorrowedContext::of(&self.context, self.env)?;
        let (loaded, kernels) = load::load(&context, &self.info, &entry, &options)?;
        let kind = loaded.report.loaded_from();
        listener(Event::Loaded(kind, loaded.report.time()));
        let shows_all = kind == Kind::Source
            && Layouts::of(&entry.interface).is_empty()
            && arguments::check("", kind, &entry.interface, &kernels, &self.info).is_some();
        Ok(shows_all.then_some(kernels))
    }

    fn check(&mut self, position: usize, listener: &mut dyn FnMut(Event)) -> Result<()> {
        let left = self.left.remove(&position).transpose();
        let (entry, options) = self.program(position)?;
        let settings = |options| BuildSettings::new(&entry, &self.info, &options, self.env);
        let mut described = options.clone();
        if self.info.version >= Version::new(1, 2) {
            described = described.option(argument_info::OPTION);
        }
        let mut inspection = Inspection {
            settings: settings(options.clone())?,
            described: settings(described)?,
            entry: &entry,
            info: &self.info,
            context: &self.context,
            seen: Vec::new(),
            listener,
        };
        inspection.artifacts(left.as_ref().ok().and_then(Option::as_ref));
        inspection.requirements();
        inspection.gaps();
        // The checks have usually said it better.
        let explained = inspection
            .seen
            .iter()
            .any(|(_, status)| *status == Status::Failed);
        if explained { Ok(()) } else { left.map(drop) }
    }
}

/// The checks of one program.
struct Inspection<'a> {
    entry: &'a Entry,
    info: &'a DeviceInfo,
    context: &'a Context,
    settings: BuildSettings<'a>,
    /// The same, but making the driver keep its description of the arguments.
    described: BuildSettings<'a>,
    seen: Vec<(Subject, Status)>,
    listener: &'a mut dyn FnMut(Event),
}

impl Inspection<'_> {
    fn starting(&mut self, subject: Subject, action: &str) {
        (self.listener)(Event::Starting(subject, action.to_owned()));
    }

    fn report(&mut self, check: Check) {
        self.seen.push((check.subject, check.status));
        (self.listener)(Event::Checked(check));
    }

    /// Comes after the artifacts, since only a build tells whether an unlisted feature is needed.
    fn requirements(&mut self) {
        let program = &self.entry.interface;
        let (unmet, mut faults) = (
            self.info.unlisted_needs(program),
            self.info.exceeded_limits(program),
        );
        if !self.seen.contains(&(Subject::Artifacts, Status::Passed)) {
            faults.extend(unmet);
        } else if faults.is_empty() && !unmet.is_empty() {
            let unmet = unmet.join(" and ");
            let detail = format!("it asks for {unmet}, which the device lacks, and yet it builds");
            return self.report(Subject::Requirements.check(Status::Unchecked, detail));
        }
        let faults = faults
            .iter()
            .map(|need| format!("it needs {need}"))
            .collect();
        self.report(Subject::Requirements.judge(faults, "the device has all that it needs".into()));
    }

    /// `from_source` has the kernels of the plain source, if another build would show no more.
    fn artifacts(&mut self, from_source: Option<&Kernels>) {
        let entry = self.entry;
        for (part, blob) in [
            ("its defines", &entry.prelude),
            ("its guard", &entry.guard),
            ("its checks", entry.ending()),
            ("its constants", &entry.constants),
        ] {
            if let Err(error) = blob.get() {
                self.failed(part, &error);
            }
        }
        let mut misfits = Vec::new();
        for artifact in &entry.artifacts {
            let label = label(artifact);
            self.starting(Subject::Artifacts, &format!("building its {label}"));
            if let Err(error) = artifact.blob.get() {
                self.failed(&label, &error);
            } else if let Some(reason) = self.settings.misfit(self.context, artifact) {
                misfits.push((artifact, format!("{label}: {reason}")));
            } else if artifact.kind() != Kind::Source {
                match self.settings.build(self.context, artifact) {
                    Ok(built) => self.loaded(&label, &built.kernels, artifact.kind()),
                    Err(error) => self.failed(&label, &error),
                }
            } else if let Some(kernels) = from_source {
                self.loaded(&label, kernels, Kind::Source);
            } else {
                self.source(&label, artifact);
            }
        }
        let has_nothing = misfits.len() == entry.artifacts.len();
        // A pack may have code for dozens of GPUs.
        let mut gpus = Vec::new();
        misfits.retain(|(artifact, _)| {
            let is_foreign = self.info.rank(artifact).is_none();
            gpus.extend(artifact.fit().and_then(Fit::gpu).filter(|_| is_foreign));
            !is_foreign
        });
        let mut misfits = Vec::from_iter(misfits.into_iter().map(|(_, reason)| reason));
        if !gpus.is_empty() {
            misfits.push(format!("binaries for other GPUs: {}", gpus.join(", ")));
        }
        if has_nothing {
            misfits.insert(0, "none of its artifacts is for this device".to_owned());
            self.report(Subject::Artifacts.check(Status::Failed, misfits.join("\n")));
        } else {
            for reason in misfits {
                (self.listener)(Event::PassedOver(reason));
            }
        }
    }

    /// One build serves for every check of the source, unless something is wrong.
    fn source(&mut self, label: &str, artifact: &Artifact) {
        let program = &self.entry.interface;
        let text = artifact.blob.text().unwrap_or_default();
        let layouts = Layouts::of(program);
        let guard = self.entry.guard.text().unwrap_or_default();
        // The structs of a kernel that is absent may be otherwise here.
        let lacks_none = |built: &Built| {
            let mut absent = program
                .kernels
                .iter()
                .filter(|it| !built.kernels.contains_key(&it.name));
            absent.all(|kernel| {
                kernel
                    .args
                    .iter()
                    .all(|it| !matches!(it.ty(), Some(Type::Record(_))))
            })
        };
        if let Some(built) = self
            .instrumented(text, guard, &layouts)
            .ok()
            .filter(lacks_none)
        {
            self.loaded(label, &built.kernels, Kind::Source);
            return self.measure(&layouts, &built);
        }
        self.starting(Subject::Artifacts, "building its source");
        match self.settings.build_guarded(self.context, text, guard, "") {
            Ok(plain) => {
                let present = kernels::pairs(program, &plain.kernels).map(|(kernel, _)| kernel);
                let layouts = Layouts::used_by(program, present);
                match self.instrumented(text, guard, &layouts) {
                    Ok(built) => {
                        self.loaded(label, &built.kernels, Kind::Source);
                        self.measure(&layouts, &built);
                    }
                    Err(error) => {
                        self.loaded(label, &plain.kernels, Kind::Source);
                        let detail =
                            format!("the kernel that measures structs is refused: {error}");
                        self.report(Subject::Layouts.check(Status::Unchecked, detail));
                    }
                }
            }
            Err(error) => {
                self.failed(label, &error);
                // The guard says which assumption broke. Without it, the device can say what holds.
                let lines = guard.split_inclusive('\n');
                // The name of a built-in type may be the driver's macro.
                let is_own = |name: &str| Type::named(name.trim()).is_none();
                let directives: String = lines
                    .filter(|it| it.strip_prefix("#undef ").is_some_and(is_own))
                    .collect();
                let layouts = layouts.without_values();
                if let Ok(built) = self.instrumented(text, &directives, &layouts) {
                    self.compare(label, &built.kernels, Kind::Source);
                    self.measure(&layouts, &built);
                }
            }
        }
    }

    fn instrumented(&mut self, source: &str, guard: &str, layouts: &Layouts<'_>) -> Result<Built> {
        self.starting(Subject::Artifacts, "building its source");
        (self.described).build_guarded(self.context, source, guard, &layouts.source())
    }

    fn measure(&mut self, layouts: &Layouts<'_>, built: &Built) {
        self.starting(Subject::Layouts, "measuring its structs");
        for check in layouts.check(self.context, &built.program) {
            self.report(check);
        }
    }

    fn failed(&mut self, label: &str, error: &Error) {
        self.report(Subject::Artifacts.check(Status::Failed, format!("{label}: {error}")));
    }

    fn loaded(&mut self, label: &str, kernels: &Kernels, kind: Kind) {
        self.report(Subject::Artifacts.check(Status::Passed, format!("{label} loads")));
        for kernel in &self.entry.interface.kernels {
            if let Some(condition) = kernel
                .condition
                .as_ref()
                .filter(|_| !kernels.contains_key(&kernel.name))
            {
                let name = &kernel.name;
                let reason = format!("{label}: kernel `{name}` exists only under `{condition}`");
                (self.listener)(Event::PassedOver(reason));
            }
        }
        self.compare(label, kernels, kind);
    }

    fn compare(&mut self, label: &str, kernels: &Kernels, kind: Kind) {
        let program = &self.entry.interface;
        self.starting(
            Subject::Kernels,
            &format!("querying the kernels of its {label}"),
        );
        self.report(kernels::check(label, program, kernels, self.info));
        if let Some(check) = arguments::check(label, kind, program, kernels, self.info) {
            self.report(check);
        }
    }

    /// Reports the checks that no artifact allowed.
    fn gaps(&mut self) {
        let program = &self.entry.interface;
        let has = |subject| self.seen.iter().any(|(seen, _)| *seen == subject);
        let obstacle = match self.entry.source() {
            _ if !has(Subject::Kernels) => "nothing loads",
            None => "the pack has no source",
            Some(_) => "the driver gives no such facts for it",
        };
        let mut gaps = vec![
            (Subject::Kernels, "kernels were not compared"),
            (Subject::Arguments, "argument types were not compared"),
        ];
        if !program.records.is_empty() {
            gaps.push((Subject::Layouts, "structs were not measured"));
        }
        gaps.retain(|(subject, _)| !has(*subject));
        for (subject, what) in gaps {
            self.report(subject.check(Status::Unchecked, format!("{what}, since {obstacle}")));
        }
    }
}

/// Tells an artifact from the program's others.
fn label(artifact: &Artifact) -> String {
    match artifact.producer.as_str() {
        "" => artifact.kind().to_string(),
        producer => format!("{} ({producer})", artifact.kind()),
    }
}
