//! Chooses devices, and loads, launches and verifies programs.

#[cfg(all(windows, target_arch = "x86"))]
compile_error!(
    "clforge's `runtime` feature does not support 32-bit Windows, where opencl3 calls OpenCL.dll \
     with the wrong calling convention; build for a 64-bit target"
);

pub mod arg;
pub mod health;
pub mod verify;

pub(crate) mod api;
pub(crate) mod cache;
pub(crate) mod device;
pub(crate) mod load;
pub(crate) mod setup;
pub(crate) mod style;
pub(crate) mod typed;

mod calls;
mod exclusive;
mod handles;
mod launch;
#[cfg(feature = "ocl")]
mod ocl;
mod program;
mod programs;

pub use arg::memory::cast;
pub use device::select_device;
pub use handles::{AsContext, AsEvent, AsQueue, Borrowed};
pub use launch::{Launch, WorkSize};
pub use load::{LoadOptions, LoadReport, PassedOver};
pub use program::Program;
pub use programs::Programs;
