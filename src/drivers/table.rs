//! What differs from one driver to the next.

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
    /// Whether several threads may call it at once, as OpenCL requires.
    pub(crate) is_thread_safe: bool,
    /// Whether it crashes on a lone apostrophe among its build options, or a word that is no option.
    pub(crate) has_fragile_options: bool,
    /// What it must be given with every source, to build sound code.
    pub(crate) source_option: Option<&'static str>,
    /// Whether it is a simulator or a translation layer, to be chosen only when nothing else serves.
    pub(crate) last_resort: bool,
    /// Whether it is known to refuse a launch that needs too much local memory. PoCL ends the
    /// process instead.
    pub(crate) checks_local_memory: bool,
    /// Whether its CPU device is known to refuse an image of the wrong shape. PoCL takes one.
    pub(crate) checks_image_shapes: bool,
    /// Whether it takes NVIDIA machine code, which is matched by architecture and driver version.
    pub(crate) takes_cubins: bool,
    /// Whether it compiles a kernel again for each work-group size that it is launched with.
    pub(crate) specialises_at_launch: bool,
    /// Whether the device of this name is known to start threads as soon as it is listed.
    pub(crate) starts_threads: fn(&str) -> bool,
    /// What it puts before the name of a kernel that is called like a built-in function.
    pub(crate) rename_prefix: Option<&'static str>,
    /// How the names of its environment variables start.
    pub(super) families: &'static [&'static str],
    /// Patterns for those of them that are known not to change its code.
    pub(super) harmless: &'static [&'static str],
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
    is_thread_safe: true,
    has_fragile_options: false,
    source_option: None,
    last_resort: false,
    checks_local_memory: false,
    checks_image_shapes: false,
    takes_cubins: false,
    specialises_at_launch: false,
    starts_threads: |_| false,
    rename_prefix: None,
    families: &[
        "CL_",
        "OCL_",
        "OPENCL_",
        "MALI_",
        "ADRENO_",
        "PVR_",
        "TI_OCL_",
        "VIV_",
        "VC_OPTION",
    ],
    harmless: &[],
    bitcode: Bitcode::Unknown,
};

/// The first row whose `platform` matches applies.
pub(super) static DRIVERS: &[Driver] = &[
    Driver {
        name: "PoCL",
        platform: "Portable Computing Language",
        // Asking for a binary compiles every kernel, which takes several times the build.
        fills_cache: false,
        specialises_at_launch: true,
        starts_threads: |name| {
            name.starts_with("pthread")
                || (name.starts_with("cpu-") && !name.starts_with("cpu-minimal"))
        },
        rename_prefix: Some("_cl_"),
        families: &["POCL_"],
        harmless: &[
            "POCL_AFFINITY",
            "POCL_BINARY_SPECIALIZE_WG",
            "POCL_CPU_MAX_CU_COUNT",
            "POCL_DEBUG*",
            "POCL_DEVICES",
            "POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES",
            "POCL_MAX_COMPUTE_UNITS",
            "POCL_MAX_PTHREAD_COUNT",
            "POCL_MEMORY_LIMIT",
            "POCL_PTHREAD_MIN_THREADS",
            "POCL_SIG*_HANDLER",
            "POCL_STARTUP_DELAY",
            "POCL_TRACING*",
            "POCL_VECTORIZER_REMARKS",
        ],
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
        families: &["CUDA_", "__CUDA", "NVVM_", "LIBNVVM_", "PTXAS_"],
        // Toolkits, containers and other projects' builds set many that the driver never reads.
        harmless: &[
            "CUDA_*PATH*",
            "CUDA_*VER*",
            "CUDA_*ARCH*",
            "CUDA_*LIB*",
            "CUDA_*INC*",
            "CUDA_COMPUTE_CAP",
            "CUDA_DEVICE_MAX_*",
            "CUDA_DEVICE_ORDER",
            "CUDA_LAUNCH_BLOCKING",
            "CUDA_MODULE_*LOADING",
            "CUDA_MPS_*",
        ],
        ..OTHER
    },
    Driver {
        name: "Intel FPGA emulator",
        platform: "Intel(R) FPGA Emulation*",
        families: &["CL_CONFIG_", "VOLCANO_"],
        last_resort: true,
        ..OTHER
    },
    Driver {
        name: "Intel GPU",
        platform: "Intel(R) OpenCL*Graphics",
        families: &["NEO", "IGC_", "Override"],
        ..OTHER
    },
    Driver {
        name: "Intel",
        platform: "Intel(R) OpenCL",
        checks_image_shapes: true,
        families: &["CL_CONFIG_", "VOLCANO_"],
        harmless: &[
            "CL_CONFIG_CPU_FORCE_*_SIZE",
            "CL_CONFIG_CPU_TBB_NUM_WORKERS",
            "CL_CONFIG_DUMP_*",
            "CL_CONFIG_USER_LOGGER",
        ],
        // 16 is the last release that writes the typed pointers of SPIR.
        bitcode: Bitcode::UpTo(16),
        ..OTHER
    },
    Driver {
        name: "AMD",
        platform: "AMD Accelerated Parallel Processing",
        families: &[
            "AMD_",
            "CPU_",
            "GPU_",
            "HSA_",
            "OCL_",
            "PAL_",
            "ROC_",
            "ROCM_",
            "DEBUG_CLR_",
        ],
        harmless: &[
            "AMD_LOG_*",
            "AMD_VULKAN_ICD",
            "GPU_*_PERCENT",
            "GPU_DEVICE_ORDINAL",
            "GPU_DUMP_*",
            "GPU_MAX_HEAP_SIZE",
            "GPU_MAX_HW_QUEUES",
            "GPU_TARGETS",
            "GPU_USE_SYNC_OBJECTS",
            "HSA_ENABLE_SDMA",
            "ROCM_PATH",
            "ROCM_VERSION",
        ],
        ..OTHER
    },
    Driver {
        name: "rusticl",
        platform: "rusticl",
        has_fragile_options: true,
        families: &[
            "RUSTICL_",
            "CLC_",
            "NIR_",
            "MESA_",
            "GALLIVM_",
            "LP_",
            "AMD_DEBUG",
            "ACO_",
            "INTEL_DEBUG",
            "ZINK_",
        ],
        harmless: &[
            "RUSTICL_ENABLE",
            "LP_CL",
            "LP_NUM_THREADS",
            "MESA_GL*",
            "MESA_VK_*",
        ],
        ..OTHER
    },
    Driver {
        name: "clvk",
        platform: "clvk",
        families: &["CLVK_", "CLSPV_"],
        harmless: &["CLVK_LOG_*"],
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
        // Its compiler, its queues and its count of the work-groups that have run have no lock.
        is_thread_safe: false,
        has_fragile_options: true,
        // Its optimiser makes instructions that it cannot run, and removes the faults to be found.
        source_option: Some("-cl-opt-disable"),
        last_resort: true,
        families: &["OCLGRIND_"],
        harmless: &[
            "OCLGRIND_CHECK_API",
            "OCLGRIND_DATA_RACES",
            "OCLGRIND_MAX_ERRORS",
            "OCLGRIND_NUM_THREADS",
            "OCLGRIND_UNI*",
        ],
        bitcode: Bitcode::UpTo(15),
        ..OTHER
    },
];

impl Driver {
    /// The row for a driver that has none, and for a compiler whose driver is not known.
    pub(crate) const UNKNOWN: &Self = &OTHER;

    pub(crate) fn of(platform_name: &str) -> &'static Self {
        let matches = |driver: &&Self| super::matches(driver.platform, platform_name);
        DRIVERS.iter().find(matches).unwrap_or(Self::UNKNOWN)
    }

    pub(super) fn is_known(&self) -> bool {
        self.name != OTHER.name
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
