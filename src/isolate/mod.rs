//! Runs drivers in child processes, where a crash or a hang is a result like any other.
//!
//! The child is a second copy of this executable, which may be the command or a build script. It
//! reads its job from a file and appends its messages to another, because drivers print on both
//! standard streams.

mod binary;
mod child;
#[cfg(feature = "cli")]
mod doctor;
#[cfg(feature = "cli")]
mod each_driver;
mod job;
mod message;
#[cfg(feature = "cli")]
mod verify;
mod worker;

pub(crate) use binary::{BinaryRequest, devices_for_binaries};
#[cfg(feature = "cli")]
pub(crate) use doctor::examine;
pub(crate) use job::ListedDevice;
#[cfg(feature = "cli")]
pub(crate) use verify::Verification;
