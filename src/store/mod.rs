//! Content hashes, atomic writes, and a folder used as a cache.

mod atomic;
mod folder;
mod hash;
#[cfg(feature = "cli")]
mod ledger;
#[cfg(feature = "runtime")]
mod private;

#[cfg(feature = "build")]
pub(crate) use atomic::write_if_changed;
#[cfg(feature = "build")]
pub(crate) use atomic::{check_replaceable, write};
pub(crate) use folder::Folder;
pub(crate) use hash::{Hash, RELEASE, checksum};
#[cfg(feature = "cli")]
pub(crate) use ledger::write_into;
