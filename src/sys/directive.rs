//! What a build script tells Cargo, as values.

use super::{Env, threads::locked};
use std::path::{Path, PathBuf};
use std::{fmt, sync::Mutex};

/// Whether this process has already linked a library with modifiers, which rustc takes only once.
fn is_repeat(library: &str) -> bool {
    static LINKED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut linked = locked(&LINKED);
    let is_repeat = library.contains(':') && linked.iter().any(|it| it == library);
    linked.push(library.to_owned());
    is_repeat
}

/// One instruction to Cargo. `Display` gives its line or lines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Directive {
    /// Rerun when this file, or anything under this folder, changes or appears.
    WatchPath(PathBuf),
    /// Rerun when this variable changes.
    WatchVariable(String),
    /// Show this text, which may have several lines.
    Warning(String),
    /// `cargo::KEY=VALUE`. The value must be one line.
    Setting(&'static str, String),
    /// A key and a value of one line, for the build scripts of dependent packages.
    Metadata(String, String),
}

impl Directive {
    /// The directives that make Cargo watch every variable that has been read from `env`.
    pub(crate) fn watch_variables(env: &Env) -> impl Iterator<Item = Self> {
        env.watched().into_iter().map(Self::WatchVariable)
    }
    /// Gives directives to Cargo, with each watch in a form that does not rerun the script on every
    /// build.
    pub(crate) fn print(directives: &[Self], out_dir: &Path, env: &Env) {
        let (mut wanted, mut others) = (Vec::new(), Vec::new());
        for directive in directives {
            match directive {
                Self::WatchPath(path) => wanted.push(path.as_path()),
                Self::Setting("rustc-link-lib", library) if is_repeat(library) => {}
                other => others.push(other.clone()),
            }
        }
        let watches = super::watch::watchable(&wanted, out_dir)
            .into_iter()
            .map(Self::WatchPath);
        let prefix = prefix(env);
        for directive in watches.chain(others) {
            for line in directive.to_string().lines() {
                // With one colon, any unknown key is metadata.
                let line = match line.strip_prefix("cargo::metadata=") {
                    Some(pair) if prefix == "cargo:" => &format!("cargo:{pair}"),
                    _ => line,
                };
                println!("{}", line.replacen("cargo::", prefix, 1));
            }
        }
    }
}

/// Cargo refuses two colons from a package whose `rust-version` is older than that syntax, as that
/// of a package with OpenCL behind a feature may be.
fn prefix(env: &Env) -> &'static str {
    let version = env.text("CARGO_PKG_RUST_VERSION").unwrap_or_default();
    match version.split('.').nth(1).map(str::parse) {
        Some(Ok(0..77_u32)) => "cargo:",
        _ => "cargo::",
    }
}

impl fmt::Display for Directive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WatchPath(path) => {
                // Cargo reads trimmed lines of UTF-8. A folder above a path that does not survive
                // that is watched with all that it holds.
                let mut names = path.ancestors().filter_map(|path| path.to_str());
                let name = names.find(|name| !name.contains(['\n', '\r']) && name.trim() == *name);
                let name = name.filter(|name| !name.is_empty()).unwrap_or(".");
                write!(f, "cargo::rerun-if-changed={name}")
            }
            Self::WatchVariable(name) => {
                write!(f, "cargo::rerun-if-env-changed={}", name.escape_debug())
            }
            Self::Setting(key, value) => write!(f, "cargo::{key}={value}"),
            Self::Metadata(key, value) => write!(f, "cargo::metadata={key}={value}"),
            Self::Warning(text) => {
                let lines = text.trim_end().split(['\n', '\r']);
                let lines: Vec<_> = lines.map(|line| format!("cargo::warning={line}")).collect();
                f.write_str(&lines.join("\n"))
            }
        }
    }
}
