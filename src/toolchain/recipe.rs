//! The ways of turning a program into SPIR-V or SPIR, and the order in which they are tried.

use super::clang::{self, Clang};
use super::{BuildCache, spir, spirv::Module, spirv::RELAXED_PRINTF, tools::Tool, undefined};
use crate::drivers::language::SPIRV_EXTENSIONS;
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{Program, Version};
use crate::{pack::Target, sys::Scratch, sys::child::Started};
use std::{fmt, path::Path, sync::OnceLock};

/// Tried in turn: 1.1 and later hold subgroups, pipes and other things that 1.0 cannot.
const VERSIONS: [Version; 4] = [
    Version::new(1, 0),
    Version::new(1, 2),
    Version::new(1, 3),
    Version::new(1, 4),
];
/// The last LLVM release that can write the typed pointers of SPIR.
pub(super) const LAST_SPIR_LLVM: u32 = 16;
pub(super) const BITCODE_MAGIC: &[u8] = b"BC\xC0\xDE";

/// Code for an optimising driver, but not optimised: drivers do that better for their device. At
/// `-O0` clang would forbid them to inline, and a C99 `inline` function needs a definition.
const UNOPTIMISED: &[&str] = &["-O2", "-Xclang", "-disable-llvm-passes", "-fgnu89-inline"];

/// One clang with one way of using it.
pub(super) struct Recipe {
    pub(super) clang: Clang,
    method: Method,
    address_bits: u32,
    works: OnceLock<Result<()>>,
}

enum Method {
    Spir,
    Spirv {
        writer: Writer,
        version: Version,
        /// Whether the module must have that version, and not just none higher.
        is_exact: bool,
        validator: Tool,
    },
}

#[derive(Clone)]
enum Writer {
    /// Khronos's `llvm-spirv`, of the same LLVM release as clang.
    Translator(Tool),
    /// LLVM's own back end.
    Backend,
    OptimisedBackend,
}

/// A module that a recipe has compiled and validated.
pub(super) struct Made {
    pub(super) target: Target,
    pub(super) bytes: Vec<u8>,
    /// The extensions that its instructions need.
    pub(super) needs: Vec<&'static str>,
    /// Whether clang had no warning about the source.
    pub(super) is_clean: bool,
}

/// The ways to SPIR-V of `version`, or else of the lowest version that works.
///
/// The translator leads because LLVM's back end also writes valid modules that drivers refuse.
/// Optimised modules come last because some kernels run several times slower from them.
pub(super) fn for_spirv(
    clangs: &[Clang],
    translators: &[(Tool, Version)],
    validator: &Tool,
    version: Option<Version>,
    address_bits: u32,
) -> Vec<Recipe> {
    let with_each = |writer: Writer| clangs.iter().map(move |clang| (clang, writer.clone()));
    let paired = clangs.iter().filter_map(|clang| {
        let mut translators = translators.iter();
        let (tool, _) = translators.find(|(_, version)| version.major == clang.version.major)?;
        Some((clang, Writer::Translator(tool.clone())))
    });
    let unoptimised: Vec<_> = paired.chain(with_each(Writer::Backend)).collect();
    let (mut recipes, is_exact) = (Vec::new(), version.is_some());
    for writers in [unoptimised, with_each(Writer::OptimisedBackend).collect()] {
        for &version in version.as_ref().map_or(&VERSIONS[..], std::slice::from_ref) {
            recipes.extend(writers.iter().map(|(clang, writer)| {
                let method = Method::Spirv {
                    writer: writer.clone(),
                    version,
                    is_exact,
                    validator: validator.clone(),
                };
                Recipe::new(clang, method, address_bits)
            }));
        }
    }
    recipes
}

/// The ways to SPIR. The oldest clang leads, since a driver cannot read bitcode newer than itself.
pub(super) fn for_spir(clangs: &[Clang], address_bits: u32) -> Vec<Recipe> {
    let able = clangs.iter().filter(|c| c.version.major <= LAST_SPIR_LLVM);
    let recipes = able.map(|clang| Recipe::new(clang, Method::Spir, address_bits));
    recipes.rev().collect()
}

impl Recipe {
    fn new(clang: &Clang, method: Method, address_bits: u32) -> Self {
        Self {
            clang: clang.clone(),
            method,
            address_bits,
            works: OnceLock::new(),
        }
    }

    /// Whether it compiles a trivial program, or why not. A version number does not tell: builds
    /// of one clang release come with and without the SPIR-V back end.
    pub(super) fn probe(&self, tools: &str, cache: &BuildCache, folder: &Path) -> &Result<()> {
        self.works.get_or_init(|| {
            let version = self
                .version()
                .map(|version| version.to_string())
                .unwrap_or_default();
            let target = format!("{} {} {version}", self.clang.tool.identity, self.triple());
            let key = BuildCache::key(&["probe", tools, &self.to_string(), &target]);
            if cache.text(key).is_none() {
                self.compile(&Program::default(), clang::PROBE, true, folder)?;
                cache.keep_text(key, "");
            }
            Ok(())
        })
    }

    /// Compiles and validates. An error of kind `Source` has clang's messages.
    pub(super) fn compile(
        &self,
        program: &Program,
        text: &str,
        has_fp64: bool,
        folder: &Path,
    ) -> Result<Made> {
        let scratch = Scratch::new(folder)?;
        let mut command = self.clang.command(&self.triple(), program, text);
        let mut extensions = Vec::new();
        for (extension, function, _) in SPIRV_EXTENSIONS {
            extensions.extend(text.contains(function).then_some(extension));
        }
        if self.backend().is_some() && text.contains("printf") {
            extensions.push(RELAXED_PRINTF);
        }
        let allowed =
            (!extensions.is_empty()).then(|| format!("--spirv-ext=+{}", extensions.join(",+")));
        if let (Some(option), Some(_)) = (&allowed, self.backend()) {
            command.args(["-mllvm", option]);
        }
        command.current_dir(scratch.path());
        command.args(["-c", "-o", "clang.out", "-fdiscard-value-names"]);
        command.args(self.flags());
        if matches!(self.method, Method::Spir) {
            // Only the full, slow header gives every built-in the name that drivers link by.
            command.args(["-cl-no-stdinc", "-S"]);
        }
        if !has_fp64 {
            command.args(["-Xclang", "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64"]);
        }
        // Each of the two spends more time in starting than on a usual program.
        let translator = self.start_translator(allowed.as_deref(), &scratch)?;
        let ended = self.clang.tool.run(&mut command, text.as_bytes())?;
        if clang::rejected_source(&ended) {
            return Err(Error::new(ErrorKind::Source, ended.stderr));
        } else if !ended.succeeded() {
            return Err(self.clang.tool.failure(&ended));
        }
        let is_clean = clang::findings(&ended.stderr).is_empty();
        let (llvm, address_bits) = (self.clang.version.major, self.address_bits);
        let Method::Spirv {
            version,
            is_exact,
            validator,
            ..
        } = &self.method
        else {
            let module =
                spir::without_local_names(&String::from_utf8_lossy(&scratch.read("clang.out")?));
            require_none(program, &undefined::declared_in(&module, program))?;
            scratch.write("module.ll", module.as_bytes())?;
            let files = ["-c", "module.ll", "-o", "module.bc"];
            let target = ["-target", &self.triple()];
            let args = [&target[..], &self.flags(), &files].concat();
            self.clang.tool.run_in(&scratch, &args)?;
            let bytes = scratch.read("module.bc")?;
            if !bytes.starts_with(BITCODE_MAGIC) {
                return Err(unusable("it is not LLVM bitcode"));
            }
            return Ok(Made {
                target: Target::Spir { llvm, address_bits },
                bytes,
                needs: Vec::new(),
                is_clean,
            });
        };

        let mut written = scratch.read("clang.out")?;
        if let Some((tool, started)) = translator {
            let ended = started.finish(&written, tool.timeout)?;
            if !ended.succeeded() {
                return Err(tool.failure(&ended));
            }
            written = scratch.read("translated.spv")?;
        }
        let module = Module::parse(&written).ok_or_else(|| unusable("it is not SPIR-V"))?;
        require_none(program, &module.unresolved(text))?;
        let version = if *is_exact {
            module.version().max(*version)
        } else {
            module.version()
        };
        let bytes = module.finished(version);
        scratch.write("module.spv", &bytes)?;
        validator.run_in(&scratch, &["module.spv"])?;
        if let Some(how) = module.mismatch(program).filter(|_| text != clang::PROBE) {
            return Err(unusable(&how));
        }
        Ok(Made {
            target: Target::Spirv {
                version,
                address_bits,
            },
            bytes,
            needs: module.needs(),
            is_clean,
        })
    }

    /// Starts `llvm-spirv`, if it uses that, to wait for bitcode.
    fn start_translator(
        &self,
        extensions: Option<&str>,
        scratch: &Scratch,
    ) -> Result<Option<(&Tool, Started)>> {
        let Method::Spirv {
            writer: Writer::Translator(tool),
            version,
            ..
        } = &self.method
        else {
            return Ok(None);
        };
        // Older translators know no version after the last that is tried unasked.
        let highest = VERSIONS[VERSIONS.len() - 1].min(*version);
        let mut command = tool.command();
        command.arg(format!("--spirv-max-version={highest}"));
        command.args(["-", "-o", "translated.spv"]).args(extensions);
        Ok(Some((
            tool,
            Started::new(command.current_dir(scratch.path()))?,
        )))
    }

    /// Whether it uses `llvm-spirv`.
    pub(super) fn translates(&self) -> bool {
        self.version().is_some() && self.backend().is_none()
    }

    fn version(&self) -> Option<Version> {
        match self.method {
            Method::Spir => None,
            Method::Spirv { version, .. } => Some(version),
        }
    }

    fn backend(&self) -> Option<(&Writer, Version)> {
        match &self.method {
            Method::Spirv {
                writer: writer @ (Writer::Backend | Writer::OptimisedBackend),
                version,
                ..
            } => Some((writer, *version)),
            _ => None,
        }
    }

    fn triple(&self) -> String {
        match (self.backend(), self.address_bits) {
            (Some((_, version)), bits) => format!("spirv{bits}v{version}"),
            (None, 32) => "spir".to_owned(),
            (None, _) => "spir64".to_owned(),
        }
    }

    fn flags(&self) -> Vec<&'static str> {
        // Without this flag, some clangs hand the job to whichever `llvm-spirv` they find.
        const BACKEND: &[&str] = &["-fintegrated-objemitter"];
        match (self.backend(), self.clang.version.major) {
            (Some((Writer::OptimisedBackend, _)), _) => {
                [BACKEND, &["-O2", "-fgnu89-inline"]].concat()
            }
            (Some(_), _) => [BACKEND, UNOPTIMISED].concat(),
            (None, 15..=LAST_SPIR_LLVM) => [
                UNOPTIMISED,
                &["-emit-llvm", "-Xclang", "-no-opaque-pointers"],
            ]
            .concat(),
            (None, _) => [UNOPTIMISED, &["-emit-llvm"]].concat(),
        }
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "clang {}", self.clang.version)?;
        f.write_str(match &self.method {
            Method::Spir => "",
            Method::Spirv { writer, .. } => match writer {
                Writer::Translator(_) => " with llvm-spirv",
                Writer::Backend => " with its SPIR-V back end",
                Writer::OptimisedBackend => " with its SPIR-V back end, optimising",
            },
        })
    }
}

/// Fails, as clang would for a mistake, if a module lacks these definitions.
fn require_none(program: &Program, names: &[&str]) -> Result<()> {
    match names {
        [] => Ok(()),
        _ => Err(Error::new(
            ErrorKind::Source,
            undefined::errors(program, names),
        )),
    }
}

fn unusable(why: &str) -> Error {
    Error::new(ErrorKind::Compile, format!("the module is unusable: {why}"))
}
