//! Finding OpenCL and linking to it.

mod build_script;
mod cmake;
mod cross;
mod export;
mod layouts;
mod machine;
mod objects;
mod search;
mod stubs;
