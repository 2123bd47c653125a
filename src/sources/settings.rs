//! What a program is compiled with, set for all programs or for one.

use crate::error::{Error, Result};
use crate::interface::{Parameter, Version};
use crate::{front::Request, pack::define_line};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Define {
    pub(crate) name: String,
    pub(crate) value: String,
    /// Whether `value` is only a sample, and the real one is given when the program is loaded.
    pub(crate) at_run_time: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub(crate) include_dirs: Vec<PathBuf>,
    pub(crate) defines: Vec<Define>,
    pub(crate) language: Option<Version>,
    pub(crate) options: Vec<String>,
}

impl Settings {
    pub(crate) fn define(&mut self, name: &str, value: String, at_run_time: bool) {
        let name = name.to_owned();
        self.defines.push(Define {
            name,
            value,
            at_run_time,
        });
    }

    /// Adds these settings to a request, where they win over those that it has.
    pub(super) fn apply(&self, request: &mut Request) -> Result<()> {
        request.include_dirs.splice(..0, self.include_dirs.clone());
        if let Some(language) = self.language {
            request.language = known_language(language)?;
            request.sets_language = true;
        }
        for define in &self.defines {
            define.apply(request)?;
        }
        for option in self.options.iter().flat_map(|text| text.split_whitespace()) {
            request.options.push(checked_option(option)?.to_owned());
        }
        Ok(())
    }
}

impl Define {
    fn apply(&self, request: &mut Request) -> Result<()> {
        let (name, value) = (self.name.clone(), self.value.clone());
        let (ident, parameters) = match name.split_once('(') {
            Some((ident, rest)) if !self.at_run_time => (ident, rest.strip_suffix(')')),
            _ => (&*name, Some("")),
        };
        let in_list = |c: char| c.is_alphanumeric() || "_, .".contains(c);
        // A wrong parameter list stays in the name, where it is refused.
        let is_list = parameters.is_some_and(|list| list.chars().all(in_list));
        define_line(if is_list { ident } else { &name }, &value)?;
        let is_other = |other: &str| other.split('(').next() != Some(ident);
        request.defines.retain(|(other, _)| is_other(other));
        request
            .runtime_defines
            .retain(|other| is_other(&other.name));
        if self.at_run_time {
            let sample = value;
            request.runtime_defines.push(Parameter { name, sample });
        } else {
            request.defines.push((name, value));
        }
        Ok(())
    }
}

fn known_language(language: Version) -> Result<Version> {
    match (language.major, language.minor) {
        (1, 0..=2) | (2, 0) | (3, 0..=1) => Ok(language),
        _ => Err(Error::config(format!("there is no OpenCL C {language}"))
            .help("the usual versions are 1.2, 2.0 and 3.0")),
    }
}

/// Options go to every compiler and driver, so only OpenCL's own are taken.
fn checked_option(option: &str) -> Result<&str> {
    let is_plain = option
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_=.".contains(c));
    let remedy = match option {
        _ if option.starts_with("-D") => "use `define`, or `-D` on the command line",
        _ if option.starts_with("-I") => "use `include`, or `-I` on the command line",
        _ if option.starts_with("-cl-std") => "use `language`, or `--std` on the command line",
        "-w" | "-Werror" | "-g" => return Ok(option),
        _ if option.starts_with("-cl-") && is_plain => return Ok(option),
        _ => "the options are `-cl-…`, `-w`, `-Werror` and `-g`; give a driver's own at load time",
    };
    Err(Error::config(format!("{option:?} cannot be a build option")).help(remedy))
}

/// The methods that `Build` has for all programs, and `Source` for one.
macro_rules! settings_methods {
    ($($settings:ident).+) => {
        /// Adds a folder in which `#include` looks, after the including file's own.
        pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
            self.$($settings).+.include_dirs.push(folder.as_ref().to_owned());
            self
        }

        /// Defines a macro. The name may have parameters, as in `SQUARE(x)`.
        pub fn define(&mut self, name: &str, value: impl MacroValue) -> &mut Self {
            self.$($settings).+.define(name, value.into_text(), false);
            self
        }

        /// Declares a macro whose value is given when the program is loaded, such as a tile size.
        ///
        /// Bindings and offline artifacts are made with `sample`. A value that changes a
        /// signature or a shared struct is refused at load time.
        pub fn runtime_define(&mut self, name: &str, sample: impl MacroValue) -> &mut Self {
            self.$($settings).+.define(name, sample.into_text(), true);
            self
        }

        /// Sets the version of OpenCL C, which every driver is then told.
        ///
        /// Unless it is set, the code is read as 1.2, and a driver may build it as that or as its
        /// own default.
        pub fn language(&mut self, major: u32, minor: u32) -> &mut Self {
            self.$($settings).+.language = Some($crate::interface::Version::new(major, minor));
            self
        }

        /// Adds an OpenCL build option, such as `-cl-fast-relaxed-math`.
        pub fn option(&mut self, option: &str) -> &mut Self {
            self.$($settings).+.options.push(option.to_owned());
            self
        }
    };
}
pub(crate) use settings_methods;
