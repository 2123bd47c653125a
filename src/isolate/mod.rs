//! Runs drivers in child processes, where a crash or a hang is a result like any other.
//!
//! The child is a second copy of this executable, which may be the command or a build script. It
//! reads its job from a file and appends its messages to another, because drivers print on both
//! standard streams.

mod binary;
mod child;
mod doctor;
mod each_driver;
mod job;
mod message;
#[cfg(all(unix, feature = "cli"))]
pub(crate) mod oclgrind;
mod prebuild;
mod verify;
mod worker;

pub(crate) use binary::{BinaryRequest, devices_for_binaries};
pub(crate) use doctor::examine;
pub(crate) use job::ListedDevice;
pub(crate) use verify::Verification;
