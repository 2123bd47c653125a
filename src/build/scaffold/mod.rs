//! Adds clforge to a crate: its dependencies, a build script, a test, and a kernel if it has none.

mod kernels;
mod libraries;

use crate::error::{Error, Result};
use crate::sys;
use kernels::Kernels;
use libraries::Libraries;
use std::{fs, path::Path};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};

const SAMPLE: &str = include_str!("../../../templates/init/blas.cl");
const TEST: &str = include_str!("../../../templates/init/test.rs.in");
const SAMPLE_TEST: &str = include_str!("../../../templates/init/saxpy_test.rs.in");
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

/// A line for each thing that was added, for each that was kept, and for each that is still to do.
#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) added: Vec<String>,
    pub(crate) kept: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

/// Overwrites nothing.
pub(crate) fn add_to(folder: &Path, from: Option<&str>) -> Result<Changes> {
    let manifest_path = folder.join("Cargo.toml");
    let (original, mut manifest) = read_manifest(&manifest_path)?;
    let source = match from {
        Some(from) => named_source(from)?,
        None => existing_source(&manifest).unwrap_or_else(own_source),
    };
    let libraries = Libraries::of(&manifest, folder)?;
    let found = Kernels::find(folder)?;
    let (mut changed, mut left) = (Vec::new(), Vec::new());
    for (table, features) in [
        (
            "build-dependencies",
            ["bindings", if libraries.need_link { "link" } else { "" }],
        ),
        (
            "dependencies",
            ["runtime", if libraries.has_ocl { "ocl" } else { "" }],
        ),
    ] {
        let mut dependency = source.clone();
        // A member cannot turn off the default features of a workspace's dependency.
        if !source.contains_key("workspace") {
            dependency.insert("default-features", false.into());
        }
        dependency.insert(
            "features",
            Array::from_iter(features.into_iter().filter(|it| !it.is_empty())).into(),
        );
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
    let calls = found
        .as_ref()
        .unwrap_or(&Kernels::in_folder("kernels"))
        .calls();
    let statements = statements(calls, libraries.need_link);
    let main = format!("fn main() {{\n    {}\n}}\n", statements.join("\n    "));
    let mut files = vec![(script, main), ("tests/kernels.rs", TEST.to_owned())];
    if found.is_none() {
        files[1].1 += SAMPLE_TEST;
        files.insert(1, ("kernels/blas.cl", SAMPLE.to_owned()));
    }
    if manifest["package"]
        .get("edition")
        .is_none_or(|it| it.as_str() == Some("2015"))
    {
        let test = &mut files.last_mut().expect("it has the test").1;
        *test = test.replacen("mod ", "extern crate clforge;\n\nmod ", 1);
    }
    let mut warnings = libraries.notes;
    let has_build = fs::read_to_string(folder.join(script))
        .is_ok_and(|it| it.contains("Build") && it.contains("clforge"));
    for (name, text) in files {
        let path = folder.join(name);
        if path.symlink_metadata().is_err() {
            sys::write(&path, text.as_bytes())?;
            changed.push(name.to_owned());
        } else if name == script && !has_build {
            let calls = statements.join(" ").replace("\n        ", "");
            left.push(format!("{name}: its `main` needs `{calls}`"));
        } else {
            left.push(name.to_owned());
        }
    }
    if let Some(Err(error)) = found.filter(|_| !has_build).map(|it| it.check(folder)) {
        warnings.push(format!(
            "{script} must still say how these kernels are built, as with `define`, `language`, `Source::join` or `exclude`: {error}"
        ));
    }
    Ok(Changes {
        added: changed,
        kept: left,
        warnings,
    })
}

/// Those of the build script's `main`, as rustfmt would write them.
fn statements(mut calls: Vec<String>, links: bool) -> Vec<String> {
    calls.insert(0, "clforge::Build::new()".to_owned());
    calls.push(".compile(\"kernels\");".to_owned());
    let is_short = calls.concat().len() <= 60;
    let build = calls.join(if is_short { "" } else { "\n        " });
    links
        .then(|| "clforge::link();".to_owned())
        .into_iter()
        .chain([build])
        .collect()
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

/// With its version, which `cargo package` demands.
fn checkout(folder: &Path) -> InlineTable {
    let mut source = source("path", &folder.to_string_lossy());
    let manifest = read_manifest(&folder.join("Cargo.toml"))
        .unwrap_or_default()
        .1;
    let version = manifest
        .get("package")
        .and_then(|it| it.get("version")?.as_str());
    source.extend(version.map(|version| ("version", version)));
    source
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
        Ok(checkout(&folder))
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
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
    let has = |name| folder.join(name).exists();
    // Cargo marks the copies that it downloads, and may remove them at any time.
    if has("Cargo.toml") && !has(".cargo-ok") {
        checkout(folder)
    } else {
        source("version", env!("CARGO_PKG_VERSION"))
    }
}
