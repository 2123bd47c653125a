//! What the front end is asked for, and what it gives back.

use super::Diagnostic;
use crate::interface::{Parameter, Program, Variant, Version};
use std::path::PathBuf;

/// One program to read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Request {
    pub(crate) name: String,
    /// Joined in order.
    pub(crate) inputs: Vec<Input>,
    /// Text for drivers names files relative to this.
    pub(crate) root: PathBuf,
    pub(crate) include_dirs: Vec<PathBuf>,
    /// No name stands twice. One may have a parameter list, as in `SQUARE(x)`.
    pub(crate) defines: Vec<(String, String)>,
    pub(crate) runtime_defines: Vec<Parameter>,
    pub(crate) language: Version,
    /// Whether the user chose that.
    pub(crate) sets_language: bool,
    /// Only OpenCL's own, and none that defines a macro or names a folder.
    pub(crate) options: Vec<String>,
    /// Types to reflect although no kernel uses them, where this program has them.
    pub(crate) types: Vec<String>,
    /// The name and sample of each place that a load can fill, where this program has it.
    pub(crate) places: Vec<(String, String)>,
    /// The names of pointees that may differ from load to load.
    pub(crate) opaque: Vec<String>,
    pub(crate) variant: Option<Variant>,
    /// The functions that tests may call, where this program has them.
    pub(crate) exposed: Vec<String>,
    /// Whether pointers and `size_t` have 32 bits.
    pub(crate) is_32_bit: bool,
}

/// A part of a program's source.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    File(PathBuf),
    Text { name: String, text: String },
}

/// A program that has been read. With errors, the interface still lists the kernels found.
#[derive(Debug)]
pub(crate) struct Unit {
    pub(crate) interface: Program,
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Nothing if only the interface was asked for, or if there are errors.
    pub(crate) text: Option<Text>,
    /// The real paths of the files that it includes under the profile.
    pub(crate) included: Vec<PathBuf>,
    /// Whether an error kept some of it from being read, so that it may have further kernels.
    pub(crate) is_partial: bool,
}

impl Unit {
    pub(super) fn is_sound(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

/// A program as drivers get it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    /// The prelude, the inputs with their includes inlined, and the needed guard.
    pub(crate) source: String,
    /// The build's defines.
    pub(crate) prelude: String,
    /// Declarations that compile only where the interface is as reflected.
    pub(crate) guard: String,
    /// Those of them that can fail without an edit or an option. Often there is none.
    pub(crate) needed_guard: String,
    /// Equal for two programs only if every device would see the same code in both.
    pub(crate) canonical: String,
}
