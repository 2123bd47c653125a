//! Chooses devices, and loads and launches programs.

#[cfg(all(windows, target_arch = "x86"))]
compile_error!(
    "clforge's `runtime` feature does not support 32-bit Windows, where opencl3 calls OpenCL.dll \
     with the wrong calling convention; build for a 64-bit target"
);

pub mod arg;

pub(crate) mod api;
pub(crate) mod argument_info;
pub(crate) mod cache;
pub(crate) mod device;
pub(crate) mod exclusive;
pub(crate) mod load;
pub(crate) mod probe;
pub(crate) mod setup;

mod calls;
pub(crate) mod exposed;
mod handles;
mod kernel;
mod kernel_pool;
mod launch;
#[cfg(feature = "ocl")]
mod ocl;
mod program;
mod programs;
mod queue;
mod typed;

pub use arg::memory::cast;
pub use device::select_device;
pub use handles::{AsContext, AsEvent, AsQueue, Borrowed};
pub use launch::{KeptLaunch, Launch, Length, WorkSize};
pub use load::{Fragment, LoadOptions, LoadReport, PassedOver};
pub use program::Program;
pub use programs::Programs;
pub(crate) use programs::check_defines;
pub use queue::{Buffer, Image, Queue};
pub use typed::{Typed, is_release};
