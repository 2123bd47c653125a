//! Finding OpenCL and linking to it.

pub mod build_script;
mod cmake;
mod export;
mod layouts;
pub mod machine;
mod objects;
mod search;
pub mod stubs;
mod trust;
mod vcpkg;
