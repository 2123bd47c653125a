//! Headers and types that one crate's build gives to another's, through Cargo's `links` metadata.
//!
//! For each of a library's builds, a dependent package's script sees `DEP_LINKS_CLFORGE_INCLUDE_NAME`,
//! with folders as in `PATH`, and `DEP_LINKS_CLFORGE_TYPES_NAME`, with words of the form `KEY=PATH`.

use super::{Build, Context, builder::Import};
use crate::codegen::SharedType;
use crate::error::{Error, Result};
use crate::sys::{Directive, Env, paths, sort_distinct, text::quoted};
use std::env::{join_paths, split_paths};
use std::path::PathBuf;

const FOLDERS: &str = "_CLFORGE_INCLUDE_";
const TYPES: &str = "_CLFORGE_TYPES_";

impl Build {
    /// The same build, with what its libraries give it among its own settings.
    pub(super) fn with_imports(&self, env: &Env) -> Result<Self> {
        let mut build = self.clone();
        for import in &self.imports {
            build
                .sources
                .settings
                .include_dirs
                .extend(import.folders(env)?);
            build.types.imported.extend(import.types(env)?);
        }
        Ok(build)
    }

    /// Tells dependent packages of the published folders, and of those that their headers may include.
    pub(super) fn publish_folders(&self, cx: &Context<'_>) -> Result<Option<Directive>> {
        if self.sources.published.is_empty() {
            return Ok(None);
        }
        if cx.env.get("CARGO_MANIFEST_LINKS").is_none() {
            let name = cx.env.text("CARGO_PKG_NAME").unwrap_or_default();
            return Err(
                Error::config("a package that publishes headers needs a `links` name").help(
                    format!("add `links = {name:?}` under `[package]` in Cargo.toml"),
                ),
            );
        }
        let mut folders = Vec::new();
        for folder in &self.sources.published {
            let real = cx.root.join(folder).canonicalize();
            let real = real.map_err(|cause| Error::io("publish", folder, cause))?;
            let homes = [cx.root, cx.out_dir.parent().unwrap_or(cx.out_dir)];
            // Cargo packages what a link leads to.
            let is_inside = homes
                .iter()
                .any(|home| real.starts_with(paths::resolve(home)))
                || folder
                    .ancestors()
                    .any(|it| it.is_relative() && it.is_symlink());
            if !is_inside {
                let message = format!(
                    "cannot publish `{}`: it is outside the package",
                    folder.display()
                );
                return Err(Error::config(message)
                    .help("move it in, or link to it from there; a `.crate` file would lack it"));
            }
            folders.push(PathBuf::from(paths::plain(&real)));
        }
        for import in &self.imports {
            folders.extend(import.folders(cx.env)?);
        }
        let list = join_paths(&folders)
            .ok()
            .and_then(|list| list.into_string().ok());
        let list = list
            .filter(|list| !list.contains(['\n', '\r']))
            .ok_or_else(|| {
                Error::config("Cargo cannot pass on the published folders' paths")
                    .help("keep `:`, line breaks and bytes that are not UTF-8 out of them")
            })?;
        Ok(Some(metadata(FOLDERS, cx, list)))
    }

    pub(super) fn publish_types(
        &self,
        types: &[SharedType],
        cx: &Context<'_>,
    ) -> Option<Directive> {
        let words = types.iter().map(|it| format!("{}={} ", it.key, it.path));
        (!self.sources.published.is_empty()).then(|| metadata(TYPES, cx, words.collect()))
    }
}

fn metadata(infix: &str, cx: &Context<'_>, value: String) -> Directive {
    Directive::Metadata(format!("{}{}", &infix[1..], in_variable(cx.name)), value)
}

/// A name as Cargo writes it in a variable's.
fn in_variable(name: &str) -> String {
    name.to_uppercase().replace('-', "_")
}

impl Import {
    /// For each of the library's builds, its name and its value.
    fn values(&self, infix: &str, env: &Env) -> Vec<(String, String)> {
        let prefix = format!("DEP_{}{infix}", in_variable(&self.links));
        let mut names = env.names(&|name| name.starts_with(prefix.as_bytes()));
        sort_distinct(&mut names);
        let value = |name: &str| {
            env.peek(name)
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        names
            .iter()
            .map(|name| (name[prefix.len()..].to_owned(), value(name)))
            .collect()
    }

    fn folders(&self, env: &Env) -> Result<Vec<PathBuf>> {
        let lists = self.values(FOLDERS, env);
        if !lists.is_empty() {
            return Ok(lists.iter().flat_map(|it| split_paths(&it.1)).collect());
        }
        let mut others = Vec::new();
        for name in env.names(&|name| name.starts_with(b"DEP_")) {
            others.extend(name[4..].split_once(FOLDERS).map(|it| it.0.to_lowercase()));
        }
        sort_distinct(&mut others);
        let mut error = Error::config(format!(
            "no dependency publishes kernels as `{}`",
            self.links
        ));
        if !others.is_empty() {
            error = error.note(format!("these do: {}", quoted(&others)));
        }
        Err(error.help(
            "list the library under `[dependencies]`, and give the name that its manifest has as `links`",
        ))
    }

    fn types(&self, env: &Env) -> Result<Vec<SharedType>> {
        let Some(bindings) = &self.bindings else {
            return Ok(Vec::new());
        };
        let mut builds = self.values(TYPES, env);
        if builds.len() > 1 {
            let module = in_variable(bindings.rsplit("::").next().unwrap_or_default());
            let names = Vec::from_iter(builds.iter().map(|it| it.0.to_lowercase()));
            builds.retain(|it| it.0 == module);
            if builds.is_empty() {
                let message = format!("`{}` has several builds: {}", self.links, quoted(&names));
                return Err(Error::config(message)
                    .help("give a path that ends in one of those names; `use … as` can make one"));
            }
        }
        // A program's module may have the library's name.
        let is_absolute = bindings.starts_with("::") || bindings.starts_with("crate::");
        let root = if is_absolute { "" } else { "::" };
        let words = builds.iter().flat_map(|it| it.1.split_whitespace());
        let types = words
            .filter_map(|word| word.split_once('='))
            .map(|(key, path)| SharedType {
                key: key.to_owned(),
                path: format!("{root}{bindings}::{path}"),
            });
        Ok(types.collect())
    }
}
