//! OpenCL as an ordinary part of `cargo build`.

pub mod types;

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

#[cfg(feature = "runtime")]
mod runtime;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(feature = "build")]
pub use {build::*, compile::*, find::*};
#[cfg(any(feature = "build", feature = "runtime"))]
pub use {
    error::{Error, ErrorKind, Result},
    pack::Kind,
};
#[cfg(feature = "runtime")]
pub use {opencl3, runtime::*};
