//! The kernels that a crate already has, as calls of `Build`'s methods.

use crate::error::Result;
use crate::sources::{Source, Sources, files_under};
use crate::sys::{paths, sort_distinct, text::words};
use std::fs;
use std::path::{Path, PathBuf};

/// What names the crate's kernels. Paths start at the crate.
#[derive(Default)]
pub(super) struct Kernels {
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
    include_dirs: Vec<PathBuf>,
}

impl Kernels {
    pub(super) fn in_folder(folder: &str) -> Self {
        Self {
            folders: vec![folder.into()],
            ..Self::default()
        }
    }

    /// Nothing if no `.cl` file of the crate has a kernel.
    pub(super) fn find(root: &Path) -> Result<Option<Self>> {
        let mut all = files_under(root, &|_| true)?;
        all.iter_mut()
            .for_each(|path| *path = path.strip_prefix(root).unwrap_or(path).to_owned());
        let manifests = all.iter().filter(|path| path.ends_with("Cargo.toml"));
        let mut other_crates =
            Vec::from_iter(manifests.filter_map(|it| it.parent().map(Path::to_owned)));
        other_crates.retain(|folder| folder != Path::new(""));
        all.retain(|path| other_crates.iter().all(|it| !path.starts_with(it)));

        let has_extension = |path: &Path, ending| {
            path.extension()
                .is_some_and(|it| it.eq_ignore_ascii_case(ending))
        };
        // Without its NUL bytes, UTF-16 reads well enough.
        let text = |path: &Path| {
            String::from_utf8_lossy(&fs::read(root.join(path)).unwrap_or_default())
                .replace('\0', "")
        };
        let has_kernel =
            |path: &Path| words(&text(path)).any(|it| it.to_lowercase().contains("kernel"));
        let programs = Vec::from_iter(
            all.iter()
                .filter(|it| has_extension(it, "cl") && has_kernel(it)),
        );

        let mut kernels = Self::default();
        for &file in &programs {
            // Cargo watches a folder with all that it holds, so one with Rust in it is not named.
            let is_apart = |folder: &&Path| {
                let mut held = all.iter().filter(|path| path.starts_with(folder));
                !held.any(|path| has_extension(path, "rs") || has_extension(path, "toml"))
            };
            match file.parent().filter(is_apart) {
                Some(folder) => kernels.folders.push(folder.to_owned()),
                None => kernels.files.push(file.clone()),
            }
        }
        sort_distinct(&mut kernels.folders);
        kernels
            .folders
            .dedup_by(|inner, outer| inner.starts_with(outer));

        let mut read = Vec::from_iter(programs.iter().map(|&it| it.clone()));
        for index in 0.. {
            let Some(file) = read.get(index).cloned() else {
                break;
            };
            for (name, is_quoted) in text(&file).lines().filter_map(included) {
                let beside = file.with_file_name(name);
                let header = match is_quoted && root.join(&beside).is_file() {
                    true => all.iter().find(|it| **it == beside),
                    false => all.iter().find(|it| it.ends_with(name)).inspect(|header| {
                        let folder = header.ancestors().nth(Path::new(name).components().count());
                        kernels.include_dirs.extend(folder.map(Path::to_owned));
                    }),
                };
                read.extend(header.filter(|it| !read.contains(it)).cloned());
            }
        }
        sort_distinct(&mut kernels.include_dirs);
        Ok((!programs.is_empty()).then_some(kernels))
    }

    /// Each call, such as `.dir("kernels")`.
    pub(super) fn calls(&self) -> Vec<String> {
        let mut calls = Vec::new();
        for (method, paths) in [
            ("dir", &self.folders),
            ("file", &self.files),
            ("include", &self.include_dirs),
        ] {
            for path in paths {
                let parts = Vec::from_iter(path.iter().map(|part| part.to_string_lossy()));
                let path = if parts.is_empty() {
                    ".".to_owned()
                } else {
                    parts.join("/")
                };
                calls.push(format!(".{method}({path:?})"));
            }
        }
        calls
    }

    /// Reads them as the build script will.
    pub(super) fn check(&self, root: &Path) -> Result<()> {
        let whole = |paths: &[PathBuf]| {
            Vec::from_iter(paths.iter().map(|it| paths::resolve(&root.join(it))))
        };
        let mut sources = Sources {
            folders: whole(&self.folders),
            programs: whole(&self.files).iter().map(Source::file).collect(),
            ..Sources::default()
        };
        sources.settings.include_dirs = whole(&self.include_dirs);
        sources.translate(false, &mut Vec::new()).map(drop)
    }
}

/// The file that a line includes, and whether its name is in quotes.
fn included(line: &str) -> Option<(&str, bool)> {
    let rest = line
        .split_once('#')?
        .1
        .trim_start()
        .strip_prefix("include")?
        .trim_start();
    let name = rest.strip_prefix(['"', '<'])?.split(['"', '>']).next()?;
    (!name.is_empty()).then_some((name, rest.starts_with('"')))
}
