//! What a request for an artifact means.

use super::portable::{Format, Toolchain};
use super::{Compiler, Results, Workshop, ocloc};
use crate::error::Result;
use crate::pack::{Artifact, Digest, Entry, Fit, Identity, Kind, Target};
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

/// How far an artifact is what was asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Match {
    No,
    /// It is for the same devices, and was made otherwise, so it must not stay.
    Stale,
    /// It serves on a machine that cannot make the real thing.
    Fallback,
    Yes,
}

impl Match {
    fn when(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Output {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Offline(Offline::Portable(Format::Spirv(_), _)) => Kind::Spirv,
            Self::Offline(Offline::Portable(Format::Spir, _)) => Kind::Spir,
            _ => Kind::Binary,
        }
    }

    /// A function that judges artifacts against this request.
    pub(crate) fn matcher(&self) -> impl Fn(&Artifact) -> Match {
        let command = match self {
            Self::Offline(Offline::External(compiler)) => compiler.digests(),
            _ => Vec::new(),
        };
        move |artifact| match (self, &artifact.target) {
            (Self::Offline(offline), _) => offline.judge(artifact, &command),
            (
                Self::Driver { selector, .. },
                Target::Binary {
                    fit: Fit::Exact { identity },
                    ..
                },
            ) => Match::when(could_select(selector, identity)),
            _ => Match::No,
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
    /// `command` has the digests of a user's compiler.
    fn judge(&self, artifact: &Artifact, command: &[Digest]) -> Match {
        match (self, &artifact.target) {
            (
                Self::Portable(Format::Spirv(wanted), bits),
                Target::Spirv {
                    version,
                    address_bits,
                },
            ) if bits == address_bits => match wanted {
                Some(wanted) if version < wanted => Match::Fallback,
                _ => Match::when(wanted.is_none_or(|wanted| wanted == *version)),
            },
            (Self::Portable(Format::Spir, bits), Target::Spir { address_bits, .. }) => {
                Match::when(bits == address_bits)
            }
            (
                Self::IntelGpu(device),
                Target::Binary {
                    fit: Fit::Rule { device_ids, .. },
                    ..
                },
            ) => Match::when(ocloc::device_ids(device).is_ok_and(|wanted| wanted == *device_ids)),
            (Self::External(compiler), Target::Binary { fit, .. }) if *fit == compiler.fit() => {
                // A file that this machine lacks cannot be compared, and is not in `command`.
                let differs = |now: &Digest| {
                    let mut namesakes = artifact
                        .command
                        .iter()
                        .filter(|then| then.name == now.name)
                        .peekable();
                    namesakes.peek().is_some() && !namesakes.any(|then| then == now)
                };
                match artifact.command[..] {
                    // Format 1 did not record it.
                    [] => Match::Fallback,
                    _ if command.iter().any(differs) => Match::Stale,
                    _ => Match::Yes,
                }
            }
            _ => Match::No,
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
