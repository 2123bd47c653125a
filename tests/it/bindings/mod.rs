//! Generated bindings, compiled and run in crates of their own.

mod build_script;
mod check;
mod crates;
mod random_structs;
