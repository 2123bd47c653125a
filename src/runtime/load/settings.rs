//! One program, one device, and the defines and options that go with them.

use super::LoadOptions;
use crate::error::{Error, Result};
use crate::interface::{ABSENT, Version};
use crate::pack::{Entry, Kind, define_line};
use crate::{runtime::device::DeviceInfo, sys::Env};
use std::{cell::OnceCell, ffi::OsString};

/// Everything that decides what a build makes, apart from the artifact that it starts from.
pub(crate) struct BuildSettings<'a> {
    pub(super) env: &'a Env,
    pub(super) entry: &'a Entry,
    pub(super) info: &'a DeviceInfo,
    /// The values of the program's run-time defines, in their order.
    pub(crate) values: Vec<String>,
    /// The lines that define them.
    pub(super) defines: String,
    /// Whether the text was given at run time.
    pub(super) edited: bool,
    /// The options that were added at load time.
    pub(super) added: Vec<String>,
    /// The driver's variables that are set. Finding them takes a pass over the whole environment.
    variables: OnceCell<Vec<(String, OsString)>>,
}

impl<'a> BuildSettings<'a> {
    pub(crate) fn new(
        entry: &'a Entry,
        info: &'a DeviceInfo,
        options: &LoadOptions,
        env: &'a Env,
    ) -> Result<Self> {
        let program = &entry.interface;
        let (mut values, mut defines) = (Vec::new(), String::new());
        for parameter in &program.parameters {
            let (name, sample) = (&parameter.name, &parameter.sample);
            let given = options.defines.get(name).map(String::as_str);
            let given = given.filter(|it| *it != ABSENT);
            let value = given.or(parameter.is_optional.then_some(ABSENT)).ok_or_else(|| {
                let message = format!("program `{}` needs a value for `{name}`", program.name);
                Error::config(message).help(format!(
                    "load it with `LoadOptions::new().define({name:?}, {sample:?})`, or another value"
                ))
            })?;
            if let Some(text) = parameter.text(value) {
                defines += &define_line(&parameter.head(), text)?;
            }
            values.push(value.trim().to_owned());
        }
        let added = options.options_for(&info.device);
        let all = [&program.options[..], &added].concat().join(" ");
        super::option_text::check(&all, info.driver)?;
        Ok(Self {
            env,
            entry,
            info,
            values,
            defines,
            edited: options.text.is_some(),
            added,
            variables: OnceCell::new(),
        })
    }

    pub(super) fn variables(&self) -> &[(String, OsString)] {
        (self.variables).get_or_init(|| self.info.driver.variables(self.env))
    }

    /// The option string that the source is first built with.
    pub(super) fn options(&self) -> String {
        self.option_choices(self.info.driver.source_option)
            .swap_remove(0)
    }

    /// The option strings to try the source with, which differ in the language version.
    pub(super) fn option_choices(&self, drivers_option: Option<&str>) -> Vec<String> {
        let (program, listed) = (&self.entry.interface, &self.info.languages);
        let language = program.language;
        let (second, third) = (Version::new(2, 0), Version::new(3, 0));
        let versions = if self.added.iter().any(|it| it.contains("-cl-std=")) {
            vec![None]
        } else if language == second && !listed.contains(&second) && listed.contains(&third) {
            // Such a device has those parts of 2.0 that it lists as features.
            vec![Some(second), Some(third)]
        } else {
            self.entry.languages()
        };
        let with = |version: Option<Version>| {
            let language = version.map(Version::option);
            let all = language.iter().chain(&program.options).chain(&self.added);
            let mut words = Vec::from_iter(drivers_option);
            words.extend(all.map(String::as_str));
            words.join(" ")
        };
        versions.into_iter().map(with).collect()
    }

    /// Whether the last work-group of a launch may be smaller than the others.
    pub(super) fn allows_uneven_groups(&self) -> bool {
        let options = self.options();
        let words = || super::option_text::words(&options, false);
        let language = words().filter_map(|it| it.strip_prefix("-cl-std=")).last();
        self.info.has_uneven_groups
            && language.is_some_and(|name| {
                name.contains("++") || Version::find(name).is_some_and(|it| it.major >= 2)
            })
            && !words().any(|word| word == "-cl-uniform-work-group-size")
    }

    /// The options under which a module of `kind` is built.
    pub(super) fn options_for(&self, kind: Kind) -> String {
        let program = &self.entry.interface;
        let own = program.options.join(" ");
        match kind {
            // Intel's runtime picks its built-ins by this option, even for SPIR-V. PoCL needs
            // none, and refuses a version that it does not list.
            Kind::Spirv
                if self.info.languages.contains(&program.language)
                    && program.language.major > 1 =>
            {
                format!("{} {own}", program.language.option())
            }
            _ => own,
        }
    }
}
