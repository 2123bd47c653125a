//! Requests for artifacts.

use super::portable::{Format, Toolchain};
use super::{Compiler, Results, Workshop, ocloc};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::Version;
use crate::pack::{Artifact, Entry, Fit, Kind, Target};
use std::fmt;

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

#[derive(Clone, Debug)]
pub(crate) enum Output {
    Portable {
        format: Format,
        address_bits: u32,
    },
    Driver {
        /// Empty for the default device.
        selector: String,
        local_sizes: Vec<[u64; 3]>,
    },
    IntelGpu(String),
    External(Compiler),
}

impl Emit {
    fn new(output: Output) -> Self {
        Self {
            output,
            is_optional: false,
            misuse: None,
        }
    }

    fn portable(format: Format) -> Self {
        let address_bits = 64;
        Self::new(Output::Portable {
            format,
            address_bits,
        })
    }

    /// SPIR-V of the lowest version that can hold the program. It needs clang and `spirv-val`.
    pub fn spirv() -> Self {
        Self::portable(Format::Spirv(None))
    }

    /// SPIR 1.2, for drivers that are older than SPIR-V. It needs clang 16 or older.
    pub fn spir() -> Self {
        Self::portable(Format::Spir)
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
        Self::new(Output::IntelGpu(device.to_owned()))
    }

    /// A binary from any other offline compiler.
    pub fn compiler(compiler: Compiler) -> Self {
        Self::new(Output::External(compiler))
    }

    /// Makes it a warning, not an error, if the artifact can be neither made nor found.
    pub fn optional(mut self) -> Self {
        self.is_optional = true;
        self
    }

    /// Sets the pointer width of SPIR-V or SPIR: 64, the default, or 32.
    pub fn address_bits(mut self, bits: u32) -> Self {
        match (&mut self.output, bits) {
            (Output::Portable { address_bits, .. }, 32 | 64) => *address_bits = bits,
            _ => self.misuse = Some("`address_bits` is 32 or 64, for SPIR-V and SPIR"),
        }
        self
    }

    /// Sets the version of SPIR-V that the compiler may use.
    pub fn spirv_version(mut self, major: u32, minor: u32) -> Self {
        match &mut self.output {
            Output::Portable {
                format: Format::Spirv(version),
                ..
            } if major == 1 && minor <= 6 => *version = Some(Version::new(major, minor)),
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

    pub(crate) fn check(&self) -> Result<()> {
        match (self.misuse, &self.output) {
            (Some(rule), _) => Err(Error::new(ErrorKind::Config, rule)),
            (None, Output::IntelGpu(device)) => ocloc::device_ids(device).map(drop),
            (None, Output::External(compiler)) => compiler.check(),
            (None, _) => Ok(()),
        }
    }
}

impl Output {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Portable { format, .. } if *format == Format::Spir => Kind::Spir,
            Self::Portable { .. } => Kind::Spirv,
            _ => Kind::Binary,
        }
    }

    /// Whether an artifact is what was asked for. With no driver to ask, a selector is held
    /// against the names that the artifact records, and an index matches any.
    pub(crate) fn is_met_by(&self, artifact: &Artifact) -> bool {
        match (self, &artifact.target) {
            (
                Self::Portable {
                    format: Format::Spirv(limit),
                    address_bits: wanted,
                },
                Target::Spirv {
                    version,
                    address_bits,
                },
            ) => wanted == address_bits && limit.is_none_or(|limit| *version <= limit),
            (
                Self::Portable {
                    format: Format::Spir,
                    address_bits: wanted,
                },
                Target::Spir { address_bits, .. },
            ) => wanted == address_bits,
            (Self::Driver { selector, .. }, Target::Binary { fit, .. }) => {
                let Fit::Exact { identity } = fit else {
                    return false;
                };
                let names = format!("{} {}", identity.platform_name, identity.device_name);
                let (names, selector) = (names.to_lowercase(), selector.to_lowercase());
                let mut parts = selector.split(':');
                parts.all(|part| part.parse::<u32>().is_ok() || names.contains(part))
            }
            (Self::IntelGpu(device), Target::Binary { fit, .. }) => {
                let wanted = ocloc::device_ids(device).ok();
                matches!(fit, Fit::Rule { device_ids, .. } if Some(device_ids) == wanted.as_ref())
            }
            (Self::External(compiler), Target::Binary { fit, .. }) => *fit == compiler.fit(),
            _ => false,
        }
    }

    /// Runs the compiler for each program. `from_driver` is given the requests that need a driver.
    pub(crate) fn make(
        &self,
        shop: &Workshop,
        entries: &[&Entry],
        from_driver: &dyn Fn(&str, &[[u64; 3]]) -> Result<Results>,
    ) -> Result<Results> {
        match self {
            Self::Portable {
                format,
                address_bits,
            } => Ok(Toolchain::find(shop, *format, *address_bits)?.make(entries)),
            Self::Driver {
                selector,
                local_sizes,
            } => from_driver(selector, local_sizes),
            Self::IntelGpu(device) => ocloc::make(shop, device, entries),
            Self::External(compiler) => compiler.make(shop, entries),
        }
    }
}

/// Completes "cannot make".
impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Portable {
                format,
                address_bits: 64,
            } => f.write_str(format.name()),
            Self::Portable {
                format,
                address_bits,
            } => write!(f, "{address_bits}-bit {}", format.name()),
            Self::Driver { selector, .. } if selector.is_empty() => f.write_str("a device binary"),
            Self::Driver { selector, .. } => write!(f, "a binary for the device `{selector}`"),
            Self::IntelGpu(device) => write!(f, "a binary for the Intel GPU `{device}`"),
            Self::External(compiler) => write!(f, "a binary with `{}`", compiler.name()),
        }
    }
}
