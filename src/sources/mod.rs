//! From the paths and settings that the user gives to a pack of sources.

mod candidates;
#[cfg(feature = "cli")]
pub(crate) mod inputs;
mod memo;
mod settings;
mod source;
mod translate;
mod walk;

pub(crate) use candidates::Sources;
pub(crate) use settings::{Given, Settings, settings_methods};
pub use source::Source;
pub(crate) use translate::Translated;
#[cfg(feature = "cli")]
pub(crate) use walk::files_under;
