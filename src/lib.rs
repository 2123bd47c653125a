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
//! | `build` (default) | `Build` for kernels, `link` for code that calls OpenCL directly |
//! | `runtime` | `select_device`, `Program`, `Launch`, `verify` and `health` |
//! | `ocl`, `bytemuck`, `cc` | Support for the types of those crates |
//!
//! The manual is in the package's `README.md` and `docs` folder.

#[cfg(feature = "runtime")]
pub mod types;

#[cfg(any(feature = "build", feature = "runtime"))]
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod drivers;
#[cfg(any(feature = "build", feature = "runtime"))]
mod error;
#[cfg(any(feature = "build", feature = "runtime"))]
mod host;
#[cfg(any(feature = "build", feature = "runtime"))]
pub mod interface;
#[cfg(any(feature = "build", feature = "runtime"))]
mod pack;
#[cfg(any(feature = "build", feature = "runtime"))]
mod store;
#[cfg(any(feature = "build", feature = "runtime"))]
mod threads;

#[cfg(feature = "build")]
mod build;
#[cfg(feature = "build")]
mod codegen;
#[cfg(feature = "build")]
mod compile;
#[cfg(feature = "build")]
mod find;
#[cfg(feature = "build")]
mod front;

#[cfg(all(feature = "build", feature = "runtime"))]
mod isolate;
#[cfg(feature = "runtime")]
mod runtime;

/// What generated code needs. It is no part of the interface.
#[cfg(feature = "runtime")]
#[doc(hidden)]
pub mod __private {
    pub use crate::runtime::typed::Typed;
    pub use crate::types::mapped::{Field, Unchecked, assert_plain, field_size};
}

#[cfg(doctest)]
mod manual;

#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzz {
    pub use crate::front::fuzz::*;
}

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "build")]
pub use {build::*, compile::*, find::*};
#[cfg(any(feature = "build", feature = "runtime"))]
pub use {
    error::{Error, ErrorKind, Result},
    interface::MacroValue,
    pack::Kind,
};
#[cfg(feature = "runtime")]
pub use {opencl3, runtime::*};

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
