//! Names of files, folders' entries, links, and the dynamic linker's folders.

use super::Env;
use super::sort::sort_by;
use super::text::matches;
use std::fs;
use std::path::{Path, PathBuf};

/// How many links one path may lead through, as on Linux.
pub(crate) const MAX_LINKS: usize = 40;

pub(crate) fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// A real path as other programs take it: on Windows, without the `\\?\` of a drive.
pub(crate) fn plain(path: &Path) -> String {
    let text = path.to_string_lossy();
    let drive = text
        .strip_prefix(r"\\?\")
        .filter(|rest| rest.get(1..2) == Some(":"));
    drive.unwrap_or(&text).to_owned()
}

/// The names in a folder, in no order. One that cannot be read has none.
pub(crate) fn list(folder: &Path) -> Vec<String> {
    let name = |entry: std::io::Result<fs::DirEntry>| entry.ok()?.file_name().into_string().ok();
    fs::read_dir(folder).map_or(Vec::new(), |entries| entries.filter_map(name).collect())
}

/// The entries of a folder that have a wanted name, sorted.
pub(crate) fn children(folder: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Vec<PathBuf> {
    let mut names = list(folder);
    names.retain(|name| is_wanted(name));
    sort_by(&mut names, Ord::cmp);
    names.iter().map(|name| folder.join(name)).collect()
}

/// The paths that a pattern stands for. A leading `$NAME` is a variable, and `*` matches within a
/// name.
pub(crate) fn glob(pattern: &str, env: &Env) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::new()];
    for part in Path::new(pattern) {
        let part = part.to_string_lossy();
        let step = |folder: &PathBuf| match part.strip_prefix('$') {
            Some(variable) => Vec::from_iter(env.get(variable).map(PathBuf::from)),
            None if part.contains('*') => children(folder, &|name| matches(&part, name)),
            None => vec![folder.join(&*part)],
        };
        found = found.iter().map(step).collect::<Vec<_>>().concat();
    }
    found
}

/// `path`, and what each link from there leads to, whether or not the last of those exists.
pub(super) fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let follow = |link: &PathBuf| Some(link.with_file_name("").join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS)
}

/// The real path of the file that a write to `path` would reach, which need not exist yet.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let last = link_chain(path).last().unwrap_or_default();
    let last = std::path::absolute(&last).unwrap_or(last);
    let real = last.ancestors().find_map(|above| {
        let rest = last.strip_prefix(above).ok()?;
        Some(above.canonicalize().ok()?.join(rest).components().collect())
    });
    real.unwrap_or(last)
}

/// The folders that glibc's dynamic linker is told to search. `glob` finds its files.
pub(crate) fn ld_so_conf(glob: &dyn Fn(&str) -> Vec<PathBuf>) -> Vec<PathBuf> {
    let files = ["/etc/ld.so.conf", "/etc/ld.so.conf.d/*.conf"].map(glob);
    let mut folders = Vec::new();
    for text in files.iter().flatten().flat_map(fs::read_to_string) {
        let lines = text.lines().map(str::trim);
        folders.extend(
            lines
                .filter(|line| line.starts_with('/'))
                .map(PathBuf::from),
        );
    }
    folders
}
