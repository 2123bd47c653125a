//! Turns interfaces into Rust and C text.
