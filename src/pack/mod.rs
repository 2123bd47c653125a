//! The one stored format, which holds programs' interfaces with their artifacts, and the operations
//! on it. `docs/pack-format.md` has the layout.

mod artifact;
mod blob;
mod compare;
#[cfg(any(feature = "bindings", feature = "runtime"))]
mod compression;
pub(crate) mod constants;
mod container;
mod define;
#[cfg(feature = "cli")]
pub(crate) mod extract;
pub(crate) mod files;
mod fingerprint;
pub(crate) mod merge;
mod schema;
mod strip;
pub(crate) mod wire;

pub use artifact::Kind;
pub(crate) use artifact::{Artifact, Assumption, Digest, Fit, Identity, Target};
pub(crate) use blob::{Blob, Bytes};
pub(crate) use container::Index;
pub(crate) use define::define_line;
pub(crate) use fingerprint::fingerprint_types;

use crate::error::{Error, Result};
use crate::{interface, interface::Version, sys::Hash};

/// A whole pack in memory.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pack {
    pub(crate) programs: Vec<Entry>,
}

/// One program of a pack.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entry {
    pub(crate) interface: interface::Program,
    /// Names the code, language version and options, but no comments, spacing or paths that the
    /// code cannot see. Artifacts can move between entries whose content is equal.
    pub(crate) content: Hash,
    /// The `#define` lines that the source starts with, to put before edited text.
    pub(crate) prelude: Blob,
    /// Checks of the whole interface, for text that was edited or is built with further macros.
    pub(crate) guard: Blob,
    /// Those of them that can fail on the text as it is, unless that is not known.
    pub(crate) needed_guard: Option<Blob>,
    /// Whether the user chose the language version.
    pub(crate) sets_language: bool,
    /// Among those of one kind that fit a device, the first is tried first.
    pub(crate) artifacts: Vec<Artifact>,
    /// The exported [`constants`], which edited text must keep.
    pub(crate) constants: Blob,
}

impl Pack {
    /// Reads a pack and checks every byte of it.
    pub(crate) fn parse(bytes: impl Into<Bytes>) -> Result<Self> {
        let index = Index::open(bytes.into())?;
        let programs = (0..index.len()).map(|position| {
            let mut entry = index.entry(position)?;
            if index.version == 1 {
                strip::recheck_spir(&mut entry)?;
            }
            let artifacts = entry.artifacts.iter().map(|artifact| &artifact.blob);
            let parts = [
                &entry.prelude,
                &entry.guard,
                entry.ending(),
                &entry.constants,
            ];
            for blob in artifacts.chain(parts) {
                let place = |error: Error| error.note(format!("in `{}`", entry.interface.name));
                blob.get().map_err(place)?;
            }
            Ok(entry)
        });
        let programs = programs.collect::<Result<_>>()?;
        Ok(Self { programs })
    }

    pub(crate) fn interfaces(&self) -> impl Iterator<Item = &interface::Program> {
        self.programs.iter().map(|entry| &entry.interface)
    }

    fn named(&self, name: &str) -> Option<&Entry> {
        self.programs.iter().find(|it| it.interface.name == name)
    }

    /// Whether these bytes start as a pack does.
    pub(crate) fn starts(bytes: &[u8]) -> bool {
        bytes.starts_with(container::MAGIC)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        container::encode(&self.programs)
    }
}

/// Reads a pack and unpacks each artifact, as only a device that takes them all would.
#[cfg(fuzzing)]
pub fn unpack_all(bytes: Vec<u8>) -> Result<()> {
    let pack = Pack::parse(bytes)?;
    let mut artifacts = pack.programs.iter().flat_map(|entry| &entry.artifacts);
    artifacts.try_for_each(|artifact| artifact.bytes().map(drop))
}

impl Entry {
    pub(crate) fn has(&self, kind: Kind) -> bool {
        self.artifacts.iter().any(|it| it.kind() == kind)
    }
    /// Names the program: all that an artifact of it depends on, apart from its compiler.
    pub(crate) fn fingerprint(&self) -> Hash {
        wire::hash(&(self.content, self.interface.parameters.clone()))
    }

    /// The language versions to try its source with, in order. `None` is the compiler's default.
    pub(crate) fn languages(&self) -> Vec<Option<Version>> {
        let language = self.interface.language;
        let looks =
            |name: &String| name == "__OPENCL_C_VERSION__" || name.starts_with("__opencl_c");
        if self.sets_language || language != Version::default() {
            vec![Some(language)]
        } else if self.interface.device_macros.iter().any(looks) {
            vec![Some(language), None]
        } else {
            // Left alone, PoCL and NVIDIA compile as 3.0. Some code needs that, and some breaks.
            vec![None, Some(language)]
        }
    }

    /// The checks that the source ends with.
    pub(crate) fn ending(&self) -> &Blob {
        self.needed_guard.as_ref().unwrap_or(&self.guard)
    }

    /// A whole source without the checks at its end.
    pub(crate) fn unguarded<'a>(&self, source: &'a str) -> Result<&'a str> {
        Ok(source.strip_suffix(self.ending().text()?).unwrap_or(source))
    }

    /// A whole source without this entry's prelude and checks.
    pub(crate) fn body<'a>(&self, source: &'a str) -> Result<&'a str> {
        let source = source.strip_prefix('\u{feff}').unwrap_or(source);
        self.unguarded(source.strip_prefix(self.prelude.text()?).unwrap_or(source))
    }

    /// The self-contained source, with its prelude and checks, unless it was left out.
    pub(crate) fn source(&self) -> Option<&Blob> {
        let source = self.artifacts.iter().find(|a| a.target == Target::Source)?;
        Some(&source.blob)
    }
}
