//! Runs vendors' libraries in child processes, where a crash or a hang is a result like any other.
//!
//! The child is a second copy of this executable, which may be the command or a build script. It
//! reads its job from a file and appends its messages to another, because drivers print on both
//! standard streams.

#[cfg(feature = "runtime")]
mod binary;
mod child;
#[cfg(feature = "runtime")]
mod doctor;
#[cfg(feature = "runtime")]
mod driver_job;
#[cfg(feature = "runtime")]
mod each_driver;
mod frame;
mod job;
#[cfg(feature = "runtime")]
mod message;
#[cfg(all(unix, feature = "cli"))]
pub(crate) mod oclgrind;
#[cfg(feature = "runtime")]
mod prebuild;
#[cfg(feature = "runtime")]
mod verify;
mod worker;

pub(crate) use worker::call_nvvm;
#[cfg(feature = "runtime")]
pub(crate) use {
    binary::{BinaryRequest, devices_for_binaries},
    doctor::examine,
    driver_job::ListedDevice,
    verify::Verification,
};
