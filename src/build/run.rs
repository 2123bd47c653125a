//! Runs a [`Build`] and tells Cargo about it.
//!
//! ```text
//! OUT_DIR/clforge-NAME/
//!     bindings.rs        what `include_kernels!` includes
//!     programs.clpack    what the bindings embed
//!     tests.clpack       what they embed in tests, for exposed functions
//!     description        the settings, for the command line
//!     bindings.stamp     what the bindings were made from
//!     memo               the programs as they were read, for the next run
//!     constants.rs       the artifacts as constants, from the files in plain/
//!     NAME.h             the same for C, on request
//! OUT_DIR/clforge.cache/ compilers' results, by content
//! ```

use super::{Build, Context, Description, builder::type_name, description};
use crate::codegen::{self, Interfaces, SharedType};
use crate::error::{Error, Result};
use crate::pack::{Pack, wire};
use crate::sys::{self, Directive, Env, RELEASE};
use crate::{artifacts::constants, sources::Translated, toolchain::BodyCheck};
use std::fs;
use std::path::{Path, PathBuf};

const PACK: &str = "programs.clpack";
const TESTS: &str = "tests.clpack";

impl Build {
    /// As [`Build::try_compile`], but an error is printed and ends the build script.
    ///
    /// ```no_run
    /// clforge::Build::new().dir("kernels").compile("kernels");
    /// ```
    pub fn compile(&self, name: &str) -> PathBuf {
        let env = Env::current();
        let folder = self
            .folder(name, &env)
            .unwrap_or_else(|error| error.end_build_script());
        if let Err(error) = self.compile_into(&folder, name, &env) {
            // The command line wants the script's later builds too, and those of dependent packages.
            let later = super::put_off_failure(&env).unwrap_or_else(|| error.end_build_script());
            Directive::print(&[later], &folder, &env);
        }
        folder
    }

    /// Builds the programs, for `include_kernels!(name)`, and returns the folder of the output.
    ///
    /// # Errors
    /// If a setting or a kernel is wrong, or a requested artifact can be neither made nor found.
    /// The error lists every mistake in the kernels.
    pub fn try_compile(&self, name: &str) -> Result<PathBuf> {
        let env = Env::current();
        let folder = self.folder(name, &env)?;
        self.compile_into(&folder, name, &env).map(|()| folder)
    }

    fn folder(&self, name: &str, env: &Env) -> Result<PathBuf> {
        self.check_settings(name)?;
        env.given_by_cargo("CARGO_MANIFEST_DIR")?;
        Ok(Path::new(&env.given_by_cargo("OUT_DIR")?).join(format!("clforge-{name}")))
    }

    fn compile_into(&self, folder: &Path, name: &str, env: &Env) -> Result<()> {
        let out_dir = folder.parent().unwrap_or(folder);
        let context = Context {
            env,
            name,
            root: &PathBuf::from(env.given_by_cargo("CARGO_MANIFEST_DIR")?),
            out_dir: folder,
            cache_dir: &out_dir.join("clforge.cache"),
        };
        let mut description = Description {
            package: env.text("CARGO_PKG_NAME").unwrap_or_default(),
            manifest_dir: context.root.to_owned(),
            name: name.to_owned(),
            working_dir: std::env::current_dir().unwrap_or_default(),
            pack: folder.join(PACK),
            cache_dir: context.cache_dir.to_owned(),
            sources: self.sources.clone(),
            without_source: self.without_source,
            ..Description::default()
        };
        // The description and what is published have whole paths. With one of those watched, the
        // script reruns once the package has moved.
        let mut directives = vec![Directive::WatchPath(context.root.join("Cargo.toml"))];
        let result = self.with_imports(env).and_then(|build| {
            description.sources = build.sources.clone();
            build.run(&context, &mut directives, &mut description.warnings)
        });
        description.error = result.clone().err();
        let path = folder.join("description");
        let bytes = [
            format!("{RELEASE}\n").into_bytes(),
            wire::to_bytes(&description),
        ]
        .concat();
        let described = sys::write_if_changed(&path, &bytes);
        let place = sys::text::line(&path.to_string_lossy());
        directives.push(Directive::Setting(
            "rustc-env",
            format!("{}{name}={place}", description::KEY),
        ));
        directives.extend(Directive::watch_variables(env));
        Directive::print(&directives, out_dir, env);
        result.and(described)
    }

    /// `warnings` gets those about artifacts.
    fn run(
        &self,
        context: &Context<'_>,
        directives: &mut Vec<Directive>,
        warnings: &mut Vec<String>,
    ) -> Result<()> {
        directives.extend(self.publish_folders(context)?);
        // A script may carry on after an error, and must rerun once the kernel is mended.
        let mut watched = Vec::new();
        let translated = self
            .sources
            .translate_again(&context.out_dir.join("memo"), &mut watched);
        directives.extend(watched.into_iter().map(Directive::WatchPath));
        let translated = translated?;
        directives.extend(translated.warnings.iter().map(warning));
        self.check_type_names(&translated)?;
        let Translated {
            pack: sources,
            tests,
            ..
        } = &translated;

        let pack = self.embedded_pack(sources.clone(), context, directives, warnings)?;
        // This comes second, since a program that has just been compiled needs no check.
        let findings = self.check_bodies(sources, context)?;
        directives.extend(findings.iter().map(warning));

        let write =
            |name: &str, bytes: &[u8]| sys::write_if_changed(&context.out_dir.join(name), bytes);
        write(PACK, &pack.to_bytes())?;
        // An output that is no longer wanted must not hide that a clean build lacks it.
        let remove = |name: &str| drop(fs::remove_file(context.out_dir.join(name)));
        if tests.programs.is_empty() {
            remove(TESTS);
        } else {
            write(TESTS, &tests.to_bytes())?;
        }
        let types = self.write_bindings(&translated, context)?;
        directives.extend(self.publish_types(&types, context));
        let header = format!("{}.h", context.name);
        if self.c_header {
            write(
                &header,
                constants::c_header(context.name, &pack)?.as_bytes(),
            )?;
        } else {
            remove(&header);
        }
        constants::write(&pack, context.out_dir)
    }

    /// Writes them unless they are fresh, as after an edit to a function's body. Gives their types.
    fn write_bindings(
        &self,
        translated: &Translated,
        context: &Context<'_>,
    ) -> Result<Vec<SharedType>> {
        let [path, stamp] = ["bindings.rs", "bindings.stamp"].map(|it| context.out_dir.join(it));
        // The time of change tells whether anything else has written the file since.
        let key = || {
            let file = path.metadata().ok()?;
            let (digest, time) = (translated.digest?, file.modified().ok()?);
            Some(format!("{digest} {:?} {} {time:?}", self.types, file.len()))
        };
        let earlier = fs::read(&stamp)
            .ok()
            .and_then(wire::from_bytes::<(Option<String>, _)>);
        if let Some((_, types)) = earlier.filter(|it| it.0.is_some() && it.0 == key()) {
            return Ok(types);
        }
        let interfaces = Interfaces {
            programs: translated.pack.interfaces().collect(),
            headers: &translated.headers,
            tests: translated.tests.interfaces().collect(),
        };
        let (bindings, types) = codegen::bindings(&interfaces, &self.types);
        let _ = fs::remove_file(&stamp);
        sys::write_if_changed(&path, bindings.as_bytes())?;
        let fresh = (key(), types);
        sys::write(&stamp, &wire::to_bytes(&fresh))?;
        Ok(fresh.1)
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
        let imported = self.imports.iter().filter_map(|it| it.bindings.as_ref());
        for path in self.types.paths().chain(imported) {
            let mut parts = path.strip_prefix("::").unwrap_or(path).split("::");
            if !parts.all(|part| !part.is_empty() && part.chars().all(is_word)) {
                return Err(Error::config(format!("{path:?} is not a Rust path"))
                    .help("name one type or derive macro, such as `crate::Params` or `Hash`"));
            }
        }
        Ok(())
    }

    fn check_type_names(&self, translated: &Translated) -> Result<()> {
        let mut interfaces = Vec::from_iter(&translated.headers);
        interfaces.extend(translated.pack.interfaces());
        interfaces.extend(translated.tests.interfaces());
        for name in self.sources.types.iter().chain(self.types.names()) {
            let name = type_name(name);
            let mut records = interfaces.iter().flat_map(|interface| &interface.records);
            if records.any(|record| record.name == name) {
                continue;
            }
            let mut enums = interfaces.iter().flat_map(|interface| &interface.enums);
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
