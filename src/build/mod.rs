//! `Build`: joins the stages for Cargo.

mod builder;
mod plain;
mod run;
mod settings;
pub(crate) mod ship;
mod source;
mod sources;
mod translate;
mod walk;

pub use builder::Build;
pub use source::Source;

#[cfg(feature = "cli")]
pub(crate) use {plain::c_header, sources::Sources};
