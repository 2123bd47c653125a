//! The machine's devices: what each is and can do, and which to use.

mod choice;
mod facts;
mod processor;
mod requirements;

pub use choice::select_device;
pub(crate) use choice::{choose, list, matching};
pub(crate) use facts::{Class, Facts};
