//! Device binaries from the drivers that are installed here.

use super::options::{ArtifactOptions, Results};
use super::{emit::DriverRequest, offline, offline::Request};
use crate::error::{Error, ErrorKind, Result};
use crate::isolate::{self, BinaryRequest, ListedDevice};
use crate::pack::{Artifact, Digest, Entry, Pack, wire};
use crate::toolchain::{self, Compilation, Portable, assemble_drivers_ptx};
use crate::{drivers::Driver, sys::parallel, sys::sort_distinct};
use std::{sync::OnceLock, time::Duration};

/// A device to make binaries for.
struct Device<'a> {
    listed: ListedDevice,
    /// The variables that its driver is run under.
    settings: Vec<Digest>,
    timeout: Duration,
    options: &'a ArtifactOptions<'a>,
}

/// Adds a binary for each distinct device that the request selects.
pub(super) fn add(
    pack: &mut Pack,
    request: &DriverRequest,
    options: &ArtifactOptions<'_>,
    warnings: &mut Vec<String>,
) -> Result<()> {
    let timeout = toolchain::timeout(options.context.env)?;
    let has_prebuilt = !options.renews_binaries && request.require_prebuilt(pack).is_ok();
    let mut devices = match isolate::devices_for_binaries(&request.selector, timeout) {
        // A machine without the device ships what another one made.
        Err(error) if has_prebuilt && error.kind() == ErrorKind::NoDevice => return Ok(()),
        devices => devices?,
    };
    devices.sort_by(|a, b| a.identity.cmp(&b.identity));
    devices.dedup_by(|a, b| a.identity == b.identity);
    for listed in devices {
        let device = Device {
            settings: Driver::of(&listed.identity.platform_name).settings(options.context.env),
            listed,
            timeout,
            options,
        };
        let mut lacking = Vec::from_iter(0..pack.programs.len());
        lacking.retain(|&index| {
            let mut artifacts = pack.programs[index].artifacts.iter();
            options.renews_binaries || !artifacts.any(|it| device.takes(it))
        });
        let programs = lacking
            .iter()
            .map(|&it| pack.programs[it].clone())
            .collect();
        let made = device.binaries(&request.local_sizes, Pack { programs });
        let unassembled = OnceLock::new();
        let made = device.with_machine_code(&made, &unassembled);
        options.keep(pack, lacking.into_iter().zip(made).collect())?;
        warnings.extend(unassembled.get().map(|why| {
            let name = &device.listed.identity.device_name;
            format!("{name} gets PTX, which each machine must assemble at first load: {why}")
        }));
    }
    Ok(())
}

impl Device<'_> {
    fn takes(&self, artifact: &Artifact) -> bool {
        artifact.settings == self.settings && artifact.identity() == Some(&self.listed.identity)
    }

    fn binaries(&self, local_sizes: &[[u64; 3]], mut pack: Pack) -> Results {
        let (listed, without_source) = (&self.listed, self.options.without_source);
        if without_source {
            self.add_intermediates(&mut pack);
        }
        let compile = |entry: &Entry| {
            let kernels = entry.interface.kernels.iter();
            let required = kernels.filter_map(|kernel| kernel.work_group_size);
            let mut sizes = local_sizes.to_vec();
            sizes.extend(required);
            sort_distinct(&mut sizes);
            let request = BinaryRequest {
                device: listed,
                entry,
                local_sizes: sizes,
                without_source,
            };
            // An error is not cached, so installing clang is remedy enough.
            self.options.refuse_leaks(vec![request.make(self.timeout)?])
        };
        let device = (listed.identity.clone(), listed.extensions.clone());
        let request = (local_sizes.to_vec(), without_source);
        let compilation = Compilation {
            product: format!("binary for {}", listed.identity.device_name),
            key: wire::hash(&((device, self.settings.clone()), request)).to_string(),
            sees_spacing: !self.settings.is_empty(),
            compile: Box::new(compile),
        };
        let jobs = pack.programs.iter().map(|entry| (&compilation, entry));
        self.options.run(&Vec::from_iter(jobs))
    }

    /// Gives the programs the SPIR-V or SPIR that the device takes, as far as that can be made. If
    /// both fail the driver is given source, and its binary is judged by what it holds.
    fn add_intermediates(&self, pack: &mut Pack) {
        let mut add = |format: Portable| {
            let request = Request {
                compiler: &format,
                renews: false,
                is_optional: true,
            };
            offline::add(pack, &[request], self.options)
                .iter()
                .all(Result::is_ok)
        };
        let has_spirv = self.listed.takes_spirv && add(Portable::SPIRV);
        if !has_spirv && self.listed.extensions.iter().any(|it| it == "cl_khr_spir") {
            add(Portable::SPIR);
        }
    }

    /// Puts NVIDIA machine code beside each PTX, or notes why it cannot.
    fn with_machine_code(&self, made: &Results, why_not: &OnceLock<Error>) -> Results {
        parallel(made, |result| {
            let mut artifacts = result.clone()?;
            match assemble_drivers_ptx(&artifacts[0], &self.options.context) {
                Ok(machine_code) => artifacts.extend(machine_code),
                Err(error) => drop(why_not.set(error)),
            }
            Ok(artifacts)
        })
    }
}
