//! Artifacts, and what each records about the devices that it fits.

use super::Blob;
use super::wire::{wire_enum, wire_struct};
use crate::{interface::Version, sys::checksum};
use std::fmt;

/// A form that a program is stored in or loaded from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Kind {
    /// OpenCL C text.
    Source,
    /// A SPIR-V module.
    Spirv,
    /// SPIR 1.2 bitcode.
    Spir,
    /// A binary for one kind of device.
    Binary,
    /// A device binary that an earlier run left in the run-time cache.
    Cache,
}

impl Kind {
    /// Its name on the command line and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Spirv => "spirv",
            Self::Spir => "spir",
            Self::Binary => "binary",
            Self::Cache => "cache",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One stored form of a program.
#[derive(Clone, Debug)]
pub(crate) struct Artifact {
    pub(crate) target: Target,
    /// The tool and recipe that made it, for people to read.
    pub(crate) producer: String,
    /// The state of each device macro that was frozen into it. Those with one name are
    /// alternatives.
    pub(crate) assumptions: Vec<Assumption>,
    /// The values of the program's run-time defines that it was made with, in their order.
    pub(crate) parameters: Vec<String>,
    /// Whether it is known to hold no source text, no local names and no path of its builder.
    pub(crate) hides_source: bool,
    pub(crate) blob: Blob,
    /// For a binary, the drivers' variables that were set when it was made.
    pub(crate) settings: Vec<Digest>,
    /// For the binary of a user's compiler, that command and the files that it names.
    pub(crate) command: Vec<Digest>,
}

/// Something that an artifact was made with. Its value may be a path, so only a hash is kept.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Digest {
    pub(crate) name: String,
    pub(crate) hash: u64,
}

impl Digest {
    pub(crate) fn of(name: impl Into<String>, value: &[u8]) -> Self {
        Self {
            name: name.into(),
            hash: checksum(value),
        }
    }
}

/// The format of an artifact, and what that asks of a device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Source,
    Spirv {
        version: Version,
        address_bits: u32,
    },
    Spir {
        /// The LLVM release that wrote the bitcode. Older ones cannot read it.
        llvm: u32,
        address_bits: u32,
    },
    Binary {
        fit: Fit,
        /// The option string that it was made with, which it must be built with again.
        options: String,
    },
}

/// Which devices a binary may be offered to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Fit {
    /// Those with exactly this identity.
    Exact { identity: Identity },
    /// NVIDIA devices of one architecture, such as 90 for `sm_90`.
    Nvidia {
        architecture: u32,
        /// The first number of the oldest driver version that can load it.
        min_driver: u32,
    },
    /// Those that match every pattern. A pattern ignores case, and `*` stands for any text.
    Rule {
        platform: String,
        device: String,
        driver: String,
        /// PCI device ids, of which the device must have one, unless there are none.
        device_ids: Vec<u32>,
    },
}

/// A driver and a device, as far as their binaries can differ.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Identity {
    pub(crate) platform_name: String,
    pub(crate) platform_version: String,
    pub(crate) vendor: String,
    pub(crate) device_name: String,
    pub(crate) device_version: String,
    pub(crate) driver_version: String,
    /// The processor's features for a CPU device, and the IP version for an Intel GPU.
    pub(crate) processor: String,
}

/// What a device macro was when an artifact was made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Assumption {
    pub(crate) name: String,
    /// Its replacement text, or nothing if it was not defined.
    pub(crate) value: Option<String>,
}

impl Artifact {
    /// An artifact that assumes nothing, and is not known to hide its source.
    pub(crate) fn new(target: Target, producer: String, bytes: Vec<u8>) -> Self {
        Self {
            target,
            producer,
            assumptions: Vec::new(),
            parameters: Vec::new(),
            hides_source: false,
            blob: Blob::new(bytes),
            settings: Vec::new(),
            command: Vec::new(),
        }
    }

    /// The artifact for a self-contained source text.
    pub(crate) fn source(text: String) -> Self {
        Self::new(Target::Source, String::new(), text.into_bytes())
    }

    /// The devices that it is for, if it is a binary.
    pub(crate) fn fit(&self) -> Option<&Fit> {
        match &self.target {
            Target::Binary { fit, .. } => Some(fit),
            _ => None,
        }
    }

    /// The one device that it is for, if it is a binary from that device's driver.
    pub(crate) fn identity(&self) -> Option<&Identity> {
        match self.fit()? {
            Fit::Exact { identity } => Some(identity),
            _ => None,
        }
    }

    pub(crate) fn kind(&self) -> Kind {
        match self.target {
            Target::Source => Kind::Source,
            Target::Spirv { .. } => Kind::Spirv,
            Target::Spir { .. } => Kind::Spir,
            Target::Binary { .. } => Kind::Binary,
        }
    }
}

wire_struct!(Artifact: target, producer, assumptions, parameters, hides_source, blob; since 2: settings, command);
wire_struct!(Digest: name, hash);
wire_struct!(Assumption: name, value);
wire_struct!(Identity: platform_name, platform_version, vendor, device_name, device_version,
    driver_version, processor);
wire_enum!(Target: 0 Source, 1 Spirv { version, address_bits }, 2 Spir { llvm, address_bits },
    3 Binary { fit, options });
wire_enum!(Fit: 0 Exact { identity }, 1 Nvidia { architecture, min_driver },
    2 Rule { platform, device, driver, device_ids });
