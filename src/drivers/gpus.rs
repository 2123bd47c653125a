//! What offline compilers must know of GPUs that are not there.

/// A pattern for every name that Intel has given its GPU platform, and the current one.
pub(crate) const INTEL_PLATFORMS: &str = "Intel*";
pub(crate) const INTEL_GPU_PLATFORM: &str = "Intel(R) OpenCL Graphics";

/// The PCI device ids of each Intel family. A driver reports the id, and `ocloc` takes the family.
#[rustfmt::skip]
pub(crate) const INTEL_FAMILIES: &[(&str, &[u32])] = &[
    ("icllp", &[0x8A50, 0x8A51, 0x8A52, 0x8A56, 0x8A58, 0x8A5A, 0x8A5C]),
    ("tgllp", &[0x9A40, 0x9A49, 0x9A59, 0x9A60, 0x9A68, 0x9A70, 0x9A78]),
    ("rkl", &[0x4C80, 0x4C8A, 0x4C8B, 0x4C8C, 0x4C90, 0x4C9A]),
    ("adl-s", &[0x4680, 0x4682, 0x4688, 0x468A, 0x4690, 0x4692, 0x4693, 0xA780, 0xA781, 0xA782,
                0xA783, 0xA788, 0xA789, 0xA78B]),
    ("adl-p", &[0x4626, 0x4628, 0x462A, 0x46A0, 0x46A1, 0x46A3, 0x46A6, 0x46A8, 0x46AA, 0x46B0,
                0x46B1, 0x46B3, 0x46C0, 0x46C1, 0x46C3, 0xA720, 0xA721, 0xA7A0, 0xA7A1, 0xA7A8,
                0xA7A9]),
    ("adl-n", &[0x46D0, 0x46D1, 0x46D2]),
    ("dg1", &[0x4905, 0x4906, 0x4907, 0x4908]),
    ("acm-g10", &[0x5690, 0x5691, 0x5692, 0x56A0, 0x56A1, 0x56A2]),
    ("acm-g11", &[0x5693, 0x5694, 0x5695, 0x56A5, 0x56A6, 0x56B0, 0x56B1]),
];

/// The oldest driver that runs the machine code of each major CUDA release.
pub(crate) const CUDA_DRIVERS: [(u32, u32); 3] = [(11, 450), (12, 525), (13, 580)];

/// NVIDIA's build options that are meant for the assembler, with the assembler's for them.
pub(crate) const PTXAS_OPTIONS: [(&str, &str); 3] = [
    ("-cl-nv-maxrregcount=", "--maxrregcount="),
    ("-cl-nv-opt-level=", "--opt-level="),
    ("-cl-opt-disable", "--opt-level=0"),
];
