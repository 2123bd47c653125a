//! What differs from one driver to the next.

use super::pattern;
use crate::interface::Version;
use crate::pack::Identity;

/// One driver's ways.
#[derive(Debug)]
pub(crate) struct Driver {
    /// What people call it, which also selects its platform.
    pub(crate) name: &'static str,
    /// A pattern for its platform's name.
    platform: &'static str,
    /// Whether a load saves the binary that it built. Otherwise only an explicit call does.
    pub(crate) fills_cache: bool,
    /// Whether several threads may build at once.
    pub(crate) builds_in_parallel: bool,
    /// Whether it is a simulator or a translation layer, to be chosen only when nothing else serves.
    pub(crate) last_resort: bool,
    /// Whether it is known to refuse a launch that needs too much local memory. PoCL ends the
    /// process instead.
    pub(crate) checks_local_memory: bool,
    /// Whether its CPU device is known to refuse an image of the wrong shape. PoCL takes one.
    pub(crate) checks_image_shapes: bool,
    /// Whether it takes NVIDIA machine code, which is matched by architecture and driver version.
    pub(crate) takes_cubins: bool,
    /// What it puts before the name of a kernel that is called like a built-in function.
    pub(crate) rename_prefix: Option<&'static str>,
    /// The variables that change what its compiler makes, and so belong in a cache key.
    pub(crate) variables: &'static [&'static str],
    bitcode: Bitcode,
}

/// The LLVM bitcode that a driver can read. Some end the process when they meet any other.
#[derive(Debug)]
enum Bitcode {
    /// None that a current LLVM writes, as far as is known.
    Unknown,
    /// That of this release and older ones.
    UpTo(u32),
    /// Up to the release that its platform's version names.
    OwnLlvm,
}

const OTHER: Driver = Driver {
    name: "other",
    platform: "*",
    fills_cache: true,
    builds_in_parallel: true,
    last_resort: false,
    checks_local_memory: false,
    checks_image_shapes: false,
    takes_cubins: false,
    rename_prefix: None,
    variables: &[],
    bitcode: Bitcode::Unknown,
};

/// The first row whose `platform` matches applies.
static DRIVERS: &[Driver] = &[
    Driver {
        name: "PoCL",
        platform: "Portable Computing Language",
        // Asking for a binary compiles every kernel, which takes several times the build.
        fills_cache: false,
        rename_prefix: Some("_cl_"),
        variables: &["POCL_EXTRA_BUILD_FLAGS", "POCL_WORK_GROUP_METHOD"],
        bitcode: Bitcode::OwnLlvm,
        ..OTHER
    },
    Driver {
        name: "NVIDIA",
        platform: "NVIDIA CUDA",
        // The driver caches source builds itself. Its binary is PTX, which a second run would
        // have to assemble again, at half the price of the first build.
        fills_cache: false,
        checks_local_memory: true,
        takes_cubins: true,
        ..OTHER
    },
    Driver {
        name: "Intel FPGA emulator",
        platform: "Intel(R) FPGA Emulation*",
        last_resort: true,
        ..OTHER
    },
    Driver {
        name: "Intel GPU",
        platform: "Intel(R) OpenCL*Graphics",
        variables: &["OverrideDefaultFP64Settings", "IGC_EnableDPEmulation"],
        ..OTHER
    },
    Driver {
        name: "Intel",
        platform: "Intel(R) OpenCL",
        checks_image_shapes: true,
        variables: &[
            "CL_CONFIG_CPU_TARGET_ARCH",
            "CL_CONFIG_CPU_VECTORIZER_MODE",
            "CL_CONFIG_USE_VECTORIZER",
        ],
        // 16 is the last release that writes the typed pointers of SPIR.
        bitcode: Bitcode::UpTo(16),
        ..OTHER
    },
    Driver {
        name: "AMD",
        platform: "AMD Accelerated Parallel Processing",
        variables: &[
            "AMD_OCL_BUILD_OPTIONS",
            "AMD_OCL_BUILD_OPTIONS_APPEND",
            "CPU_COMPILER_OPTIONS",
            "GPU_COMPILER_OPTS",
        ],
        ..OTHER
    },
    Driver {
        name: "Apple",
        platform: "Apple",
        // The system caches source builds itself.
        fills_cache: false,
        ..OTHER
    },
    Driver {
        name: "OpenCLOn12",
        platform: "OpenCLOn12",
        last_resort: true,
        ..OTHER
    },
    Driver {
        name: "Oclgrind",
        platform: "Oclgrind",
        // Its findings quote the source, which a binary lacks.
        fills_cache: false,
        // All programs of a context share one LLVM context, which has no lock.
        builds_in_parallel: false,
        last_resort: true,
        variables: &["OCLGRIND_BUILD_OPTIONS"],
        bitcode: Bitcode::UpTo(15),
        ..OTHER
    },
];

impl Driver {
    pub(crate) fn of(identity: &Identity) -> &'static Self {
        let matches = |driver: &&Self| pattern::matches(driver.platform, &identity.platform_name);
        DRIVERS.iter().find(matches).unwrap_or(&OTHER)
    }

    /// The newest LLVM release whose bitcode it is known to read.
    pub(crate) fn newest_bitcode(&self, identity: &Identity) -> Option<u32> {
        match self.bitcode {
            Bitcode::Unknown => None,
            Bitcode::UpTo(release) => Some(release),
            Bitcode::OwnLlvm => {
                let (_, release) = identity.platform_version.split_once("LLVM")?;
                Some(Version::find(release)?.major)
            }
        }
    }
}
