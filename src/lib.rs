//! OpenCL as an ordinary part of `cargo build`.
//!
//! clforge turns `.cl` files into typed Rust calls. A build needs nothing but Rust: no SDK, driver or
//! GPU. It can also compile kernels offline, to SPIR-V or for NVIDIA, AMD and Intel GPUs, and find and
//! link OpenCL for code that calls it directly.
//!
//! # A first program
//!
//! clforge is a dependency twice. `clforge init` writes these lines, with the place that it comes from:
//!
//! ```toml
//! [build-dependencies]
//! clforge = { version = "0.1", default-features = false, features = ["bindings"] }
//!
//! [dependencies]
//! clforge = { version = "0.1", default-features = false, features = ["runtime"] }
//! ```
//!
//! Each `.cl` file is a program:
//!
//! ```c
//! // kernels/blas.cl
//! kernel void saxpy(global float *y, global const float *x, float a, uint n)
//! {
//!     size_t i = get_global_id(0);
//!     if (i < n)
//!         y[i] += a * x[i];
//! }
//! ```
//!
//! `build.rs` reads the programs and generates their bindings:
//!
//! ```no_run
//! clforge::Build::new().dir("kernels").compile("kernels");
//! ```
//!
//! Each program is then a module, and each kernel a method. A call with a wrong type does not compile.
//!
//! ```ignore
//! mod kernels {
//!     clforge::include_kernels!("kernels");
//! }
//!
//! fn main() -> clforge::Result<()> {
//!     let queue = kernels::open()?;
//!     let x = queue.upload(&[1.0_f32, 2.0, 3.0, 4.0])?;
//!     let y = queue.upload(&[1.0_f32; 4])?;
//!     let blas = kernels::blas::load(&queue)?;
//!     // SAFETY: both buffers have four elements.
//!     unsafe { blas.saxpy(&y, &x, 2.0, 4).global(y.len()).enqueue(&queue)? };
//!     println!("{:?}", y.to_vec()?);
//!     Ok(())
//! }
//! ```
//!
//! # What next
//!
//! The [tutorial](guide::tutorial) goes on to a shared struct, a test, and shipping for GPUs. The
//! [glossary](guide::glossary) has the words, and [troubleshooting](guide::troubleshooting) the errors.
//!
//! | To | Read | Start at |
//! |---|---|---|
//! | Name programs, defines and types | [Bindings](guide::bindings), [the language](guide::language) | [`Build`], [`Source`] |
//! | Move data | [Queues and buffers](guide::queue) | [`Queue`], [`Buffer`], [`Image`] |
//! | Run kernels | [Loading and launching](guide::loading), [profiling](guide::profiling) | [`Launch`], [`Program`] |
//! | Choose code at run time | [Specialising](guide::specialising) | [`LoadOptions`], [`Fragment`] |
//! | Test kernels | [Testing](guide::testing) | [`Build::expose`], [`verify`] |
//! | Start fast, or hide the source | [GPUs](guide::gpus), [SPIR-V](guide::compiling), [teams](guide::teams) | [`Emit`] |
//! | Share headers and types | [Libraries](guide::libraries) | [`Build::publish`] |
//! | Keep `ocl`, opencl3 or C code | [Moving](guide::moving), [linking](guide::linking) | [`link()`], [`Finder`] |
//!
//! # Features
//!
//! | Feature | Gives |
//! |---|---|
//! | `bindings` | [`Build`], for build scripts |
//! | `link` | [`link()`] and [`Finder`], for build scripts |
//! | `build` (default) | Both of those |
//! | `runtime` | A queue with buffers, loading, launching and verifying, on opencl3 |
//! | `reflect` | That, and [`Build::reflect`] for source that is known only at run time |
//! | `cli` | [The `clforge` command](guide::commands) |
//! | `ocl`, `bytemuck`, `cc` | Support for the types of those crates |
//! | `serde` | `Serialize` for the reports of loads, the verifier and the doctor |

#![cfg(any(feature = "bindings", feature = "link", feature = "runtime"))]
// Each feature uses a part of the lower modules. The command uses all, so it finds what is unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]
#![cfg_attr(
    not(all(feature = "build", feature = "reflect")),
    allow(rustdoc::broken_intra_doc_links)
)]
#![cfg_attr(docsrs, feature(doc_cfg))]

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
// Its examples need every feature.
#[cfg(all(doc, any(not(doctest), feature = "cli")))]
#[cfg_attr(docsrs, doc(auto_cfg = false))]
pub mod guide;
#[cfg(feature = "runtime")]
pub mod health;
pub mod interface;
#[cfg(feature = "bindings")]
mod isolate;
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
///
/// ```ignore
/// mod kernels {
///     clforge::include_kernels!("kernels");
/// }
/// ```
///
/// [The guide](guide::bindings#what-is-generated) lists what that module then has.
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
