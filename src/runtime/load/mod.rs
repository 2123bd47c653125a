//! From a pack's entry to a built program.

mod assumptions;
mod binary;
mod build;
mod constants;
mod directives;
mod fit;
mod fragment;
mod kind_override;
mod option_text;
mod options;
mod order;
mod proof;
mod redefinition;
mod report;
mod settings;
mod source;
mod splice;
mod text;

pub(crate) use binary::extract;
pub(crate) use build::{Built, create_kernel};
pub use fragment::Fragment;
pub(crate) use kind_override::OverrideGuard;
pub use options::LoadOptions;
pub(crate) use order::{BorrowedContext, Loaded, load};
pub use report::{LoadReport, PassedOver};
pub(crate) use settings::BuildSettings;
pub(crate) use splice::{check_places, spliced};
pub(crate) use text::{discover, entry_of, with_text};
