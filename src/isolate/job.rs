//! The work that is done in a child process.

use crate::pack::wire::{self, wire_enum};
use crate::{error::Result, toolchain::nvvm};

/// Everything that runs a vendor's library.
pub(super) enum Job {
    /// Sends back an [`nvvm::Reply`].
    Nvvm(nvvm::Call),
    #[cfg(feature = "runtime")]
    Driver(super::driver_job::DriverJob),
}

wire_enum!(Job: 0 Nvvm(call), #[cfg(feature = "runtime")] 1 Driver(job));

#[cfg(feature = "runtime")]
impl From<super::driver_job::DriverJob> for Job {
    fn from(job: super::driver_job::DriverJob) -> Self {
        Self::Driver(job)
    }
}

impl Job {
    /// Does the work. `send` takes a message, as [`wire::to_bytes`] writes it.
    pub(super) fn work(self, send: &dyn Fn(Vec<u8>)) -> Result<()> {
        match self {
            Self::Nvvm(call) => call.make().map(|reply| send(wire::to_bytes(&reply))),
            #[cfg(feature = "runtime")]
            Self::Driver(job) => job.work(send),
        }
    }
}
