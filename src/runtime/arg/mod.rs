//! What kernels take as arguments.
//!
//! | OpenCL C | Rust |
//! |---|---|
//! | a number, vector, enum or struct | the value, from [`types`](crate::types) or the bindings |
//! | `global T *`, `constant T *` | a [`Global`]: `&buffer`, `&svm_vec`, [`Null`], … |
//! | `local T *` | [`Local::new(elements)`](Local::new), [`Local::bytes(bytes)`](Local::bytes) |
//! | an image, a sampler | `&image`, `&sampler` |
//! | anything else, or any argument of a kernel picked by name | an [`Any`] |

mod any;
mod check;
pub(crate) mod list;
pub(crate) mod memory;
#[cfg(feature = "bytemuck")]
pub(crate) mod pod;
mod setter;
pub(super) mod stored;

pub use super::handles::{AsBuffer, AsImage, AsSampler};
pub use any::{Any, Raw};
pub(super) use check::{check_call, name_argument};
pub use list::Arguments;
pub use memory::{Cast, Global, Local, Null, Svm};
#[cfg(feature = "bytemuck")]
pub use pod::Pod;
pub(super) use setter::{Checks, Fault, Setter};
