//! Choosing devices, loading programs and launching kernels.

mod cache;
mod calls;
mod choice;
mod damage;
mod devices;
mod examples;
mod launch;
mod loading;
mod rig;
mod text;
