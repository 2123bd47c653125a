//! Handing one artifact to a driver.

use super::BuildSettings;
use crate::error::{Error, ErrorKind, Result};
use crate::interface::Version;
use crate::interface::lines::{UNNAMED_FILE, with_origins};
use crate::pack::{Artifact, Kind, Target};
use crate::runtime::{api, device::DeviceInfo};
use cl3::program::build_program;
use opencl3::error_codes::{CL_INVALID_KERNEL_NAME, CL_INVALID_PROGRAM_EXECUTABLE, ClError};
use opencl3::{context::Context, kernel::Kernel, program::Program};
use std::{collections::BTreeMap, ffi::CString, ptr};

/// A program that has been built for one device.
#[derive(Debug)]
pub(crate) struct Built {
    /// By their names in the source. An optional kernel that the device lacks is not here.
    pub(crate) kernels: BTreeMap<String, Kernel>,
    pub(crate) program: Program,
    /// What a binary that is taken from it must be built with again.
    pub(crate) options: String,
}

/// A build that failed.
pub(super) struct Failure {
    pub(super) code: i32,
    pub(super) log: String,
}

impl Failure {
    /// Adds the log to an error.
    pub(super) fn noted_in(&self, error: Error) -> Error {
        match self.log.as_str() {
            "" => error,
            log => error.note(format!("the driver's log:\n{log}")),
        }
    }
}

impl BuildSettings<'_> {
    /// Builds an artifact that fits, and creates its kernels, since a bad binary may fail only then.
    pub(crate) fn build(&self, context: &Context, artifact: &Artifact) -> Result<Built> {
        let as_binary = |bytes: &[u8]| {
            // SAFETY: the device is one of the context's.
            unsafe { Program::create_from_binary(context, &[self.info.device.id()], &[bytes]) }
        };
        let (created, prefix, options) = match &artifact.target {
            Target::Source => return self.build_source(context, artifact.blob.text()?),
            Target::Spirv { .. } => {
                let created = aligned(artifact, |il| Program::create_from_il(context, il))?;
                (created, "", self.options_for(Kind::Spirv))
            }
            Target::Spir { .. } => {
                let created = aligned(artifact, as_binary)?;
                (
                    created,
                    "-x spir -spir-std=1.2 ",
                    self.options_for(Kind::Spir),
                )
            }
            Target::Binary { options, .. } => (
                aligned(artifact, as_binary)?,
                "",
                options.replace('\0', " "),
            ),
        };
        let created = created
            .map_err(|code| api::failed(ErrorKind::Load, "the driver refused it", code.0))?;
        let program = finish(created, self.info, format!("{prefix}{options}").trim_end());
        let program = program.map_err(|failure| {
            failure.noted_in(api::failed(
                ErrorKind::Load,
                "the build failed",
                failure.code,
            ))
        })?;
        self.with_kernels((program, options))
    }

    pub(super) fn with_kernels(&self, (program, options): (Program, String)) -> Result<Built> {
        let kernels = self.create_kernels(&program)?;
        Ok(Built {
            kernels,
            program,
            options,
        })
    }

    fn create_kernels(&self, program: &Program) -> Result<BTreeMap<String, Kernel>> {
        let mut kernels = BTreeMap::new();
        let mut add = |name: &str, optional: bool| {
            match create_kernel(program, self.info, name) {
                Ok(kernel) => drop(kernels.insert(name.to_owned(), kernel)),
                Err(ClError(CL_INVALID_KERNEL_NAME)) if optional => {}
                Err(ClError(CL_INVALID_KERNEL_NAME)) if self.edited => {
                    let what = format!("the edited source has no kernel `{name}`");
                    let error = api::failed(ErrorKind::Load, &what, CL_INVALID_KERNEL_NAME);
                    return Err(error.help("keep every kernel that the bindings have"));
                }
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
            for name in kernel_names(program, self.info) {
                let name = name.strip_prefix(prefix).unwrap_or(&name);
                if expected.iter().all(|known| known.name != name) {
                    add(name, false)?;
                }
            }
        }
        Ok(kernels)
    }
}

/// Builds a text as it is.
pub(super) fn compile(
    context: &Context,
    info: &DeviceInfo,
    source: &str,
    options: &str,
) -> Result<Program, Failure> {
    // To a driver, a length of zero means that the text ends in a NUL.
    let source = if source.is_empty() { "\n" } else { source };
    match Program::create_from_source(context, source) {
        Ok(program) => finish(program, info, options),
        Err(ClError(code)) => Err(Failure {
            code,
            log: String::new(),
        }),
    }
}

fn finish(mut program: Program, info: &DeviceInfo, options: &str) -> Result<Program, Failure> {
    let device = info.device.id();
    // opencl3 goes on to ask for the kernels' names, which a driver knows from 1.2 on.
    let result = match CString::new(options) {
        Ok(options) if info.version < Version::new(1, 2) => {
            build_program(program.get(), &[device], &options, None, ptr::null_mut())
                .map_err(ClError)
        }
        _ => program.build(&[device], options),
    };
    match result {
        Ok(()) => Ok(program),
        Err(ClError(code)) => Err(Failure {
            code,
            log: log(&program, info),
        }),
    }
}

/// What the driver said of a program's build, at the user's files and lines.
pub(super) fn log(program: &Program, info: &DeviceInfo) -> String {
    let log = program.get_build_log(info.device.id()).unwrap_or_default();
    let log = api::text(log.into_bytes());
    let source = log.contains(UNNAMED_FILE).then(|| program.get_source());
    let source = source.and_then(Result::ok).unwrap_or_default();
    if log.contains(UNNAMED_FILE) && !source.contains("#line ") {
        return log;
    }
    with_origins(&log, &source).trim().to_owned()
}

/// What the driver calls each kernel of a program.
fn kernel_names(program: &Program, info: &DeviceInfo) -> Vec<String> {
    if info.version >= Version::new(1, 2) {
        return program
            .kernel_names()
            .split_terminator(';')
            .map(String::from)
            .collect();
    }
    let kernels = opencl3::kernel::create_program_kernels(program).unwrap_or_default();
    kernels.iter().flat_map(Kernel::function_name).collect()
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

/// Lends an artifact's bytes as a driver may expect them: aligned for reading words, and followed
/// by a NUL in case they are text.
fn aligned<R>(artifact: &Artifact, take: impl FnOnce(&[u8]) -> R) -> Result<R> {
    const ALIGNMENT: usize = 16;
    let mut buffer = vec![0; artifact.len() + ALIGNMENT];
    let start = buffer.as_ptr().addr().wrapping_neg() % ALIGNMENT;
    let bytes = &mut buffer[start..][..artifact.len()];
    artifact.unpack_into(bytes)?;
    Ok(take(bytes))
}
