//! The machine as a value: its environment, and what OpenCL is called on each system.

mod android;
#[cfg(feature = "build")]
mod directive;
mod drivers;
mod env;
mod install;
mod system;
#[cfg(feature = "build")]
mod watch;

pub(crate) use android::OnDevice;
#[cfg(feature = "build")]
pub(crate) use directive::Directive;
pub(crate) use drivers::DRIVERS;
pub(crate) use env::Env;
pub(crate) use install::Need;
pub(crate) use system::System;
