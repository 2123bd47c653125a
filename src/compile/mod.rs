//! External compilers: finding them, running them in parallel, and checking and caching what they
//! make.

mod cache;
mod check;
mod child;
mod clang;
mod discretion;
mod emit;
mod external;
mod input;
pub(crate) mod merge;
#[cfg(feature = "runtime")]
mod nvidia;
mod ocloc;
mod output;
mod pool;
mod portable;
mod recipe;
mod scratch;
mod spir;
mod spirv;
mod states;
#[cfg(feature = "cli")]
mod survey;
mod tools;
mod workshop;

pub use {emit::Emit, external::Compiler};

pub(crate) use cache::Cache;
pub(crate) use check::BodyCheck;
#[cfg(feature = "runtime")]
pub(crate) use child::run_watching;
pub(crate) use child::{End, Ended, run};
pub(crate) use clang::findings;
pub(crate) use output::{Match, Output};
pub(crate) use pool::parallel;
pub(crate) use scratch::Scratch;
#[cfg(feature = "cli")]
pub(crate) use survey::{Surveyed, survey};
pub(crate) use workshop::{Results, Workshop};
#[cfg(feature = "runtime")]
pub(crate) use {discretion::reveals_nothing, nvidia::Ptx, tools::timeout};
