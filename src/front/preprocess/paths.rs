//! Where includes are looked for, and what files are called.

use super::{Inclusion, Origin};
use crate::front::request::Request;
use crate::front::source::{File, FileCache, Lookup};
use crate::sys::paths::file_name;
use std::path::{Component, Path, PathBuf};

pub(crate) struct Search {
    root: PathBuf,
    current: PathBuf,
    folders: Vec<PathBuf>,
}

/// What an include asks for.
pub(super) struct Header {
    /// With forward slashes.
    pub(super) name: String,
    pub(super) is_quoted: bool,
    pub(super) is_next: bool,
}

/// Why a header was not found.
pub(super) struct Miss {
    pub(super) message: String,
    pub(super) help: Option<String>,
    pub(super) searched: Vec<String>,
}

impl Search {
    pub(crate) fn new(request: &Request) -> Self {
        let current = std::env::current_dir().unwrap_or_default();
        let root = tidy(&current.join(&request.root));
        Self {
            root,
            current,
            folders: request.include_dirs.clone(),
        }
    }

    pub(crate) fn input<'a>(&self, file: &'a File, path: &Path) -> Inclusion<'a> {
        self.inclusion(file, Origin::Input, path, file_name(path))
    }

    /// Generated text includes as if it were a file in the root.
    pub(crate) fn text<'a>(&self, file: &'a File, origin: Origin, name: &str) -> Inclusion<'a> {
        let folder = self.root.strip_prefix(&self.current).unwrap_or(&self.root);
        let folder = Path::new(".").join(folder);
        Inclusion::new(
            file,
            origin,
            name.to_owned(),
            name.replace('\\', "/"),
            folder,
        )
    }

    pub(super) fn find<'a>(
        &self,
        file_cache: &'a FileCache,
        header: &Header,
        from: &Inclusion<'_>,
    ) -> Result<Inclusion<'a>, Miss> {
        let name = &header.name;
        let beside = (header.is_quoted && !header.is_next).then_some((0, &from.folder));
        let skipped = if header.is_next { from.next_folder } else { 0 };
        let mut miss = Miss {
            message: format!("cannot find `{name}`"),
            help: None,
            searched: Vec::new(),
        };
        for (number, folder) in beside
            .into_iter()
            .chain((1..).zip(&self.folders).skip(skipped))
        {
            match file_cache.look_up(folder, name) {
                Lookup::Found(index) => {
                    let outside_root = match number {
                        _ if Path::new(name).has_root() => file_name(Path::new(name)),
                        0 => with_slashes(&tidy(&Path::new(&from.name).with_file_name(name))),
                        _ => with_slashes(&tidy(Path::new(name))),
                    };
                    let path = folder.join(name);
                    let mut found =
                        self.inclusion(file_cache.file(index), Origin::Header, &path, outside_root);
                    found.next_folder = number;
                    return Ok(found);
                }
                Lookup::Unreadable(cause) => {
                    miss.message = format!("cannot read `{name}`: {cause}");
                    miss.searched.clear();
                    return Err(miss);
                }
                Lookup::OtherCase(spelling) => {
                    let help = format!("write `{spelling}`: letter case counts on every system");
                    miss.help.get_or_insert(help);
                }
                Lookup::Missing => {}
            }
            // A file put here would be found. But a folder is watched with all that is in it, and
            // one that holds the crate holds what the build writes.
            let whole = tidy(&self.current.join(folder));
            if !self.current.starts_with(&whole) {
                file_cache.watch(folder);
            }
            let shown = match tidy(folder) {
                path if path.as_os_str().is_empty() => ".".into(),
                path => path,
            };
            miss.searched.push(format!("`{}`", shown.display()));
        }
        miss.help
            .get_or_insert("name its folder with `include` in build.rs, or with `-I`".into());
        Err(miss)
    }

    fn inclusion<'a>(
        &self,
        file: &'a File,
        origin: Origin,
        path: &Path,
        outside_root: String,
    ) -> Inclusion<'a> {
        let whole = tidy(&self.current.join(path));
        let name = whole
            .strip_prefix(&self.root)
            .map_or(outside_root, with_slashes);
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        Inclusion::new(file, origin, tidy(path).display().to_string(), name, folder)
    }
}

/// Takes out `.` and `..` without asking the file system.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            other => tidy.push(other),
        }
    }
    tidy
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// `text` as a string literal that stays on one line and holds no trigraph.
pub(crate) fn quoted(text: &str) -> String {
    let text = text.replace(char::is_control, "_").replace('\\', "\\\\");
    format!("\"{}\"", text.replace('"', "\\\"").replace('?', "\\?"))
}
