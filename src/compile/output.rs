//! What a request for an artifact means.

use super::portable::{Format, Toolchain};
use super::{Compiler, Results, Workshop, ocloc};
use crate::error::Result;
use crate::pack::{Artifact, Entry, Fit, Identity, Kind, Target};
use std::fmt;

/// What an [`Emit`](super::Emit) asks for. `Display` completes "cannot make".
#[derive(Clone, Debug)]
pub(crate) enum Output {
    Offline(Offline),
    Driver {
        /// Empty for the default device.
        selector: String,
        local_sizes: Vec<[u64; 3]>,
    },
}

/// What can be made without a driver.
#[derive(Clone, Debug)]
pub(crate) enum Offline {
    /// With the width of its pointers.
    Portable(Format, u32),
    IntelGpu(String),
    External(Compiler),
}

impl Output {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Offline(Offline::Portable(Format::Spirv(_), _)) => Kind::Spirv,
            Self::Offline(Offline::Portable(Format::Spir, _)) => Kind::Spir,
            _ => Kind::Binary,
        }
    }

    /// Whether an artifact is what was asked for.
    pub(crate) fn is_met_by(&self, artifact: &Artifact) -> bool {
        match (self, &artifact.target) {
            (Self::Offline(offline), target) => offline.is_met_by(target),
            (Self::Driver { selector, .. }, Target::Binary { fit, .. }) => {
                matches!(fit, Fit::Exact { identity } if could_select(selector, identity))
            }
            _ => false,
        }
    }
}

/// Holds a selector against the names of a device that is not here. An index could be any device.
fn could_select(selector: &str, identity: &Identity) -> bool {
    let names = [
        &*identity.platform_name,
        &identity.platform_version,
        &identity.device_name,
    ];
    let names = names.join("\n").to_lowercase();
    let matches = |part: &str| matches!(part.parse(), Ok(0..100)) || names.contains(part);
    selector
        .to_lowercase()
        .split(':')
        .map(str::trim)
        .all(matches)
}

impl Offline {
    fn is_met_by(&self, target: &Target) -> bool {
        match (self, target) {
            (
                Self::Portable(Format::Spirv(limit), bits),
                Target::Spirv {
                    version,
                    address_bits,
                },
            ) => bits == address_bits && limit.is_none_or(|limit| *version <= limit),
            (Self::Portable(Format::Spir, bits), Target::Spir { address_bits, .. }) => {
                bits == address_bits
            }
            (Self::IntelGpu(device), Target::Binary { fit, .. }) => {
                let wanted = ocloc::device_ids(device).ok();
                matches!(fit, Fit::Rule { device_ids, .. } if Some(device_ids) == wanted.as_ref())
            }
            (Self::External(compiler), Target::Binary { fit, .. }) => *fit == compiler.fit(),
            _ => false,
        }
    }

    /// Runs the compiler for each program. An error means that there is no compiler to run.
    pub(crate) fn make(&self, shop: &Workshop, entries: &[&Entry]) -> Result<Results> {
        match self {
            Self::Portable(format, bits) => {
                Ok(Toolchain::find(shop, *format, *bits)?.make(entries))
            }
            Self::IntelGpu(device) => ocloc::make(shop, device, entries),
            Self::External(compiler) => compiler.make(shop, entries),
        }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Driver { selector, .. } if selector.is_empty() => f.write_str("a device binary"),
            Self::Driver { selector, .. } => write!(f, "a binary for the device `{selector}`"),
            Self::Offline(offline) => match offline {
                Offline::Portable(format, 64) => f.write_str(format.name()),
                Offline::Portable(format, bits) => write!(f, "{bits}-bit {}", format.name()),
                Offline::IntelGpu(device) => write!(f, "a binary for the Intel GPU `{device}`"),
                Offline::External(compiler) => write!(f, "a binary with `{}`", compiler.name()),
            },
        }
    }
}
