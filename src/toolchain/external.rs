//! Offline compilers that the user describes.

use super::compiler::{Compilation, Match, OfflineCompiler};
use super::tools::Tool;
use super::{CompileContext, input};
use crate::drivers::Driver;
use crate::error::{Error, ErrorKind, Result};
use crate::interface::MacroValue;
use crate::pack::{Artifact, Digest, Entry, Fit, wire};
use crate::sys::paths::file_name;
use crate::sys::{Env, Scratch};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

const SOURCE: &str = "program.cl";

/// A command that turns OpenCL C into a device binary, for [`Emit::compiler`](crate::Emit::compiler).
///
/// It runs in an empty folder that holds the program as one file. In its arguments, `{source}` and
/// `{output}` stand for the names of that file and of the binary, and `{options}` for the build
/// options as one string. An argument that is exactly `{options...}` becomes one for each option.
///
/// ```no_run
/// use clforge::{Compiler, Emit};
///
/// let poclcc = Compiler::new("poclcc")
///     .args(["-o", "{output}", "-b", "{options}", "{source}"])
///     .platform("Portable Computing Language")
///     .device("cpu-haswell-*")
///     .driver("7.1");
/// clforge::Build::new().dir("kernels").emit(Emit::compiler(poclcc)).compile("kernels");
/// ```
///
/// A binary is offered to the devices that match all three patterns, which ignore case and take
/// `*` for any text. Drivers crash on foreign binaries, so make the patterns narrow.
#[derive(Clone, Debug)]
#[must_use]
pub struct Compiler {
    program: PathBuf,
    args: Vec<String>,
    output: String,
    defines: Vec<(String, String)>,
    platform: String,
    device: Option<String>,
    driver: String,
}

impl Compiler {
    /// A program by its path, or by a name to look for on `PATH`.
    pub fn new(program: impl AsRef<Path>) -> Self {
        Self {
            program: program.as_ref().to_owned(),
            args: Vec::new(),
            output: "program.bin".to_owned(),
            defines: Vec::new(),
            platform: "*".to_owned(),
            device: None,
            driver: "*".to_owned(),
        }
    }

    /// Adds arguments.
    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    /// Names the file that the compiler writes, for one that chooses the name itself.
    pub fn output(mut self, name: &str) -> Self {
        self.output = name.to_owned();
        self
    }

    /// Defines a macro for this compiler alone.
    pub fn define(mut self, name: &str, value: impl MacroValue) -> Self {
        self.defines.push((name.to_owned(), value.into_text()));
        self
    }

    /// Sets the pattern for `CL_PLATFORM_NAME`, which is `*` by default.
    pub fn platform(mut self, pattern: &str) -> Self {
        self.platform = pattern.to_owned();
        self
    }

    /// Sets the pattern for `CL_DEVICE_NAME`, which must be given.
    pub fn device(mut self, pattern: &str) -> Self {
        self.device = Some(pattern.to_owned());
        self
    }

    /// Sets the pattern for `CL_DRIVER_VERSION`, which is `*` by default.
    pub fn driver(mut self, pattern: &str) -> Self {
        self.driver = pattern.to_owned();
        self
    }

    fn name(&self) -> String {
        file_name(&self.program)
    }

    fn fit(&self) -> Fit {
        Fit::Rule {
            platform: self.platform.clone(),
            device: self.device.clone().unwrap_or_default(),
            driver: self.driver.clone(),
            device_ids: Vec::new(),
        }
    }

    /// The files that the command names by their paths, such as a script, as far as they are here.
    fn named_files(&self) -> Vec<PathBuf> {
        let has_folder = self.program.components().count() > 1;
        let mut files = Vec::from_iter(has_folder.then(|| self.program.clone()));
        for arg in &self.args {
            files.extend(paths_in(arg).iter().map(PathBuf::from));
        }
        files.retain(|path| path.is_file());
        files
    }

    /// What a binary depends on, in a form that is the same in every checkout: the command with
    /// its paths cut down to file names, and then each file.
    fn digests(&self) -> Vec<Digest> {
        let shorten = |arg: &String| {
            let paths = paths_in(arg).into_iter();
            paths.fold(arg.clone(), |arg, path| {
                arg.replace(path, &file_name(path.as_ref()))
            })
        };
        let program = file_name(&self.program.with_extension(""));
        let words = [program, self.output.clone()]
            .into_iter()
            .chain(self.args.iter().map(shorten));
        let command = wire::to_bytes(&(words.collect::<Vec<_>>(), self.defines.clone()));
        let files = self.named_files().into_iter();
        let files =
            files.filter_map(|path| Some(Digest::of(file_name(&path), &fs::read(&path).ok()?)));
        [Digest::of("", &command)]
            .into_iter()
            .chain(files)
            .collect()
    }

    fn compile(&self, tool: &Tool, context: &CompileContext, entry: &Entry) -> Result<Artifact> {
        let scratch = Scratch::new(&context.folder)?;
        let defines = self.defines.iter();
        let defines: Vec<_> = defines
            .map(|(name, value)| (&**name, Some(&**value)))
            .collect();
        scratch.write(SOURCE, input::text(entry, &defines)?.as_bytes())?;
        let options = entry.interface.compiler_options();
        let mut args = Vec::new();
        for arg in &self.args {
            if arg == "{options...}" {
                args.extend_from_slice(&options);
            } else {
                // Options go in last, so that braces in them stay as they are.
                let arg = arg
                    .replace("{source}", SOURCE)
                    .replace("{output}", &self.output);
                args.push(arg.replace("{options}", &options.join(" ")));
            }
        }
        tool.run_in(&scratch, &Vec::from_iter(args.iter().map(String::as_str)))?;
        let bytes = scratch.read(&self.output)?;
        let (program, fit) = (&entry.interface, self.fit());
        Ok(input::binary(program, fit, self.name(), bytes, &scratch))
    }
}

impl fmt::Display for Compiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a binary with `{}`", self.name())
    }
}

impl OfflineCompiler for Compiler {
    fn check(&self) -> Result<()> {
        if self.device.is_none() {
            let message = format!("nothing says which devices `{}` compiles for", self.name());
            return Err(Error::config(message)
                .help("set `device` to a pattern for the name of those devices"));
        }
        Ok(())
    }

    fn files(&self, env: &Env) -> Vec<PathBuf> {
        let tool = Tool::named(&self.program, env).ok().flatten();
        let mut files = self.named_files();
        files.extend(tool.map(|tool| tool.path));
        files
    }

    fn matcher(&self) -> Box<dyn Fn(&Artifact) -> Match + '_> {
        let command = self.digests();
        Box::new(move |artifact| {
            // A file that this machine lacks cannot be compared, and is not in `command`.
            let differs = |now: &Digest| {
                let recorded = &artifact.command;
                recorded.iter().any(|then| then.name == now.name) && !recorded.contains(now)
            };
            if artifact.fit() != Some(&self.fit()) {
                Match::No
            } else if artifact.command.is_empty() {
                // Format 1 did not record it.
                Match::Fallback
            } else if command.iter().any(differs) {
                Match::Stale
            } else {
                Match::Yes
            }
        })
    }

    fn prepare<'a>(&'a self, context: &'a CompileContext<'a>) -> Result<Compilation<'a>> {
        let tool = Tool::named(&self.program, context.env)?.ok_or_else(|| {
            let message = format!("`{}` was not found", self.program.display());
            Error::new(ErrorKind::Compile, message).help("install it, or give its path")
        })?;
        let (command, settings) = (self.digests(), Driver::UNKNOWN.settings(context.env));
        let digests = [command.clone(), settings.clone()].concat();
        let key = wire::hash(&((digests, self.fit()), (self.args.clone(), tool.identity)));
        Ok(Compilation {
            product: self.name(),
            key: key.to_string(),
            sees_spacing: !settings.is_empty()
                || !self.defines.is_empty()
                || self.args.iter().any(|arg| arg.contains("-D")),
            compile: Box::new(move |entry| {
                Ok(vec![Artifact {
                    command: command.clone(),
                    settings: settings.clone(),
                    ..self.compile(&tool, context, entry)?
                }])
            }),
        })
    }
}

/// The absolute paths in an argument, which may be a path, an option with one, or a shell command.
fn paths_in(arg: &str) -> Vec<&str> {
    let value = arg.split_once('=').map_or(arg, |(_, value)| value);
    let is_there = |text: &&str| Path::new(text).is_absolute() && Path::new(text).exists();
    if let Some(whole) = [arg, value].into_iter().find(is_there) {
        return vec![whole];
    }
    // A path with spaces, after any prefix, is known by its file being there.
    let tails = arg.char_indices().map(|(start, _)| &arg[start..]);
    let first_file = tails.filter(is_there).find(|it| Path::new(it).is_file());
    // Between quotes, a path may have spaces.
    let quoted = arg.split(['"', '\'']).skip(1).step_by(2);
    let words = arg.split(|c: char| c.is_whitespace() || "\"'=,;<>|&()@".contains(c));
    let after_flag = |word| match str::strip_prefix(word, '-') {
        Some(flag) => flag.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '-'),
        None => word,
    };
    let mut paths = Vec::from_iter(first_file);
    let others = quoted.chain(words.map(after_flag));
    paths.extend(others.filter(|it| Path::new(it).is_absolute() && Some(*it) != first_file));
    paths
}
