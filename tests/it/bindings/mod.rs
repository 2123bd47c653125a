//! Generated bindings, compiled and run in crates of their own.

mod build_script;
mod check;
mod crates;
mod init;
mod random_structs;
