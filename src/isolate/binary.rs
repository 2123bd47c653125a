//! Asks a driver for a binary, in a process for each program, so that several compile at once and
//! a crash or a hang is blamed on the right one.

use super::driver_job::{DriverJob, ListedDevice};
use super::worker::Worker;
use crate::drivers::{DRIVERS, Driver};
use crate::pack::{Artifact, Entry};
use crate::{error::Result, sys::Scratch};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The devices that a selector matches, or the default one for an empty selector.
pub(crate) fn devices_for_binaries(selector: &str, timeout: Duration) -> Result<Vec<ListedDevice>> {
    let job = match selector {
        "" => DriverJob::DefaultDevice,
        _ => DriverJob::Devices {
            selectors: vec![selector.to_owned()],
        },
    };
    let cache = Scratch::new(&neutral_folder())?;
    Ok(with_cache(timeout, &cache).ask(&job.into())??)
}

/// One binary to make.
pub(crate) struct BinaryRequest<'a> {
    pub(crate) device: &'a ListedDevice,
    pub(crate) entry: &'a Entry,
    /// The work-group sizes that it should be ready for.
    pub(crate) local_sizes: Vec<[u64; 3]>,
    pub(crate) without_source: bool,
}

impl BinaryRequest<'_> {
    pub(crate) fn make(&self, timeout: Duration) -> Result<Artifact> {
        let job = DriverJob::Binary {
            selector: self.device.selector.clone(),
            entry: Box::new(self.entry.clone()),
            without_source: self.without_source,
        }
        .into();
        let cache = Scratch::new(&neutral_folder())?;
        let worker = with_cache(timeout, &cache);
        let driver = Driver::of(&self.device.identity.platform_name);
        let Some(variable) = driver
            .work_group_variable
            .filter(|_| !self.local_sizes.is_empty())
        else {
            return Ok(worker.ask(&job)??);
        };
        // For each size, PoCL has code with and without an offset, for small and for large grids.
        // One process compiles for one sort of grid, and the second finds the work of the first.
        let for_grid = |grid: &str| -> Result<Artifact> {
            let versions = self.local_sizes.iter().flat_map(|[x, y, z]| {
                ["", "-goffs0"].map(|offset| format!("{x}-{y}-{z}{offset}{grid}"))
            });
            let versions = versions.collect::<Vec<_>>().join(",");
            Ok(worker.clone().env(variable, versions).ask(&job)??)
        };
        for_grid("-smallgrid")?;
        for_grid("")
    }
}

/// A worker in which the drivers that archive their cache start with an empty one.
fn with_cache(timeout: Duration, cache: &Scratch) -> Worker {
    let variables = DRIVERS.iter().filter_map(|driver| driver.cache_variables);
    variables.fold(Worker::new(timeout), |worker, [switch, folder]| {
        worker.env(switch, "1").env(folder, cache.path())
    })
}

/// A place for PoCL's cache whose path, which it writes into binaries, says nothing of the user.
fn neutral_folder() -> PathBuf {
    match Path::new("/tmp") {
        shared if cfg!(unix) && shared.is_dir() => shared.to_owned(),
        _ => std::env::temp_dir(),
    }
}
