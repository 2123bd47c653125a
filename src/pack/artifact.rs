//! Artifacts, and what each records about the devices that it fits.

use super::Blob;
use super::wire::{Decoder, Encoder, Wire, wire_enum, wire_struct};
use crate::{interface::Version, sys::checksum};
use std::fmt;

/// The most bytes that a compressed artifact may unpack to.
pub(super) const MAX_UNPACKED: usize = 1 << 30;
/// No DEFLATE stream unpacks to more than this many times its length.
const MAX_RATIO: usize = 1032;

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
    /// Its bytes as they are stored.
    pub(crate) blob: Blob,
    /// The length of what the compiler made, if `blob` is compressed.
    pub(crate) unpacked_len: Option<usize>,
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
    /// NVIDIA devices of this architecture or a later one, whose driver assembles it.
    Ptx { architecture: u32, min_driver: u32 },
    /// AMD devices of one processor, or of all that a generic target stands for.
    Amd {
        processor: String,
        /// The version of the code object's format.
        code_object: u32,
    },
    /// Intel GPUs of one IP version, and those that are compatible with it.
    Intel {
        /// What it was asked for as.
        name: String,
        ip_version: u32,
    },
}

impl Fit {
    /// The name of the architecture, for code that is matched by that.
    pub(crate) fn gpu(&self) -> Option<String> {
        match self {
            Self::Nvidia { architecture, .. } => Some(format!("sm_{architecture}")),
            Self::Ptx { architecture, .. } => Some(format!("compute_{architecture}")),
            Self::Amd {
                processor: name, ..
            }
            | Self::Intel { name, .. } => Some(name.clone()),
            Self::Exact { .. } | Self::Rule { .. } => None,
        }
    }
}

/// The devices, in words.
impl fmt::Display for Fit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact { identity: it } => {
                write!(f, "{} with driver {}", it.device_name, it.driver_version)
            }
            Self::Nvidia {
                architecture,
                min_driver,
            } => {
                write!(
                    f,
                    "NVIDIA sm_{architecture} with driver {min_driver} or later"
                )
            }
            Self::Ptx {
                architecture,
                min_driver,
            } => {
                write!(
                    f,
                    "NVIDIA sm_{architecture} or later, as PTX, with driver {min_driver} or later"
                )
            }
            Self::Amd {
                processor,
                code_object,
            } => {
                write!(
                    f,
                    "AMD {processor}, as a code object of version {code_object}"
                )
            }
            Self::Intel { name, .. } => write!(f, "Intel {name}"),
            Self::Rule {
                platform,
                device,
                driver,
                device_ids,
            } => {
                write!(f, "`{device}`")?;
                for id in device_ids {
                    write!(f, " {id:#06X}")?;
                }
                write!(f, " on `{platform}` with driver `{driver}`")
            }
        }
    }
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
            unpacked_len: None,
            settings: Vec::new(),
            command: Vec::new(),
        }
    }

    /// The artifact for a self-contained source text.
    pub(crate) fn source(text: String) -> Self {
        Self::new(Target::Source, String::new(), text.into_bytes())
    }

    /// The length of what the compiler made.
    pub(crate) fn len(&self) -> usize {
        self.unpacked_len.unwrap_or(self.blob.len())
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

const HIDES_SOURCE: u8 = 1;
const COMPRESSED: u8 = 2;

impl Wire for Artifact {
    fn put(&self, out: &mut Encoder<'_>) {
        self.target.put(out);
        self.producer.put(out);
        self.assumptions.put(out);
        self.parameters.put(out);
        let flags = u8::from(self.hides_source) * HIDES_SOURCE;
        (flags | self.unpacked_len.map_or(0, |_| COMPRESSED)).put(out);
        self.blob.put(out);
        self.settings.put(out);
        self.command.put(out);
        if let Some(length) = self.unpacked_len {
            length.put(out);
        }
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        let (target, producer) = (Target::take(input)?, String::take(input)?);
        let (assumptions, parameters) = Wire::take(input)?;
        let (flags, blob) = (u8::take(input)?, Blob::take(input)?);
        let (settings, command) = match input.version {
            1 => Default::default(),
            _ => Wire::take(input)?,
        };
        let mut unpacked_len = None;
        if flags & COMPRESSED != 0 {
            // That much is allocated before anything is unpacked.
            let limit = MAX_UNPACKED.min(blob.len().saturating_mul(MAX_RATIO));
            let length = usize::take(input)?;
            if length > limit || target == Target::Source {
                return None;
            }
            unpacked_len = Some(length);
        }
        Some(Self {
            target,
            producer,
            assumptions,
            parameters,
            hides_source: flags & HIDES_SOURCE != 0,
            blob,
            unpacked_len,
            settings,
            command,
        })
    }
}
wire_struct!(Digest: name, hash);
wire_struct!(Assumption: name, value);
wire_struct!(Identity: platform_name, platform_version, vendor, device_name, device_version,
    driver_version, processor);
wire_enum!(Target: 0 Source, 1 Spirv { version, address_bits }, 2 Spir { llvm, address_bits },
    3 Binary { fit, options });
wire_enum!(Fit: 0 Exact { identity }, 1 Nvidia { architecture, min_driver },
    2 Rule { platform, device, driver, device_ids }, 3 Ptx { architecture, min_driver },
    4 Amd { processor, code_object }, 5 Intel { name, ip_version });
