//! External compilers, a file each, and what they share: finding tools, running them, and a cache.

mod body_check;
mod cache;
mod clang;
#[cfg(feature = "cli")]
pub(crate) mod clangd;
mod compiler;
#[cfg(feature = "cli")]
pub(crate) mod compiler_file;
mod context;
mod external;
mod gpu;
mod input;
#[cfg(feature = "cli")]
mod installed;
mod macro_combinations;
mod portable;
mod ptxas;
mod reading;
mod recipe;
mod source_leaks;
mod spir;
mod spirv;
mod tools;
mod undefined;

pub(crate) use body_check::BodyCheck;
pub(crate) use cache::BuildCache;
pub(crate) use clang::findings;
pub(crate) use compiler::{Compilation, Match, OfflineCompiler};
pub(crate) use context::{CompileContext, longest_first_by};
pub use external::Compiler;
#[cfg(feature = "cli")]
pub(crate) use gpu::{CompiledKernel, GpuBuild, fetch};
pub(crate) use gpu::{GPU_COMPILERS, Gpu, GpuCompiler, nvvm};
#[cfg(feature = "cli")]
pub(crate) use installed::{InstalledTool, installed_tools};
pub(crate) use portable::{Format, Portable};
#[cfg(feature = "runtime")]
pub(crate) use ptxas::assemble_drivers_ptx;
pub(crate) use source_leaks::reveals_source;
pub(crate) use tools::timeout;
