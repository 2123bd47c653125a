//! Tests of clforge as its users meet it, on real drivers and compilers.
//!
//! `scripts/test` installs what they need. Ignored tests belong to `scripts/test-extended`,
//! and those in `cross` to `scripts/test-cross`.

mod support;

mod bindings;
mod compile;
mod compilers;
mod crates;
mod cross;
mod example;
mod find;
mod front;
mod layers;
mod manual;
mod pack;
mod release;
mod runtime;
mod values;
mod verify;
