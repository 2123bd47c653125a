//! Everything that is known of each vendor: its drivers' names, files, variables and quirks.

#[cfg(any(feature = "link", feature = "runtime"))]
mod android;
pub(crate) mod gpus;
pub(crate) mod language;
mod selector;
mod settings;
mod table;

#[cfg(any(feature = "link", feature = "runtime"))]
pub(crate) use android::OnDevice;
pub(crate) use language::names_compiler;
pub(crate) use selector::{Candidate, select};
pub(crate) use settings::digests;
pub(crate) use table::{
    DRIVERS, Driver, GPU_VENDORS, GpuVendor, LOADER_VARIABLES, RUSTICL_DRIVERS, library_stem,
};
