//! Device binaries from the drivers that are installed here.

use super::order::Order;
use super::pocl::{self, Launches};
use crate::compile::{self, Emit, Ptx, Results};
use crate::error::{Error, Result};
use crate::host::Env;
use crate::pack::{Artifact, Entry, Fit, Identity, Kind, Pack, Target};
use crate::runtime::{device, load::device_binary};
use opencl3::device::Device;
use std::{collections::BTreeSet, path::Path, sync::OnceLock};

/// Calls [`describe`] and [`binary`], in this process or in another.
pub(crate) trait Drivers: Sync {
    fn describe(&self, selector: &str) -> Result<Vec<Described>>;

    fn binary(&self, request: &Request, entry: &Entry) -> Result<Artifact>;

    /// Whether all calls reach one copy of a driver.
    fn shares_a_process(&self) -> bool;
}

/// What is known of a device outside the process that has it open.
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Described {
    selector: String,
    name: String,
    identity: String,
    /// The variables that change what its compiler makes.
    variables: Vec<Option<String>>,
    takes_spirv: bool,
    takes_spir: bool,
    is_pocl: bool,
}

/// One binary to make.
#[derive(Clone)]
#[cfg_attr(feature = "cli", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Request {
    selector: String,
    /// For PoCL, if any work-group size is known.
    pub(crate) launches: Option<Launches>,
    without_source: bool,
}

/// The devices that a selector matches, or the default one for an empty selector.
pub(crate) fn describe(selector: &str) -> Result<Vec<Described>> {
    let env = Env::current();
    let devices = match selector {
        "" => vec![device::choose(&env, || Ok(Vec::new()))?],
        _ => device::matching(&env, selector)?,
    };
    let described = devices.iter().map(|listed| Described {
        selector: listed.selector(),
        name: listed.facts.name().to_owned(),
        identity: spell(&listed.facts.identity),
        variables: listed
            .facts
            .driver
            .variables
            .iter()
            .map(|name| env.text(name))
            .collect(),
        takes_spirv: listed.facts.spirv.is_some(),
        takes_spir: listed.facts.has("cl_khr_spir"),
        is_pocl: listed.facts.driver.name == "PoCL",
    });
    Ok(described.collect())
}

fn spell(identity: &Identity) -> String {
    format!("{identity:?}")
}

/// Asks the driver for a binary. `cache` is an empty folder for PoCL.
pub(crate) fn binary(request: &Request, entry: &Entry, cache: &Path) -> Result<Artifact> {
    pocl::with_cache(cache, &|| {
        let device = device::matching(&Env::current(), &request.selector)?[0]
            .facts
            .device;
        let make = || from_best_origin(device, entry, request.without_source);
        match &request.launches {
            Some(launches) => launches.prepare(cache, &make),
            None => make(),
        }
    })
}

/// A binary holds the IR that it came from. So one that must not give the source away is made from
/// SPIR-V or SPIR, which have no local names, if the driver takes either.
fn from_best_origin(device: Device, entry: &Entry, without_source: bool) -> Result<Artifact> {
    let has_source = entry.source().is_some();
    let mut failure = None;
    for kind in [Kind::Spirv, Kind::Spir] {
        let has_kind = entry.artifacts.iter().any(|it| it.kind() == kind);
        if has_kind && (without_source || !has_source) {
            match device_binary(device, entry, kind) {
                Ok(made) => {
                    return Ok(Artifact {
                        discreet: true,
                        ..made
                    });
                }
                Err(error) => failure = failure.or(Some(error)),
            }
        }
    }
    let made = match failure {
        Some(error) if !has_source => return Err(error),
        _ => device_binary(device, entry, Kind::Source)?,
    };
    let discreet = compile::reveals_nothing(made.blob.get()?, None);
    match failure {
        // That says more than the refusal of this binary would.
        Some(error) if !discreet => Err(error),
        _ => Ok(Artifact { discreet, ..made }),
    }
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
        let mut devices = self.drivers.describe(selector)?;
        devices.sort_by(|a, b| a.identity.cmp(&b.identity));
        devices.dedup_by(|a, b| a.identity == b.identity);
        for device in &devices {
            let lacks = |entry: &Entry| {
                self.renews_binaries || !entry.artifacts.iter().any(|it| is_for(it, device))
            };
            let unassembled = OnceLock::new();
            self.add(pack, &lacks, &|entries| {
                let made = self.binaries(device, local_sizes, entries);
                Ok(self.with_machine_code(&made, &unassembled))
            })?;
            warnings.extend(unassembled.get().map(|why| {
                let name = &device.name;
                format!("{name} gets PTX, which each machine must assemble at first load: {why}")
            }));
        }
        Ok(())
    }

    fn binaries(
        &self,
        device: &Described,
        local_sizes: &[[u64; 3]],
        entries: &[&Entry],
    ) -> Results {
        let mut entries: Vec<_> = entries.iter().map(|&entry| entry.clone()).collect();
        if self.without_source {
            self.add_intermediates(device, &mut entries);
        }
        let sizes_of = |entries: &[Entry]| {
            let kernels = entries.iter().flat_map(|entry| &entry.interface.kernels);
            let required = kernels.filter_map(|kernel| kernel.work_group_size);
            let sizes: BTreeSet<_> = required.chain(local_sizes.iter().copied()).collect();
            Vec::from_iter(sizes)
        };
        let make = |entry: &Entry| {
            let mut sizes = sizes_of(std::slice::from_ref(entry));
            if self.drivers.shares_a_process() && !sizes.is_empty() {
                sizes = sizes_of(&entries);
            }
            let small_grids = false;
            let request = Request {
                selector: device.selector.clone(),
                launches: (device.is_pocl && !sizes.is_empty())
                    .then_some(Launches { sizes, small_grids }),
                without_source: self.without_source,
            };
            let made = self.drivers.binary(&request, entry)?;
            // An error is not cached, so installing clang is remedy enough.
            self.require_discretion(vec![made])
        };
        let settings = (
            &device.identity,
            &device.variables,
            local_sizes,
            self.without_source,
        );
        let settings = format!("{settings:?}");
        let entries: Vec<_> = entries.iter().collect();
        (self.shop).each(
            &format!("binary for {}", device.name),
            &settings,
            &entries,
            &make,
        )
    }

    /// Gives the programs the SPIR-V or SPIR that the device takes, as far as that can be made.
    fn add_intermediates(&self, device: &Described, entries: &mut Vec<Entry>) {
        let programs = std::mem::take(entries);
        let mut pack = Pack { programs };
        for (is_taken, emit) in [
            (device.takes_spirv, Emit::spirv()),
            (device.takes_spir, Emit::spir()),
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
            match artifacts
                .first()
                .and_then(Ptx::of)
                .map(|ptx| ptx.assemble(self.shop))
            {
                Some(Ok(machine_code)) => artifacts.push(machine_code),
                Some(Err(error)) => drop(why_not.set(error)),
                None => {}
            }
            Ok(artifacts)
        })
    }
}

fn is_for(artifact: &Artifact, device: &Described) -> bool {
    matches!(&artifact.target, Target::Binary { fit: Fit::Exact { identity }, .. }
        if spell(identity) == device.identity)
}
