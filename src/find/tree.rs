//! A file system whose root may be a folder of the real one.

use crate::sys::paths::{MAX_LINKS, list};
use crate::sys::text::matches;
use std::path::{Component, Path, PathBuf};
use std::{cmp::Reverse, collections::VecDeque, ffi::OsStr, fs};

/// How many folders one walk may open. A variable can name any folder, however large.
const MAX_FOLDERS: usize = 4000;
/// Large folders that hold no SDK, or only debug and example copies of one.
const NOT_WALKED: [&str; 8] = [
    "debug", "doc", "docs", "examples", "locale", "man", "modules", "samples",
];

#[derive(Clone)]
pub(super) struct Tree {
    /// Absolute. `None` for the real file system.
    pub(super) root: Option<PathBuf>,
}

impl Tree {
    /// The real path of one that is written as this tree's own programs would write it.
    pub(super) fn inside(&self, path: &OsStr) -> PathBuf {
        let Some(root) = &self.root else {
            return std::path::absolute(path).unwrap_or_else(|_| path.into());
        };
        let text = path.to_string_lossy();
        let text = if has_drive(&text) {
            format!("{}/{}", text[..1].to_uppercase(), &text[2..])
        } else {
            text.into_owned()
        };
        let mut real = root.clone();
        for name in text.split(['/', '\\']) {
            match name {
                ".." => self.leave(&mut real),
                "" | "." => {}
                name => real.push(name),
            }
        }
        real
    }

    /// Goes up one folder, but never above the root.
    fn leave(&self, path: &mut PathBuf) {
        if self.root.as_ref() != Some(path) {
            path.pop();
        }
    }

    /// A name by which any program can open `path`, or `None` if it leads nowhere.
    ///
    /// That is `path` itself, unless an absolute link on the way would lead out of the root.
    pub(super) fn open(&self, path: &Path) -> Option<PathBuf> {
        let Some(root) = &self.root else {
            return path.exists().then(|| path.to_owned());
        };
        let mut links_left = MAX_LINKS;
        let target = self.follow(root.clone(), path.strip_prefix(root).ok()?, &mut links_left)?;
        let same =
            links_left == MAX_LINKS || path.canonicalize().ok() == target.canonicalize().ok();
        Some(if same { path.to_owned() } else { target })
    }

    fn follow(&self, mut at: PathBuf, path: &Path, links_left: &mut usize) -> Option<PathBuf> {
        let root = self.root.as_ref()?;
        for component in path.components() {
            match component {
                Component::Prefix(_) | Component::RootDir => at.clone_from(root),
                Component::CurDir => {}
                Component::ParentDir => self.leave(&mut at),
                Component::Normal(name) => {
                    let next = at.join(name);
                    at = if next.symlink_metadata().ok()?.is_symlink() {
                        *links_left = links_left.checked_sub(1)?;
                        let link = next.read_link().ok()?;
                        // A link made from outside the root names the root too.
                        match link.strip_prefix(root) {
                            Ok(rest) => self.follow(root.clone(), rest, links_left)?,
                            Err(_) => self.follow(at, &link, links_left)?,
                        }
                    } else {
                        next
                    };
                }
            }
        }
        Some(at)
    }

    /// What exists of `pattern` under `base`, the newest version first. `*` matches within a name.
    pub(super) fn expand(&self, base: &Path, pattern: &str) -> Vec<PathBuf> {
        let mut paths = vec![base.to_owned()];
        for part in pattern.split('/').filter(|part| !part.is_empty()) {
            let mut next = Vec::new();
            for folder in &paths {
                let mut names = vec![part.to_owned()];
                if part.contains('*') {
                    names = list(folder);
                    names.retain(|name| matches(part, name));
                }
                next.extend(names.into_iter().map(|name| (folder, name)));
            }
            // Across all folders, since an SDK's editions may each have a folder of versions.
            next.sort_by_cached_key(|(_, name)| age(name));
            let opened = next
                .iter()
                .map(|(folder, name)| self.open(&folder.join(name)));
            paths = opened.flatten().collect();
        }
        paths
    }

    /// As [`Tree::expand`], for a pattern that starts at `/` or at a drive.
    pub(super) fn glob(&self, pattern: &str) -> Vec<PathBuf> {
        let (top, rest) = pattern.split_at(if has_drive(pattern) { 3 } else { 1 });
        self.expand(&self.inside(top.as_ref()), rest)
    }
}

pub(super) fn has_drive(path: &str) -> bool {
    matches!(
        path.as_bytes(),
        [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]
    )
}

/// The folders down to `depth` levels under `top`, the nearest and newest first, through no link.
pub(super) fn walk(top: &Path, depth: usize) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    let mut queue = VecDeque::from([(top.to_owned(), depth)]);
    while let Some((folder, depth)) = queue.pop_front() {
        if depth > 0 && folders.len() + queue.len() < MAX_FOLDERS {
            let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
            let mut names: Vec<_> = entries
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                .filter_map(|entry| entry.file_name().into_string().ok())
                .filter(|name| !name.starts_with('.') && !NOT_WALKED.contains(&name.as_str()))
                .collect();
            sort_newest_first(&mut names);
            queue.extend(names.iter().map(|name| (folder.join(name), depth - 1)));
        }
        folders.push(folder);
    }
    folders
}

pub(super) fn sort_newest_first(names: &mut [String]) {
    names.sort_by_cached_key(|name| age(name));
}

/// Orders names by the numbers in them, so that `cuda-12.10` comes before `cuda-12.9`.
fn age(name: &str) -> (bool, Reverse<Vec<u64>>, String) {
    let words = name.split(|c: char| !c.is_ascii_digit());
    let numbers = words.filter_map(|word| word.parse().ok()).collect();
    (name != "latest", Reverse(numbers), name.to_owned())
}
