//! From a pack's entry to a built program.

mod assumptions;
mod binary;
mod build;
mod constants;
mod fit;
mod option_text;
mod options;
mod order;
#[cfg(feature = "build")]
mod prebuild;
mod recipe;
mod report;
mod steer;
mod text;

pub(crate) use build::{Built, create_kernel};
pub use options::LoadOptions;
pub(crate) use order::{Loaded, Target, load};
#[cfg(feature = "build")]
pub(crate) use prebuild::device_binary;
pub(crate) use recipe::Recipe;
pub use report::{LoadReport, PassedOver};
pub(crate) use steer::{Steering, offers};
pub(crate) use text::{discover, entry_of, with_text};
