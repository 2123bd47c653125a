//! The machine's devices: what each is and can do, and which to use.

mod choice;
mod facts;
mod processor;
mod requirements;

#[cfg(feature = "cli")]
pub(crate) use choice::list;
#[cfg(feature = "build")]
pub(crate) use choice::matching;
pub use choice::select_device;
pub(crate) use choice::{allowed, choose, selected};
pub(crate) use facts::{Class, Facts};
