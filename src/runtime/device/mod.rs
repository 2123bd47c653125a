//! The machine's devices: what each is and can do, and which to use.

mod choice;
mod facts;
mod processor;
mod requirements;

#[cfg(feature = "cli")]
pub(crate) use choice::chosen_by_user;
pub use choice::select_device;
#[cfg(feature = "build")]
pub(crate) use choice::{Listed, matching_any};
pub(crate) use choice::{allowed, choose, selected};
pub(crate) use facts::{Class, Facts};
