//! The hook for offline compilers that clforge does not know.

use super::{Results, Scratch, Workshop, discretion, input, tools::Tool};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Entry, Fit};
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
    pub fn define(mut self, name: &str, value: &str) -> Self {
        self.defines.push((name.to_owned(), value.to_owned()));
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

    pub(super) fn make(&self, shop: &Workshop, entries: &[&Entry]) -> Result<Results> {
        let tool = Tool::named(&self.program, shop.env)?.ok_or_else(|| {
            let message = format!("`{}` was not found", self.program.display());
            Error::new(ErrorKind::Compile, message).help("install it, or give its path")
        })?;
        let portable = Self {
            program: PathBuf::new(),
            ..self.clone()
        };
        let settings = format!("{portable:?} {}", tool.identity);
        let make = |entry: &Entry| Ok(vec![self.compile(&tool, shop, entry)?]);
        Ok(shop.each(&self.name(), &settings, entries, &make))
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
