//! Device binaries from the drivers that are installed here.

use super::order::Order;
use crate::compile::{self, Emit, Ptx, Results};
use crate::drivers::Driver;
use crate::error::{Error, Result};
use crate::isolate::{self, BinaryRequest, ListedDevice};
use crate::pack::{Artifact, Digest, Entry, Fit, Pack, Target, wire};
use std::{collections::BTreeSet, sync::OnceLock, time::Duration};

/// A device to make binaries for.
struct Device {
    listed: ListedDevice,
    /// The variables that its driver is run under.
    settings: Vec<Digest>,
    timeout: Duration,
}

impl Order<'_> {
    /// Adds a binary for each distinct device that `selector` matches.
    pub(super) fn ask_drivers(
        &self,
        pack: &mut Pack,
        selector: &str,
        local_sizes: &[[u64; 3]],
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        let timeout = compile::timeout(self.shop.env)?;
        let mut devices = isolate::devices_for_binaries(selector, timeout)?;
        devices.sort_by(|a, b| a.identity.cmp(&b.identity));
        devices.dedup_by(|a, b| a.identity == b.identity);
        for listed in devices {
            let settings = Driver::of(&listed.identity.platform_name).settings(self.shop.env);
            let device = Device {
                listed,
                settings,
                timeout,
            };
            let lacks = |entry: &Entry| {
                self.renews_binaries || !entry.artifacts.iter().any(|it| device.takes(it))
            };
            let unassembled = OnceLock::new();
            self.add(pack, &lacks, &|entries| {
                let made = self.binaries(&device, local_sizes, entries);
                Ok(self.with_machine_code(&made, &unassembled))
            })?;
            warnings.extend(unassembled.get().map(|why| {
                let name = &device.listed.identity.device_name;
                format!("{name} gets PTX, which each machine must assemble at first load: {why}")
            }));
        }
        Ok(())
    }

    fn binaries(&self, device: &Device, local_sizes: &[[u64; 3]], entries: &[&Entry]) -> Results {
        let listed = &device.listed;
        let mut entries: Vec<_> = entries.iter().map(|&entry| entry.clone()).collect();
        if self.without_source {
            self.add_intermediates(listed, &mut entries);
        }
        let make = |entry: &Entry| {
            let required = entry
                .interface
                .kernels
                .iter()
                .filter_map(|kernel| kernel.work_group_size);
            let sizes: BTreeSet<_> = required.chain(local_sizes.iter().copied()).collect();
            let request = BinaryRequest {
                device: listed,
                entry,
                local_sizes: Vec::from_iter(sizes),
                without_source: self.without_source,
            };
            // An error is not cached, so installing clang is remedy enough.
            self.require_discretion(vec![request.make(device.timeout)?])
        };
        let key = wire::hash(&(
            (
                (listed.identity.clone(), listed.extensions.clone()),
                device.settings.clone(),
            ),
            (local_sizes.to_vec(), self.without_source),
        ));
        let entries: Vec<_> = entries.iter().collect();
        let product = format!("binary for {}", listed.identity.device_name);
        self.shop.each(&product, &key.to_string(), &entries, &make)
    }

    /// Gives the programs the SPIR-V or SPIR that the device takes, as far as that can be made.
    fn add_intermediates(&self, device: &ListedDevice, entries: &mut Vec<Entry>) {
        let programs = std::mem::take(entries);
        let mut pack = Pack { programs };
        let takes_spir = device.extensions.iter().any(|name| name == "cl_khr_spir");
        for (is_taken, emit) in [
            (device.takes_spirv, Emit::spirv()),
            (takes_spir, Emit::spir()),
        ] {
            // If both fail the driver is given source, and its binary is judged by what it holds.
            if is_taken
                && self
                    .fulfil(&mut pack, &emit.output, &mut Vec::new())
                    .is_ok()
            {
                break;
            }
        }
        *entries = pack.programs;
    }

    /// Puts NVIDIA machine code beside each PTX, or notes why it cannot.
    fn with_machine_code(&self, made: &Results, why_not: &OnceLock<Error>) -> Results {
        compile::parallel(made, |result| {
            let mut artifacts = result.clone()?;
            let ptx = artifacts.first().and_then(Ptx::of);
            match ptx.map(|ptx| ptx.assemble(self.shop)) {
                Some(Ok(machine_code)) => artifacts.push(machine_code),
                Some(Err(error)) => drop(why_not.set(error)),
                None => {}
            }
            Ok(artifacts)
        })
    }
}

impl Device {
    fn takes(&self, artifact: &Artifact) -> bool {
        artifact.settings == self.settings
            && matches!(&artifact.target, Target::Binary { fit: Fit::Exact { identity }, .. }
                if *identity == self.listed.identity)
    }
}
