//! What a build script leaves for the command line, which then needs no settings of its own.

use crate::error::Error;
use crate::pack::wire::wire_struct;
use crate::sources::Sources;
use std::path::PathBuf;

/// With a build's name, the key of the `rustc-env` directive that gives its description's path.
/// Cargo repeats that directive for a fresh script, and shows it for one that has failed.
pub(super) const KEY: &str = "CLFORGE_KERNELS_";

/// The command line sets this for Cargo. No script reruns because of it.
pub(super) const ASKED: &str = "CLFORGE_DESCRIBE";

/// One call of `Build::compile`. Its file has the release of clforge, a line feed, and then this.
#[derive(Default)]
pub(crate) struct Description {
    pub(crate) package: String,
    pub(crate) manifest_dir: PathBuf,
    pub(crate) name: String,
    /// Where relative paths start.
    pub(crate) working_dir: PathBuf,
    /// Where the script has written the pack, unless there is an error.
    pub(crate) pack: PathBuf,
    pub(crate) cache_dir: PathBuf,
    pub(crate) sources: Sources,
    pub(crate) without_source: bool,
    /// Those about artifacts, which the sources alone do not give.
    pub(crate) warnings: Vec<String>,
    pub(crate) error: Option<Error>,
}

wire_struct!(Description: package, manifest_dir, name, working_dir, pack, cache_dir, sources,
    without_source, warnings, error);
