//! The manual, so that its Rust code is compiled with the doctests.

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../docs/bindings.md")]
mod bindings {}

#[doc = include_str!("../docs/compiling.md")]
mod compiling {}

#[doc = include_str!("../docs/gpus.md")]
mod gpus {}

#[doc = include_str!("../docs/language.md")]
mod language {}

#[doc = include_str!("../docs/linking.md")]
mod linking {}

#[doc = include_str!("../docs/loading.md")]
mod loading {}

#[doc = include_str!("../docs/moving.md")]
mod moving {}

#[doc = include_str!("../docs/queue.md")]
mod queue {}

#[doc = include_str!("../docs/specialising.md")]
mod specialising {}

#[doc = include_str!("../docs/verifying.md")]
mod verifying {}
