//! A pack, from which programs are loaded on request.

use super::device;
use super::{AsContext, LoadOptions, Program, load::BorrowedContext};
use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Entry, Index};
use crate::sys::threads::{self, Drain};
use crate::{interface, sys::Env};
use opencl3::device::Device;
use std::sync::OnceLock;
use std::{fmt, fs, path::Path, thread};

/// The programs of one pack. Generated bindings have theirs as `PROGRAMS`.
///
/// Nothing is read or checked until it is needed, so a program costs nothing until it is loaded.
///
/// ```no_run
/// let programs = clforge::Programs::open("kernels.clpack")?;
/// let queue = programs.open_queue()?;
/// let blas = programs.load("blas", &queue)?;
/// # Ok::<(), clforge::Error>(())
/// ```
pub struct Programs {
    embedded: &'static [u8],
    index: OnceLock<Result<Index>>,
}

impl Programs {
    /// A pack that is part of the executable, as from `include_bytes!`.
    pub const fn embedded(bytes: &'static [u8]) -> Self {
        Self {
            embedded: bytes,
            index: OnceLock::new(),
        }
    }

    /// A pack in a file, such as `clforge compile` writes.
    ///
    /// A pack is code: checksums find damage, but do not make one from a stranger safe to load.
    ///
    /// # Errors
    /// If the file cannot be read, or is not a whole pack of a known version.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = fs::read(path).map_err(|cause| Error::io("read", path, cause))?;
        Self::from_bytes(bytes).map_err(|e| e.note(format!("the file is `{}`", path.display())))
    }

    /// As [`open`](Self::open), from memory.
    ///
    /// # Errors
    /// If the bytes are not a whole pack of a known version.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        let index = OnceLock::from(Ok(Index::open(bytes.into())?));
        Ok(Self {
            embedded: &[],
            index,
        })
    }

    /// The programs' names, in order.
    ///
    /// # Errors
    /// If the pack is damaged.
    pub fn names(&self) -> Result<Vec<&str>> {
        Ok(self.index()?.names().collect())
    }

    /// A program's kernels, their arguments and the types that they use.
    ///
    /// # Errors
    /// If there is no such program, or the pack is damaged.
    pub fn interface(&self, name: &str) -> Result<interface::Program> {
        Ok(self.entry(name)?.interface)
    }

    /// A program's source with its includes inlined, to edit and give to [`LoadOptions::text`].
    ///
    /// # Errors
    /// If there is no such program, its source was left out, or the pack is damaged.
    pub fn source(&self, name: &str) -> Result<String> {
        let entry = self.entry(name)?;
        let source = entry.source().ok_or_else(|| {
            let message = format!("program `{name}` was packed without its source");
            Error::new(ErrorKind::Pack, message)
        })?;
        Ok(entry.body(source.text()?)?.to_owned())
    }

    /// As [`select_device`](crate::select_device), but prefers a device that meets the
    /// requirements of these programs.
    ///
    /// # Errors
    /// As for [`select_device`](crate::select_device).
    pub fn select_device(&self) -> Result<Device> {
        let interfaces = || Ok(self.entries()?.into_iter().map(|e| e.interface).collect());
        Ok(device::choose(&Env::current(), interfaces)?.info.device)
    }

    /// Opens a queue on the device that [`select_device`](Self::select_device) gives.
    ///
    /// # Errors
    /// As for [`select_device`](crate::select_device).
    pub fn open_queue(&self) -> Result<super::Queue> {
        super::Queue::on(&self.select_device()?)
    }

    /// Loads a program on every device of `context`.
    ///
    /// # Errors
    /// If nothing loads on some device. The error has each reason, and the driver's log.
    pub fn load(&self, name: &str, context: &impl AsContext) -> Result<Program> {
        self.load_with(name, context, &LoadOptions::new())
    }

    /// As [`load`](Self::load), with options.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let programs = clforge::Programs::open("kernels.clpack")?;
    /// let options = clforge::LoadOptions::new().define("TILE", 32);
    /// let gemm = programs.load_with("gemm", &queue, &options)?;
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`load`](Self::load); or if a run-time define is missing or unknown.
    pub fn load_with(
        &self,
        name: &str,
        context: &impl AsContext,
        options: &LoadOptions,
    ) -> Result<Program> {
        self.load_in(name, context, options)
    }

    /// A generic function would be compiled again in every crate that calls it.
    pub(super) fn load_in(
        &self,
        name: &str,
        context: &dyn AsContext,
        options: &LoadOptions,
    ) -> Result<Program> {
        let entry = self.entry(name)?;
        if options.text.is_none() {
            check_defines(std::slice::from_ref(&entry), options)?;
        }
        super::load::check_places(std::slice::from_ref(&entry), options)?;
        Program::load(
            &BorrowedContext::of(context, &Env::current())?,
            entry,
            options,
        )
    }

    /// Loads every program, in parallel, and gives them in the pack's order. Each takes the defines
    /// that it declares.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let programs = clforge::Programs::open("kernels.clpack")?;
    /// for program in programs.load_all(&queue, &clforge::LoadOptions::new())? {
    ///     println!("{}", program.report());
    /// }
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`load_with`](Self::load_with), for the first program that fails.
    pub fn load_all(
        &self,
        context: &impl AsContext,
        options: &LoadOptions,
    ) -> Result<Vec<Program>> {
        self.load_all_in(context, options)
    }

    pub(super) fn load_all_in(
        &self,
        context: &dyn AsContext,
        options: &LoadOptions,
    ) -> Result<Vec<Program>> {
        if options.text.is_some() {
            let message = "edited text belongs to one program, so `load_all` cannot take it";
            return Err(Error::config(message));
        }
        if !options.defines.is_empty() || !options.fragments.is_empty() {
            let entries = self.entries()?;
            check_defines(&entries, options)?;
            super::load::check_places(&entries, options)?;
        }
        let env = Env::current();
        let (index, target) = (self.index()?, BorrowedContext::of(context, &env)?);
        let is_parallel = target.devices.iter().all(|it| it.driver.is_thread_safe);
        let width = if is_parallel {
            threads::width().min(index.len())
        } else {
            1
        };
        let is_own = |artifact: &Artifact| target.devices[0].rank(artifact) == Some(0);
        let has_own = |entry: Entry| entry.artifacts.iter().any(is_own);
        if target.devices[0].driver.loads_serially && index.entry(0).is_ok_and(has_own) {
            let unpack = |position| {
                let mut entry = index.entry(position)?;
                if let Some(own) = entry.artifacts.iter_mut().find(|it| is_own(it)) {
                    own.decompress();
                }
                Ok(entry)
            };
            let load = |entry: Result<_>| Program::load(&target, entry?, options);
            // So many threads unpack faster than the driver loads.
            let helpers = width
                .saturating_sub(1)
                .min(if cfg!(debug_assertions) { 8 } else { 2 });
            let loaded = threads::pipe(index.len(), helpers, &unpack, &load);
            return loaded.into_iter().collect();
        }
        let spread = |drain: Drain<'_>| {
            thread::scope(|scope| {
                // The calling thread works too, so a thread that will not start costs only time.
                (1..width).for_each(|_| drop(threads::builder().spawn_scoped(scope, drain)));
                drain();
            });
        };
        let load = |position| Program::load(&target, index.entry(position)?, options);
        let loaded = threads::map(index.len(), &load, &spread);
        loaded.into_iter().collect()
    }

    pub(crate) fn index(&self) -> Result<&Index> {
        let index = self.index.get_or_init(|| Index::open(self.embedded.into()));
        index.as_ref().map_err(Error::clone)
    }

    pub(crate) fn entries(&self) -> Result<Vec<Entry>> {
        let index = self.index()?;
        (0..index.len()).map(|n| index.entry(n)).collect()
    }

    fn entry(&self, name: &str) -> Result<Entry> {
        let index = self.index()?;
        let Some(position) = index.names().position(|known| known == name) else {
            let message = format!("the pack has no program `{name}`");
            let names = format!("it has: {}", self.names()?.join(", "));
            return Err(Error::config(message).note(names));
        };
        index.entry(position)
    }
}

impl fmt::Debug for Programs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Programs").field(&self.names()).finish()
    }
}

/// Refuses a define that no program declares. It would have no effect, since the conditionals that
/// test it were settled by the build.
pub(crate) fn check_defines(entries: &[Entry], options: &LoadOptions) -> Result<()> {
    let declared = entries.iter().flat_map(|entry| &entry.interface.parameters);
    let is_unknown = |name: &&String| declared.clone().all(|known| known.name != **name);
    let Some(name) = options.defines.keys().find(is_unknown) else {
        return Ok(());
    };
    let message = format!("`{name}` is not a run-time define of what is being loaded");
    Err(Error::config(message).help("declare it in `build.rs`, with a sample value"))
}
