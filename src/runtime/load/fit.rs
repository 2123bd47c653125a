//! Whether an artifact may be offered to a device.

use super::BuildSettings;
use crate::drivers::gpus::amd_loads;
use crate::pack::{Artifact, Digest, Fit, Identity, Kind, Target};
use crate::{interface::Version, runtime::device::DeviceInfo, sys::text::matches};
use opencl3::context::Context;

/// An error has the reason that an artifact does not fit.
type Verdict = Result<(), String>;

impl BuildSettings<'_> {
    /// Why `artifact` must not be offered to the device, if it must not.
    pub(crate) fn misfit(&self, context: &Context, artifact: &Artifact) -> Option<String> {
        self.judge(context, artifact).err()
    }

    /// Whether the program has an artifact of this kind that may be offered to the device.
    pub(crate) fn offers(&self, context: &Context, kind: Kind) -> bool {
        let mut artifacts = self.entry.artifacts.iter().filter(|it| it.kind() == kind);
        artifacts.any(|artifact| self.judge(context, artifact).is_ok())
    }

    fn judge(&self, context: &Context, artifact: &Artifact) -> Verdict {
        let info = self.info;
        let missing = self.missing_for(&artifact.target);
        require(missing.is_empty(), || {
            format!("it needs {}, which the device lacks", missing.join(" and "))
        })?;
        match &artifact.target {
            Target::Source => {
                return require(info.has_compiler, || "the device has no compiler".into());
            }
            Target::Spirv {
                version,
                address_bits,
            } => spirv(info, *version).and_then(|()| width(info, *address_bits))?,
            Target::Spir { llvm, address_bits } => {
                spir(info, *llvm).and_then(|()| width(info, *address_bits))?;
            }
            Target::Binary { fit, .. } => {
                require(info.rank(artifact).is_some(), || format!("it is for {fit}"))?;
                binary(info, fit)?;
                same_settings(info, &artifact.settings, info.settings(self.variables()))?;
            }
        }
        require(self.added.is_empty(), || {
            format!("it was made without `{}`", self.added.join(" "))
        })?;
        require(artifact.parameters == self.values, || {
            let parameters = self.entry.interface.parameters.iter();
            let made = parameters.zip(artifact.parameters.iter().zip(&self.values));
            let made: Vec<_> = made
                .filter(|(_, (then, now))| then != now)
                .map(|(p, (then, now))| format!("{}={then}, not {now}", p.name))
                .collect();
            format!("it was made for other values: {}", made.join("; "))
        })?;
        self.check_assumptions(context, &artifact.assumptions)
    }

    /// The needs that keep an artifact from the driver. Where a compiler can tell, it is asked.
    fn missing_for(&self, target: &Target) -> Vec<String> {
        let program = &self.entry.interface;
        let mut needs = program.requirements.clone();
        match target {
            Target::Spirv { .. } | Target::Spir { .. } => {
                return self.info.missing_features(&needs);
            }
            // An edit, or an option such as `-Ddouble=float`, may have removed the need.
            Target::Source if self.edited || !self.added.is_empty() => needs = Default::default(),
            // Source that looks for fp64 may do without. The guard tells whether its bindings can.
            Target::Source => {
                needs.fp64 &= !program.device_macros.iter().any(|m| m.ends_with("_fp64"))
            }
            Target::Binary { .. } => {}
        }
        self.info.missing_hardware(&needs)
    }
}

impl DeviceInfo {
    /// Where an artifact comes among those of its kind, unless it is machine code for another GPU.
    /// The fastest to load comes first, and then the surest to fit.
    pub(crate) fn rank(&self, artifact: &Artifact) -> Option<u32> {
        match artifact.fit() {
            None | Some(Fit::Exact { .. }) => Some(1),
            Some(Fit::Rule { .. }) => Some(2),
            Some(fit) => Some(self.architecture.as_ref()?.distance(fit)?.saturating_mul(3)),
        }
    }
}

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise()) }
}

fn width(info: &DeviceInfo, bits: u32) -> Verdict {
    require(bits == info.address_bits, || {
        let actual = info.address_bits;
        format!("it has {bits}-bit pointers, and the device has {actual}-bit ones")
    })
}

fn spirv(info: &DeviceInfo, version: Version) -> Verdict {
    let newest = (info.spirv).ok_or("the device lists no IL, so it takes no SPIR-V")?;
    require(version <= newest, || {
        format!("it is SPIR-V {version}, and the device takes up to {newest}")
    })?;
    // An older driver has no entry for `clCreateProgramWithIL`, and a loader would jump there.
    require(info.version >= Version::new(2, 1), || {
        let version = info.version;
        format!("loading SPIR-V needs OpenCL 2.1, and the device has {version}")
    })
}

fn spir(info: &DeviceInfo, llvm: u32) -> Verdict {
    require(info.has("cl_khr_spir"), || {
        "the device lacks cl_khr_spir, so it takes no SPIR".into()
    })?;
    let newest = info.driver.newest_bitcode(&info.identity);
    let newest = newest.ok_or("the driver is not known to read the bitcode of a current LLVM")?;
    require(llvm <= newest, || {
        format!("it is bitcode of LLVM {llvm}, and the driver reads up to LLVM {newest}")
    })
}

fn binary(info: &DeviceInfo, fit: &Fit) -> Verdict {
    let here = &info.identity;
    match fit {
        Fit::Exact { identity } => same_identity(identity, here),
        // Intel's driver checks a binary itself, and takes those of any release.
        Fit::Intel { .. } => Ok(()),
        Fit::Amd { code_object, .. } => {
            let driver = &here.driver_version;
            require(amd_loads(driver, *code_object), || {
                format!("it is a code object of version {code_object}, too new for driver {driver}")
            })
        }
        Fit::Nvidia { min_driver, .. } | Fit::Ptx { min_driver, .. } => {
            let driver = &here.driver_version;
            require(
                Version::find(driver).is_some_and(|version| version.major >= *min_driver),
                || format!("it needs driver {min_driver} or later, and this is {driver}"),
            )
        }
        Fit::Rule {
            platform,
            device,
            driver,
            device_ids,
        } => {
            for (what, pattern, actual) in [
                ("platform", platform, &here.platform_name),
                ("device", device, &here.device_name),
                ("driver", driver, &here.driver_version),
            ] {
                require(matches(pattern, actual), || made_for(what, pattern, actual))?;
            }
            let listed = info.pci_id.is_some_and(|id| device_ids.contains(&id));
            require(listed || device_ids.is_empty(), || {
                "it was made for devices with other PCI ids".into()
            })
        }
    }
}

fn same_settings(info: &DeviceInfo, recorded: &[Digest], now: Vec<Digest>) -> Verdict {
    let then = info.driver.own_settings(recorded);
    let mut all = then.iter().copied().chain(&now);
    match all.find(|it| !then.contains(it) || !now.contains(it)) {
        Some(Digest { name, .. }) => Err(format!("it was made under another setting of {name}")),
        None => Ok(()),
    }
}

fn same_identity(made: &Identity, here: &Identity) -> Verdict {
    // Packs of format 1 have nothing there for a GPU.
    let is_same = made == here
        || *made
            == Identity {
                processor: String::new(),
                ..here.clone()
            };
    require(is_same, || {
        let pairs = [
            ("platform", &made.platform_name, &here.platform_name),
            ("device", &made.device_name, &here.device_name),
            ("driver", &made.driver_version, &here.driver_version),
            ("vendor", &made.vendor, &here.vendor),
            ("version", &made.device_version, &here.device_version),
            ("version", &made.platform_version, &here.platform_version),
        ];
        match pairs.into_iter().find(|(_, made, here)| made != here) {
            Some((what, made, here)) => made_for(what, made, here),
            None => made_for("processor", &made.processor, &here.processor),
        }
    })
}

fn made_for(what: &str, made: &str, here: &str) -> String {
    format!("it was made for {what} `{made}`, and this is `{here}`")
}
