//! Requests for artifacts.

use super::output::{Offline, Output};
use super::{Compiler, ocloc, portable::Format};
use crate::error::{Error, ErrorKind, Result};
use crate::{host::Env, interface::Version};
use std::path::PathBuf;

/// An artifact that every program should have, for [`Build::emit`](crate::Build::emit).
///
/// ```no_run
/// use clforge::Emit;
///
/// clforge::Build::new()
///     .dir("kernels")
///     .emit(Emit::spirv())
///     .emit(Emit::binary("NVIDIA:").optional())
///     .compile("kernels");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Emit {
    pub(crate) output: Output,
    pub(crate) is_optional: bool,
    /// A setting that was given to an output that does not have it.
    misuse: Option<&'static str>,
}

impl Emit {
    fn new(output: Output) -> Self {
        Self {
            output,
            is_optional: false,
            misuse: None,
        }
    }

    fn offline(offline: Offline) -> Self {
        Self::new(Output::Offline(offline))
    }

    /// SPIR-V of the lowest version that can hold the program. It needs clang and `spirv-val`.
    pub fn spirv() -> Self {
        Self::offline(Offline::Portable(Format::Spirv(None), 64))
    }

    /// SPIR 1.2, for drivers that are older than SPIR-V. It needs clang 16 or older.
    pub fn spir() -> Self {
        Self::offline(Offline::Portable(Format::Spir, 64))
    }

    /// A binary from the installed driver of each device that `selector` matches.
    ///
    /// The selector is as in `CLFORGE_DEVICE`, or empty for the default device. The
    /// build-dependency needs the `runtime` feature, unless a prebuilt pack has the binary.
    pub fn binary(selector: &str) -> Self {
        Self::new(Output::Driver {
            selector: selector.to_owned(),
            local_sizes: Vec::new(),
        })
    }

    /// A binary from `ocloc` for an Intel GPU that need not be present.
    ///
    /// `device` is a family such as `tgllp`, or a PCI device id such as `0x9A49`.
    pub fn intel_gpu(device: &str) -> Self {
        Self::offline(Offline::IntelGpu(device.to_owned()))
    }

    /// A binary from any other offline compiler.
    pub fn compiler(compiler: Compiler) -> Self {
        Self::offline(Offline::External(compiler))
    }

    /// Makes it a warning, not an error, if the artifact can be neither made nor found.
    pub fn optional(mut self) -> Self {
        self.is_optional = true;
        self
    }

    /// Sets the pointer width of SPIR-V or SPIR: 64, the default, or 32.
    pub fn address_bits(mut self, bits: u32) -> Self {
        match (&mut self.output, bits) {
            (Output::Offline(Offline::Portable(_, width)), 32 | 64) => *width = bits,
            _ => self.misuse = Some("`address_bits` is 32 or 64, for SPIR-V and SPIR"),
        }
        self
    }

    /// Sets the version of SPIR-V, instead of the lowest that works.
    pub fn spirv_version(mut self, major: u32, minor: u32) -> Self {
        match &mut self.output {
            Output::Offline(Offline::Portable(Format::Spirv(version), _))
                if major == 1 && minor <= 6 =>
            {
                *version = Some(Version::new(major, minor))
            }
            _ => self.misuse = Some("`spirv_version` is from 1.0 to 1.6, for SPIR-V"),
        }
        self
    }

    /// Names a work-group size that kernels are launched with, for [`Emit::binary`].
    ///
    /// PoCL compiles a kernel again at its first launch with each size, unless the binary was made
    /// for that size. A `reqd_work_group_size` need not be named.
    pub fn local_size(mut self, size: [u64; 3]) -> Self {
        match &mut self.output {
            Output::Driver { local_sizes, .. } if !size.contains(&0) => local_sizes.push(size),
            _ => self.misuse = Some("`local_size` is three numbers above 0, for a driver's binary"),
        }
        self
    }

    /// The user's own files that go into the artifact, beside the programs.
    pub(crate) fn files(&self, env: &Env) -> Vec<PathBuf> {
        match &self.output {
            Output::Offline(Offline::External(compiler)) => compiler.files(env),
            _ => Vec::new(),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        match (self.misuse, &self.output) {
            (Some(rule), _) => Err(Error::new(ErrorKind::Config, rule)),
            (None, Output::Offline(Offline::IntelGpu(device))) => {
                ocloc::device_ids(device).map(drop)
            }
            (None, Output::Offline(Offline::External(compiler))) => compiler.check(),
            (None, _) => Ok(()),
        }
    }
}
