//! Adds clforge to a crate: its dependencies, a build script, a kernel and a test.

use crate::error::{Error, Result};
use crate::sys;
use std::{fs, path::Path};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};

const BUILD_SCRIPT: &str = include_str!("../../templates/init/build.rs.in");
const FILES: [(&str, &str); 2] = [
    (
        "kernels/blas.cl",
        include_str!("../../templates/init/blas.cl"),
    ),
    (
        "tests/kernels.rs",
        include_str!("../../templates/init/test.rs.in"),
    ),
];
/// The keys of a dependency that say where it comes from.
const SOURCE_KEYS: [&str; 8] = [
    "version",
    "path",
    "git",
    "branch",
    "tag",
    "rev",
    "registry",
    "workspace",
];

/// Overwrites nothing. Gives a line for each thing that it added, and for each that it kept.
pub(crate) fn add_to(folder: &Path, from: Option<&str>) -> Result<[Vec<String>; 2]> {
    let manifest_path = folder.join("Cargo.toml");
    let (original, mut manifest) = read_manifest(&manifest_path)?;
    let source = match from {
        Some(from) => named_source(from)?,
        None => existing_source(&manifest).unwrap_or_else(own_source),
    };
    let (mut changed, mut left) = (Vec::new(), Vec::new());
    for (table, feature) in [
        ("build-dependencies", "bindings"),
        ("dependencies", "runtime"),
    ] {
        let mut dependency = source.clone();
        // A member cannot turn off the default features of a workspace's dependency.
        if !source.contains_key("workspace") {
            dependency.insert("default-features", false.into());
        }
        dependency.insert("features", Array::from_iter([feature]).into());
        let line = format!("[{table}] clforge = {dependency}");
        let entries = manifest.entry(table).or_insert(toml_edit::table());
        match entries.as_table_like_mut() {
            Some(entries) if !entries.contains_key("clforge") => {
                entries.insert("clforge", toml_edit::value(dependency));
                changed.push(format!("Cargo.toml: {line}"));
            }
            _ => left.push(format!("Cargo.toml: it needs the like of {line}")),
        }
    }
    if !changed.is_empty() {
        sys::write(&manifest_path, saved_like(&original, &manifest).as_bytes())?;
    }

    let setting = manifest["package"].get("build");
    if setting.and_then(Item::as_bool) == Some(false) {
        left.push("Cargo.toml: `build = false` must go, or no build script runs".to_owned());
    }
    let script = setting.and_then(Item::as_str).unwrap_or("build.rs");
    for (name, text) in [(script, BUILD_SCRIPT)].into_iter().chain(FILES) {
        let path = folder.join(name);
        if path.symlink_metadata().is_err() {
            sys::write(&path, text.as_bytes())?;
            changed.push(name.to_owned());
        } else if name == script && !fs::read_to_string(&path).is_ok_and(|had| had == text) {
            let call = BUILD_SCRIPT.lines().nth(1).unwrap_or_default().trim();
            left.push(format!("{name}: its `main` needs `{call}`"));
        } else {
            left.push(name.to_owned());
        }
    }

    Ok([changed, left])
}

fn read_manifest(path: &Path) -> Result<(String, DocumentMut)> {
    let remedy = "run this in a crate's folder, or name one; `cargo new` makes a crate";
    let text =
        fs::read_to_string(path).map_err(|cause| Error::io("read", path, cause).help(remedy))?;
    let wrong = |how: String| Error::config(format!("`{}` {how}", path.display()));
    let manifest: DocumentMut =
        (text.parse()).map_err(|cause| wrong(format!("is not valid TOML:\n{cause}")))?;
    if manifest.contains_key("package") {
        Ok((text, manifest))
    } else {
        Err(wrong("has no [package]".to_owned()).help(remedy))
    }
}

/// The manifest with the byte-order mark and line ends of the `original`, which TOML's editor drops.
fn saved_like(original: &str, manifest: &DocumentMut) -> String {
    let mut text = manifest.to_string();
    if original.contains("\r\n") {
        text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if original.starts_with('\u{feff}') && !text.starts_with('\u{feff}') {
        text.insert(0, '\u{feff}');
    }
    text
}

fn source(key: &str, value: &str) -> InlineTable {
    InlineTable::from_iter([(key, value)])
}

fn named_source(from: &str) -> Result<InlineTable> {
    let folder = Path::new(from);
    if from.contains("://") {
        Ok(source("git", from))
    } else if from.chars().all(|c| c.is_ascii_digit() || c == '.')
        && from.starts_with(char::is_numeric)
    {
        Ok(source("version", from))
    } else if folder.join("Cargo.toml").exists() {
        let folder =
            std::path::absolute(folder).map_err(|cause| Error::io("read", folder, cause))?;
        Ok(source("path", &folder.to_string_lossy()))
    } else {
        Err(Error::config(format!("there is no crate in `{from}`"))
            .help("give --from a checkout of clforge, a git URL or a version"))
    }
}

fn existing_source(manifest: &DocumentMut) -> Option<InlineTable> {
    let mut tables = ["build-dependencies", "dependencies"].into_iter();
    let dependency = tables.find_map(|table| manifest.get(table)?.get("clforge"))?;
    if let Some(version) = dependency.as_str() {
        return Some(source("version", version));
    }
    let value =
        |key| -> Option<(&str, Value)> { Some((key, dependency.get(key)?.as_value()?.clone())) };
    let mut source: InlineTable = SOURCE_KEYS.into_iter().filter_map(value).collect();
    source.fmt();
    Some(source)
}

fn own_source() -> InlineTable {
    let checkout = env!("CARGO_MANIFEST_DIR");
    let has = |name| Path::new(checkout).join(name).exists();
    // Cargo marks the copies that it downloads, and may remove them at any time.
    if has("Cargo.toml") && !has(".cargo-ok") {
        source("path", checkout)
    } else {
        source("version", env!("CARGO_PKG_VERSION"))
    }
}
