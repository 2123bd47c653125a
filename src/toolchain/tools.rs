//! Finding the external programs. Nothing is run to find one.

use super::BuildCache;
use crate::error::{Error, ErrorKind, Result};
use crate::interface::Version;
use crate::sys::child::{End, Ended, run};
use crate::sys::{Env, Hash, Scratch, paths, trust};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};
use std::{env, fs, process::Command};

/// How long one run of a compiler may take, unless `CLFORGE_TIMEOUT` says otherwise.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// How LLVM's tools go on after they have said why they crashed.
const CRASH_REPORT: &str = "PLEASE submit a bug report";

/// How the name of a program's file may end. Rust can start no other kinds on Windows.
const ENDINGS: &[&str] = if cfg!(windows) {
    &[".exe", ".cmd", ".bat"]
} else {
    &[""]
};

/// A program to look for.
pub(super) struct ToolSearch {
    pub(super) name: &'static str,
    /// Replaces the search: paths or names, separated as in `PATH`, or `none`.
    pub(super) variable: &'static str,
    /// Searched after `PATH`. Each is a pattern for [`paths::glob`].
    pub(super) folders: &'static [&'static str],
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
    "$ProgramFiles(x86)/Microsoft Visual Studio/*/*/VC/Tools/Llvm/x64/bin",
];

pub(super) const CLANG: ToolSearch = ToolSearch {
    name: "clang",
    variable: "CLFORGE_CLANG",
    folders: LLVM_FOLDERS,
};
pub(super) const TRANSLATOR: ToolSearch = ToolSearch {
    name: "llvm-spirv",
    variable: "CLFORGE_LLVM_SPIRV",
    folders: LLVM_FOLDERS,
};
pub(super) const VALIDATOR: ToolSearch = ToolSearch {
    name: "spirv-val",
    variable: "CLFORGE_SPIRV_VAL",
    folders: &["$VULKAN_SDK/bin", "/opt/homebrew/bin"],
};
pub(super) const LINKER: ToolSearch = ToolSearch {
    name: "ld.lld",
    variable: "CLFORGE_LLD",
    folders: LLVM_FOLDERS,
};

/// An installed program, or a library that one uses.
#[derive(Clone, Debug)]
pub(super) struct Tool {
    /// Absolute, but with its links kept: some programs act on the name that they are called by.
    pub(super) path: PathBuf,
    /// Changes when the program is replaced.
    pub(super) identity: Hash,
    pub(super) timeout: Duration,
}

impl ToolSearch {
    /// Every copy of the program, in the order of search. The folders of `beside` come first.
    pub(super) fn find(&self, env: &Env, beside: &[Tool]) -> Result<Vec<Tool>> {
        self.find_from(env, beside.iter().filter_map(Tool::home).collect())
    }

    /// As [`ToolSearch::find`], starting with these folders.
    pub(super) fn find_from(&self, env: &Env, first: Vec<PathBuf>) -> Result<Vec<Tool>> {
        let Some(setting) = env.get(self.variable) else {
            return self.search(env, first);
        };
        if setting == "none" {
            return Ok(Vec::new());
        }
        let named = env::split_paths(&setting).map(|path| {
            Tool::named(&path, env)?.ok_or_else(|| {
                let (variable, path) = (self.variable, path.display());
                let message = format!("`{variable}` names `{path}`, which is not a program");
                let help = format!("set it to the path of {}, or to `none`", self.name);
                Error::config(message).help(help)
            })
        });
        named.collect()
    }

    /// As [`ToolSearch::library`], but having none is an error.
    pub(super) fn required_library(&self, env: &Env) -> Result<Tool> {
        self.library(env)?.ok_or_else(|| {
            let (name, variable) = (self.name, self.variable);
            let message = format!("{name} is not in its usual folders, or in `{variable}`");
            Error::new(ErrorKind::Compile, message)
        })
    }

    /// For a search that is for a library: the first such file. The variable names it or its folder.
    pub(super) fn library(&self, env: &Env) -> Result<Option<Tool>> {
        let timeout = timeout(env)?;
        let within = |folder: &Path| Tool::at(&folder.join(self.name), timeout);
        let Some(setting) = env.get(self.variable) else {
            return Ok(self.usual_folders(env).iter().find_map(|it| within(it)));
        };
        let path = Path::new(&setting);
        let found = Tool::at(path, timeout).or_else(|| within(path));
        if found.is_none() && setting != "none" {
            let (variable, name, path) = (self.variable, self.name, path.display());
            let message = format!("`{variable}` names `{path}`, where there is no {name}");
            return Err(Error::config(message).help("set it to that file's folder, or to `none`"));
        }
        Ok(found)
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

    /// Those that a variable leads to, or that no other user could have made.
    fn usual_folders(&self, env: &Env) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for pattern in self.folders {
            let is_trusted = |it: &PathBuf| pattern.starts_with('$') || !trust::is_open(it);
            folders.extend(paths::glob(pattern, env).into_iter().filter(is_trusted));
        }
        folders
    }

    fn search(&self, env: &Env, mut folders: Vec<PathBuf>) -> Result<Vec<Tool>> {
        let timeout = timeout(env)?;
        folders.extend(search_path(env));
        folders.extend(self.usual_folders(env));
        let (mut tools, mut seen) = (Vec::<Tool>::new(), Vec::new());
        for folder in folders {
            // `/bin` is often a link to `/usr/bin`, the largest folder of all.
            let real = fs::canonicalize(&folder).unwrap_or_default();
            if seen.contains(&real) {
                continue;
            }
            seen.push(real);
            for path in paths::children(&folder, &|name| self.is_called(name)) {
                let is_new = |new: &Tool| tools.iter().all(|old| old.identity != new.identity);
                tools.extend(Tool::at(&path, timeout).filter(is_new));
            }
        }
        Ok(tools)
    }

    /// Whether a file name is the program's, plain or as in `clang-15`, `clang15` and `clang-6.0`.
    fn is_called(&self, file: &str) -> bool {
        let is_version = |c: char| c.is_ascii_digit() || c == '-' || c == '.';
        #[cfg(windows)]
        let file = file.to_ascii_lowercase();
        let rest = file.strip_prefix(self.name);
        let rest = rest.and_then(|rest| ENDINGS.iter().find_map(|end| rest.strip_suffix(end)));
        rest.is_some_and(|rest| rest.chars().all(is_version))
    }
}

impl Tool {
    /// The program at a path, or of a bare name on `PATH`.
    pub(super) fn named(name: &Path, env: &Env) -> Result<Option<Self>> {
        let timeout = timeout(env)?;
        let folders = env::join_paths(search_path(env)).ok();
        let found = which::which_in(name, folders, env::current_dir().unwrap_or_default());
        Ok(found.ok().and_then(|path| Self::at(&path, timeout)))
    }

    fn at(path: &Path, timeout: Duration) -> Option<Self> {
        let real = fs::canonicalize(path).ok()?;
        let file = fs::metadata(&real).ok().filter(fs::Metadata::is_file)?;
        let age = file.modified().ok()?.duration_since(UNIX_EPOCH);
        let age = age.unwrap_or_default();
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
        // A recipe often fails by a crash, and naming its stack's frames takes longer than compiling.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command
    }

    /// Runs a command that [`Tool::command`] began.
    pub(super) fn run(&self, command: &mut Command, input: &[u8]) -> Result<Ended> {
        run(command, input, self.timeout)
    }

    /// Runs the program in `scratch`. Anything except success is an error that has its output.
    pub(super) fn run_in(&self, scratch: &Scratch, args: &[&str]) -> Result<()> {
        let ended = self.run(self.command().args(args).current_dir(scratch.path()), b"")?;
        if !ended.succeeded() {
            return Err(self.failure(&ended));
        }
        Ok(())
    }

    pub(super) fn failure(&self, ended: &Ended) -> Error {
        /// A crash's stack trace follows its cause, and helps nobody.
        const LINES: usize = 30;
        let output = format!("{}{}", String::from_utf8_lossy(&ended.stdout), ended.stderr);
        let lines = output.lines().filter(|line| !line.trim().is_empty());
        let lines = lines.take_while(|line| !line.starts_with(CRASH_REPORT));
        let mut message = format!("`{}` {}", self.path.display(), ended.end);
        for line in lines.take(LINES) {
            message += &format!("\n{line}");
        }
        Error::new(ErrorKind::Compile, message)
    }

    /// What the program says for `--version`, unless it cannot be run.
    pub(super) fn version(&self, cache: &BuildCache) -> Option<Version> {
        Version::find(&self.answer(&["--version"], cache).ok()?)
    }

    /// What the program prints for some arguments, whatever its status. It is asked only once.
    pub(super) fn answer(&self, args: &[&str], cache: &BuildCache) -> Result<String> {
        let key = BuildCache::key(&[&["answer", &self.identity.to_string()], args].concat());
        if let Some(text) = cache.text(key) {
            return Ok(text);
        }
        let ended = self.run(self.command().args(args), b"")?;
        let text = String::from_utf8_lossy(&ended.stdout).into_owned();
        if text.is_empty() {
            return Err(self.failure(&ended));
        }
        cache.keep_text(key, &text);
        Ok(text)
    }

    /// Runs a compiler in `scratch`, and gives all that it printed. If it ends with an error status,
    /// that is the message of an error of the kind `Source`.
    pub(super) fn compile(&self, command: &mut Command, scratch: &Scratch) -> Result<String> {
        let ended = self.run(command.current_dir(scratch.path()), b"")?;
        let log = format!("{}{}", String::from_utf8_lossy(&ended.stdout), ended.stderr);
        match ended.end {
            End::Exited(0) => Ok(log),
            End::Exited(_) if !log.contains(CRASH_REPORT) => {
                Err(Error::new(ErrorKind::Source, log))
            }
            _ => Err(self.failure(&ended)),
        }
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
            Err(Error::config(message))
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
