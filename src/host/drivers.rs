//! Vendors' driver libraries. A loader opens them; a program never links to one.

/// The vendor, and the file's name as its registration gives it.
pub(crate) const DRIVERS: &[(&str, &str)] = &[
    ("NVIDIA", "libnvidia-opencl.so.1"),
    ("NVIDIA", "nvopencl64.dll"),
    ("NVIDIA", "nvopencl32.dll"),
    ("AMD", "libamdocl64.so"),
    ("AMD", "libamdocl32.so"),
    ("AMD", "libamdocl-orca64.so"),
    ("AMD", "amdocl64.dll"),
    ("AMD", "amdocl.dll"),
    ("Intel", "libigdrcl.so"),
    ("Intel", "igdrcl64.dll"),
    ("Intel", "libintelocl.so"),
    ("Intel", "intelocl64.dll"),
    ("Mesa", "libRusticlOpenCL.so.1"),
    ("Mesa", "libMesaOpenCL.so.1"),
    ("PoCL", "libpocl.so.2"),
    ("Xilinx", "libxilinxopencl.so"),
];
