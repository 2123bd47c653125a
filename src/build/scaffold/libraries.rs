//! The OpenCL libraries that a crate already has, and what they need of clforge.

use crate::error::{Error, Result};
use crate::interface::Version;
use std::{fs, ops::Range, path::Path};
use toml_edit::{DocumentMut, Item};

/// The minor versions that need another `opencl-sys` than the runtime does, and the one that fits.
/// That package has `links = "OpenCL"`, so a graph can hold only one release of it.
const CONFLICTS: [(&str, Range<u32>, &str); 3] = [
    ("opencl3", 10..12, "0.12"),
    ("cl3", 11..13, "0.13"),
    ("opencl-sys", 3..6, "0.6"),
];

#[derive(Default)]
pub(super) struct Libraries {
    /// Whether one of them is linked to OpenCL.
    pub(super) need_link: bool,
    /// Whether one is the `ocl` whose types the runtime takes.
    pub(super) has_ocl: bool,
    pub(super) notes: Vec<String>,
}

struct Dependency {
    package: String,
    /// Every one of these packages is at 0.x.
    minor: Option<u32>,
    has_default_features: bool,
}

impl Libraries {
    pub(super) fn of(manifest: &DocumentMut, folder: &Path) -> Result<Self> {
        let folder = crate::sys::paths::resolve(folder);
        let read = |name: &str, folder: &Path| {
            fs::read_to_string(folder.join(name))
                .ok()?
                .parse::<DocumentMut>()
                .ok()
        };
        let mut above = folder
            .ancestors()
            .filter_map(|it| Some((it, read("Cargo.toml", it)?)));
        let workspace = above.find(|(_, manifest)| manifest.contains_key("workspace"));
        let inherited = workspace
            .as_ref()
            .and_then(|it| it.1["workspace"].get("dependencies"));
        let direct = dependencies(manifest, inherited);

        // The lock file shows what other packages bring in, but may be behind the manifest.
        let lock =
            read("Cargo.lock", workspace.as_ref().map_or(&folder, |it| it.0)).unwrap_or_default();
        let locked = lock
            .get("package")
            .and_then(Item::as_array_of_tables)
            .into_iter()
            .flatten();
        let locked = Vec::from_iter(locked.map(|it| {
            Dependency {
                package: it
                    .get("name")
                    .and_then(Item::as_str)
                    .unwrap_or_default()
                    .to_owned(),
                minor: minor(it.get("version")),
                has_default_features: true,
            }
        }));
        let is_direct = direct
            .iter()
            .any(|it| CONFLICTS.iter().any(|row| row.0 == it.package));
        refuse_conflict(if is_direct { &direct } else { &locked })?;

        let mut libraries = Self::default();
        for Dependency {
            package,
            minor,
            has_default_features,
        } in &direct
        {
            let is_current = |first: u32| minor.is_none_or(|minor| minor >= first);
            libraries.has_ocl |= package == "ocl" && is_current(19);
            libraries.need_link |= match &**package {
                "ocl" | "ocl-core" | "cl-sys" | "opencl-sys" => true,
                "opencl3" | "cl3" if !is_current(10) || (package == "cl3" && !is_current(11)) => {
                    true
                }
                "opencl3" | "cl3" if !has_default_features => {
                    libraries.notes.push(format!(
                        "clforge's runtime turns on the feature `dynamic` of {package}, which then opens OpenCL when \
                         the program runs. To stay static, take clforge out of [dependencies], and build the `SOURCE` of `constants.rs`."
                    ));
                    true
                }
                _ => false,
            };
        }
        Ok(libraries)
    }
}

fn refuse_conflict(dependencies: &[Dependency]) -> Result<()> {
    for (package, minors, fitting) in CONFLICTS {
        let mut versions = dependencies
            .iter()
            .filter(|it| it.package == package)
            .filter_map(|it| it.minor);
        if let Some(minor) = versions.find(|minor| minors.contains(minor)) {
            return Err(Error::config(format!("{package} 0.{minor} cannot share a dependency graph with clforge's runtime"))
                .note("they need two releases of `opencl-sys`, and Cargo allows one; nothing was changed")
                .help(format!(
                    "move to {package} {fitting}, run `cargo update`, and run this again; or use clforge only under \
                     [build-dependencies], and build the `SOURCE` of its `constants.rs`"
                )));
        }
    }
    Ok(())
}

/// Those for the program and its tests, on any target.
fn dependencies(manifest: &DocumentMut, inherited: Option<&Item>) -> Vec<Dependency> {
    fn entries(table: Option<&Item>) -> impl Iterator<Item = (&str, &Item)> {
        table
            .and_then(Item::as_table_like)
            .into_iter()
            .flat_map(|it| it.iter())
    }
    let targets = entries(manifest.get("target")).map(|(_, target)| target);
    let mut found = Vec::new();
    for owner in [manifest.as_item()].into_iter().chain(targets) {
        for (name, mut entry) in
            entries(owner.get("dependencies")).chain(entries(owner.get("dev-dependencies")))
        {
            if entry.get("workspace").is_some() {
                entry = inherited.and_then(|it| it.get(name)).unwrap_or(entry);
            }
            found.push(Dependency {
                package: entry
                    .get("package")
                    .and_then(Item::as_str)
                    .unwrap_or(name)
                    .to_owned(),
                minor: minor(entry.get("version").or(Some(entry))),
                has_default_features: entry.get("default-features").and_then(Item::as_bool)
                    != Some(false),
            });
        }
    }
    found
}

/// Of a requirement that allows one minor version only.
fn minor(requirement: Option<&Item>) -> Option<u32> {
    let text = requirement?
        .as_str()
        .filter(|text| !text.starts_with('>'))?;
    Some(Version::find(text)?.minor)
}
