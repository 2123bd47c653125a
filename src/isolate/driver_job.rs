//! The work that a child process does with OpenCL drivers.

use super::prebuild;
use crate::health::{self, Feature};
use crate::pack::wire::{self, wire_enum, wire_struct};
use crate::pack::{Blob, Entry, Identity};
use crate::runtime::{LoadOptions, Programs, device, setup};
use crate::verify::{DeviceChecker, Step};
use crate::{error::Result, sys::Env};
use std::mem::ManuallyDrop;

/// Everything that runs a driver's code. Each variant says what it sends back.
pub(super) enum DriverJob {
    /// The number of a driver's platforms, and why it will not load if it will not.
    LoadDriver { library: String },
    /// A `Survey`.
    Survey { candidates: setup::Candidates },
    /// A `Vec<Platform>`.
    Platforms,
    /// A `Vec<ListedDevice>`: those that any selector matches, or all that the user allows.
    Devices { selectors: Vec<String> },
    /// A `Vec<ListedDevice>` of one.
    DefaultDevice,
    /// Nothing.
    Trial { selector: String, feature: Feature },
    /// Each `Event`, with the position of its step.
    Verify {
        pack: Blob,
        selector: String,
        defines: Vec<(String, String)>,
        steps: Vec<Step>,
    },
    /// An `Artifact`.
    Binary {
        selector: String,
        entry: Box<Entry>,
        without_source: bool,
    },
}

wire_enum!(DriverJob: 0 LoadDriver { library }, 1 Platforms, 2 Devices { selectors }, 3 DefaultDevice,
    4 Trial { selector, feature }, 5 Verify { pack, selector, defines, steps },
    6 Binary { selector, entry, without_source }, 7 Survey { candidates });

/// What is known of a device outside the process that has it open.
pub(crate) struct ListedDevice {
    /// What selects it in another child.
    pub(super) selector: String,
    pub(crate) identity: Identity,
    pub(crate) extensions: Vec<String>,
    pub(crate) takes_spirv: bool,
}

wire_struct!(ListedDevice: selector, identity, extensions, takes_spirv);

impl DriverJob {
    /// Does the work. `send` takes a message, as [`wire::to_bytes`] writes it.
    pub(super) fn work(self, send: &dyn Fn(Vec<u8>)) -> Result<()> {
        let env = Env::current();
        match self {
            Self::LoadDriver { library } => {
                let loaded = setup::count_platforms(&library, &env);
                send(wire::to_bytes(&(loaded.clone().unwrap_or(0), loaded.err())));
            }
            Self::Survey { candidates } => send(wire::to_bytes(&candidates.survey(&env))),
            Self::Platforms => send(wire::to_bytes(&health::platforms(&env))),
            Self::Devices { selectors } => send(listing(&device::matching_any(&env, &selectors)?)),
            Self::DefaultDevice => send(listing(&[device::choose(&env, || Ok(Vec::new()))?])),
            Self::Trial { selector, feature } => health::try_feature(&env, &selector, feature)?,
            Self::Verify {
                pack,
                selector,
                defines,
                steps,
            } => {
                let programs = Programs::from_bytes(pack.get()?.to_vec())?;
                let options = with_defines(&defines);
                let info = device::selected(&env, &selector)?;
                // A crash in closing the context would be blamed on the last program.
                let mut checker = ManuallyDrop::new(DeviceChecker::open(
                    programs.index()?,
                    info,
                    &options,
                    &env,
                )?);
                for (position, step) in steps.into_iter().enumerate() {
                    checker.take(step, &mut |event| send(wire::to_bytes(&(position, event))));
                }
            }
            Self::Binary {
                selector,
                entry,
                without_source,
            } => {
                let info = device::selected(&env, &selector)?;
                let binary = prebuild::binary(&info, &entry, without_source, &env)?;
                send(wire::to_bytes(&binary));
            }
        }
        Ok(())
    }
}

pub(super) fn with_defines(defines: &[(String, String)]) -> LoadOptions {
    let defines = defines.iter();
    defines.fold(LoadOptions::new(), |all, (name, value)| {
        all.define(name, value)
    })
}

fn listing(devices: &[device::Listed]) -> Vec<u8> {
    let listed = devices.iter().map(|device| ListedDevice {
        selector: device.selector(),
        identity: device.info.identity.clone(),
        extensions: [&device.info.extensions[..], &device.info.features].concat(),
        takes_spirv: device.info.spirv.is_some(),
    });
    wire::to_bytes(&listed.collect::<Vec<_>>())
}
