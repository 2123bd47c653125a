//! One program with settings of its own.

use super::settings::{Given, Settings, settings_methods};
use crate::pack::wire::{wire_enum, wire_struct};
use crate::{front::Input, interface::MacroValue};
use std::path::Path;

/// The source of one program, for [`Build::program`](crate::Build::program).
///
/// Its settings add to those of the `Build`, and win where both set the same thing.
///
/// ```no_run
/// use clforge::{Build, Source};
///
/// Build::new()
///     .dir("kernels")
///     .program(Source::file("kernels/gemm.cl").runtime_define("TILE", 16))
///     .program(
///         Source::file("kernels/sum.cl")
///             .variant("f32", [("REAL", "float")])
///             .variant("f64", [("REAL", "double")]),
///     )
///     .compile("kernels");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub(super) name: Option<String>,
    pub(super) inputs: Vec<Input>,
    pub(super) settings: Settings,
    pub(super) variants: Vec<(String, Settings)>,
}

wire_struct!(Source: name, inputs, settings, variants);
wire_enum!(Input: 0 File(path), 1 Text { name, text });

impl Source {
    /// The program in a file, named after it.
    pub fn file(path: impl AsRef<Path>) -> Self {
        let inputs = vec![Input::File(path.as_ref().to_owned())];
        Self {
            inputs,
            ..Self::default()
        }
    }

    /// The program in a text, such as one that the build script generates.
    pub fn text(name: &str, text: impl Into<String>) -> Self {
        let mut source = Self::default();
        source.name(name).join_text(name, text);
        source
    }

    /// Sets the name of the program and of its module.
    pub fn name(&mut self, name: &str) -> &mut Self {
        self.name = Some(name.to_owned());
        self
    }

    /// Appends a file to the program.
    pub fn join(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.inputs.push(Input::File(path.as_ref().to_owned()));
        self
    }

    /// Appends a text to the program. Messages call it `NAME.cl`.
    pub fn join_text(&mut self, name: &str, text: impl Into<String>) -> &mut Self {
        let (name, text) = (format!("{name}.cl"), text.into());
        self.inputs.push(Input::Text { name, text });
        self
    }

    /// Builds the source under a set of defines, as the program `PROGRAM_NAME`.
    ///
    /// A source that has variants is built only as those. They implement the trait
    /// `PROGRAM::Variant`, for generic code.
    ///
    /// ```
    /// clforge::Source::file("kernels/sum.cl")
    ///     .variant("f32", [("REAL", "float")])
    ///     .variant("f64", [("REAL", "double")]);
    /// ```
    pub fn variant<'a>(
        &mut self,
        name: &str,
        defines: impl IntoIterator<Item = (&'a str, impl MacroValue)>,
    ) -> &mut Self {
        let mut settings = Settings::default();
        for (name, value) in defines {
            settings.define(name, value, Given::AtBuildTime);
        }
        self.variants.push((name.to_owned(), settings));
        self
    }

    settings_methods!(settings);

    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().filter_map(|input| match input {
            Input::File(path) => Some(path.as_path()),
            Input::Text { .. } => None,
        })
    }
}
