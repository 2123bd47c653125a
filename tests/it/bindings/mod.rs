//! Generated bindings, compiled and run in crates of their own.

pub mod build_script;
mod bypasses;
mod check;
mod crates;
mod init;
mod random_structs;
mod watching;
