//! What a build ships beside its bindings: artifacts, prebuilt packs, and whether source goes in.

use crate::error::Result;
use crate::host::{Directive, Env};
use crate::pack::Pack;
use std::path::Path;

/// The settings of a `Build` that decide which artifacts its pack has.
#[derive(Clone, Debug, Default)]
pub(super) struct Shipping {}

/// The build that Cargo is running.
pub(super) struct Context<'a> {
    pub(super) env: &'a Env,
    /// The name given to `Build::compile`.
    pub(super) name: &'a str,
    /// The folder that relative paths start from.
    pub(super) root: &'a Path,
    pub(super) out_dir: &'a Path,
    /// Where compilers' results are kept, unless the user names a folder to share.
    pub(super) cache_dir: &'a Path,
}

impl Shipping {
    /// Turns a pack of sources into the pack to embed.
    pub(super) fn finish(&self, pack: Pack, _cx: &Context) -> Result<(Pack, Vec<Directive>)> {
        Ok((pack, Vec::new()))
    }
}
