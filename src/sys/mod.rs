//! The operating system: environment, files, child processes and threads.

mod atomic;
#[cfg(feature = "bindings")]
pub(crate) mod child;
mod directive;
mod env;
mod folder;
mod hash;
mod install;
#[cfg(feature = "cli")]
mod ledger;
pub(crate) mod paths;
#[cfg(feature = "bindings")]
mod pool;
#[cfg(feature = "runtime")]
mod private;
mod scratch;
mod sort;
mod system;
pub(crate) mod text;
pub(crate) mod threads;
pub(crate) mod trust;
mod watch;

pub(crate) use atomic::{check_replaceable, write, write_if_changed};
pub(crate) use directive::Directive;
pub(crate) use env::Env;
pub(crate) use folder::Folder;
pub(crate) use hash::{Hash, RELEASE, checksum};
pub(crate) use install::InstallHint;
#[cfg(feature = "cli")]
pub(crate) use ledger::write_into;
#[cfg(feature = "bindings")]
pub(crate) use pool::parallel;
pub(crate) use scratch::Scratch;
pub(crate) use sort::{insert_sorted, sort_by, sort_distinct, sorted_positions};
pub(crate) use system::System;
pub(crate) use watch::backdate;
