//! Gives clangd a compile command for each kernel, header and joined file.
//!
//! clangd reads one database for a file: the nearest. So each command goes into the one that it would
//! read, beside the project's own, and into a new one only where there is none.

use super::Description;
use crate::error::{Error, Result};
use crate::sources::files_under;
use crate::sys::{self, Hash, paths, sort_distinct};
use crate::toolchain::clangd::editor_command;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

const DATABASE: &str = "compile_commands.json";
/// Holds what must be read before a file. clangd keeps its index in `.cache` too.
const PREAMBLES: &str = ".cache/clforge";
/// With a build's package and name, the `output` that marks a command as ours.
const MARK: &str = "clforge-editor:";

/// The `output` of the commands that keep C and C++ files from being read as kernels.
const HOST: &str = "clforge-editor-host";

/// What was done. Paths start at the root.
#[derive(Default)]
pub(crate) struct Written {
    /// The files that have a command now.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) databases: Vec<PathBuf>,
    /// The files that get none, each with the reason.
    pub(crate) left: Vec<(PathBuf, &'static str)>,
    /// The patterns for `.gitignore`.
    pub(crate) ignore: Vec<String>,
}

/// One way to read a file.
struct Reading {
    /// The least wins.
    rank: u8,
    mark: String,
    command: Vec<String>,
    preamble: Option<String>,
}

/// Replaces the earlier commands of these builds. Only files under `root` get one.
pub(crate) fn write(root: &Path, builds: &[Description]) -> Result<Written> {
    let root = &paths::resolve(root);
    let marks = Vec::from_iter(builds.iter().map(mark));
    let mut readings = BTreeMap::new();
    for build in builds {
        build.in_working_dir(|| add_readings(build, &mut readings))?;
    }
    readings.retain(|file, _| file.starts_with(root));
    let inside = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();

    // All is read before anything is written.
    let (mut written, mut preambles) = (Written::default(), Vec::new());
    let mut databases = BTreeMap::<PathBuf, (String, Vec<Value>)>::new();
    for (file, mut reading) in readings {
        let (path, shadows_flags) = database_for(&file, root);
        if !databases.contains_key(&path) {
            let (text, mut entries) = read_database(&path)?;
            entries.retain(|entry| {
                entry["output"] != HOST && !marks.iter().any(|mark| entry["output"] == **mark)
            });
            databases.insert(path.clone(), (text, entries));
        }
        let entries = &mut databases.get_mut(&path).expect("it has just been read").1;
        let known = entries.iter().position(|entry| names(entry, &file));
        let why_not = match (&reading.preamble, known) {
            (None, _) => "it is included in the middle of a declaration",
            (_, Some(index)) if !is_ours(&entries[index]) => {
                "the project has a command of its own for it"
            }
            _ if is_utf_16(&file) => "clangd does not read UTF-16",
            _ if shadows_flags => "its folder has a `compile_flags.txt`",
            _ => "",
        };
        let (Some(preamble), "") = (reading.preamble, why_not) else {
            written.left.push((inside(&file), why_not));
            continue;
        };
        // A file is best read as its own package has it.
        let is_owner = |it: &Description| {
            mark(it) == reading.mark && file.starts_with(paths::resolve(&it.manifest_dir))
        };
        if known.is_none() || builds.iter().any(is_owner) {
            if !preamble.trim().is_empty() {
                let name = Hash::of([inside(&file).as_os_str().as_encoded_bytes()]).to_string();
                let path = root.join(PREAMBLES).join(format!(
                    "{}-{}.h",
                    paths::file_name(&file),
                    &name[..8]
                ));
                reading
                    .command
                    .extend(["-include".to_owned(), paths::plain(&path)]);
                preambles.push((path, preamble));
            }
            reading.command.push(paths::plain(&file));
            entries.retain(|entry| !names(entry, &file));
            entries.push(json!({
                "directory": paths::plain(root),
                "file": paths::plain(&file),
                "arguments": reading.command,
                "output": reading.mark,
            }));
        }
        written.files.push(inside(&file));
    }
    for (path, text) in preambles {
        sys::write_if_changed(&path, text.as_bytes())?;
    }
    let host_files = host_files(root)?;
    for (path, (old, mut entries)) in databases {
        let served = host_files
            .iter()
            .filter(|file| database_for(file, root).0 == path);
        entries.extend(commands_for_host(served, &entries, root));
        let entries = Value::from(entries);
        if parse(&old).ok().as_ref() != Some(&entries) {
            sys::write(&path, format!("{entries:#}\n").as_bytes())?;
        }
        if path.starts_with(root) {
            written
                .ignore
                .push(format!("/{}", inside(&path).display()).replace('\\', "/"));
        }
        written.databases.push(inside(&path));
    }
    written.ignore.push(".cache/".to_owned());
    sort_distinct(&mut written.ignore);
    Ok(written)
}

fn is_ours(entry: &Value) -> bool {
    entry["output"]
        .as_str()
        .is_some_and(|it| it.starts_with(MARK))
}

fn is_utf_16(file: &Path) -> bool {
    fs::read(file).is_ok_and(|bytes| matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]))
}

fn host_files(root: &Path) -> Result<Vec<PathBuf>> {
    const ENDINGS: [&str; 11] = [
        "c", "cc", "cpp", "cxx", "cu", "m", "mm", "h", "hh", "hpp", "hxx",
    ];
    let is_host = |file: &Path| {
        file.extension()
            .is_some_and(|it| ENDINGS.iter().any(|ending| it == *ending))
    };
    files_under(root, &is_host)
}

/// clangd gives a file with no command that of the nearest file that has one. Where that may now be a
/// kernel, the file gets the nearest of the project's own, or else clangd's default.
fn commands_for_host<'a>(
    files: impl Iterator<Item = &'a PathBuf>,
    entries: &[Value],
    root: &Path,
) -> Vec<Value> {
    let known = Vec::from_iter(entries.iter().map(|entry| (path_of(entry), entry)));
    let listed = HashSet::<&PathBuf>::from_iter(known.iter().map(|it| &it.0));
    let mut added = Vec::new();
    for file in files.filter(|file| !listed.contains(file)) {
        let nearest = |ours: bool| {
            let shared = |other: &Path| file.iter().zip(other).take_while(|(a, b)| a == b).count();
            let of_sort = known.iter().filter(|it| is_ours(it.1) == ours);
            of_sort
                .map(|(path, entry)| (shared(path), *entry))
                .max_by_key(|it| it.0)
        };
        let name = paths::plain(file);
        let mut entry = match (nearest(true), nearest(false)) {
            (Some(kernel), Some(own)) if own.0 <= kernel.0 => {
                let (mut entry, old) = (own.1.clone(), own.1["file"].as_str().unwrap_or_default());
                let old = paths::file_name(Path::new(old));
                match (&own.1["arguments"], own.1["command"].as_str()) {
                    (Value::Array(words), _) => {
                        let others = words
                            .iter()
                            .filter(|it| !it.as_str().is_some_and(|it| it.ends_with(&old)));
                        entry["arguments"] = others.cloned().chain([name.clone().into()]).collect();
                    }
                    (_, command) => {
                        let words = command
                            .unwrap_or_default()
                            .split(' ')
                            .filter(|it| !it.ends_with(&old));
                        entry["command"] =
                            format!("{} {name:?}", Vec::from_iter(words).join(" ")).into();
                    }
                }
                entry
            }
            (Some(_), None) => {
                let language = file
                    .extension()
                    .is_some_and(|it| it == "h")
                    .then_some("-xobjective-c++-header");
                let arguments =
                    Vec::from_iter(["clang"].into_iter().chain(language).chain([&*name]));
                json!({ "directory": paths::plain(root), "arguments": arguments })
            }
            _ => continue,
        };
        (entry["file"], entry["output"]) = (name.into(), HOST.into());
        added.push(entry);
    }
    added
}

fn mark(build: &Description) -> String {
    format!("{MARK}{}:{}", build.package, build.name)
}

fn add_readings(build: &Description, readings: &mut BTreeMap<PathBuf, Reading>) -> Result<()> {
    let home = paths::resolve(&build.manifest_dir);
    for (request, read) in build.sources.surroundings()? {
        let command = editor_command(&request, &read);
        let has_kernels = !read.program.kernels.is_empty();
        for file in read.files {
            // A file that does not stand alone is a part of whatever includes it.
            let mut rank = match (has_kernels, file.is_input) {
                (true, true) if read.is_sound => 0,
                (true, false) => 1,
                (true, true) => 2,
                (false, false) => 3,
                (false, true) => 4,
            };
            if !file.path.starts_with(&home) {
                rank += 5;
            }
            if !file.is_read {
                rank += 10;
            }
            if readings
                .get(&file.path)
                .is_none_or(|known| rank < known.rank)
            {
                let (mark, command, preamble) = (mark(build), command.clone(), file.preamble);
                readings.insert(
                    file.path,
                    Reading {
                        rank,
                        mark,
                        command,
                        preamble,
                    },
                );
            }
        }
    }
    Ok(())
}

/// The database that clangd reads for a file, and whether making it would hide a list of flags.
fn database_for(file: &Path, root: &Path) -> (PathBuf, bool) {
    let folders = || {
        file.ancestors()
            .skip(1)
            .take_while(|it| it.starts_with(root))
    };
    if let Some(named) = folders().find_map(named_in_settings) {
        return (named.join(DATABASE), false);
    }
    let mut below = None::<&Path>;
    for folder in folders() {
        let mut known = [DATABASE, "build/compile_commands.json"]
            .into_iter()
            .map(|it| folder.join(it));
        if let Some(path) = known.find(|path| path.symlink_metadata().is_ok()) {
            return (path, false);
        }
        if folder.join("compile_flags.txt").exists() {
            return match below {
                Some(_) => (file.with_file_name(DATABASE), false),
                None => (root.join(DATABASE), true),
            };
        }
        below = Some(folder);
    }
    (root.join(DATABASE), false)
}

/// The folder that a `.clangd` names as `CompilationDatabase`, for all the files under it.
fn named_in_settings(folder: &Path) -> Option<PathBuf> {
    let text = fs::read_to_string(folder.join(".clangd")).ok()?;
    let mut fragments = text.split("\n---").filter(|it| !it.contains("PathMatch"));
    let value = fragments.find_map(|fragment| {
        let mut lines = fragment.lines().filter_map(|line| line.split('#').next());
        Some(
            lines
                .find_map(|line| line.split_once("CompilationDatabase:"))?
                .1,
        )
    })?;
    let value = value
        .split([',', '}'])
        .next()?
        .trim()
        .trim_matches(['"', '\'']);
    (!["Ancestors", "None"].contains(&value)).then(|| paths::resolve(&folder.join(value)))
}

fn parse(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
}

/// Its text, and its entries.
fn read_database(path: &Path) -> Result<(String, Vec<Value>)> {
    let text = match fs::read_to_string(path) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => String::new(),
        text => text.map_err(|cause| Error::io("read", path, cause))?,
    };
    match parse(&text) {
        Ok(Value::Array(entries)) => Ok((text, entries)),
        _ if text.trim().is_empty() => Ok((text, Vec::new())),
        other => {
            let why =
                other.map_or_else(|cause| cause.to_string(), |_| "it is not a list".to_owned());
            Err(
                Error::config(format!("cannot add to `{}`: {why}", path.display()))
                    .help("mend it, or delete it"),
            )
        }
    }
}

/// The real path of an entry's file.
fn path_of(entry: &Value) -> PathBuf {
    let [folder, name] = ["directory", "file"].map(|key| entry[key].as_str().unwrap_or_default());
    paths::resolve(&Path::new(folder).join(name))
}

/// Whether an entry is for the file of this real path.
fn names(entry: &Value, file: &Path) -> bool {
    Path::new(entry["file"].as_str().unwrap_or_default()).file_name() == file.file_name()
        && path_of(entry) == file
}
