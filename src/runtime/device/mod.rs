//! The machine's devices: what each is and can do, and which to use.

mod choice;
mod info;
mod listing;
mod processor;
mod requirements;

pub use choice::select_device;
pub(crate) use choice::{allowed, choose, chosen_by_user, matching_any, selected};
pub use info::DeviceType;
pub(crate) use info::{DeviceInfo, full_name};
pub(crate) use listing::{Listed, ListedPlatform, platforms};
