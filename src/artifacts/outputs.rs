//! The files that `clforge compile` writes.

use super::{constants, depfile};
use crate::error::{Error, Result};
use crate::sys::{self, paths};
use crate::{codegen, pack::Pack};
use std::path::{Path, PathBuf};

pub(crate) struct Outputs<'a> {
    pub(crate) pack: &'a Path,
    pub(crate) c_header: Option<&'a Path>,
    pub(crate) depfile: Option<&'a Path>,
    /// Whether a file may be replaced although it is no earlier output.
    pub(crate) force: bool,
}

impl Outputs<'_> {
    /// An output may replace an earlier one of its sort. Only the pack may also be an input.
    pub(crate) fn check(&self, sources: &[PathBuf], packs: &[PathBuf]) -> Result<()> {
        let with_role = |files: &[PathBuf], role| {
            Vec::from_iter(files.iter().map(|path| (paths::resolve(path), role)))
        };
        let mut taken = with_role(sources, "one of the sources");
        let outputs = [
            (Some(self.pack), Pack::starts as fn(&[u8]) -> bool),
            (self.c_header, codegen::is_c_header),
            (self.depfile, depfile::is_one),
        ];
        for (path, is_output) in outputs {
            let Some(path) = path else {
                continue;
            };
            let real = paths::resolve(path);
            if let Some((_, role)) = taken.iter().find(|it| it.0 == real && !path.is_dir()) {
                let message = format!("cannot write `{}`: it is {role}", path.display());
                return Err(Error::config(message).help("choose another name"));
            }
            sys::check_replaceable(path, &|old| self.force || is_output(old))?;
            taken.extend(with_role(packs, "one of the input packs"));
            taken.push((real, "another of the outputs"));
        }
        Ok(())
    }

    /// All is made before anything is written, and the pack goes last, so that a build tool that
    /// finds a new pack can trust the rest. `read` has the files that went into it.
    pub(crate) fn write(&self, pack: &Pack, read: &[PathBuf]) -> Result<()> {
        let mut files = Vec::new();
        if let Some(path) = self.c_header {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            files.push((path, constants::c_header(&name, pack)?.into_bytes()));
        }
        if let Some(path) = self.depfile {
            files.push((path, depfile::text(self.pack, read)?.into_bytes()));
        }
        files.push((self.pack, pack.to_bytes()));
        files
            .iter()
            .try_for_each(|(path, bytes)| sys::write(path, bytes))
    }
}
