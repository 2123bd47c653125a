//! The machine as a value: its environment, and what OpenCL is called on each system.

#[cfg(feature = "build")]
mod directive;
mod env;

#[cfg(feature = "build")]
pub(crate) use directive::Directive;
pub(crate) use env::Env;
