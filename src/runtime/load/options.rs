//! What a caller can say about a load.

use crate::interface::{self, MacroValue};
use crate::{pack::Kind, runtime::cache::CacheLocation};
use opencl3::device::Device;
use std::{collections::BTreeMap, fmt, path::PathBuf, sync::Arc};

/// Source comes before SPIR-V, which loads no faster and can run slower.
const ORDER: [Kind; 5] = [
    Kind::Binary,
    Kind::Cache,
    Kind::Source,
    Kind::Spirv,
    Kind::Spir,
];

type ByDevice = dyn Fn(&Device) -> String + Send + Sync;

/// How to load a program.
///
/// ```
/// use clforge::{Kind, LoadOptions};
///
/// let options = LoadOptions::new()
///     .define("TILE", 16)
///     .kinds([Kind::Cache, Kind::Source]);
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct LoadOptions {
    kinds: Option<Vec<Kind>>,
    pub(crate) defines: BTreeMap<String, String>,
    pub(crate) fragments: BTreeMap<String, super::Fragment>,
    options: Vec<String>,
    by_device: Vec<Arc<ByDevice>>,
    pub(crate) text: Option<String>,
    pub(crate) cache: CacheLocation,
}

impl LoadOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Tries only these kinds, in this order. The default is binary, cache, source, SPIR-V, SPIR.
    ///
    /// ```no_run
    /// let options = clforge::LoadOptions::new().kinds([clforge::Kind::Binary]);
    /// ```
    pub fn kinds(mut self, kinds: impl IntoIterator<Item = Kind>) -> Self {
        self.kinds = Some(kinds.into_iter().collect());
        self
    }

    /// Gives the value of a define that `build.rs` left to run time. Text given at run time takes
    /// any define.
    ///
    /// ```no_run
    /// let options = clforge::LoadOptions::new().define("TILE", 32).define("REAL", "double");
    /// ```
    pub fn define(mut self, name: impl Into<String>, value: impl MacroValue) -> Self {
        self.defines.insert(name.into(), value.into_text());
        self
    }

    /// Gives an optional define its value, or with `None` leaves it undefined, as it is by default.
    pub fn optional_define(
        mut self,
        name: impl Into<String>,
        value: Option<impl MacroValue>,
    ) -> Self {
        let value = value.map_or(interface::ABSENT.to_owned(), MacroValue::into_text);
        self.defines.insert(name.into(), value);
        self
    }

    /// Fills a place that `build.rs` declared with `splice`, instead of its sample.
    ///
    /// The result is held to the bindings as [`text`](Self::text) is.
    ///
    /// ```no_run
    /// let options = clforge::LoadOptions::new().splice("CURVE", "return sin(x);");
    /// ```
    pub fn splice(mut self, place: impl Into<String>, code: impl Into<super::Fragment>) -> Self {
        self.fragments.insert(place.into(), code.into());
        self
    }

    /// Adds build options, which reach the driver as they are.
    ///
    /// Prebuilt artifacts were made without them, so only the source and the cache then serve.
    ///
    /// ```no_run
    /// let options = clforge::LoadOptions::new().option("-cl-mad-enable");
    /// ```
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }

    /// As [`option`](Self::option), with text that is chosen for each device and may be empty.
    pub fn options_by_device<S: Into<String>>(
        mut self,
        choose: impl Fn(&Device) -> S + Send + Sync + 'static,
    ) -> Self {
        let choose = move |device: &Device| choose(device).into();
        self.by_device.push(Arc::new(choose));
        self
    }

    /// Builds this text in place of the program's own source.
    ///
    /// The defines of `build.rs` apply to it. The load fails if it changes a signature, a shared
    /// struct or an exported constant, so the bindings stay right.
    /// [`Programs::source`](crate::Programs::source) gives the text to start from.
    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.text = Some(text.into());
        self
    }

    /// Keeps the cache in this folder, whatever `CLFORGE_CACHE_DIR` says.
    pub fn cache_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cache = CacheLocation::At(folder.into());
        self
    }

    /// Neither reads nor writes the cache.
    pub fn no_cache(mut self) -> Self {
        self.cache = CacheLocation::Nowhere;
        self
    }

    /// Gives its sample value to each of the program's run-time defines that has none.
    pub(crate) fn with_samples(mut self, program: &interface::Program) -> Self {
        for parameter in &program.parameters {
            let value = self.defines.entry(parameter.name.clone());
            value.or_insert_with(|| parameter.sample.clone());
        }
        self
    }

    pub(super) fn order(&self) -> &[Kind] {
        self.kinds.as_deref().unwrap_or(&ORDER)
    }

    pub(super) fn options_for(&self, device: &Device) -> Vec<String> {
        let chosen = self.by_device.iter().map(|choose| choose(device));
        let all = self.options.iter().cloned().chain(chosen);
        all.filter(|option| !option.trim().is_empty()).collect()
    }
}

impl fmt::Debug for LoadOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadOptions")
            .field("kinds", &self.order())
            .field("defines", &self.defines)
            .field("places", &self.fragments.keys())
            .field("options", &self.options)
            .field("cache", &self.cache)
            .finish_non_exhaustive()
    }
}
