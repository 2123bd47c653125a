//! Listing devices without starting their drivers in this process.

use crate::cli::worker::{Fault, Job, Link, Worker};
use crate::error::{Error, Result};
use crate::host::Env;
use crate::runtime::{device, setup};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// A device, as a child saw it.
#[derive(Serialize, Deserialize)]
pub(in crate::cli) struct Listed {
    /// What selects it in another child.
    pub(super) selector: String,
    pub(super) name: String,
    pub(super) platform: String,
}

/// What one process lists.
pub(super) struct Seen {
    /// The library of the one driver that the process may see, unless it sees all.
    pub(super) only: Option<String>,
    pub(super) devices: Result<Vec<Listed>, Fault>,
}

/// The devices that any of `selectors` matches, each once, or all if there are no selectors.
///
/// When all are wanted and a driver crashes or hangs, each driver is asked alone. That would change
/// what a selector's indices mean, and Windows's loader cannot be told to do it.
pub(super) fn devices(selectors: &[String], timeout: Duration) -> Result<Vec<Seen>> {
    let ask = |only: Option<String>| -> Result<Seen> {
        let mut worker = Worker::new(timeout)?.only(only.as_deref());
        let ended = worker.run(&Listing(selectors.to_vec()))?;
        let devices = ended.fault.map_or(Ok(ended.messages), Err);
        Ok(Seen { only, devices })
    };
    let together = ask(None)?;
    let fault = match together.devices {
        Ok(_) => return Ok(vec![together]),
        Err(Fault::Failed(error)) => return Err(error),
        Err(fault) => fault,
    };
    let libraries = setup::registered_libraries(&Env::current());
    if selectors.is_empty() && libraries.len() > 1 && !cfg!(windows) {
        let alone = libraries.into_iter().map(Some).map(ask);
        let mut alone = alone.collect::<Result<Vec<_>>>()?;
        // This is a driver with no device, which a loader passes over too.
        alone.retain(|seen| !matches!(seen.devices, Err(Fault::Failed(_))));
        if alone.iter().any(|seen| seen.devices.is_err()) {
            return Ok(alone);
        }
    }
    Err(Error::from(fault)
        .context("cannot list the devices")
        .help("`clforge doctor` finds the driver at fault"))
}

#[derive(Serialize, Deserialize)]
pub(in crate::cli) struct Listing(Vec<String>);

impl Job for Listing {
    type Message = Listed;

    fn work(self, link: &Link<Listed>) -> Result<()> {
        let env = Env::current();
        let mut found = if self.0.is_empty() {
            device::list(&env)?
        } else {
            Vec::new()
        };
        for selector in &self.0 {
            let mut more = device::matching(&env, selector)?;
            more.retain(|one| found.iter().all(|known| known.selector() != one.selector()));
            found.extend(more);
        }
        for device in found {
            link.send(&Listed {
                selector: device.selector(),
                name: device.facts.name().to_owned(),
                platform: device.facts.identity.platform_name.clone(),
            });
        }
        Ok(())
    }
}
