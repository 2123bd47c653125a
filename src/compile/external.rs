//! The hook for offline compilers that clforge does not know.

use super::{Results, Scratch, Workshop, discretion, input, tools::Tool};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Digest, Entry, Fit, wire};
use crate::{drivers::Driver, host::Env, interface::MacroValue};
use std::fs;
use std::path::{Path, PathBuf};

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

    pub(super) fn name(&self) -> String {
        let name = self.program.file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    pub(super) fn fit(&self) -> Fit {
        Fit::Rule {
            platform: self.platform.clone(),
            device: self.device.clone().unwrap_or_default(),
            driver: self.driver.clone(),
            device_ids: Vec::new(),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.device.is_none() {
            let message = format!("nothing says which devices `{}` compiles for", self.name());
            return Err(Error::new(ErrorKind::Config, message)
                .help("set `device` to a pattern for the name of those devices"));
        }
        Ok(())
    }

    /// The program, and the files that its arguments name.
    pub(super) fn files(&self, env: &Env) -> Vec<PathBuf> {
        let tool = Tool::named(&self.program, env).ok().flatten();
        let mut files = self.named_files();
        files.extend(tool.map(|tool| tool.path));
        files
    }

    /// The files that the command names by their paths, such as a script, as far as they are here.
    fn named_files(&self) -> Vec<PathBuf> {
        let paths = self
            .args
            .iter()
            .flat_map(|arg| paths_in(arg))
            .map(PathBuf::from);
        let program = (self.program.components().count() > 1).then(|| self.program.clone());
        program
            .into_iter()
            .chain(paths)
            .filter(|path| path.is_file())
            .collect()
    }

    /// What a binary depends on, in a form that is the same in every checkout: the command with
    /// its paths cut down to file names, and then each file.
    pub(super) fn digests(&self) -> Vec<Digest> {
        let file_name = |path: &Path| {
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let shorten = |arg: &String| {
            let paths = paths_in(arg).into_iter();
            paths.fold(arg.clone(), |arg, path| {
                arg.replace(path, &file_name(path.as_ref()))
            })
        };
        let program = self
            .program
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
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

    pub(super) fn make(&self, shop: &Workshop, entries: &[&Entry]) -> Result<Results> {
        let tool = Tool::named(&self.program, shop.env)?.ok_or_else(|| {
            let message = format!("`{}` was not found", self.program.display());
            Error::new(ErrorKind::Compile, message).help("install it, or give its path")
        })?;
        let (command, settings) = (self.digests(), Driver::UNKNOWN.settings(shop.env));
        let digests = [command.clone(), settings.clone()].concat();
        let key = wire::hash(&((digests, self.fit()), (self.args.clone(), tool.identity)));
        let make = |entry: &Entry| {
            Ok(vec![Artifact {
                command: command.clone(),
                settings: settings.clone(),
                ..self.compile(&tool, shop, entry)?
            }])
        };
        Ok(shop.each(&self.name(), &key.to_string(), entries, &make))
    }

    fn compile(&self, tool: &Tool, shop: &Workshop, entry: &Entry) -> Result<Artifact> {
        let scratch = Scratch::new(&shop.folder)?;
        let defines = self.defines.iter();
        let defines: Vec<_> = defines
            .map(|(name, value)| (&**name, Some(&**value)))
            .collect();
        scratch.write(SOURCE, input::text(entry, &defines)?.as_bytes())?;
        let options = input::options(&entry.interface);
        let mut command = tool.command();
        for arg in &self.args {
            if arg == "{options...}" {
                command.args(&options);
            } else {
                // Options go in last, so that braces in them stay as they are.
                let arg = arg
                    .replace("{source}", SOURCE)
                    .replace("{output}", &self.output);
                command.arg(arg.replace("{options}", &options.join(" ")));
            }
        }
        tool.require(command.current_dir(scratch.path()))?;
        let bytes = scratch.read(&self.output)?;
        Ok(Artifact {
            discreet: discretion::reveals_nothing(&bytes, Some(scratch.path())),
            ..input::binary(&entry.interface, self.fit(), self.name(), bytes)
        })
    }
}

/// The absolute paths in an argument, which may be a path, an option with one, or a shell command.
fn paths_in(arg: &str) -> Vec<&str> {
    let value = arg.split_once('=').map_or(arg, |(_, value)| value);
    let whole = [arg, value]
        .into_iter()
        .find(|it| Path::new(it).is_absolute() && Path::new(it).exists());
    if let Some(path) = whole {
        return vec![path];
    }
    // Between quotes, a path may have spaces.
    let quoted = arg.split(['"', '\'']).skip(1).step_by(2);
    let words = arg.split(|c: char| c.is_whitespace() || "\"'=,;<>|&()@".contains(c));
    let after_flag = |word| match str::strip_prefix(word, '-') {
        Some(flag) => flag.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '-'),
        None => word,
    };
    let paths = quoted.chain(words.map(after_flag));
    paths.filter(|path| Path::new(path).is_absolute()).collect()
}
