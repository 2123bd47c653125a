//! The builder that a build script fills in.

use crate::sources::{Source, Sources, settings_methods};
use crate::toolchain::GPU_COMPILERS;
use crate::{artifacts::Emit, codegen::TypeOptions, interface::MacroValue};
use std::borrow::Borrow;
use std::path::{Path, PathBuf};

/// Turns OpenCL C into typed bindings and an embedded pack, from a build script.
///
/// ```no_run
/// clforge::Build::new().dir("kernels").compile("kernels");
/// ```
///
/// The program then has `mod kernels { clforge::include_kernels!("kernels"); }`. Relative paths
/// start at the crate's folder. Nothing needs to be installed, unless other artifacts than source
/// are asked for.
#[derive(Clone, Debug)]
pub struct Build {
    pub(super) sources: Sources,
    pub(super) types: TypeOptions,
    pub(super) emits: Vec<Emit>,
    pub(super) prebuilt: Vec<PathBuf>,
    pub(super) without_source: bool,
    pub(super) strict: bool,
    /// The GPUs that every program must build for.
    pub(super) checked_gpus: Vec<Emit>,
    pub(super) warnings: Option<bool>,
    pub(super) c_header: bool,
    pub(super) imports: Vec<Import>,
}

/// A library that a build takes from.
#[derive(Clone, Debug)]
pub(super) struct Import {
    pub(super) links: String,
    /// The Rust path of its bindings, if their types are to be used.
    pub(super) bindings: Option<String>,
}

/// What [`Build::strict`] takes: a `bool` for clang, or an [`Emit`] that names GPUs.
#[derive(Clone, Debug)]
pub struct Strict(Checker);

#[derive(Clone, Debug)]
enum Checker {
    Clang(bool),
    Gpus(Emit),
}

impl From<bool> for Strict {
    fn from(strict: bool) -> Self {
        Self(Checker::Clang(strict))
    }
}

impl From<Emit> for Strict {
    fn from(gpus: Emit) -> Self {
        Self(Checker::Gpus(gpus))
    }
}

impl Default for Build {
    fn default() -> Self {
        Self::new()
    }
}

impl Build {
    /// A build with no programs yet.
    pub fn new() -> Self {
        Self {
            sources: Sources {
                in_crate: true,
                ..Sources::default()
            },
            types: TypeOptions::default(),
            emits: Vec::new(),
            prebuilt: Vec::new(),
            without_source: false,
            strict: false,
            checked_gpus: Vec::new(),
            warnings: None,
            c_header: false,
            imports: Vec::new(),
        }
    }

    /// Adds a file as a program, named after the file.
    ///
    /// One with no kernel is a module of types and constants, if it has a type that is
    /// [bound](Build::bind_type) or a function that is [exposed](Build::expose).
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .file("src/blur.cl")
    ///     .compile("kernels");
    /// ```
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.program(Source::file(path))
    }

    /// Adds every `.cl` file under a folder that defines a kernel.
    ///
    /// Hidden files are left out, and so are those given to [`Build::program`].
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .exclude("kernels/drafts")
    ///     .compile("kernels");
    /// ```
    pub fn dir(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.sources.folders.push(folder.as_ref().to_owned());
        self
    }

    /// Leaves a file or folder out of what [`Build::dir`] finds.
    pub fn exclude(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.sources.excluded.push(path.as_ref().to_owned());
        self
    }

    /// Adds a text as a program.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .source("ramp", "kernel void ramp(global int *p) { p[get_global_id(0)] = 1; }")
    ///     .compile("kernels");
    /// ```
    pub fn source(&mut self, name: &str, text: impl Into<String>) -> &mut Self {
        self.program(Source::text(name, text))
    }

    /// Adds a program that has several files, variants, or settings of its own.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .program(clforge::Source::file("sha256.cl").join("search.cl").name("search"))
    ///     .compile("kernels");
    /// ```
    pub fn program(&mut self, source: impl Borrow<Source>) -> &mut Self {
        self.sources.programs.push(source.borrow().clone());
        self
    }

    settings_methods!(sources.settings);

    /// Lets dependent crates include the headers and kernels in a folder, as this build can.
    ///
    /// The package needs a `links` name in its manifest, which they give to [`Build::import`].
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .publish("include")
    ///     .compile("kernels");
    /// ```
    pub fn publish(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.sources.published.push(folder.as_ref().to_owned());
        self.include(folder)
    }

    /// Adds the include folders that a dependency [publishes](Build::publish) under its `links` name.
    pub fn import(&mut self, links: &str) -> &mut Self {
        self.imports.push(Import {
            links: links.to_owned(),
            bindings: None,
        });
        self
    }

    /// As [`Build::import`], and takes the dependency's structs, unions and enums for those that
    /// are the same here, so that values and buffers pass between the crates.
    ///
    /// `bindings` is its public module with `include_kernels!`.
    ///
    /// ```no_run
    /// clforge::Build::new().dir("kernels").import_types("colour", "colour::kernels").compile("kernels");
    /// ```
    pub fn import_types(&mut self, links: &str, bindings: &str) -> &mut Self {
        self.imports.push(Import {
            links: links.to_owned(),
            bindings: Some(bindings.to_owned()),
        });
        self
    }

    /// Generates a struct, union or enum that no kernel's signature names.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .bind_type("Params")
    ///     .compile("kernels");
    /// ```
    pub fn bind_type(&mut self, name: &str) -> &mut Self {
        self.sources.types.push(name.to_owned());
        self
    }

    /// Adds a derive macro, such as `Hash`, to every generated struct and union.
    ///
    /// They already have `Clone`, `Copy`, `Debug`, `Default` and `PartialEq`.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .derive("Hash")
    ///     .compile("kernels");
    /// ```
    pub fn derive(&mut self, path: &str) -> &mut Self {
        self.types.derives.push((None, path.to_owned()));
        self
    }

    /// Adds a derive macro to one generated type.
    pub fn derive_for(&mut self, name: &str, path: &str) -> &mut Self {
        let derive = (Some(type_name(name).to_owned()), path.to_owned());
        self.types.derives.push(derive);
        self
    }

    /// Uses a Rust type of your own, such as `crate::Params`, for a struct or union.
    ///
    /// The type must implement `clforge::types::Plain`, and have fields of the same names. The
    /// bindings assert its size, each field's offset and size, and the type of each number.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .map_type("Params", "crate::Params")
    ///     .compile("kernels");
    /// ```
    pub fn map_type(&mut self, name: &str, path: &str) -> &mut Self {
        let mapping = (type_name(name).to_owned(), path.to_owned());
        self.types.mapped.push(mapping);
        self.bind_type(name)
    }

    /// Asks for an artifact for every program, beside its source.
    ///
    /// It is taken from a [prebuilt](Build::prebuilt) pack, or else made. If neither can be done
    /// the build fails, unless the artifact is [optional](Emit::optional).
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .emit(clforge::Emit::nvidia_gpu("sm_86"))
    ///     .compile("kernels");
    /// ```
    pub fn emit(&mut self, artifact: Emit) -> &mut Self {
        self.emits.push(artifact);
        self
    }

    /// Asks for machine code for `all` the GPUs of NVIDIA, AMD and Intel.
    ///
    /// It is short for [`Build::emit`] with each of [`Emit::nvidia_gpu`], [`Emit::amd_gpu`] and
    /// [`Emit::intel_gpu`].
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .all_gpus()
    ///     .compile("kernels");
    /// ```
    pub fn all_gpus(&mut self) -> &mut Self {
        let all = GPU_COMPILERS.iter().map(|it| Emit::gpu(it.option, "all"));
        self.emits.extend(all);
        self
    }

    /// Embeds the artifacts of a committed pack, or of every `.clpack` file in a folder.
    ///
    /// Those of a program whose code has changed since are left out, with a warning.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .prebuilt("prebuilt")
    ///     .compile("kernels");
    /// ```
    pub fn prebuilt(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.prebuilt.push(path.as_ref().to_owned());
        self
    }

    /// Embeds no source, and no artifact that holds source text, local names or your paths.
    ///
    /// Every program then needs some other artifact.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .emit(clforge::Emit::spirv())
    ///     .without_source()
    ///     .compile("kernels");
    /// ```
    pub fn without_source(&mut self) -> &mut Self {
        self.without_source = true;
        self
    }

    /// With `true`, requires clang, and fails on the errors that it finds in function bodies.
    ///
    /// Without this they are warnings, so that a build never passes for one teammate and fails for
    /// another. `CLFORGE_STRICT=1` turns it on too, for CI.
    ///
    /// With GPUs, requires their vendor's tools, and fails if a program does not build for one of
    /// them. Their code is not embedded. Call it once for each.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .strict(clforge::Emit::nvidia_gpu("sm_86"))
    ///     .strict(clforge::Emit::amd_gpu("all"))
    ///     .compile("kernels");
    /// ```
    pub fn strict(&mut self, strict: impl Into<Strict>) -> &mut Self {
        match strict.into().0 {
            Checker::Clang(strict) => self.strict = strict,
            Checker::Gpus(gpus) => self.checked_gpus.push(gpus),
        }
        self
    }

    /// Shows all of clang's warnings about function bodies, or none. By default a few are shown.
    ///
    /// Its errors are shown either way. `CLFORGE_WARNINGS=1` or `0` overrules this.
    pub fn warnings(&mut self, all: bool) -> &mut Self {
        self.warnings = Some(all);
        self
    }

    /// Also writes `NAME.h`, with each artifact as a C array, in the folder that
    /// [`Build::compile`] returns.
    pub fn c_header(&mut self, wanted: bool) -> &mut Self {
        self.c_header = wanted;
        self
    }
}

/// The name of a type that may be written as `struct light`.
pub(super) fn type_name(written: &str) -> &str {
    written.split_whitespace().last().unwrap_or(written)
}
