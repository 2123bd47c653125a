//! Listing devices without starting their drivers in this process.

use super::{Job, Link, Worker};
use crate::error::Result;
use crate::host::Env;
use crate::runtime::device;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// A device, as a child saw it.
#[derive(PartialEq, Serialize, Deserialize)]
pub(in crate::cli) struct Listed {
    /// What selects it in another child.
    pub(in crate::cli) selector: String,
    pub(in crate::cli) name: String,
    pub(in crate::cli) platform: String,
}

/// The devices that any of `selectors` matches, each once, or all if there are no selectors.
pub(in crate::cli) fn devices(selectors: &[String], timeout: Duration) -> Result<Vec<Listed>> {
    let listing = Listing(selectors.to_vec());
    (Worker::new(timeout)?.ask(&listing)).map_err(|error| match error.remedy() {
        Some(_) => error,
        None => error
            .context("cannot list the devices")
            .help("`clforge doctor` finds the driver at fault"),
    })
}

#[derive(Serialize, Deserialize)]
pub(super) struct Listing(Vec<String>);

impl Job for Listing {
    type Message = Vec<Listed>;

    fn work(self, link: &Link<Vec<Listed>>) -> Result<()> {
        let env = Env::current();
        let mut found = if self.0.is_empty() {
            device::list(&env)?
        } else {
            Vec::new()
        };
        for selector in &self.0 {
            found.extend(device::matching(&env, selector)?);
        }
        let mut listed = Vec::new();
        for device in found {
            let device = Listed {
                selector: device.selector(),
                name: device.facts.name().to_owned(),
                platform: device.facts.identity.platform_name.clone(),
            };
            if !listed.contains(&device) {
                listed.push(device);
            }
        }
        link.send(&listed);
        Ok(())
    }
}
