//! Content hashes, atomic writes, and a folder used as a cache.

mod atomic;
mod folder;
mod hash;
#[cfg(feature = "runtime")]
mod private;

#[cfg(feature = "build")]
pub(crate) use atomic::write;
#[cfg(feature = "build")]
pub(crate) use atomic::write_if_changed;
pub(crate) use folder::Folder;
pub(crate) use hash::{Hash, checksum};
