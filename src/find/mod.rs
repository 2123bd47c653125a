//! Finding OpenCL's header and library for a target, and linking to it or to a stub.
//!
//! ```text
//! table + variables + probes ─► places ─► search ─► report ─► plan ─► directives, files
//!                                           │                  │
//!                                    header, library          stub
//! ```

mod finder;
mod header;
mod library;
mod linked;
mod places;
mod plan;
mod probes;
mod report;
mod search;
mod stub;
#[rustfmt::skip] // A row reads best with its lists on one line each.
mod table;
mod target;
mod tree;

pub use finder::{Finder, link};
pub use linked::Linked;
pub(crate) use {
    plan::{Plan, export},
    report::Report,
};
