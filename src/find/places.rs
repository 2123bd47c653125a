//! From rows of the table to folders of this machine.

use super::table::{Row, SYSROOT_PREFIXES};
use super::tree::{self, Tree};
use super::{report::Outcome, target::BuildTarget};
use crate::sys::{Env, System, trust};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// What a search is for, and what it may look at.
pub(super) struct Scope<'a> {
    pub(super) env: &'a Env,
    pub(super) target: &'a BuildTarget,
    pub(super) tree: Tree,
    /// Whether the target is another kind of machine than the one that runs the search.
    pub(super) cross: bool,
}

/// An existing folder to search.
#[derive(Clone)]
pub(super) struct Place {
    pub(super) row: &'static Row,
    /// What led to it, for the report.
    pub(super) source: String,
    pub(super) root: PathBuf,
    pub(super) prefixes: &'static [&'static str],
    /// The tree in which its links are followed.
    pub(super) tree: Tree,
}

/// A place, or why a lead gave none.
pub(super) type Lead = Result<Place, Outcome>;

impl Scope<'_> {
    /// Whether the files around are those of a machine that the target is not.
    pub(super) fn is_on_another_machine(&self) -> bool {
        self.cross && self.tree.root.is_none()
    }

    /// Whether the program will run where it is built.
    pub(super) fn is_native(&self) -> bool {
        !self.cross && self.tree.root.is_none()
    }

    /// Whether the program will be one that cannot open shared libraries.
    pub(super) fn is_static(&self) -> bool {
        self.target.is_elf() && self.target.has_static_runtime
    }

    /// The first of `names` that is set, with the target's suffix or without, and its value.
    pub(super) fn setting(&self, names: &[&str]) -> Option<(String, OsString)> {
        let suffixed = names
            .iter()
            .flat_map(|name| self.target.fill(&format!("{name}_{{triple}}")));
        let mut names = suffixed.chain(names.iter().map(|&name| name.to_owned()));
        names.find_map(|name| self.env.get(&name).map(|value| (name, value)))
    }

    /// The places that a row's variables name.
    pub(super) fn named(&self, row: &'static Row) -> Vec<Lead> {
        let mut leads = Vec::new();
        for pattern in row.vars.iter().chain(row.lists).chain(row.flags) {
            let (variable, under) = pattern.split_once('/').unwrap_or((pattern, ""));
            let values = self.values(variable);
            if values.is_empty() {
                let name = self.target.fill(variable).swap_remove(0);
                leads.push(Err(Outcome::Unset(name)));
            }
            for (name, value) in values {
                let found = if row.lists.contains(pattern) {
                    self.list(row, &value.to_string_lossy())
                } else if row.flags.contains(pattern) {
                    self.flags(row, &value.to_string_lossy())
                } else {
                    self.single(row, &value, under)
                };
                leads.extend(found.into_iter().map(|lead| credit(lead, &name)));
            }
        }
        leads
    }

    /// The places among a row's usual roots.
    pub(super) fn usual(&self, row: &'static Row) -> Vec<Lead> {
        let mut leads = Vec::new();
        // A Windows machine has only drives, but a cross toolchain for it lies in a Unix folder.
        let has_drives = self.target.system == System::Windows && !self.is_on_another_machine();
        let wanted = |root: &&&str| {
            if tree::has_drive(root) {
                has_drives
            } else {
                !has_drives || row.cross
            }
        };
        let roots = row.roots.iter().filter(wanted);
        for pattern in roots.flat_map(|root| self.target.fill(root)) {
            let roots = self.tree.glob(&pattern);
            if roots.is_empty() {
                leads.push(Err(Outcome::Missing(pattern.clone())));
            }
            for root in roots {
                leads.push(if self.is_open(&root, &pattern) {
                    Err(Outcome::Nothing(untrusted(&root)))
                } else {
                    Ok(self.place(row, root))
                });
            }
        }
        leads
    }

    /// Whether another user could have made `root`, which is what `pattern` led to.
    fn is_open(&self, root: &Path, pattern: &str) -> bool {
        if self.tree.root.is_none() {
            return trust::is_open(root);
        }
        // The owners of another machine's files mean nothing here.
        let drive = self.tree.inside("C:/".as_ref());
        tree::has_drive(pattern)
            && root
                .strip_prefix(drive)
                .is_ok_and(trust::is_open_on_windows)
    }

    fn values(&self, variable: &str) -> Vec<(String, OsString)> {
        let mut names = self.target.fill(variable);
        if let Some(start) = variable.strip_suffix('*') {
            names = self.env.names(&|name| name.starts_with(start.as_bytes()));
            tree::sort_newest_first(&mut names);
        }
        let values = names
            .into_iter()
            .map(|name| self.env.get(&name).map(|value| (name, value)));
        values.flatten().collect()
    }

    /// The places at the pattern `under` in the folder `path`.
    pub(super) fn single(&self, row: &'static Row, path: &OsStr, under: &str) -> Vec<Lead> {
        let base = self.tree.inside(path);
        let roots = self
            .tree
            .open(&base)
            .map(|base| self.tree.expand(&base, under));
        let roots = roots.unwrap_or_default();
        if roots.is_empty() {
            let path: PathBuf = base.join(under).components().collect();
            return vec![Err(Outcome::Missing(path.display().to_string()))];
        }
        roots
            .into_iter()
            .map(|root| Ok(self.place(row, root)))
            .collect()
    }

    fn list(&self, row: &'static Row, list: &str) -> Vec<Lead> {
        let is_windows = list.contains(';') || tree::has_drive(list);
        let paths = list.split(if is_windows { ';' } else { ':' });
        let paths = paths.filter(|path| !path.is_empty());
        paths
            .flat_map(|path| self.single(row, path.as_ref(), ""))
            .collect()
    }

    fn flags(&self, row: &'static Row, flags: &str) -> Vec<Lead> {
        let mut leads = Vec::new();
        for (path, is_sysroot) in folders_in_flags(flags) {
            for lead in self.single(row, path.as_ref(), "") {
                leads.push(if is_sysroot {
                    lead.map(Place::into_sysroot)
                } else {
                    lead
                });
            }
        }
        leads
    }

    pub(super) fn place(&self, row: &'static Row, root: PathBuf) -> Place {
        let place = Place {
            row,
            source: row.name.to_owned(),
            root,
            prefixes: row.prefixes,
            tree: self.tree.clone(),
        };
        if row.sysroot {
            place.into_sysroot()
        } else {
            place
        }
    }
}

impl Place {
    fn into_sysroot(self) -> Self {
        let root = Some(self.root.clone());
        Self {
            prefixes: SYSROOT_PREFIXES,
            tree: Tree { root },
            ..self
        }
    }

    /// Those of the `patterns` that exist under each of its prefixes.
    pub(super) fn folders(&self, patterns: &[&str], target: &BuildTarget) -> Vec<PathBuf> {
        let mut folders = vec![self.root.clone()];
        for level in [self.prefixes, patterns] {
            let level: Vec<_> = level.iter().flat_map(|it| target.fill(it)).collect();
            for base in std::mem::take(&mut folders) {
                for pattern in &level {
                    folders.extend(self.tree.expand(&base, pattern));
                }
            }
        }
        folders
    }
}

/// Why a folder that nobody named is not searched.
pub(super) fn untrusted(folder: &Path) -> String {
    let folder = folder.display();
    format!("another user could have made {folder}; if it is yours, name it in OPENCL_ROOT")
}

/// Adds to a lead the name of the variable that gave it.
fn credit(lead: Lead, variable: &str) -> Lead {
    match lead {
        Ok(mut place) => {
            place.source = format!("{} ({variable})", place.row.name);
            Ok(place)
        }
        Err(Outcome::Missing(path)) => Err(Outcome::Missing(format!("{path} ({variable})"))),
        Err(other) => Err(other),
    }
}

/// The folders that C or Rust compiler flags name, and whether each is a sysroot.
fn folders_in_flags(flags: &str) -> Vec<(&str, bool)> {
    const OPTIONS: [&str; 6] = ["--sysroot", "-isysroot", "-isystem", "-I", "-L", "-F"];
    // Cargo separates its flags with a control character, so that they can hold spaces.
    let separator = if flags.contains('\x1f') { '\x1f' } else { ' ' };
    let mut words = flags
        .split([separator, '\n', '\t'])
        .filter(|word| !word.is_empty());
    let mut folders = Vec::new();
    while let Some(word) = words.next() {
        let word = word
            .split_once("link-arg=")
            .map_or(word, |(_, argument)| argument);
        let Some(option) = OPTIONS.into_iter().find(|option| word.starts_with(option)) else {
            continue;
        };
        let attached = Some(&word[option.len()..]).filter(|rest| !rest.is_empty());
        if let Some(value) = attached.or_else(|| words.next()) {
            let mut kinds = ["=", "native=", "all=", "framework="].iter();
            let path = kinds
                .find_map(|kind| value.strip_prefix(kind))
                .unwrap_or(value);
            folders.push((path, option.ends_with("sysroot")));
        }
    }
    folders
}
