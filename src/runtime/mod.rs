//! Chooses devices, and loads, launches and verifies programs.

pub mod health;
pub mod verify;
