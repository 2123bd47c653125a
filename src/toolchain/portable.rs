//! SPIR-V and SPIR, the two forms that are not tied to one driver.

use super::clang::{self, Clang, Clangs};
use super::compiler::{Compilation, Match, OfflineCompiler};
use super::macro_combinations::{
    FP64, MacroCombination, MacroSpace, alternatives, optional_kernels,
};
use super::recipe::{self, Made, Recipe};
use super::tools::{self, Tool};
use super::{CompileContext, body_check, input};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Assumption, Blob, Entry, Target};
use crate::sys::{Hash, InstallHint, parallel};
use crate::{front::Setting, interface::Program, interface::Version};
use std::{fmt, sync::OnceLock, time::Instant};

/// A kind of module to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// Of this version, or of the lowest that works.
    Spirv(Option<Version>),
    Spir,
}

/// A request for modules of one format and one width of pointers.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable {
    pub(crate) format: Format,
    pub(crate) address_bits: u32,
    /// Whether it is also for the programs whose bindings have the other width.
    pub(crate) is_for_all: bool,
}

impl Portable {
    pub(crate) const SPIRV: Self = Self {
        format: Format::Spirv(None),
        address_bits: 64,
        is_for_all: false,
    };
    pub(crate) const SPIR: Self = Self {
        format: Format::Spir,
        ..Self::SPIRV
    };

    /// The requests that give every program a module.
    pub(crate) fn for_each_width(self) -> Vec<Self> {
        let narrow = (!self.is_for_all).then_some(Self {
            address_bits: 32,
            ..self
        });
        [self].into_iter().chain(narrow).collect()
    }
}

impl fmt::Display for Portable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.address_bits {
            64 => f.write_str(self.format.name()),
            bits => write!(f, "{bits}-bit {}", self.format.name()),
        }
    }
}

impl OfflineCompiler for Portable {
    fn matcher(&self) -> Box<dyn Fn(&Artifact) -> Match + '_> {
        Box::new(|artifact| match (self.format, &artifact.target) {
            (
                Format::Spirv(wanted),
                &Target::Spirv {
                    version,
                    address_bits,
                },
            ) if address_bits == self.address_bits => match wanted {
                Some(wanted) if version < wanted => Match::Fallback,
                _ => Match::when(wanted.is_none_or(|wanted| wanted == version)),
            },
            (Format::Spir, &Target::Spir { address_bits, .. }) => {
                Match::when(address_bits == self.address_bits)
            }
            _ => Match::No,
        })
    }

    fn concerns(&self, program: &Program) -> bool {
        self.is_for_all || program.address_bits() == self.address_bits
    }

    fn prepare<'a>(&'a self, context: &'a CompileContext<'a>) -> Result<Compilation<'a>> {
        let toolchain = Toolchain::find(context, self.format, self.address_bits)?;
        Ok(Compilation {
            product: self.format.name().to_owned(),
            key: toolchain.identity.clone(),
            sees_spacing: false,
            compile: Box::new(move |entry| toolchain.artifacts(entry)),
        })
    }
}

/// The installed tools for one format.
pub(super) struct Toolchain<'a> {
    context: &'a CompileContext<'a>,
    format: Format,
    address_bits: u32,
    clangs: Clangs,
    translators: Vec<Tool>,
    validator: Option<Tool>,
    /// Names the format and every tool that could have a part in a module.
    identity: String,
    recipes: OnceLock<Vec<Recipe>>,
}

/// A module, and the states of the device macros that give it.
struct Variant {
    made: Made,
    producer: String,
    clang: Clang,
    states: Vec<MacroCombination>,
}

impl Format {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Spirv(_) => "SPIR-V",
            Self::Spir => "SPIR",
        }
    }

    fn remedy(self) -> String {
        let clang = InstallHint::CLANG.remedy();
        match self {
            Self::Spirv(_) => format!(
                "{clang}\nunless it has a SPIR-V back end, also {}, of the same LLVM version",
                InstallHint::SPIRV_TRANSLATOR.remedy()
            ),
            Self::Spir => format!(
                "{clang}\nonly versions up to {} can write SPIR",
                recipe::LAST_SPIR_LLVM
            ),
        }
    }
}

impl<'a> Toolchain<'a> {
    pub(super) fn find(
        context: &'a CompileContext<'a>,
        format: Format,
        address_bits: u32,
    ) -> Result<Self> {
        let clangs = Clangs::find(context.env)?;
        if clangs.tools.is_empty() {
            return Err(tools::CLANG.missing(context.env).help(format.remedy()));
        }
        let (mut translators, mut validator) = (Vec::new(), None);
        if format != Format::Spir {
            translators = tools::TRANSLATOR.find(context.env, &clangs.tools)?;
            validator = Some(tools::VALIDATOR.first(context.env)?.ok_or_else(|| {
                let error = tools::VALIDATOR.missing(context.env);
                let error = error.note("compilers write invalid modules, so each one is validated");
                error.help(InstallHint::SPIRV_TOOLS.remedy())
            })?);
        }
        let version = match format {
            Format::Spirv(Some(version)) => version.number(),
            _ => 0,
        };
        let tools = clangs.tools.iter().chain(&translators).chain(&validator);
        let tools = Hash::of(tools.map(|tool| tool.identity.to_string()));
        Ok(Self {
            context,
            format,
            address_bits,
            clangs,
            translators,
            validator,
            identity: format!("{} {version} {address_bits} {tools}", format.name()),
            recipes: OnceLock::new(),
        })
    }

    pub(super) fn recipes(&self) -> &[Recipe] {
        self.recipes.get_or_init(|| {
            let cache = &self.context.cache;
            let clangs = self.clangs.newest_first(cache);
            let (Format::Spirv(version), Some(validator)) = (self.format, &self.validator) else {
                return recipe::for_spir(clangs, self.address_bits);
            };
            let translators = self.translators.iter();
            let translators = translators.filter_map(|t| Some((t.clone(), t.version(cache)?)));
            let translators: Vec<_> = translators.collect();
            recipe::for_spirv(clangs, &translators, validator, version, self.address_bits)
        })
    }

    pub(super) fn probe<'r>(&self, recipe: &'r Recipe) -> &'r Result<()> {
        recipe.probe(&self.identity, &self.context.cache, &self.context.folder)
    }

    fn artifacts(&self, entry: &Entry) -> Result<Vec<Artifact>> {
        let program = &entry.interface;
        if self.format == Format::Spir && program.language > Version::new(1, 2) {
            let message = format!("SPIR 1.2 cannot hold OpenCL C {}", program.language);
            return Err(Error::new(ErrorKind::Compile, message).help("use SPIR-V"));
        }
        let rejection = match self.artifacts_under(entry, &[]) {
            Err(error) if error.kind() == ErrorKind::Source => error,
            result => return result,
        };
        let mut artifacts = Vec::new();
        for fixed in alternatives(program) {
            if fixed.len() == 1 || artifacts.is_empty() {
                match self.artifacts_under(entry, &fixed) {
                    Err(error) if error.kind() == ErrorKind::Source => {}
                    result => artifacts.extend(result?),
                }
            }
        }
        if !artifacts.is_empty() {
            return Ok(artifacts);
        }
        let (own, wanted) = (program.address_bits(), self.address_bits);
        Err(if own == wanted {
            rejection
        } else {
            rejection.help(format!(
                "its bindings are for {own}-bit pointers; for a {wanted}-bit module, keep pointers and \
                 `size_t` out of shared structs"
            ))
        })
    }

    /// The modules for the devices that have the macros that are `fixed`.
    fn artifacts_under(&self, entry: &Entry, fixed: &[Setting]) -> Result<Vec<Artifact>> {
        let program = &entry.interface;
        let first = self.compile(entry, &MacroCombination::profile(program, fixed))?;
        if first.made.is_clean && fixed.is_empty() && optional_kernels(program).is_empty() {
            body_check::remember_clean(&self.clangs, &self.context.cache, entry);
        }
        // A device without doubles reads `0.1` as a float, and so can run such a program too.
        let space = MacroSpace::of(program, first.made.needs.contains(&FP64), fixed);
        let mut artifacts = Vec::new();
        for Variant {
            made,
            producer,
            states,
            ..
        } in self.variants(entry, &space, first)?
        {
            let blob = Blob::new(made.bytes);
            for mut assumptions in space.cover(&states) {
                for &need in &made.needs {
                    if assumptions.iter().all(|other| other.name != need) {
                        let (name, value) = (need.to_owned(), Some("1".to_owned()));
                        assumptions.push(Assumption { name, value });
                    }
                }
                artifacts.push(Artifact {
                    target: made.target.clone(),
                    producer: producer.clone(),
                    assumptions,
                    parameters: input::samples(program),
                    hides_source: true,
                    blob: blob.clone(),
                    unpacked_len: None,
                    settings: Vec::new(),
                    command: Vec::new(),
                });
            }
        }
        Ok(artifacts)
    }

    /// One module for each distinct outcome of the states, starting with `first`, the profile's.
    ///
    /// A state in which the program does not compile, or breaks its interface, gets no module.
    fn variants(
        &self,
        entry: &Entry,
        space: &MacroSpace,
        mut first: Variant,
    ) -> Result<Vec<Variant>> {
        let mut groups = self
            .groups(entry, &first.clang, space.states())?
            .into_iter();
        first.states = groups.next().unwrap_or_default();
        let mut variants = vec![first];
        let groups = Vec::from_iter(groups);
        let compiled = parallel(&groups, |states| self.compile(entry, &states[0]));
        for (states, variant) in groups.into_iter().zip(compiled) {
            let variant = match variant {
                Ok(variant) => variant,
                Err(error) if error.kind() == ErrorKind::Io => return Err(error),
                Err(_) => continue,
            };
            let mut known = variants.iter_mut();
            match known.find(|known| known.made.bytes == variant.made.bytes) {
                Some(known) => known.states.extend(states),
                None => variants.push(Variant { states, ..variant }),
            }
        }
        Ok(variants)
    }

    /// Groups the states by the code that the preprocessor leaves, keeping the first one first.
    fn groups(
        &self,
        entry: &Entry,
        clang: &Clang,
        states: Vec<MacroCombination>,
    ) -> Result<Vec<Vec<MacroCombination>>> {
        if states.len() == 1 {
            return Ok(vec![states]);
        }
        let size = clang::batch_size(states.len(), entry.source().map_or(0, Blob::len));
        let codes = parallel(&Vec::from_iter(states.chunks(size)), |states| {
            let texts = states.iter().map(|state| state.text(entry));
            clang.preprocess(
                &entry.interface,
                &texts.collect::<Result<Vec<_>>>()?,
                &self.context.folder,
            )
        });
        let codes = codes.into_iter().collect::<Result<Vec<_>>>()?.concat();
        let mut groups = Vec::<(_, Vec<MacroCombination>)>::new();
        for (state, code) in states.into_iter().zip(codes) {
            let key = (code, state.has_fp64());
            match groups.iter_mut().find(|(other, _)| *other == key) {
                Some((_, group)) if code.is_some() => group.push(state),
                Some(_) => {}
                None => groups.push((key, vec![state])),
            }
        }
        Ok(groups.into_iter().map(|(_, group)| group).collect())
    }

    /// The module from the first recipe that gives a good one.
    fn compile(&self, entry: &Entry, state: &MacroCombination) -> Result<Variant> {
        let text = input::without_annotated_paths(state.text(entry)?);
        let mut rejection = None;
        let mut failures = Vec::<(String, Error)>::new();
        let mut given_up = Vec::new();
        for (position, recipe) in self.recipes().iter().enumerate() {
            let clang = &recipe.clang.tool;
            // The first recipe nearly always works, so it is probed only once it has failed.
            if given_up.contains(&clang.identity) || (position > 0 && self.probe(recipe).is_err()) {
                continue;
            }
            let (producer, started) = (recipe.to_string(), Instant::now());
            let folder = &self.context.folder;
            let error = match recipe.compile(&entry.interface, &text, state.has_fp64(), folder) {
                Ok(made) => {
                    let states = Vec::new();
                    return Ok(Variant {
                        made,
                        producer,
                        clang: recipe.clang.clone(),
                        states,
                    });
                }
                Err(error) => error,
            };
            if error.kind() == ErrorKind::Source || started.elapsed() >= clang.timeout {
                given_up.push(clang.identity);
            }
            if error.kind() == ErrorKind::Io {
                return Err(error);
            } else if self.probe(recipe).is_err() {
                continue;
            } else if error.kind() == ErrorKind::Source {
                rejection.get_or_insert(error);
            } else if failures.iter().all(|(other, _)| *other != producer) {
                failures.push((producer, error));
            }
        }
        if failures.is_empty() {
            return Err(rejection.unwrap_or_else(|| self.nothing_works()));
        }
        let error = Error::new(ErrorKind::Compile, "no recipe gave a valid module");
        let help = if self.format != Format::Spir && !self.recipes().iter().any(Recipe::translates)
        {
            InstallHint::SPIRV_TRANSLATOR.remedy()
        } else {
            "another version of clang may succeed".to_owned()
        };
        Err(with_failures(error, failures).help(help))
    }

    fn nothing_works(&self) -> Error {
        let mut failures = Vec::<(String, Error)>::new();
        for recipe in self.recipes() {
            let name = recipe.to_string();
            if failures.iter().all(|(other, _)| *other != name) {
                failures.extend(self.probe(recipe).clone().err().map(|error| (name, error)));
            }
        }
        let tools = self.clangs.tools.iter();
        let paths = tools.map(|tool| tool.path.display().to_string());
        let message = format!("no clang here can write {}", self.format.name());
        let error = Error::new(ErrorKind::Compile, message);
        let error = error.note(format!("found {}", paths.collect::<Vec<_>>().join(", ")));
        with_failures(error, failures).help(self.format.remedy())
    }
}

fn with_failures(error: Error, failures: Vec<(String, Error)>) -> Error {
    let notes = failures
        .iter()
        .map(|(recipe, why)| format!("{recipe}: {why}"));
    notes.fold(error, Error::note)
}
