//! Finding and reading packs on disk.

use super::Pack;
use crate::error::{Error, Result};
use crate::sys::sort_by;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Reads a pack and checks every byte of it.
pub(crate) fn read(path: &Path) -> Result<Pack> {
    let help = "name a file that `clforge compile -o` has written";
    let bytes = fs::read(path).map_err(|cause| Error::io("read", path, cause).help(help))?;
    Pack::parse(bytes).map_err(|error| error.note(format!("the file is `{}`", path.display())))
}

/// `path` itself, or the packs in it if it is a folder.
pub(crate) fn list(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let list = || fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect();
    let files: io::Result<Vec<_>> = list();
    let mut files = files.map_err(|cause| Error::io("read", path, cause))?;
    files.retain(|file| has_extension(file));
    sort_by(&mut files, Ord::cmp);
    Ok(files)
}

/// As [`list`], but nothing unless `path` is meant as a pack, or is a folder that holds only packs.
pub(crate) fn list_if_packs(path: &Path) -> Result<Vec<PathBuf>> {
    let Ok(entries) = path.read_dir() else {
        let mut start = [0; 8];
        let read = fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
        let is_pack = has_extension(path) || (read.is_ok() && Pack::starts(&start));
        return Ok(Vec::from_iter(is_pack.then(|| path.to_owned())));
    };
    let names = entries.flatten().map(|entry| entry.file_name());
    let shown = names.filter(|name| !name.as_encoded_bytes().starts_with(b"."));
    let packs = list(path)?;
    let has_others = shown.count() != packs.len();
    Ok(if has_others { Vec::new() } else { packs })
}

fn has_extension(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "clpack")
}
