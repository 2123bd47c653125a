//! Bindings in a library, where every lint sees them.
#![deny(warnings, missing_docs, clippy::pedantic)]

/// The bindings.
pub mod kernels {
    clforge::include_kernels!("kernels");
}

/// The bindings of a second `Build`.
pub mod more {
    clforge::include_kernels!("more");
}

/// Bindings for names and types that are legal but awkward.
pub mod awkward {
    clforge::include_kernels!("awkward");
}

/// Compiles only if names were changed just where they must be.
#[must_use]
pub fn awkward_names() -> impl std::hash::Hash {
    let _ = (
        awkward::clforge_::Option::new(1),
        awkward::a_x_util::Pair::new(1),
    );
    awkward::options { value: 1 }
}

/// The second build as plain constants.
pub mod plain {
    include!(concat!(env!("OUT_DIR"), "/clforge-more/constants.rs"));
}

/// Stands for the kernels' struct of this name.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Camera {
    /// The magnification.
    pub zoom: f32,
    /// Makes the padding explicit.
    pub unused: f32,
    /// The point in the middle.
    pub centre: [f32; 2],
}

// SAFETY: it has only numbers, and no gaps between them.
unsafe impl clforge::types::Plain for Camera {}
