//! Runs a [`Build`] and tells Cargo about it.
//!
//! ```text
//! OUT_DIR/clforge-NAME/
//!     bindings.rs        what `include_kernels!` includes
//!     programs.clpack    what the bindings embed
//!     constants.rs       the artifacts as constants, from the files in plain/
//!     NAME.h             the same for C, on request
//! OUT_DIR/clforge.cache/ compilers' results, by content
//! ```

use super::{Build, Context, builder::type_name};
use crate::error::{Error, Result};
use crate::sys::{self, Directive, Env};
use crate::{artifacts::constants, codegen, pack::Pack, toolchain::BodyCheck};
use std::path::PathBuf;

impl Build {
    /// As [`Build::try_compile`], but an error is printed and ends the build script.
    pub fn compile(&self, name: &str) -> PathBuf {
        self.try_compile(name)
            .unwrap_or_else(|error| error.end_build_script())
    }

    /// Builds the programs, for `include_kernels!(name)`, and returns the folder of the output.
    ///
    /// # Errors
    /// If a setting or a kernel is wrong, or a requested artifact can be neither made nor found.
    /// The error lists every mistake in the kernels.
    pub fn try_compile(&self, name: &str) -> Result<PathBuf> {
        self.check_settings(name)?;
        let env = Env::current();
        let out_dir = PathBuf::from(env.given_by_cargo("OUT_DIR")?);
        let folder = out_dir.join(format!("clforge-{name}"));
        let context = Context {
            env: &env,
            name,
            root: &PathBuf::from(env.given_by_cargo("CARGO_MANIFEST_DIR")?),
            out_dir: &folder,
            cache_dir: &out_dir.join("clforge.cache"),
        };
        let mut directives = Vec::new();
        let result = self.run(&context, &mut directives);
        directives.extend(Directive::watch_variables(&env));
        Directive::print(&directives, &out_dir, &env);
        result.map(|()| folder)
    }

    fn run(&self, context: &Context<'_>, directives: &mut Vec<Directive>) -> Result<()> {
        // A script may carry on after an error, and must rerun once the kernel is mended.
        let mut watched = Vec::new();
        let translated = self.sources.translate(true, &mut watched);
        directives.extend(watched.into_iter().map(Directive::WatchPath));
        let translated = translated?;
        directives.extend(translated.warnings.iter().map(warning));
        let sources = translated.pack;
        self.check_type_names(&sources)?;

        let pack = self.embedded_pack(sources.clone(), context, directives)?;
        // This comes second, since a program that has just been compiled needs no check.
        let findings = self.check_bodies(&sources, context)?;
        directives.extend(findings.iter().map(warning));

        let interfaces: Vec<_> = sources.interfaces().collect();
        let bindings = codegen::bindings(&interfaces, &self.types);

        let write =
            |name: &str, bytes: &[u8]| sys::write_if_changed(&context.out_dir.join(name), bytes);
        write("programs.clpack", &pack.to_bytes())?;
        write("bindings.rs", bindings.as_bytes())?;
        if self.c_header {
            let header = constants::c_header(context.name, &pack)?;
            write(&format!("{}.h", context.name), header.as_bytes())?;
        }
        constants::write(&pack, context.out_dir)
    }

    /// What clang finds in function bodies, if it is installed.
    fn check_bodies(&self, pack: &Pack, context: &Context<'_>) -> Result<Vec<String>> {
        let env = context.env;
        if env.get("DOCS_RS").is_some() {
            return Ok(Vec::new());
        }
        let checked = BodyCheck::new(self.strict, env).run(pack, Some(context.cache_dir), env)?;
        Ok(checked.warnings(self.warnings, env))
    }

    fn check_settings(&self, name: &str) -> Result<()> {
        let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        if name.is_empty() || !name.chars().all(|c| is_word(c) || c == '-') {
            return Err(
                Error::config(format!("{name:?} cannot be the name of a build"))
                    .help("use letters, digits, `_` and `-`"),
            );
        }
        for path in self.types.paths() {
            let mut parts = path.strip_prefix("::").unwrap_or(path).split("::");
            if !parts.all(|part| !part.is_empty() && part.chars().all(is_word)) {
                return Err(Error::config(format!("{path:?} is not a Rust path"))
                    .help("name one type or derive macro, such as `crate::Params` or `Hash`"));
            }
        }
        Ok(())
    }

    fn check_type_names(&self, pack: &Pack) -> Result<()> {
        for name in self.sources.types.iter().chain(self.types.names()) {
            let name = type_name(name);
            let mut records = pack.interfaces().flat_map(|interface| &interface.records);
            if records.any(|record| record.name == name) {
                continue;
            }
            let mut enums = pack.interfaces().flat_map(|interface| &interface.enums);
            if !enums.any(|other| other.name == name) {
                return Err(Error::config(format!("no program has a type named `{name}`"))
                    .help("use its typedef name, or its tag if it has none; `bind_type` adds a type that no signature names"));
            }
            if self.types.mapped.iter().any(|(mapped, _)| mapped == name) {
                return Err(Error::config(format!("the enum `{name}` cannot be mapped"))
                    .help("a device may store any number in it; convert from the generated type"));
            }
        }
        Ok(())
    }
}

/// Cargo puts its own label in front of a warning.
fn warning(text: impl AsRef<str>) -> Directive {
    Directive::Warning(text.as_ref().trim_start_matches("warning: ").to_owned())
}
