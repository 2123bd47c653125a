//! Where OpenCL may be, in the order of the search.
//!
//! In paths and in the names of variables, `*` matches within a name, newest version first, and
//! `{…}` is filled in for the target.

use crate::sys::System::{Android, Apple, Bsd, Linux, Windows, self};

/// One way in which OpenCL gets onto a machine.
pub(super) struct Row {
    pub(super) name: &'static str,
    pub(super) systems: &'static [System],
    /// Whether its files are meant for the target, so that a cross build may take them.
    pub(super) cross: bool,
    /// Variables that name a root. A path under it may follow the name.
    pub(super) vars: &'static [&'static str],
    /// Variables that hold a list of roots.
    pub(super) lists: &'static [&'static str],
    /// Variables that hold compiler flags, whose folders are roots.
    pub(super) flags: &'static [&'static str],
    /// Variables that turn the row off, whatever their value.
    pub(super) off: &'static [&'static str],
    /// The usual roots. Those that another user could have made are only reported.
    pub(super) roots: &'static [&'static str],
    pub(super) probe: Option<Probe>,
    /// Whether a root is the `/` of the target's files.
    pub(super) sysroot: bool,
    /// Folders under a root that hold [`LIBRARY_FOLDERS`] and [`HEADER_FOLDERS`].
    pub(super) prefixes: &'static [&'static str],
    /// How many levels of a root to walk when its prefixes fall short.
    pub(super) depth: usize,
    /// What the library is called.
    pub(super) stem: &'static str,
}

impl Row {
    /// Whether a root is all one product, so that a header anywhere in it is that product's.
    pub(super) fn is_sdk(&self) -> bool {
        self.depth == SDK.depth
    }
}

/// Something that is asked for roots.
#[derive(Clone, Copy)]
pub(super) enum Probe {
    Linker,
    PkgConfig,
    Vcpkg,
    LdSoConf,
}

pub(super) const STEM: &str = "OpenCL";

pub(super) const LIBRARY_FOLDERS: &[&str] = &[
    "lib/{multiarch}", "lib64", "lib", "lib/*-linux-*", "lib32", "lib/x64", "lib/x86_64",
    "lib/x86", "lib/Win32", "lib/arm64", "targets/{cpu}-linux/lib", "", "bin",
    "System/Library/Frameworks",
];

/// Each may hold `CL/cl.h` or `OpenCL/cl.h`.
pub(super) const HEADER_FOLDERS: &[&str] = &[
    "include", "include/sycl", "targets/{cpu}-linux/include", "inc", "", "System/Library/Frameworks",
];

pub(super) const SYSROOT_PREFIXES: &[&str] = &["usr", "usr/local", ""];

const ALL: &[System] = &[Linux, Bsd, Windows, Apple, Android];

const ROW: Row = Row {
    name: "",
    systems: &[Linux, Bsd, Windows, Apple],
    cross: false,
    vars: &[],
    lists: &[],
    flags: &[],
    off: &[],
    roots: &[],
    probe: None,
    sysroot: false,
    prefixes: &[""],
    depth: 0,
    stem: STEM,
};

const SDK: Row = Row { depth: 8, ..ROW };

const FOR_TARGET: Row = Row { systems: ALL, cross: true, ..ROW };

const SYSROOT: Row = Row { sysroot: true, prefixes: SYSROOT_PREFIXES, ..FOR_TARGET };

const HOMEBREW: Row = Row {
    name: "Homebrew",
    systems: &[Apple],
    vars: &["HOMEBREW_PREFIX"],
    roots: &["/opt/homebrew", "/usr/local"],
    prefixes: &["opt/opencl-icd-loader", "opt/ocl-icd", "opt/opencl-headers", ""],
    ..ROW
};

/// How a folder that the user names is searched.
pub(super) const USER: Row = Row { name: "search roots", prefixes: &["", "usr"], ..SDK };

/// Intel's FPGA runtime is no loader, but programs link to it in place of one.
pub(super) const FPGA: Row = Row {
    name: "Intel FPGA SDK",
    vars: &["INTELFPGAOCLSDKROOT", "ALTERAOCLSDKROOT"],
    roots: &["/opt/intelFPGA*/*/hld", "/opt/altera*/*/hld", "C:/intelFPGA*/*/hld"],
    prefixes: &["host", "host/linux64", "host/windows64", "host/arm32"],
    stem: "alteracl",
    ..ROW
};

/// Searched before [`SDKS`].
pub(super) const ROWS: &[Row] = &[
    // The toolchain's own paths.
    Row { name: "opencl-sys's variable", vars: &["OPENCL_PATH"], ..SDK },
    Row {
        name: "the target's flags",
        flags: &["CARGO_ENCODED_RUSTFLAGS", "CFLAGS_{triple}", "TARGET_CFLAGS"],
        ..FOR_TARGET
    },
    Row {
        name: "the target's sysroot",
        vars: &[
            "CLFORGE_SYSROOT_{triple}", "CLFORGE_SYSROOT", "SDKTARGETSYSROOT",
            "OECORE_TARGET_SYSROOT", "PKG_CONFIG_SYSROOT_DIR_{triple}", "PKG_CONFIG_SYSROOT_DIR",
        ],
        probe: Some(Probe::Linker),
        ..SYSROOT
    },
    Row {
        name: "Android NDK",
        systems: &[Android],
        vars: &[
            "ANDROID_NDK_HOME", "ANDROID_NDK_ROOT", "ANDROID_NDK", "NDK_HOME",
            "ANDROID_HOME/ndk/*", "ANDROID_SDK_ROOT/ndk/*",
        ],
        prefixes: &[
            "toolchains/llvm/prebuilt/*/sysroot/usr", "sysroot/usr",
            "toolchains/llvm/prebuilt/*/sysroot/usr/lib/{toolchain}/*",
        ],
        depth: SDK.depth,
        ..FOR_TARGET
    },
    Row {
        name: "the compiler's variables",
        systems: ALL,
        lists: &["LIBRARY_PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"],
        flags: &["LDFLAGS", "CPPFLAGS", "CFLAGS", "CXXFLAGS"],
        ..ROW
    },
    // A cross build with MSVC's tools sets these for the target.
    Row { name: "MSVC's variables", systems: &[Windows], lists: &["LIB", "INCLUDE"], ..FOR_TARGET },

    // Package managers.
    Row { name: "pkg-config", probe: Some(Probe::PkgConfig), ..FOR_TARGET },
    Row {
        name: "vcpkg",
        vars: &[
            "VCPKG_INSTALLED_ROOT", "VCPKG_INSTALLED_DIR", "CARGO_MANIFEST_DIR/vcpkg_installed",
            "VCPKG_ROOT/installed", "VCPKG_INSTALLATION_ROOT/installed",
        ],
        roots: &["C:/vcpkg/installed"],
        probe: Some(Probe::Vcpkg),
        prefixes: &["{vcpkg}"],
        off: &["VCPKGRS_DISABLE", "VCPKGRS_NO_OPENCL", "NO_VCPKG", "OPENCL_NO_VCPKG"],
        ..FOR_TARGET
    },

    // Environments. Guix sets the compiler's variables, and Spack sets CMake's.
    Row {
        name: "CMake's variables",
        systems: ALL,
        lists: &[
            "CMAKE_PREFIX_PATH", "CMAKE_LIBRARY_PATH", "CMAKE_INCLUDE_PATH", "CMAKE_FRAMEWORK_PATH",
        ],
        prefixes: &["", "opencl"],
        ..ROW
    },
    Row { name: "conda", vars: &["CONDA_PREFIX"], prefixes: &["", "Library"], ..ROW },
    Row { name: "Nix", flags: &["NIX_LDFLAGS", "NIX_CFLAGS_COMPILE"], ..ROW },
    Row { name: "Guix", vars: &["GUIX_ENVIRONMENT", "GUIX_PROFILE"], ..ROW },
    Row { name: "Spack", vars: &["SPACK_ENV/.spack-env/view"], ..ROW },
    Row { name: "MSYS2", systems: &[Windows], vars: &["MINGW_PREFIX", "MSYSTEM_PREFIX"], ..ROW },
    Row { systems: &[Linux], roots: &[], ..HOMEBREW },
    Row {
        name: "Python",
        vars: &["VIRTUAL_ENV", "CONDA_PREFIX"],
        prefixes: &[
            "", "Library", "lib/python*/site-packages/nvidia/*", "Lib/site-packages/nvidia/*",
            "lib64/python*/site-packages/nvidia/*",
        ],
        ..ROW
    },
    Row { name: "Termux", systems: &[Android], roots: &["/data/data/com.termux/files/usr"], ..ROW },

    // The system.
    Row { name: "system folders", systems: &[Linux, Bsd], roots: &["/usr", "/usr/local", "/"], ..ROW },
    Row {
        name: "cross toolchain's folders",
        systems: &[Linux, Windows],
        roots: &["/usr/lib/{multiarch}", "/usr/{toolchain}", "/usr/{toolchain}/sys-root/*"],
        ..FOR_TARGET
    },
    Row {
        name: "the dynamic linker's folders",
        systems: &[Linux, Bsd],
        lists: &["LD_LIBRARY_PATH"],
        roots: &["/usr/pkg", "/run/opengl-driver", "/run/current-system/sw"],
        probe: Some(Probe::LdSoConf),
        ..ROW
    },
    Row { name: "macOS SDK", systems: &[Apple], vars: &["SDKROOT"], ..FOR_TARGET },
    Row {
        name: "macOS SDK",
        systems: &[Apple],
        vars: &["DEVELOPER_DIR/Platforms/MacOSX.platform/Developer/SDKs/MacOSX*.sdk"],
        roots: &[
            "/Library/Developer/CommandLineTools/SDKs/MacOSX.sdk",
            "/Library/Developer/CommandLineTools/SDKs/MacOSX*.sdk",
            "/Applications/Xcode*.app/Contents/Developer/Platforms/MacOSX.platform/Developer/SDKs/MacOSX*.sdk",
            "/",
        ],
        ..ROW
    },
    // Its loader reaches no Apple GPU, and other packages bring it in unasked.
    HOMEBREW,
    Row { name: "MacPorts", systems: &[Apple], roots: &["/opt/local"], ..ROW },
];

/// Vendors' SDKs. All that a variable names are searched before any in its usual folder.
pub(super) const SDKS: &[Row] = &[
    Row {
        name: "CUDA",
        vars: &["CUDA_PATH", "CUDA_HOME", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDA_PATH_V*", "NVSDKCOMPUTE_ROOT"],
        roots: &[
            "/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda", "/opt/cuda-*", "/usr/lib/cuda",
            "C:/Program Files/NVIDIA GPU Computing Toolkit/CUDA/v*",
        ],
        prefixes: &["", "OpenCL/common"],
        ..SDK
    },
    Row {
        name: "NVIDIA HPC SDK",
        vars: &["NVHPC_ROOT"],
        roots: &["/opt/nvidia/hpc_sdk/Linux_*/*"],
        prefixes: &["cuda/*", "cuda"],
        ..SDK
    },
    Row {
        name: "ROCm",
        vars: &["ROCM_PATH", "ROCM_HOME", "HIP_PATH"],
        roots: &["/opt/rocm", "/opt/rocm-*", "/opt/amdgpu-pro", "/opt/amdgpu", "C:/Program Files/AMD/ROCm/*"],
        prefixes: &["", "opencl"],
        ..SDK
    },
    Row {
        name: "AMD APP SDK",
        vars: &["AMDAPPSDKROOT", "ATISTREAMSDKROOT", "OCL_ROOT", "PROGRAMFILES(X86)/AMD APP"],
        roots: &[
            "/opt/AMDAPP*", "/opt/ati-stream-sdk*", "C:/Program Files*/AMD APP SDK/*",
            "C:/Program Files*/AMD APP", "C:/Program Files*/OCL_SDK_Light",
        ],
        ..SDK
    },
    Row {
        name: "oneAPI",
        vars: &["CMPLR_ROOT", "ONEAPI_ROOT/compiler/*", "ONEAPI_ROOT", "HOME/intel/oneapi/compiler/*"],
        roots: &[
            "/opt/intel/oneapi/compiler/*", "/opt/intel/oneapi/20*",
            "C:/Program Files*/Intel/oneAPI/compiler/*",
        ],
        prefixes: &["", "linux", "windows"],
        ..SDK
    },
    Row {
        name: "Intel SDK for OpenCL",
        vars: &["INTELOCLSDKROOT"],
        roots: &[
            "/opt/intel/system_studio_*/opencl/SDK", "/opt/intel/opencl*",
            "C:/Program Files*/Intel*/OpenCL*", "C:/Intel/OpenCL/sdk",
            "C:/Program Files*/IntelSWTools/system_studio_*/OpenCL/sdk",
            "C:/Program Files*/Common Files/Intel/Shared Libraries",
        ],
        ..SDK
    },
    FPGA,
    Row { name: "Xilinx XRT", vars: &["XILINX_XRT"], roots: &["/opt/xilinx/xrt"], ..SDK },
    Row { name: "TI OpenCL", systems: &[Linux], vars: &["TI_OCL_INSTALL"], ..SYSROOT },
];

/// Searched after [`SDKS`].
pub(super) const LAST_RESORTS: &[Row] = &[
    Row {
        name: "Python and MSYS2, not activated",
        vars: &["HOME/.local/lib/python*/site-packages/nvidia/*"],
        roots: &["/usr/local/lib/python*/*-packages/nvidia/*", "C:/msys64/*64", "C:/msys64/mingw32"],
        ..ROW
    },
    Row {
        name: "other SDKs",
        roots: &["/opt/*opencl*", "/opt/pocl*", "C:/*OpenCL*", "C:/Program Files*/*OpenCL*"],
        ..SDK
    },
    Row {
        name: "drivers' private folders",
        systems: &[Linux, Bsd],
        roots: &["/usr/lib*/OpenCL", "/usr/lib64", "/usr/lib", "/usr/lib32"],
        depth: 2,
        ..ROW
    },
    // An SDK's import library leads to this same DLL, and brings a header.
    Row {
        name: "system folders",
        systems: &[Windows],
        vars: &["SystemRoot/System32", "SystemRoot/SysWOW64"],
        roots: &["C:/Windows/System32", "C:/Windows/SysWOW64"],
        ..ROW
    },
];
