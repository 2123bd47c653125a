//! Gives a pack the artifacts that were asked for, for `Build` and the command line alike.

use super::prebuilt::quoted;
use crate::compile::{self, Match, Output, Results, Workshop, merge};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{ArgKind, Program, Type};
use crate::pack::{Artifact, Blob, Entry, Kind, Pack};

/// How artifacts are to be made.
pub(crate) struct Order<'a> {
    pub(crate) shop: &'a Workshop<'a>,
    /// Whether artifacts must give nothing of the source away.
    pub(crate) without_source: bool,
    /// Whether a binary is made even if the pack has one for its device.
    pub(crate) renews_binaries: bool,
}

impl Order<'_> {
    /// Makes `output` for each program that lacks it. What can be made is added even on failure.
    pub(crate) fn fulfil(
        &self,
        pack: &mut Pack,
        output: &Output,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let renews = self.renews_binaries && output.kind() == Kind::Binary;
        let judge = output.matcher();
        for entry in &mut pack.programs {
            entry
                .artifacts
                .retain(|artifact| judge(artifact) != Match::Stale);
        }
        let has = |entry: &Entry, wanted| entry.artifacts.iter().any(|it| judge(it) == wanted);
        let lacks = |entry: &Entry| renews || !has(entry, Match::Yes);
        let can_do_without =
            |entry: &Entry| !lacks(entry) || (!self.renews_binaries && has(entry, Match::Fallback));
        let is_lacking = !pack.programs.iter().all(can_do_without);
        let result = match output {
            Output::Driver {
                selector,
                local_sizes,
            } => match self.ask_drivers(pack, selector, local_sizes, warnings) {
                // A machine without the device ships what another one made.
                Err(error) if !is_lacking && error.kind() == ErrorKind::NoDevice => Ok(()),
                result => result,
            },
            Output::Offline(offline) => self.add(pack, &lacks, &|entries| match offline
                .make(self.shop, entries)
            {
                Err(_) if !is_lacking => Ok(Vec::new()),
                made => made,
            }),
        };
        result.map_err(|cause| cause.context(&format!("cannot make {output}")))
    }

    #[cfg(not(feature = "runtime"))]
    fn ask_drivers(
        &self,
        _: &mut Pack,
        _: &str,
        _: &[[u64; 3]],
        _: &mut Vec<String>,
    ) -> Result<()> {
        Err(Error::new(
            ErrorKind::NoDevice,
            "this build script cannot call a driver",
        )
        .help("give clforge the feature `runtime` under `[build-dependencies]`"))
    }

    /// Adds what `make` gives for the programs that `lacks` picks.
    pub(super) fn add(
        &self,
        pack: &mut Pack,
        lacks: &dyn Fn(&Entry) -> bool,
        make: &dyn Fn(&[&Entry]) -> Result<Results>,
    ) -> Result<()> {
        let mut entries: Vec<_> = pack.programs.iter_mut().filter(|e| lacks(e)).collect();
        if entries.is_empty() {
            return Ok(());
        }
        let results = make(&entries.iter().map(|entry| &**entry).collect::<Vec<_>>())?;
        let mut failures = Vec::new();
        for (entry, result) in entries.iter_mut().zip(results) {
            let name = entry.interface.name.clone();
            match result.and_then(|made| self.require_discretion(made)) {
                Ok(made) => merge::add(entry, made),
                Err(error) => failures.push((name, error)),
            }
        }
        summary(failures).map_or(Ok(()), Err)
    }

    pub(super) fn require_discretion(&self, made: Vec<Artifact>) -> Result<Vec<Artifact>> {
        if !self.without_source || made.iter().all(|artifact| artifact.discreet) {
            return Ok(made);
        }
        let message = "the binary would hold source text, the names of local variables, or a path";
        Err(Error::new(ErrorKind::Compile, message).help(
            "ship the source too; or, if the driver takes SPIR-V or SPIR, install the tools that \
             make it, and the binary is made from that",
        ))
    }
}

/// One error that names every program, and says each thing once: many share a header's mistake.
fn summary(failures: Vec<(String, Error)>) -> Option<Error> {
    let names: Vec<_> = failures.iter().map(|(name, _)| name).collect();
    let mut message = format!("it failed for {}", quoted(&names));
    let mut findings = Vec::new();
    let mut causes = Vec::<(Vec<&String>, String)>::new();
    for (name, error) in &failures {
        if error.kind() == ErrorKind::Source {
            let errors = compile::findings(error.message()).into_iter();
            for finding in errors.filter(|finding| finding.is_error) {
                if !findings.contains(&finding) {
                    message.extend(["\n", &finding.text]);
                    findings.push(finding);
                }
            }
            continue;
        }
        let text = error.without_remedy().to_string();
        match causes.iter_mut().find(|(_, other)| *other == text) {
            Some((names, _)) => names.push(name),
            None => causes.push((vec![name], text)),
        }
    }
    let mut error = Error::new(failures.first()?.1.kind(), message);
    for (affected, text) in causes {
        error = error.note(match affected == names {
            true => text,
            false => format!("{}: {text}", quoted(&affected)),
        });
    }
    let remedy = failures.iter().find_map(|(_, error)| error.remedy());
    Some(remedy.into_iter().fold(error, Error::help))
}

/// Takes out all that is or shows source text, and every name that loading does not need.
pub(crate) fn leave_out_source(pack: &mut Pack) {
    for entry in &mut pack.programs {
        entry.artifacts.retain(|artifact| artifact.discreet);
        // Edited text could not be held to the defines and constants that go, so with no guard it
        // is refused. A guard with conditions or values has the source's own words.
        let guard = entry.guard.text().unwrap_or_default();
        let is_plain = !guard.contains("#if ") && !guard.contains("(unsigned long)(");
        if !is_plain || entry.prelude.len() + entry.constants.len() > 0 {
            entry.guard = Blob::default();
        }
        entry.prelude = Blob::default();
        entry.constants = Blob::default();
        hide_names(&mut entry.interface);
    }
}

fn hide_names(program: &mut Program) {
    let folders = program.file.rfind('/').map_or(0, |slash| slash + 1);
    program.file.drain(..folders);
    program.device_macros.clear();
    let fields = program.records.iter().flat_map(|record| &record.fields);
    let mut types: Vec<_> = fields.map(|field| &field.ty).collect();
    for arg in program
        .kernels
        .iter_mut()
        .flat_map(|kernel| &mut kernel.args)
    {
        match &mut arg.kind {
            ArgKind::Value(ty) | ArgKind::Pointer { pointee: ty, .. } => types.push(ty),
            ArgKind::Raw(reason) => *reason = "it has no typed form".to_owned(),
            _ => {}
        }
    }
    let mut used = Vec::new();
    while let Some(ty) = types.pop() {
        match ty {
            Type::Array(element, _) => types.push(element),
            Type::Enum(index) => used.push(*index),
            _ => {}
        }
    }
    for (index, definition) in program.enums.iter_mut().enumerate() {
        if !used.contains(&index) {
            definition.name.clear();
        }
    }
}

pub(crate) fn require_artifacts(pack: &Pack) -> Result<()> {
    let empty = pack
        .programs
        .iter()
        .filter(|entry| entry.artifacts.is_empty());
    let names: Vec<_> = empty.map(|entry| &entry.interface.name).collect();
    if names.is_empty() {
        return Ok(());
    }
    let message = format!(
        "without source, there is nothing to load for {}",
        quoted(&names)
    );
    Err(Error::new(ErrorKind::Config, message))
}
