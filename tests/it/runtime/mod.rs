//! Choosing devices, loading programs and launching kernels.

mod cache;
mod calls;
mod choice;
mod damage;
mod devices;
mod examples;
mod hazards;
mod launch;
mod loading;
pub mod profiles;
mod queue;
pub mod rig;
mod settings;
mod shapes;
mod specialising;
mod text;
