//! Handing one artifact to a driver.

use super::constants::{self, Scope};
use super::{BuildSettings, option_text, redefinition, text};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{SINGLE_CONSTANTS, broken_assumptions, is_typed_number, paste_hint};
use crate::pack::{Artifact, Kind, Target};
use crate::{runtime::api, runtime::device::DeviceInfo, sys::text::is_in_name};
use opencl3::error_codes::{CL_INVALID_KERNEL_NAME, CL_INVALID_PROGRAM_EXECUTABLE, ClError};
use opencl3::{context::Context, kernel::Kernel, program::Program};
use std::collections::BTreeMap;

/// A program that has been built for one device.
#[derive(Debug)]
pub(crate) struct Built {
    /// By their names in the source. An optional kernel that the device lacks is not here.
    pub(crate) kernels: BTreeMap<String, Kernel>,
    pub(crate) program: Program,
}

/// A build that failed.
pub(super) struct Failure {
    code: i32,
    log: String,
}

impl BuildSettings<'_> {
    /// Builds an artifact that fits, and creates its kernels, since a bad binary may fail only then.
    pub(crate) fn build(&self, context: &Context, artifact: &Artifact) -> Result<Built> {
        let as_binary = |bytes: &[u8]| {
            // SAFETY: the device is one of the context's.
            unsafe { Program::create_from_binary(context, &[self.info.device.id()], &[bytes]) }
        };
        let blob = &artifact.blob;
        let mut checks = String::new();
        let (created, options) = match &artifact.target {
            Target::Source => {
                checks = self.constant_checks(blob.text()?)?;
                let source = [&self.defines, blob.text()?, &checks].concat();
                (from_source(context, &source), self.options())
            }
            Target::Spirv { .. } => {
                let created = aligned(blob.get()?, |il| Program::create_from_il(context, il));
                (created, self.options_for(Kind::Spirv))
            }
            Target::Spir { .. } => {
                let options = format!("-x spir -spir-std=1.2 {}", self.options_for(Kind::Spir));
                (aligned(blob.get()?, as_binary), options)
            }
            Target::Binary { options, .. } => {
                (aligned(blob.get()?, as_binary), options.replace('\0', " "))
            }
        };
        let created = created
            .map_err(|code| api::failed(ErrorKind::Load, "the driver refused it", code.0))?;
        let program = finish(created, self.info, options.trim_end());
        let program = program.map_err(|failure| self.explain(failure, &checks))?;
        let kernels = self.create_kernels(&program)?;
        Ok(Built { kernels, program })
    }

    fn create_kernels(&self, program: &Program) -> Result<BTreeMap<String, Kernel>> {
        let mut kernels = BTreeMap::new();
        let mut add = |name: &str, optional: bool| {
            match create_kernel(program, self.info, name) {
                Ok(kernel) => drop(kernels.insert(name.to_owned(), kernel)),
                Err(ClError(CL_INVALID_KERNEL_NAME)) if optional => {}
                Err(ClError(code)) => {
                    let what = format!("cannot create kernel `{name}`");
                    return Err(api::failed(ErrorKind::Load, &what, code));
                }
            }
            Ok(())
        };
        let expected = &self.entry.interface.kernels;
        for kernel in expected {
            add(&kernel.name, kernel.condition.is_some())?;
        }
        // Text that was given at run time may have kernels that only the driver knows of.
        if self.edited {
            let prefix = self.info.driver.rename_prefix.unwrap_or_default();
            for name in program.kernel_names().split_terminator(';') {
                let name = name.strip_prefix(prefix).unwrap_or(name);
                if expected.iter().all(|known| known.name != name) {
                    add(name, false)?;
                }
            }
        }
        Ok(kernels)
    }

    /// The checks that exported constants need here. The build has settled them for its own text.
    fn constant_checks(&self, source: &str) -> Result<String> {
        let added = self.added.join(" ");
        let defines = option_text::define_lines(&added);
        if !defines.is_empty() {
            redefinition::check(self.entry, &defines, false)?;
        }
        let scope = if (self.edited || !added.is_empty()) && text::reads_files(self) {
            Scope::All
        } else if self.edited {
            Scope::Named
        } else if !defines.is_empty() || added.contains(SINGLE_CONSTANTS) {
            Scope::Used
        } else {
            return Ok(String::new());
        };
        constants::checks(self.entry, source, scope)
    }

    /// The remedy, if the log shows that `##` has met the suffix of a run-time define.
    fn paste_hint(&self, log: &str) -> Option<String> {
        let is_pasted = |value: &str| {
            let is_joined = |(at, _): (usize, &str)| {
                log[..at].ends_with(is_in_name) || log[at + value.len()..].starts_with(is_in_name)
            };
            is_typed_number(value)
                && (log.contains("pasting") || log.match_indices(value).any(is_joined))
        };
        let mut defines = self.entry.interface.parameters.iter().zip(&self.values);
        defines
            .find(|(_, value)| is_pasted(value))
            .map(|(define, _)| paste_hint(&define.name))
    }

    fn explain(&self, Failure { code, log }: Failure, checks: &str) -> Error {
        let guard = self.entry.guard.text().unwrap_or_default().to_owned() + checks;
        let broken = broken_assumptions(&guard, &log);
        let error = if broken.is_empty() {
            let error = api::failed(ErrorKind::Load, "the build failed", code);
            self.paste_hint(&log).into_iter().fold(error, Error::help)
        } else {
            let message = format!(
                "here the source does not match its bindings, which assume that {}",
                broken.join("; and that ")
            );
            Error::new(ErrorKind::Load, message).with_code(code).help(
                "bindings have one form of each signature and shared struct: keep those the same \
                 for every device, define and edit, or build a variant for each form in `build.rs`",
            )
        };
        match log.as_str() {
            "" => error,
            _ => error.note(format!("the driver's log:\n{log}")),
        }
    }
}

pub(super) fn from_source(context: &Context, source: &str) -> opencl3::Result<Program> {
    // To a driver, a length of zero means that the text ends in a NUL.
    Program::create_from_source(context, if source.is_empty() { "\n" } else { source })
}

pub(super) fn finish(
    mut program: Program,
    info: &DeviceInfo,
    options: &str,
) -> Result<Program, Failure> {
    let device = info.device.id();
    match program.build(&[device], options) {
        Ok(()) => Ok(program),
        Err(ClError(code)) => {
            let log = program.get_build_log(device).unwrap_or_default();
            let log = api::text(log.into_bytes());
            Err(Failure { code, log })
        }
    }
}

/// Creates the kernel that the source calls `name`, whatever the driver calls it.
pub(crate) fn create_kernel(
    program: &Program,
    info: &DeviceInfo,
    name: &str,
) -> opencl3::Result<Kernel> {
    if name.contains('\0') {
        return Err(ClError(CL_INVALID_KERNEL_NAME));
    }
    match (Kernel::create(program, name), info.driver.rename_prefix) {
        (Err(ClError(CL_INVALID_KERNEL_NAME)), Some(prefix)) => {
            Kernel::create(program, &format!("{prefix}{name}"))
        }
        // This is rusticl's answer when conditionals have left no kernel at all.
        (Err(ClError(CL_INVALID_PROGRAM_EXECUTABLE)), _) if program.kernel_names().is_empty() => {
            Err(ClError(CL_INVALID_KERNEL_NAME))
        }
        (result, _) => result,
    }
}

/// Lends `bytes` as a driver may expect them: aligned for reading words, and followed by a NUL in
/// case they are text. A pack promises neither.
fn aligned<R>(bytes: &[u8], take: impl FnOnce(&[u8]) -> R) -> R {
    const ALIGNMENT: usize = 16;
    let mut copy = Vec::<u8>::with_capacity(bytes.len() + ALIGNMENT);
    let start = copy.as_ptr().addr().wrapping_neg() % ALIGNMENT;
    copy.resize(start, 0);
    copy.extend_from_slice(bytes);
    copy.push(0);
    take(&copy[start..][..bytes.len()])
}
