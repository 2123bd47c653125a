//! Requests for artifacts.

use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Artifact, Entry, Pack};
use crate::toolchain::{
    Compiler, Format, GPU_COMPILERS, Gpu, GpuCompiler, OfflineCompiler, Portable,
};
use crate::{drivers, interface::Version, isolate, sys::Env};
use std::{fmt, path::PathBuf, sync::Arc};

/// An artifact that every program should have, for [`Build::emit`](crate::Build::emit).
///
/// ```no_run
/// use clforge::Emit;
///
/// clforge::Build::new()
///     .dir("kernels")
///     .emit(Emit::spirv())
///     .emit(Emit::nvidia_gpu("all").optional())
///     .compile("kernels");
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Emit {
    pub(super) product: Product,
    pub(super) is_optional: bool,
    /// A setting that was given to an output that does not have it.
    misuse: Option<&'static str>,
}

/// What an [`Emit`] asks for. `Display` completes "cannot make".
#[derive(Clone, Debug)]
pub(super) enum Product {
    Portable(Portable),
    /// From an offline compiler.
    Binary(Arc<dyn OfflineCompiler>),
    /// From a vendor's compiler, for the GPU of this name or for `all`.
    Gpu(&'static GpuCompiler, String),
    Driver(DriverRequest),
}

/// Binaries from installed drivers.
#[derive(Clone, Debug)]
pub(super) struct DriverRequest {
    /// Empty for the default device.
    pub(super) selector: String,
    pub(super) local_sizes: Vec<[u64; 3]>,
}

impl Emit {
    fn new(product: Product) -> Self {
        Self {
            product,
            is_optional: false,
            misuse: None,
        }
    }

    /// A binary from the GPU compiler that has this option on the command line.
    pub(crate) fn gpu(option: &str, gpu: &str) -> Self {
        let compiler = GPU_COMPILERS.iter().find(|it| it.option == option);
        let compiler = compiler.expect("the option is that of a registered compiler");
        Self::new(Product::Gpu(compiler, gpu.to_owned()))
    }

    /// SPIR-V of the lowest version that can hold the program. It needs clang and `spirv-val`.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .emit(clforge::Emit::spirv().spirv_version(1, 2))
    ///     .compile("kernels");
    /// ```
    pub fn spirv() -> Self {
        Self::new(Product::Portable(Portable::SPIRV))
    }

    /// SPIR 1.2, for drivers that are older than SPIR-V. It needs clang 16 or older.
    pub fn spir() -> Self {
        Self::new(Product::Portable(Portable::SPIR))
    }

    /// A binary from the installed driver of each device that `selector` matches.
    ///
    /// The selector is as in `CLFORGE_DEVICE`, or empty for the default device. The
    /// build-dependency needs the `runtime` feature, unless a prebuilt pack has the binary.
    /// A pack does not record indices, so there an index matches any device.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .emit(clforge::Emit::binary("pocl:").local_size([64, 1, 1]))
    ///     .compile("kernels");
    /// ```
    pub fn binary(selector: &str) -> Self {
        Self::new(Product::Driver(DriverRequest {
            selector: selector.to_owned(),
            local_sizes: Vec::new(),
        }))
    }

    /// Machine code for NVIDIA GPUs that need not be present, from the driver's compiler and `ptxas`.
    ///
    /// `architecture` is a name such as `sm_86`, or `all`. The PTX of the oldest that a build names
    /// is kept for later GPUs. `clforge fetch-tools` fetches the tools.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .emit(clforge::Emit::nvidia_gpu("sm_86"))
    ///     .compile("kernels");
    /// ```
    pub fn nvidia_gpu(architecture: &str) -> Self {
        Self::gpu("nvidia-gpu", architecture)
    }

    /// Machine code for AMD GPUs that need not be present, from clang and the ROCm device libraries.
    ///
    /// `processor` is a name such as `gfx1100` or `gfx11-generic`, or `all`.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .emit(clforge::Emit::amd_gpu("gfx1100"))
    ///     .compile("kernels");
    /// ```
    pub fn amd_gpu(processor: &str) -> Self {
        Self::gpu("amd-gpu", processor)
    }

    /// Machine code for Intel GPUs that need not be present, from `ocloc`.
    ///
    /// `device` is a family such as `dg2`, a PCI device id such as `0x9A49`, or `all`.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .emit(clforge::Emit::intel_gpu("dg2"))
    ///     .compile("kernels");
    /// ```
    pub fn intel_gpu(device: &str) -> Self {
        Self::gpu("intel-gpu", device)
    }

    /// A binary from any other offline compiler.
    pub fn compiler(compiler: Compiler) -> Self {
        Self::new(Product::Binary(Arc::new(compiler)))
    }

    pub(crate) fn is_for_gpu(&self) -> bool {
        matches!(self.product, Product::Gpu(..))
    }

    /// Makes it a warning, not an error, if the artifact can be neither made nor found.
    ///
    /// ```no_run
    /// clforge::Build::new()
    ///     .dir("kernels")
    ///     .emit(clforge::Emit::spirv().optional())
    ///     .compile("kernels");
    /// ```
    pub fn optional(mut self) -> Self {
        self.is_optional = true;
        self
    }

    /// Sets the pointer width of SPIR-V or SPIR: 32 or 64. The default is that of each program's bindings.
    pub fn address_bits(mut self, bits: u32) -> Self {
        match (&mut self.product, bits) {
            (Product::Portable(portable), 32 | 64) => {
                (portable.address_bits, portable.is_for_all) = (bits, true)
            }
            _ => self.misuse = Some("`address_bits` is 32 or 64, for SPIR-V and SPIR"),
        }
        self
    }

    /// Sets the version of SPIR-V, instead of the lowest that works.
    pub fn spirv_version(mut self, major: u32, minor: u32) -> Self {
        match (&mut self.product, major, minor) {
            (Product::Portable(portable), 1, ..=6) if portable.format != Format::Spir => {
                portable.format = Format::Spirv(Some(Version::new(major, minor)));
            }
            _ => self.misuse = Some("`spirv_version` is from 1.0 to 1.6, for SPIR-V"),
        }
        self
    }

    /// Names a work-group size that kernels are launched with, for [`Emit::binary`].
    ///
    /// PoCL compiles a kernel again at its first launch with each size, unless the binary was made
    /// for that size. A `reqd_work_group_size` need not be named.
    pub fn local_size(mut self, size: [u64; 3]) -> Self {
        match &mut self.product {
            Product::Driver(request) if !size.contains(&0) => request.local_sizes.push(size),
            _ => self.misuse = Some("`local_size` is three numbers above 0, for a driver's binary"),
        }
        self
    }

    /// The user's own files that go into the artifact, beside the programs.
    pub(crate) fn files(&self, env: &Env) -> Vec<PathBuf> {
        match &self.product {
            Product::Binary(compiler) => compiler.files(env),
            _ => Vec::new(),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        match (self.misuse, &self.product) {
            (Some(rule), _) => Err(Error::config(rule)),
            (None, Product::Binary(compiler)) => compiler.check(),
            (None, Product::Gpu(compiler, name)) => compiler.check(name),
            (None, _) => Ok(()),
        }
    }
}

/// The GPUs of each of `emits`. One that several ask for goes to the first of the most demanding.
pub(super) fn gpus_of(emits: &[Emit]) -> Vec<Vec<Gpu>> {
    let mut claims = Vec::new();
    for (position, emit) in emits.iter().enumerate() {
        if let Product::Gpu(compiler, name) = &emit.product {
            for gpu in compiler.gpus(name, isolate::call_nvvm) {
                claims.push(((emit.is_optional, name == "all", position), gpu));
            }
        }
    }
    let mut lists = Vec::from_iter(emits.iter().map(|_| Vec::new()));
    for (rank, gpu) in &claims {
        let of_vendor = || {
            claims
                .iter()
                .filter(|it| it.1.compiler.vendor == gpu.compiler.vendor)
        };
        if of_vendor().all(|(other, it)| it.name != gpu.name || rank <= other) {
            let mut gpu = gpu.clone();
            // What an optional request would have made may be missing.
            let certain = of_vendor().filter(|(other, _)| other.0 <= rank.0);
            gpu.together_with = certain.map(|it| it.1.name.clone()).collect();
            lists[rank.2].push(gpu);
        }
    }
    lists
}

impl DriverRequest {
    /// Succeeds if every program has a binary from a device that the selector could mean. That is
    /// all that a build script without the runtime can do.
    pub(super) fn require_prebuilt(&self, pack: &Pack) -> Result<()> {
        let has_binary = |entry: &Entry| {
            let identities = entry.artifacts.iter().filter_map(Artifact::identity);
            let devices: Vec<_> = identities.map(drivers::Candidate::recorded).collect();
            !drivers::select(&self.selector, &devices).is_empty()
        };
        if pack.programs.iter().all(has_binary) {
            return Ok(());
        }
        let mut error = Error::new(
            ErrorKind::NoDevice,
            "this build script cannot call a driver",
        );
        let first = pack.programs.iter().take(1).flat_map(|it| &it.artifacts);
        for made in first.filter_map(Artifact::identity) {
            let (platform, device) = (&made.platform_name, &made.device_name);
            error = error.note(format!(
                "the selector `{platform}:{device}` matches a prebuilt binary"
            ));
        }
        Err(error.help("give clforge the feature `runtime` under `[build-dependencies]`"))
    }
}

impl fmt::Display for Product {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Portable(portable) => portable.fmt(f),
            Self::Binary(compiler) => compiler.fmt(f),
            Self::Gpu(compiler, name) => {
                write!(f, "a binary for the {} GPU `{name}`", compiler.vendor)
            }
            Self::Driver(it) if it.selector.is_empty() => f.write_str("a device binary"),
            Self::Driver(it) => write!(f, "a binary for the device `{}`", it.selector),
        }
    }
}
