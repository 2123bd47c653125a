//! What a program is compiled with, set for all programs or for one.

use crate::error::{Error, Result};
use crate::interface::{ABSENT, MacroValue, Parameter, RustValue, Version};
use crate::pack::wire::{wire_enum, wire_struct};
use crate::{front::Request, pack::define_line, sys::insert_sorted};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Define {
    /// It may have a parameter list.
    name: String,
    /// For a run-time define, only a sample.
    value: String,
    given: Given,
    /// The sample, unless it is text.
    rust: Option<RustValue>,
}

/// When and how a macro gets its value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Given {
    AtBuildTime,
    AtRunTime,
    /// At run time, or not at all.
    Optionally,
    /// At run time as 1, or not at all. The value is a `bool`.
    AsFlag,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Settings {
    pub(crate) include_dirs: Vec<PathBuf>,
    pub(crate) defines: Vec<Define>,
    pub(crate) language: Option<Version>,
    pub(crate) options: Vec<String>,
    /// Each place's name and sample.
    pub(crate) places: Vec<(String, String)>,
    pub(crate) opaque: Vec<String>,
    pub(crate) exposed: Vec<String>,
    pub(crate) address_bits: Option<u32>,
}

wire_struct!(Settings: include_dirs, defines, language, options, places, opaque, exposed, address_bits);
wire_struct!(Define: name, value, given, rust);
wire_enum!(Given: 0 AtBuildTime, 1 AtRunTime, 2 Optionally, 3 AsFlag);

impl Settings {
    pub(crate) fn define(&mut self, name: &str, value: impl MacroValue, given: Given) {
        self.defines.push(Define {
            name: name.to_owned(),
            rust: value.to_rust(),
            value: value.into_text(),
            given,
        });
    }

    pub(crate) fn optional_define<T: MacroValue>(&mut self, name: &str, sample: Option<T>) {
        let Some(sample) = sample else {
            let ty = std::any::type_name::<T>();
            let is_number = ty != "char" && ty.chars().all(char::is_alphanumeric);
            return self.defines.push(Define {
                name: name.to_owned(),
                value: ABSENT.to_owned(),
                given: Given::Optionally,
                rust: is_number.then(|| RustValue {
                    ty: ty.to_owned(),
                    expression: String::new(),
                }),
            });
        };
        self.define(name, sample, Given::Optionally);
    }

    /// Whether any is set, apart from the width of pointers, which artifacts have too.
    #[cfg(feature = "cli")]
    pub(super) fn changes_source(&self) -> bool {
        *self
            != Self {
                address_bits: self.address_bits,
                ..Self::default()
            }
    }

    /// Adds these settings to a request, where they win over those that it has.
    pub(super) fn apply(&self, request: &mut Request) -> Result<()> {
        request.include_dirs.splice(..0, self.include_dirs.clone());
        if let Some(language) = self.language {
            request.language = known_language(language)?;
            request.sets_language = true;
        }
        match self.address_bits {
            None => {}
            Some(bits @ (32 | 64)) => request.is_32_bit = bits == 32,
            Some(bits) => {
                return Err(Error::config(format!(
                    "`address_bits` is 32 or 64, not {bits}"
                )));
            }
        }
        for define in &self.defines {
            define.apply(request)?;
        }
        for (place, sample) in &self.places {
            let is_name = place.starts_with(|c: char| !c.is_ascii_digit())
                && place.chars().all(crate::sys::text::is_in_name);
            if !is_name {
                return Err(
                    Error::config(format!("{place:?} is not a name for a place"))
                        .help("use letters, digits and `_`"),
                );
            }
            request.places.retain(|(other, _)| other != place);
            request.places.push((place.clone(), sample.clone()));
        }
        request.opaque.extend_from_slice(&self.opaque);
        for name in &self.exposed {
            insert_sorted(&mut request.exposed, name);
        }
        for option in self.options.iter().flat_map(|text| text.split_whitespace()) {
            request.options.push(checked_option(option)?.to_owned());
        }
        Ok(())
    }
}

impl Define {
    fn apply(&self, request: &mut Request) -> Result<()> {
        define_line(&self.name, &self.value)?;
        let is_other = |other: &str| other.split('(').next() != self.name.split('(').next();
        request.defines.retain(|(other, _)| is_other(other));
        request
            .runtime_defines
            .retain(|other| is_other(&other.name));
        if self.given == Given::AtBuildTime {
            (request.defines).push((self.name.clone(), self.value.clone()));
        } else {
            request.runtime_defines.push(self.parameter());
        }
        Ok(())
    }

    fn parameter(&self) -> Parameter {
        let is_off = self.given == Given::AsFlag && self.value == "0";
        let sample = if is_off { ABSENT } else { &self.value };
        let mut field = self.rust.clone().unwrap_or_else(|| RustValue {
            ty: "String".to_owned(),
            expression: format!("{:?}.into()", self.value),
        });
        if self.given == Given::Optionally {
            field.ty = format!("Option<{}>", field.ty);
            field.expression = match sample {
                ABSENT => "None".to_owned(),
                _ => format!("Some({})", field.expression),
            };
        }
        Parameter {
            is_optional: self.given != Given::AtRunTime,
            field,
            ..Parameter::declared(&self.name, sample.to_owned())
        }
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
        ///
        /// ```no_run
        /// clforge::Build::new()
        ///     .dir("kernels")
        ///     .include("include")
        ///     .compile("kernels");
        /// ```
        pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
            self.$($settings).+.include_dirs.push(folder.as_ref().to_owned());
            self
        }

        /// Defines a macro. The name may have parameters, as in `SQUARE(x)`.
        ///
        /// ```no_run
        /// clforge::Build::new()
        ///     .dir("kernels")
        ///     .define("RADIUS", 3)
        ///     .define("REAL", "float")
        ///     .compile("kernels");
        /// ```
        pub fn define(&mut self, name: &str, value: impl MacroValue) -> &mut Self {
            self.$($settings).+.define(name, value, $crate::sources::Given::AtBuildTime);
            self
        }

        /// Declares a macro whose value is given when the program is loaded, such as a tile size.
        ///
        /// Bindings and offline artifacts are made with `sample`. A value that changes a
        /// signature or a shared struct is refused at load time. The name may have parameters, as
        /// in `MIX(a, b)`; a load then gives the body for `MIX`.
        ///
        /// ```no_run
        /// // The program is then loaded as in `kernels::gemm::load(&queue, 32)`.
        /// clforge::Build::new()
        ///     .dir("kernels")
        ///     .runtime_define("TILE", 16)
        ///     .compile("kernels");
        /// ```
        pub fn runtime_define(&mut self, name: &str, sample: impl MacroValue) -> &mut Self {
            self.$($settings).+.define(name, sample, $crate::sources::Given::AtRunTime);
            self
        }

        /// As [`runtime_define`](Self::runtime_define), for a macro that a load may leave undefined.
        ///
        /// The sample may be absent too, as in `None::<f32>`.
        ///
        /// ```no_run
        /// clforge::Build::new()
        ///     .dir("kernels")
        ///     .optional_define("BIAS", Some(0.5_f32))
        ///     .compile("kernels");
        /// ```
        pub fn optional_define(&mut self, name: &str, sample: Option<impl MacroValue>) -> &mut Self {
            self.$($settings).+.optional_define(name, sample);
            self
        }

        /// Declares a macro for `#ifdef`, which a load defines as 1 or leaves undefined.
        ///
        /// Offline artifacts are made with `sample`. Kernels that stand under it are optional.
        ///
        /// ```no_run
        /// clforge::Build::new()
        ///     .dir("kernels")
        ///     .runtime_flag("NEGATE", false)
        ///     .compile("kernels");
        /// ```
        pub fn runtime_flag(&mut self, name: &str, sample: bool) -> &mut Self {
            self.$($settings).+.define(name, sample, $crate::sources::Given::AsFlag);
            self
        }

        /// Declares a place that a load can fill with any code: each line that has only `place`,
        /// or that and a `;`, which stays.
        ///
        /// Bindings and offline artifacts are made with `sample`, which may `#include` a file.
        ///
        /// ```no_run
        /// clforge::Build::new()
        ///     .dir("kernels")
        ///     .splice("CURVE", "float curve(float x) { return x; }")
        ///     .compile("kernels");
        /// ```
        pub fn splice(&mut self, place: &str, sample: impl Into<String>) -> &mut Self {
            self.$($settings).+.places.push((place.to_owned(), sample.into()));
            self
        }

        /// Lets a type differ from load to load, where kernels take a pointer to it.
        ///
        /// `name` is the typedef, tag or macro that their parameters are written with. Those take
        /// memory of any type, and `local` memory in bytes.
        ///
        /// ```no_run
        /// clforge::Build::new()
        ///     .dir("kernels")
        ///     .runtime_define("VECTOR", "float")
        ///     .opaque("VECTOR")
        ///     .compile("kernels");
        /// ```
        pub fn opaque(&mut self, name: &str) -> &mut Self {
            let name = name.split_whitespace().last().unwrap_or(name);
            self.$($settings).+.opaque.push(name.to_owned());
            self
        }

        /// Lets tests call a function of the source that is no kernel.
        ///
        /// Under `cfg(test)`, the module of each program that defines `bin_of` then has `bin_of`, which
        /// runs it on a device, and `bin_of_each`, which does so for a slice of inputs.
        ///
        /// ```no_run
        /// clforge::Build::new()
        ///     .dir("kernels")
        ///     .expose("bin_of")
        ///     .compile("kernels");
        /// ```
        pub fn expose(&mut self, function: &str) -> &mut Self {
            self.$($settings).+.exposed.push(function.to_owned());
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

        /// Sets the width of pointers and `size_t` on the device: 64, the default, or 32.
        ///
        /// It matters only where a shared struct or constant depends on that. It is also the
        /// default of `Emit::address_bits`.
        pub fn address_bits(&mut self, bits: u32) -> &mut Self {
            self.$($settings).+.address_bits = Some(bits);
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
