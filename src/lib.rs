//! OpenCL as an ordinary part of `cargo build`.
//!
//! A build script turns `.cl` files into typed bindings, with no SDK, driver or compiler:
//!
//! ```no_run
//! clforge::Build::new().dir("kernels").compile("kernels");
//! ```
//!
//! The program includes them with `include_kernels!`, and calls each kernel as a method.
//!
//! | Feature | Start at |
//! |---|---|
//! | `bindings` | `Build`, for kernels |
//! | `link` | `link` and `Finder`, for code that calls OpenCL directly |
//! | `build` (default) | Both of those |
//! | `runtime` | `Queue`, `Buffer`, `Program`, `Launch`, `verify` and `health` |
//! | `reflect` | `Build::reflect`, for source that is known only at run time |
//! | `ocl`, `bytemuck`, `cc`, `serde` | Support for the types and traits of those crates |
//!
//! The manual is in the package's `README.md` and `docs` folder.

#![cfg(any(feature = "bindings", feature = "link", feature = "runtime"))]
// Each feature uses a part of the lower modules. The command uses all, so it finds what is unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "bindings")]
mod artifacts;
#[cfg(feature = "bindings")]
mod build;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "bindings")]
mod codegen;
mod drivers;
mod error;
#[cfg(feature = "link")]
mod find;
#[cfg(feature = "bindings")]
mod front;
#[cfg(feature = "runtime")]
pub mod health;
pub mod interface;
#[cfg(feature = "bindings")]
mod isolate;
#[cfg(all(doctest, feature = "cli"))]
mod manual;
mod pack;
#[cfg(feature = "runtime")]
mod runtime;
#[cfg(feature = "bindings")]
mod sources;
mod sys;
#[cfg(feature = "bindings")]
mod toolchain;
#[cfg(feature = "runtime")]
pub mod types;
#[cfg(feature = "runtime")]
pub mod verify;

pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "link")]
pub use find::{Finder, Linked, link};
pub use interface::MacroValue;
#[cfg(feature = "runtime")]
pub use opencl3;
pub use pack::Kind;
#[cfg(all(feature = "runtime", feature = "bytemuck"))]
pub use runtime::arg::pod::pod;
#[cfg(feature = "runtime")]
pub use runtime::{
    AsContext, AsEvent, AsQueue, Borrowed, Buffer, Fragment, Image, KeptLaunch, Launch, Length,
    LoadOptions, LoadReport, PassedOver, Program, Programs, Queue, WorkSize, arg, cast,
    select_device,
};
#[cfg(feature = "bindings")]
pub use {artifacts::Emit, build::Build, build::Strict, sources::Source, toolchain::Compiler};

/// What generated code, the command and the fuzzers need. It is no part of the interface.
#[cfg(feature = "runtime")]
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "cli")]
    pub use crate::cli::main;
    pub use crate::runtime::arg::list::{ImageHandle, SamplerHandle, image, sampler};
    pub use crate::runtime::exposed::Calls;
    pub use crate::runtime::{Typed, arg::memory::Memory, is_release};
    pub use crate::types::layout::{assert_size, read_member, write_member};
    pub use crate::types::mapped::{
        Field, Unchecked, assert_number, assert_plain, assert_wraps, field_size,
    };
    pub use crate::{__element as element, __plain as plain};
    #[cfg(fuzzing)]
    pub use crate::{front::fuzz, pack::unpack_all};
    #[cfg(feature = "bytemuck")]
    pub use bytemuck;
    /// A crate may have no `::std`, or in edition 2015 no `::core`.
    pub use std;
}

/// Includes the bindings that `Build::compile` made under this name. Give it a module of its own.
#[cfg(feature = "runtime")]
#[macro_export]
macro_rules! include_kernels {
    ($name:literal) => {
        ::core::include!(::core::concat!(
            ::core::env!("OUT_DIR", "call `clforge::Build::compile` in build.rs"),
            "/clforge-",
            $name,
            "/bindings.rs"
        ));
    };
}
