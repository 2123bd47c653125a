//! What a build ships beside its bindings: artifacts, prebuilt packs, and whether source goes in.

#[cfg(feature = "runtime")]
mod drivers;
mod export;
pub(crate) mod order;
pub(crate) mod prebuilt;

use super::Build;
use crate::compile::{Cache, Emit, Workshop};
use crate::error::{Error, Result};
use crate::host::{Directive, Env};
use crate::pack::Pack;
use order::Order;
use std::path::{Path, PathBuf};

/// The settings of a [`Build`] that decide which artifacts its pack has.
#[derive(Clone, Debug, Default)]
pub(super) struct Shipping {
    emits: Vec<Emit>,
    prebuilt: Vec<PathBuf>,
    without_source: bool,
}

/// The build that Cargo is running.
pub(super) struct Context<'a> {
    pub(super) env: &'a Env,
    /// The name given to `Build::compile`.
    pub(super) name: &'a str,
    /// The folder that relative paths start from.
    pub(super) root: &'a Path,
    pub(super) out_dir: &'a Path,
    /// Where compilers' results are kept.
    pub(super) cache_dir: &'a Path,
}

impl Build {
    /// Asks for an artifact for every program, beside its source.
    ///
    /// It is taken from a [prebuilt](Build::prebuilt) pack, or else made. If neither can be done
    /// the build fails, unless the artifact is [optional](Emit::optional).
    pub fn emit(&mut self, artifact: Emit) -> &mut Self {
        self.shipping.emits.push(artifact);
        self
    }

    /// Embeds the artifacts of a committed pack, or of every `.clpack` file in a folder.
    ///
    /// Those of a program whose code has changed since are left out, with a warning.
    pub fn prebuilt(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.shipping.prebuilt.push(path.as_ref().to_owned());
        self
    }

    /// Embeds no source, and no artifact that holds source text, local names or your paths.
    ///
    /// Every program then needs some other artifact.
    pub fn without_source(&mut self) -> &mut Self {
        self.shipping.without_source = true;
        self
    }
}

impl Shipping {
    /// Turns a pack of sources into the pack to embed.
    pub(super) fn finish(
        &self,
        mut pack: Pack,
        cx: &Context,
        directives: &mut Vec<Directive>,
    ) -> Result<Pack> {
        self.emits.iter().try_for_each(Emit::check)?;
        let prebuilt = self.prebuilt.iter().map(|path| cx.root.join(path));
        let compilers = self.emits.iter().flat_map(|emit| emit.files(cx.env));
        directives.extend(prebuilt.chain(compilers).map(Directive::WatchPath));
        // docs.rs has no compiler or driver, and shows only the bindings.
        let is_for_docs = cx.env.get("DOCS_RS").is_some();
        let mut warnings = Vec::new();
        let filled = match is_for_docs {
            true => Ok(()),
            false => self.fill(&mut pack, cx, &mut warnings),
        };
        // A machine that lacks the tools still exports, so that another can add what is missing.
        if let Some(folder) = cx.env.get("CLFORGE_EXPORT_DIR") {
            directives.extend(export::write(&pack, &cx.root.join(folder), cx)?);
        }
        let explain = |error| warnings.iter().fold(error, Error::note);
        filled.map_err(explain)?;
        if self.without_source {
            order::leave_out_source(&mut pack);
            if !is_for_docs {
                let help =
                    "ask for an artifact with `Build::emit`, or add a `Build::prebuilt` pack";
                order::require_artifacts(&pack).map_err(|error| explain(error.help(help)))?;
            }
        }
        directives.extend(warnings.into_iter().map(Directive::Warning));
        Ok(pack)
    }

    fn fill(&self, pack: &mut Pack, cx: &Context, warnings: &mut Vec<String>) -> Result<()> {
        for path in &self.prebuilt {
            for file in prebuilt::files(&cx.root.join(path))? {
                let name = file.strip_prefix(cx.root).unwrap_or(&file);
                let other = Pack::read(&file)?;
                warnings.extend(prebuilt::adopt(pack, &other, name, self.without_source));
            }
        }
        if self.emits.is_empty() {
            return Ok(());
        }
        let shop = Workshop {
            env: cx.env,
            cache: Cache::new(Some(cx.cache_dir), cx.env),
            folder: cx.out_dir.to_owned(),
            // Cargo shows a build script's output only when it is over.
            progress: &|_| (),
        };
        let order = Order {
            shop: &shop,
            without_source: self.without_source,
            renews_binaries: false,
        };
        for emit in &self.emits {
            match order.fulfil(pack, &emit.output, warnings) {
                Ok(()) => {}
                Err(error) if emit.is_optional => warnings.push(error.to_string()),
                Err(error) => return Err(with_other_remedies(error)),
            }
        }
        Ok(())
    }
}

fn with_other_remedies(error: Error) -> Error {
    let others = "take it from a pack with `Build::prebuilt`, or mark it `optional()`";
    let help = match error.remedy() {
        Some(first) => format!("{first}\nor {others}"),
        None if error.kind() == crate::ErrorKind::Source => return error,
        None => others.to_owned(),
    };
    error.help(help)
}
