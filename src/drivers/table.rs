//! What differs from one driver to the next.

use super::gpus::MachineCode;
use crate::{interface::Version, pack::Identity, sys::text::matches};

/// What is known of one driver.
#[derive(Debug)]
pub(crate) struct Driver {
    /// What people call it, which also selects its platform.
    pub(crate) name: &'static str,
    /// A pattern for its platform's name.
    platform: &'static str,
    vendor: &'static str,
    /// Its libraries, as its registrations name them. A loader opens one; no program links to it.
    pub(crate) libraries: &'static [&'static str],
    /// Where its installer puts them on Linux, without telling the dynamic linker.
    pub(crate) folders: &'static [&'static str],
    /// The drivers in Linux's kernel whose GPUs it can use.
    pub(crate) kernel_drivers: &'static [&'static str],
    /// Whether it needs no hardware but the CPU.
    pub(crate) runs_on_cpu: bool,
    /// The variable that lists the devices which it offers, if it may offer none without.
    pub(crate) enable_variable: Option<&'static str>,
    /// The folder in the user's cache that it cannot work without, unless a variable names another.
    pub(crate) cache_folder: Option<&'static str>,
    /// How the names start of the macros and types that its compiler declares, apart from `__`.
    pub(crate) macro_prefix: Option<&'static str>,
    pub(crate) type_prefix: Option<&'static str>,
    /// Whether a load saves the binary that it built. Otherwise only an explicit call does.
    pub(crate) fills_cache: bool,
    /// Whether several threads may call it at once, as OpenCL requires.
    pub(crate) is_thread_safe: bool,
    /// Whether it crashes on a lone apostrophe among its build options, or a word that is no option.
    pub(crate) has_fragile_options: bool,
    /// Whether a quote ends a word of its options, so that `-DA="b"` leaves a `b` that is no option.
    pub(crate) splits_options_at_quotes: bool,
    /// What it must be given with every source, to build sound code.
    pub(crate) source_option: Option<&'static str>,
    /// Patterns for the names of its devices that are chosen only when nothing else serves:
    /// simulators, translation layers and those of abandoned drivers.
    last_resorts: &'static [&'static str],
    /// Patterns for the names of its GPUs that share the host's memory, whatever it reports.
    integrated_gpus: &'static [&'static str],
    /// Whether it gives way to another driver's device of the same sort, which is often the same
    /// hardware under its maker's driver.
    pub(crate) is_second_choice: bool,
    /// The greatest global size in one dimension, if that is less than its `size_t` holds.
    pub(crate) global_size_limit: Option<u32>,
    /// Whether it is known to refuse a launch that needs too much local memory. PoCL ends the
    /// process instead.
    pub(crate) checks_local_memory: bool,
    /// Whether its CPU device is known to refuse an image of the wrong shape. PoCL takes one.
    pub(crate) checks_image_shapes: bool,
    /// The vendor whose offline compilers make code for its GPUs.
    pub(crate) machine_code: Option<MachineCode>,
    /// Whether it loads machine code one program at a time, so that threads make the whole slower.
    pub(crate) loads_serially: bool,
    /// If it compiles a kernel again for each work-group size that it is launched with, the
    /// variable that lists the sizes which a binary should be ready for.
    pub(crate) work_group_variable: Option<&'static str>,
    /// If its binary is an archive of a folder in its own cache, the variables that turn that
    /// cache on and say where it is.
    pub(crate) cache_variables: Option<[&'static str; 2]>,
    /// Whether the device of this name is known to start threads as soon as it is listed.
    pub(crate) starts_threads: fn(&str) -> bool,
    /// What it puts before the name of a kernel that is called like a built-in function.
    pub(crate) rename_prefix: Option<&'static str>,
    /// How the names of its environment variables start.
    pub(super) variable_prefixes: &'static [&'static str],
    /// Patterns for those of them that are known not to change its code.
    pub(super) harmless: &'static [&'static str],
    /// Its variables that hide devices or advertise what they lack, each with what it does.
    pub(crate) misleading: &'static [(&'static str, &'static str)],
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

#[rustfmt::skip]
const OTHER: Driver = Driver {
    name: "other",
    platform: "*",
    vendor: "a vendor",
    libraries: &[],
    folders: &[],
    kernel_drivers: &[],
    runs_on_cpu: false,
    enable_variable: None,
    cache_folder: None,
    macro_prefix: None,
    type_prefix: None,
    fills_cache: true,
    is_thread_safe: true,
    has_fragile_options: false,
    splits_options_at_quotes: false,
    source_option: None,
    last_resorts: &[],
    integrated_gpus: &[],
    is_second_choice: false,
    global_size_limit: None,
    checks_local_memory: false,
    checks_image_shapes: false,
    machine_code: None,
    loads_serially: false,
    work_group_variable: None,
    cache_variables: None,
    starts_threads: |_| false,
    rename_prefix: None,
    variable_prefixes: &[
        "CL_", "OCL_", "OPENCL_", "MALI_", "ADRENO_", "PVR_", "TI_OCL_", "VIV_", "VC_OPTION",
    ],
    harmless: &[],
    misleading: &[],
    bitcode: Bitcode::Unknown,
};

/// The first row whose `platform` matches applies.
#[rustfmt::skip] // A row reads best with its lists run together.
pub(crate) static DRIVERS: &[Driver] = &[
    Driver {
        name: "PoCL",
        platform: "Portable Computing Language",
        vendor: "PoCL",
        libraries: &["libpocl.so.2"],
        runs_on_cpu: true,
        cache_folder: Some("pocl/kcache"),
        macro_prefix: Some("POCL_"),
        // Asking for a binary compiles every kernel, which takes several times the build.
        fills_cache: false,
        work_group_variable: Some("POCL_BINARY_SPECIALIZE_WG"),
        cache_variables: Some(["POCL_KERNEL_CACHE", "POCL_CACHE_DIR"]),
        starts_threads: |name| {
            name.starts_with("pthread")
                || (name.starts_with("cpu-") && !name.starts_with("cpu-minimal"))
        },
        rename_prefix: Some("_cl_"),
        variable_prefixes: &["POCL_"],
        harmless: &[
            "POCL_AFFINITY", "POCL_BINARY_SPECIALIZE_WG", "POCL_CPU_MAX_CU_COUNT", "POCL_DEBUG*",
            "POCL_DEVICES", "POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES", "POCL_MAX_COMPUTE_UNITS",
            "POCL_MAX_PTHREAD_COUNT", "POCL_MEMORY_LIMIT", "POCL_PTHREAD_MIN_THREADS",
            "POCL_SIG*_HANDLER", "POCL_STARTUP_DELAY", "POCL_TRACING*", "POCL_VECTORIZER_REMARKS",
        ],
        bitcode: Bitcode::OwnLlvm,
        misleading: &[
            ("POCL_DEVICES", "hides the PoCL devices that it does not list"),
        ],
        ..OTHER
    },
    Driver {
        name: "NVIDIA",
        platform: "NVIDIA CUDA",
        vendor: "NVIDIA",
        libraries: &["libnvidia-opencl.so.1", "nvopencl64.dll", "nvopencl32.dll"],
        folders: &["/usr/local/cuda/lib64"],
        kernel_drivers: &["nvidia"],
        // The driver caches source builds itself. Its binary is PTX, which a second run would
        // have to assemble again, at half the price of the first build.
        fills_cache: false,
        checks_local_memory: true,
        machine_code: Some(MachineCode::Nvidia),
        loads_serially: true,
        variable_prefixes: &["CUDA_", "__CUDA", "NVVM_", "LIBNVVM_", "PTXAS_"],
        // Toolkits, containers and other projects' builds set many that the driver never reads.
        harmless: &[
            "CUDA_*PATH*", "CUDA_*VER*", "CUDA_*ARCH*", "CUDA_*LIB*", "CUDA_*INC*",
            "CUDA_COMPUTE_CAP", "CUDA_DEVICE_MAX_*", "CUDA_DEVICE_ORDER", "CUDA_LAUNCH_BLOCKING",
            "CUDA_MODULE_*LOADING", "CUDA_MPS_*",
        ],
        misleading: &[
            ("CUDA_VISIBLE_DEVICES", "hides the NVIDIA GPUs that it does not list"),
        ],
        ..OTHER
    },
    Driver {
        name: "Intel FPGA emulator",
        platform: "Intel(R) FPGA Emulation*",
        variable_prefixes: &["CL_CONFIG_", "VOLCANO_"],
        last_resorts: &["*"],
        ..OTHER
    },
    Driver {
        name: "Intel GPU",
        // Older releases have `HD Graphics`, and the newest add ` (integrated)` or ` (discrete)`.
        platform: "Intel(R) OpenCL*Graphics*",
        vendor: "Intel",
        libraries: &["libigdrcl.so", "igdrcl64.dll"],
        folders: &[
            "/usr/lib/x86_64-linux-gnu/intel-opencl", "/usr/lib64/intel-opencl",
            "/usr/lib/intel-opencl", "/usr/local/lib/intel-opencl",
        ],
        kernel_drivers: &["i915", "xe"],
        type_prefix: Some("intel_"),
        machine_code: Some(MachineCode::Intel),
        variable_prefixes: &["NEO", "IGC_", "Override"],
        misleading: &[
            ("OverrideDefaultFP64Settings", "makes Intel's GPU driver advertise fp64, working or not"),
            ("ZE_AFFINITY_MASK", "hides the Intel GPUs that it does not list"),
        ],
        ..OTHER
    },
    Driver {
        name: "Intel",
        platform: "Intel(R) OpenCL",
        vendor: "Intel",
        libraries: &["libintelocl.so", "intelocl64.dll"],
        runs_on_cpu: true,
        checks_image_shapes: true,
        variable_prefixes: &["CL_CONFIG_", "VOLCANO_"],
        harmless: &[
            "CL_CONFIG_CPU_FORCE_*_SIZE", "CL_CONFIG_CPU_TBB_NUM_WORKERS", "CL_CONFIG_DUMP_*",
            "CL_CONFIG_USER_LOGGER",
        ],
        // 16 is the last release that writes the typed pointers of SPIR.
        bitcode: Bitcode::UpTo(16),
        ..OTHER
    },
    Driver {
        name: "AMD",
        platform: "AMD Accelerated Parallel Processing",
        folders: &["/opt/rocm/lib", "/opt/amdgpu-pro/lib/x86_64-linux-gnu"],
        vendor: "AMD",
        kernel_drivers: &["amdgpu"],
        libraries: &[
            "libamdocl64.so", "libamdocl32.so", "libamdocl-orca64.so", "amdocl64.dll", "amdocl.dll",
        ],
        // Before 6.1.2, ROCm reports shared memory only for an APU with HSA's full profile. These
        // are the APUs of those releases.
        integrated_gpus: &[
            "gfx902*", "gfx909*", "gfx90c*", "gfx1033*", "gfx1035*", "gfx1036*", "gfx1103*",
        ],
        // It refuses more with a local size, though it reports 64 address bits.
        global_size_limit: Some(u32::MAX),
        machine_code: Some(MachineCode::Amd),
        variable_prefixes: &["AMD_", "CPU_", "GPU_", "HSA_", "OCL_", "PAL_", "ROC_", "ROCM_", "DEBUG_CLR_"],
        harmless: &[
            "AMD_LOG_*", "AMD_VULKAN_ICD", "GPU_*_PERCENT", "GPU_DEVICE_ORDINAL", "GPU_DUMP_*",
            "GPU_MAX_HEAP_SIZE", "GPU_MAX_HW_QUEUES", "GPU_TARGETS", "GPU_USE_SYNC_OBJECTS",
            "HSA_ENABLE_SDMA", "ROCM_PATH", "ROCM_VERSION",
        ],
        misleading: &[
            ("GPU_IMAGES_SUPPORT", "makes AMD's driver advertise images, working or not"),
            ("GPU_DOUBLE_PRECISION", "makes AMD's driver advertise fp64, working or not"),
            ("GPU_BYTE_ADDRESSABLE_STORE", "makes AMD's driver advertise byte stores, working or not"),
            ("GPU_ATOMICS", "makes AMD's driver advertise atomics, working or not"),
            ("GPU_MAX_HEAP_SIZE", "changes how much memory AMD's driver advertises"),
            ("GPU_MAX_WORKGROUP_SIZE", "changes the work-group size that AMD's driver advertises"),
            ("GPU_COMPILER_OPTS", "adds options to every build for an AMD GPU"),
            ("CPU_COMPILER_OPTIONS", "adds options to every build for AMD's CPU device"),
            ("GPU_DEVICE_ORDINAL", "hides the AMD GPUs that it does not list"),
            ("ROCR_VISIBLE_DEVICES", "hides the AMD GPUs that it does not list"),
        ],
        ..OTHER
    },
    Driver {
        name: "rusticl",
        platform: "rusticl",
        vendor: "Mesa",
        libraries: &["libRusticlOpenCL.so.1"],
        kernel_drivers: &["amdgpu", "i915", "xe", "nouveau"],
        enable_variable: Some("RUSTICL_ENABLE"),
        // Zink runs on a Vulkan driver.
        last_resorts: &["zink*"],
        // It usually lacks fp64, which a maker's driver has for the same GPU.
        is_second_choice: true,
        has_fragile_options: true,
        splits_options_at_quotes: true,
        variable_prefixes: &[
            "RUSTICL_", "CLC_", "NIR_", "MESA_", "GALLIVM_", "LP_", "AMD_DEBUG", "ACO_",
            "INTEL_DEBUG", "ZINK_",
        ],
        harmless: &["RUSTICL_ENABLE", "LP_CL", "LP_NUM_THREADS", "MESA_GL*", "MESA_VK_*"],
        misleading: &[
            ("RUSTICL_DEVICE_TYPE", "makes rusticl advertise every device as that type"),
            ("RUSTICL_CL_VERSION", "makes rusticl advertise that version, working or not"),
        ],
        ..OTHER
    },
    Driver {
        name: "Clover",
        platform: "Clover",
        vendor: "Mesa",
        libraries: &["libMesaOpenCL.so.1"],
        kernel_drivers: &["amdgpu", "radeon"],
        // It stops at OpenCL 1.1, and lists GPUs for which it has no library to build with.
        last_resorts: &["*"],
        variable_prefixes: &["CLOVER_", "MESA_", "AMD_DEBUG", "R600_"],
        harmless: &["MESA_GL*", "MESA_VK_*"],
        ..OTHER
    },
    Driver {
        name: "Adreno",
        platform: "QUALCOMM Snapdragon*",
        vendor: "Qualcomm",
        // Its variables are not known, so it has the prefixes that an unknown driver might use.
        variable_prefixes: OTHER.variable_prefixes,
        ..OTHER
    },
    Driver {
        name: "Mali",
        platform: "ARM Platform",
        vendor: "Arm",
        // Likewise. No library is listed: boards install it under several names at once, and all
        // but one would look unregistered.
        variable_prefixes: OTHER.variable_prefixes,
        ..OTHER
    },
    Driver {
        name: "Xilinx",
        platform: "Xilinx",
        vendor: "Xilinx",
        libraries: &["libxilinxopencl.so"],
        variable_prefixes: &["XCL_", "XRT_"],
        ..OTHER
    },
    Driver {
        name: "clvk",
        platform: "clvk",
        // Its compiler, clspv, defines this as 100.
        macro_prefix: Some("VULKAN"),
        // It runs on a Vulkan driver.
        last_resorts: &["*"],
        variable_prefixes: &["CLVK_", "CLSPV_"],
        harmless: &["CLVK_LOG_*"],
        misleading: &[
            ("CLVK_DEVICE_EXTENSIONS", "makes clvk advertise extensions, working or not"),
            ("CLVK_OPENCL_VERSION", "makes clvk advertise that version, working or not"),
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
        // Its driver version is a constant, so a cache would outlive an update.
        fills_cache: false,
        // It runs on Direct3D 12. Its software adapter reports itself as a CPU.
        last_resorts: &["*"],
        misleading: &[
            ("CLON12_WARP_IS_HARDWARE", "makes OpenCLOn12 advertise its software adapter as a GPU"),
            ("CLON12_FORCE_WARP", "hides all OpenCLOn12 devices but the software adapter"),
            ("CLON12_FORCE_HARDWARE", "hides all OpenCLOn12 devices but the first"),
        ],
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
        last_resorts: &["*"],
        variable_prefixes: &["OCLGRIND_"],
        harmless: &[
            "OCLGRIND_CHECK_API", "OCLGRIND_DATA_RACES", "OCLGRIND_MAX_ERRORS",
            "OCLGRIND_NUM_THREADS", "OCLGRIND_UNI*",
        ],
        bitcode: Bitcode::UpTo(15),
        ..OTHER
    },
];

/// A maker of GPUs for the PCI bus.
pub(crate) struct GpuVendor {
    pub(crate) name: &'static str,
    /// Its number on the bus, which is also its devices' `CL_DEVICE_VENDOR_ID`.
    pub(crate) id: u32,
    /// The device nodes that its driver opens on Linux, apart from render nodes.
    pub(crate) nodes: &'static [&'static str],
    /// What to install.
    pub(crate) driver: &'static str,
    pub(crate) in_docker: &'static str,
}

pub(crate) static GPU_VENDORS: &[GpuVendor] = &[
    GpuVendor {
        name: "NVIDIA",
        id: 0x10de,
        nodes: &["/dev/nvidiactl", "/dev/nvidia-uvm"],
        driver: "NVIDIA's own driver with its OpenCL library",
        in_docker: "Docker takes `--gpus all`",
    },
    GpuVendor {
        name: "AMD",
        id: 0x1002,
        nodes: &["/dev/kfd"],
        driver: "ROCm's OpenCL runtime or Mesa's rusticl, in a release that supports it",
        in_docker: "Docker takes `--device /dev/kfd --device /dev/dri`",
    },
    GpuVendor {
        name: "Intel",
        id: 0x8086,
        nodes: &[],
        driver: "Intel's Compute Runtime or Mesa's rusticl, in a release that supports it",
        in_docker: "Docker takes `--device /dev/dri`",
    },
];

/// Drivers in Linux's kernel, each with the name that turns its GPUs on in rusticl.
pub(crate) const RUSTICL_DRIVERS: &[(&str, &str)] = &[
    ("amdgpu", "radeonsi"),
    ("i915", "iris"),
    ("xe", "iris"),
    ("nouveau", "nouveau"),
];

/// The variables that choose among loaders, drivers and devices, each with what it does.
#[rustfmt::skip]
pub(crate) const LOADER_VARIABLES: &[(&str, &str)] = &[
    ("OCL_ICD_VENDORS", "replaces the registered drivers"),
    ("OPENCL_VENDOR_PATH", "replaces the registered drivers for the ocl-icd loader"),
    ("OCL_ICD_FILENAMES", "adds drivers for Khronos's loader"),
    ("OCL_ICD_PLATFORM_SORT", "changes the order of platforms for the ocl-icd loader"),
    ("OCL_ICD_DEFAULT_PLATFORM", "changes the default platform of the ocl-icd loader"),
    ("OCL_ICD_ASSUME_ICD_EXTENSION", "makes the ocl-icd loader take drivers unchecked"),
    ("OPENCL_LAYERS", "puts libraries between programs and drivers"),
    ("OPENCL_DYLIB_PATH", "replaces the loader"),
    ("RUSTICL_ENABLE", "lists the devices that Mesa's rusticl offers"),
    ("CLFORGE_DEVICE", "chooses the default device"),
];

/// A library's file name up to its first dot, which is the same for every version of a driver.
pub(crate) fn library_stem(library: &str) -> String {
    let name = library.trim().rsplit(['/', '\\']).next();
    let stem = name.and_then(|name| name.split('.').next());
    stem.unwrap_or_default().to_lowercase()
}

fn any_matches(patterns: &[&str], name: &str) -> bool {
    patterns.iter().any(|pattern| matches(pattern, name))
}

impl Driver {
    /// The row for a driver that has none, and for a compiler whose driver is not known.
    pub(crate) const UNKNOWN: &Self = &OTHER;

    pub(crate) fn of(platform_name: &str) -> &'static Self {
        let applies = |driver: &&Self| matches(driver.platform, platform_name);
        DRIVERS.iter().find(applies).unwrap_or(Self::UNKNOWN)
    }

    /// The vendor whose driver has this library, in any version.
    pub(crate) fn vendor_of(library: &str) -> Option<&'static str> {
        Some(Self::of_library(library)?.vendor)
    }

    /// The driver that has this library, in any version.
    pub(crate) fn of_library(library: &str) -> Option<&'static Self> {
        let start = library_stem(library) + ".";
        let is_same = |file: &&str| {
            file.get(..start.len())
                .is_some_and(|it| it.eq_ignore_ascii_case(&start))
        };
        DRIVERS.iter().find(|it| it.libraries.iter().any(is_same))
    }

    pub(crate) fn is_last_resort(&self, device_name: &str) -> bool {
        any_matches(self.last_resorts, device_name)
    }

    /// Whether the GPU of this name is known to share the host's memory.
    pub(crate) fn is_integrated(&self, device_name: &str) -> bool {
        any_matches(self.integrated_gpus, device_name)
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
