//! Finding the external programs. Nothing is run to find one.

use super::{Cache, Ended, run};
use crate::error::{Error, ErrorKind, Result};
use crate::{host::Env, interface::Version, store::Hash};
use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};
use std::{fs, process::Command};

/// How long one run of a compiler may take, unless `CLFORGE_TIMEOUT` says otherwise.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// A program to look for.
pub(super) struct Wanted {
    pub(super) name: &'static str,
    /// Replaces the search: paths or names, separated as in `PATH`, or `none`.
    variable: &'static str,
    /// Searched after `PATH`. A leading `$NAME` is a variable, and a `*` ends a folder's name.
    folders: &'static [&'static str],
}

const LLVM_FOLDERS: &[&str] = &[
    "/usr/lib/llvm*/bin",
    "/usr/lib/llvm/*/bin",
    "/usr/lib64/llvm*/bin",
    "/usr/local/llvm*/bin",
    "/usr/local/opt/llvm*/bin",
    "/opt/homebrew/opt/llvm*/bin",
    "/opt/homebrew/bin",
    "/opt/local/libexec/llvm*/bin",
    "$ProgramFiles/LLVM/bin",
    "$ProgramFiles/Microsoft Visual Studio/*/*/VC/Tools/Llvm/x64/bin",
];

pub(super) const CLANG: Wanted = Wanted {
    name: "clang",
    variable: "CLFORGE_CLANG",
    folders: LLVM_FOLDERS,
};
pub(super) const TRANSLATOR: Wanted = Wanted {
    name: "llvm-spirv",
    variable: "CLFORGE_LLVM_SPIRV",
    folders: LLVM_FOLDERS,
};
pub(super) const VALIDATOR: Wanted = Wanted {
    name: "spirv-val",
    variable: "CLFORGE_SPIRV_VAL",
    folders: &["$VULKAN_SDK/bin", "/opt/homebrew/bin"],
};
pub(super) const OCLOC: Wanted = Wanted {
    name: "ocloc",
    variable: "CLFORGE_OCLOC",
    folders: &["$ONEAPI_ROOT/ocloc/*/bin"],
};
#[cfg(feature = "runtime")]
pub(super) const PTXAS: Wanted = Wanted {
    name: "ptxas",
    variable: "CLFORGE_PTXAS",
    folders: &[
        "$CUDA_PATH/bin",
        "$CUDA_HOME/bin",
        "/usr/local/cuda*/bin",
        "/opt/cuda/bin",
    ],
};

#[cfg(feature = "cli")]
pub(super) const ALL: [Wanted; 5] = [CLANG, TRANSLATOR, VALIDATOR, OCLOC, PTXAS];

/// An installed program.
#[derive(Clone, Debug)]
pub(super) struct Tool {
    /// Absolute, but with its links kept: some programs act on the name that they are called by.
    pub(super) path: PathBuf,
    /// Changes when the program is replaced.
    pub(super) identity: Hash,
    pub(super) timeout: Duration,
}

impl Wanted {
    /// Every copy of the program, in the order of search. `beside` are searched first.
    pub(super) fn find(&self, env: &Env, beside: &[Tool]) -> Result<Vec<Tool>> {
        let Some(setting) = env.get(self.variable) else {
            return self.search(env, beside);
        };
        if setting == "none" {
            return Ok(Vec::new());
        }
        let named = env::split_paths(&setting).map(|path| {
            Tool::named(&path, env)?.ok_or_else(|| {
                let (variable, path) = (self.variable, path.display());
                let message = format!("`{variable}` names `{path}`, which is not a program");
                let help = format!("set it to the path of {}, or to `none`", self.name);
                Error::new(ErrorKind::Config, message).help(help)
            })
        });
        named.collect()
    }

    pub(super) fn first(&self, env: &Env) -> Result<Option<Tool>> {
        Ok(self.find(env, &[])?.into_iter().next())
    }

    /// The error for having found none.
    pub(super) fn missing(&self, env: &Env) -> Error {
        let (name, variable) = (self.name, self.variable);
        let message = match env.get(variable) {
            Some(_) => format!("it needs {name}, and `{variable}` is `none`"),
            None => format!("{name} is not on `PATH`, in its usual folders, or in `{variable}`"),
        };
        Error::new(ErrorKind::Compile, message)
    }

    fn search(&self, env: &Env, beside: &[Tool]) -> Result<Vec<Tool>> {
        let timeout = timeout(env)?;
        let mut folders: Vec<_> = beside.iter().filter_map(Tool::home).collect();
        folders.extend(search_path(env));
        folders.extend(self.folders.iter().flat_map(|folder| expand(folder, env)));
        let (mut tools, mut seen) = (Vec::<Tool>::new(), Vec::new());
        for folder in folders {
            // `/bin` is often a link to `/usr/bin`, the largest folder of all.
            let real = fs::canonicalize(&folder).unwrap_or_default();
            if seen.contains(&real) {
                continue;
            }
            seen.push(real);
            for path in children(&folder, &|name| self.is_called(name)) {
                let is_new = |new: &Tool| tools.iter().all(|old| old.identity != new.identity);
                tools.extend(Tool::at(&path, timeout).filter(is_new));
            }
        }
        Ok(tools)
    }

    /// Whether a file name is the program's, plain or as in `clang-15`, `clang15` and `clang-6.0`.
    fn is_called(&self, file: &str) -> bool {
        let is_version = |c: char| c.is_ascii_digit() || c == '-' || c == '.';
        let rest = file.strip_prefix(self.name);
        let rest = rest.and_then(|rest| rest.strip_suffix(EXE_SUFFIX));
        rest.is_some_and(|rest| rest.chars().all(is_version))
    }
}

impl Tool {
    /// The program at a path, or of a bare name on `PATH`.
    pub(super) fn named(name: &Path, env: &Env) -> Result<Option<Self>> {
        let timeout = timeout(env)?;
        let folders = match name.components().count() {
            1 => search_path(env),
            _ => vec![PathBuf::new()],
        };
        Ok(folders.iter().find_map(|folder| {
            let mut path = folder.join(name).into_os_string();
            let plain = Self::at(path.as_ref(), timeout);
            path.push(EXE_SUFFIX);
            plain.or_else(|| Self::at(path.as_ref(), timeout))
        }))
    }

    fn at(path: &Path, timeout: Duration) -> Option<Self> {
        let real = fs::canonicalize(path).ok()?;
        let file = fs::metadata(&real).ok().filter(fs::Metadata::is_file)?;
        let age = file
            .modified()
            .ok()?
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let facts = format!("{} {} {}", real.display(), file.len(), age.as_nanos());
        Some(Self {
            path: std::path::absolute(path).ok()?,
            identity: Hash::of([facts]),
            timeout,
        })
    }

    fn home(&self) -> Option<PathBuf> {
        Some(fs::canonicalize(&self.path).ok()?.parent()?.to_owned())
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        // It would change what clang makes, unseen by any cache.
        command.env_remove("CCC_OVERRIDE_OPTIONS");
        command
    }

    /// Runs a command that [`Tool::command`] began.
    pub(super) fn run(&self, command: &mut Command, input: &[u8]) -> Result<Ended> {
        run(command, input, self.timeout)
    }

    /// As [`Tool::run`], but anything except success is an error that has the tool's output.
    pub(super) fn require(&self, command: &mut Command) -> Result<()> {
        let ended = self.run(command, b"")?;
        match ended.succeeded() {
            true => Ok(()),
            false => Err(self.failure(&ended)),
        }
    }

    pub(super) fn failure(&self, ended: &Ended) -> Error {
        /// A crash's stack trace follows its cause, and helps nobody.
        const LINES: usize = 30;
        let output = format!("{}{}", String::from_utf8_lossy(&ended.stdout), ended.stderr);
        let lines = output.lines().filter(|line| !line.trim().is_empty());
        let lines = lines.take_while(|line| !line.starts_with("PLEASE submit a bug report"));
        let mut message = format!("`{}` {}", self.path.display(), ended.end);
        message.extend(lines.take(LINES).flat_map(|line| ["\n", line]));
        Error::new(ErrorKind::Compile, message)
    }

    /// What the program says for `--version`, unless it cannot be run.
    pub(super) fn version(&self, cache: &Cache) -> Option<Version> {
        let key = Cache::key(&["version", &self.identity.to_string()]);
        let text = cache.text(key).or_else(|| {
            let ended = self.run(self.command().arg("--version"), b"").ok()?;
            let version = Version::find(&String::from_utf8_lossy(&ended.stdout))?.to_string();
            cache.keep_text(key, &version);
            Some(version)
        });
        Version::find(&text?)
    }
}

/// How long a compiler or a driver may work on one program.
pub(crate) fn timeout(env: &Env) -> Result<Duration> {
    let Some(text) = env.text("CLFORGE_TIMEOUT") else {
        return Ok(DEFAULT_TIMEOUT);
    };
    match text.parse::<u32>() {
        Ok(seconds @ 1..) => Ok(Duration::from_secs(seconds.into())),
        _ => {
            let message = format!("`CLFORGE_TIMEOUT` is `{text}`, not a number of seconds");
            Err(Error::new(ErrorKind::Config, message))
        }
    }
}

/// Editors and terminals differ in `PATH`, so watching it would have them rebuild in turn.
fn search_path(env: &Env) -> Vec<PathBuf> {
    let path = env.peek("PATH").unwrap_or_default();
    env::split_paths(&path)
        .filter(|folder| folder.is_absolute())
        .collect()
}

/// The folders that a pattern of [`Wanted::folders`] stands for.
fn expand(pattern: &str, env: &Env) -> Vec<PathBuf> {
    let mut found = vec![PathBuf::new()];
    for part in Path::new(pattern).components() {
        let name = Component::as_os_str(part).to_string_lossy();
        let step = |folder: &PathBuf| match (name.strip_prefix('$'), name.strip_suffix('*')) {
            (Some(variable), _) => Vec::from_iter(env.get(variable).map(PathBuf::from)),
            (_, Some(start)) => children(folder, &|name| name.starts_with(start)),
            _ => vec![folder.join(part)],
        };
        found = found.iter().flat_map(step).collect();
    }
    found
}

/// The entries of a folder that have a wanted name, sorted.
fn children(folder: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.file_name());
    let names = names.filter(|name| name.to_str().is_some_and(is_wanted));
    let mut paths: Vec<_> = names.map(|name| folder.join(name)).collect();
    paths.sort();
    paths
}
