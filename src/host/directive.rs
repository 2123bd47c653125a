//! What a build script tells Cargo, as values.

use std::fmt;
use std::path::PathBuf;

/// One instruction to Cargo. `Display` gives its line or lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Directive {
    /// Rerun when this file, or anything under this folder, changes. It must exist.
    WatchPath(PathBuf),
    /// Rerun when this variable changes.
    WatchVariable(String),
    /// Show this text, which may have several lines.
    Warning(String),
    /// `cargo::KEY=VALUE`. The value must be one line.
    Setting(&'static str, String),
}

impl fmt::Display for Directive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WatchPath(path) => {
                // Cargo reads trimmed lines of UTF-8. A folder above a path that does not survive
                // that is watched with all that it holds.
                let mut names = path.ancestors().filter_map(|path| path.to_str());
                let name = names.find(|name| !name.contains(['\n', '\r']) && name.trim() == *name);
                let name = name.filter(|name| !name.is_empty()).unwrap_or(".");
                write!(f, "cargo::rerun-if-changed={name}")
            }
            Self::WatchVariable(name) => {
                write!(f, "cargo::rerun-if-env-changed={}", name.escape_debug())
            }
            Self::Setting(key, value) => write!(f, "cargo::{key}={value}"),
            Self::Warning(text) => {
                let lines = text.trim_end().split(['\n', '\r']);
                let lines: Vec<_> = lines.map(|line| format!("cargo::warning={line}")).collect();
                f.write_str(&lines.join("\n"))
            }
        }
    }
}
