//! From a build's sources to the pack that it embeds: with artifacts, and with or without source.

use super::{Build, Context, export};
use crate::artifacts::{self, ArtifactOptions, Emit};
use crate::error::{Error, Result};
use crate::pack::{Pack, files, merge};
use crate::{sys::Directive, toolchain::CompileContext};

impl Build {
    /// Turns a pack of sources into the pack to embed.
    pub(super) fn embedded_pack(
        &self,
        mut pack: Pack,
        cx: &Context,
        directives: &mut Vec<Directive>,
        warnings: &mut Vec<String>,
    ) -> Result<Pack> {
        self.emits
            .iter()
            .chain(&self.checked_gpus)
            .try_for_each(Emit::check)?;
        if !self.checked_gpus.iter().all(Emit::is_for_gpu) {
            return Err(
                Error::config("`strict` is given an artifact that is for no GPU")
                    .help("give it `Emit::nvidia_gpu`, `Emit::amd_gpu` or `Emit::intel_gpu`"),
            );
        }
        let prebuilt = self.prebuilt.iter().map(|path| cx.root.join(path));
        let mut watched: Vec<_> = prebuilt.collect();
        (self.emits.iter()).for_each(|emit| watched.extend(emit.files(cx.env)));
        directives.extend(watched.into_iter().map(Directive::WatchPath));
        // docs.rs has no compiler or driver, and shows only the bindings.
        let is_for_docs = cx.env.get("DOCS_RS").is_some();
        let mut filled = Ok(());
        if !is_for_docs {
            filled = self.fill(&mut pack, cx, directives, warnings);
        }
        // A machine that lacks the tools still exports, so that another can add what is missing.
        if let Some(folder) = cx.env.get("CLFORGE_EXPORT_DIR") {
            directives.extend(export::write(&pack, &cx.root.join(folder), cx)?);
        }
        let explain = |error| warnings.iter().fold(error, Error::note);
        filled.map_err(explain)?;
        if self.without_source {
            pack.strip_source();
            if !is_for_docs {
                let help =
                    "ask for an artifact with `Build::emit`, or add a `Build::prebuilt` pack";
                pack.require_artifacts()
                    .map_err(|error| explain(error.help(help)))?;
            }
        }
        directives.extend(warnings.iter().cloned().map(Directive::Warning));
        Ok(pack)
    }

    fn fill(
        &self,
        pack: &mut Pack,
        cx: &Context,
        directives: &mut Vec<Directive>,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        for path in &self.prebuilt {
            for file in files::list(&cx.root.join(path))? {
                let name = file.strip_prefix(cx.root).unwrap_or(&file);
                match (files::read(&file), super::put_off_failure(cx.env)) {
                    (Ok(other), _) => {
                        warnings.extend(merge::adopt(pack, &other, name, self.without_source))
                    }
                    (Err(error), None) => return Err(error),
                    // The command may be about to make it.
                    (Err(error), Some(later)) => {
                        let (name, why) = (name.display(), error.message());
                        warnings.push(format!(
                            "the crate does not build until `{name}` is made: {why}"
                        ));
                        directives.push(later);
                    }
                }
            }
        }
        if self.emits.is_empty() && self.checked_gpus.is_empty() {
            return Ok(());
        }
        let mut options = ArtifactOptions {
            context: CompileContext::new(cx.env, Some(cx.cache_dir), cx.out_dir.to_owned()),
            without_source: self.without_source,
            renews_binaries: false,
            // Cargo shows a build script's output only when it is over.
            progress: &|_| (),
        };
        artifacts::make(pack, &self.emits, &options, warnings).map_err(with_other_remedies)?;
        // Code that the pack already has for a GPU shows that it builds there.
        options.without_source = false;
        artifacts::make(&mut pack.clone(), &self.checked_gpus, &options, warnings)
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
