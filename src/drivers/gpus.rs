//! GPU architectures: those that `all` stands for, and whose machine code each one runs.

use crate::interface::Version;
use crate::pack::{Fit, Identity};

pub(crate) const NVIDIA_PLATFORM: &str = "NVIDIA CUDA";

/// Turing to Blackwell, which are those that CUDA 12.9 and 13 both compile for.
pub(crate) const NVIDIA_ALL: &[&str] = &[
    "sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_120",
];

/// The oldest driver that runs the machine code of each major CUDA release.
pub(crate) const CUDA_DRIVERS: [(u32, u32); 3] = [(11, 450), (12, 525), (13, 580)];

/// The first driver whose compiler writes each version of PTX.
#[rustfmt::skip]
pub(crate) const PTX_DRIVERS: [(Version, u32); 11] = [
    (Version::new(7, 0), 450), (Version::new(8, 0), 525), (Version::new(8, 1), 530),
    (Version::new(8, 2), 535), (Version::new(8, 3), 545), (Version::new(8, 4), 550),
    (Version::new(8, 5), 555), (Version::new(8, 7), 570), (Version::new(8, 8), 575),
    (Version::new(9, 0), 580), (Version::new(9, 1), 590),
];

/// NVIDIA's build options that are meant for the assembler, with the assembler's for them.
pub(crate) const PTXAS_OPTIONS: [(&str, &str); 3] = [
    ("-cl-nv-maxrregcount=", "--maxrregcount="),
    ("-cl-nv-opt-level=", "--opt-level="),
    ("-cl-opt-disable", "--opt-level=0"),
];

/// Generic targets for every Radeon since Vega, and the chips that ROCm supported before it had those.
#[rustfmt::skip]
pub(crate) const AMD_ALL: &[&str] = &[
    "gfx9-generic", "gfx90a", "gfx10-1-generic", "gfx10-3-generic", "gfx1030", "gfx11-generic",
    "gfx1100", "gfx12-generic",
];

/// The processors of each generic target, as LLVM's guide to AMDGPU lists them.
#[rustfmt::skip]
const AMD_GENERIC: [(&str, &[&str]); 6] = [
    ("gfx9-generic", &["gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"]),
    ("gfx9-4-generic", &["gfx942", "gfx950"]),
    ("gfx10-1-generic", &["gfx1010", "gfx1011", "gfx1012", "gfx1013"]),
    ("gfx10-3-generic", &["gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"]),
    ("gfx11-generic", &["gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"]),
    ("gfx12-generic", &["gfx1200", "gfx1201"]),
];

/// How the names start of AMD's accelerators that have no images.
pub(crate) const AMD_WITHOUT_IMAGES: [&str; 3] = ["gfx94", "gfx95", "gfx9-4"];

/// The extensions that AMD's runtime lists on both Linux and Windows, and tells its compiler of.
#[rustfmt::skip]
pub(crate) const AMD_EXTENSIONS: [&str; 16] = [
    "cl_khr_fp64", "cl_khr_fp16", "cl_khr_subgroups", "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics", "cl_khr_3d_image_writes",
    "cl_khr_image2d_from_buffer", "cl_amd_media_ops", "cl_amd_media_ops2",
    "cl_amd_device_attribute_query", "cl_amd_copy_buffer_p2p",
];

/// Whether the AMD runtime that reports this driver version loads code objects of a version.
///
/// It starts with a build number: 3581 for ROCm 5.6, which makes version 5, and 3649 for 6.4, which
/// adds 6. ROCm 7 reports 3581 again, so that is offered both, and 5.6 refuses what it cannot read.
pub(crate) fn amd_loads(driver_version: &str, code_object: u32) -> bool {
    let build = Version::find(driver_version).map_or(0, |it| it.major);
    build == 3581 || build >= if code_object > 5 { 3649 } else { 3581 }
}

pub(crate) const INTEL_GPU_PLATFORM: &str = "Intel(R) OpenCL Graphics";

/// Tiger Lake to Panther Lake, and Arc. The first [`INTEL_WITHOUT_FP64`] have no `double`.
#[rustfmt::skip]
pub(crate) const INTEL_ALL: &[&str] = &[
    "tgllp", "rkl", "adl-s", "adl-p", "adl-n", "dg2",
    "mtl-u", "mtl-h", "arl-h", "lnl-m", "bmg-g21", "ptl-h",
];
pub(crate) const INTEL_WITHOUT_FP64: usize = 6;

/// An Intel GPU's IP version, as its driver reports it.
pub(crate) const fn ip_version(architecture: u32, release: u32, stepping: u32) -> u32 {
    architecture << 22 | release << 14 | stepping
}

/// The most local memory that the driver lets a kernel declare on a GPU, where that is known.
pub(crate) fn intel_local_memory(version: u32) -> Option<u64> {
    match (version >> 22, version >> 14 & 0xff) {
        (12, 60 | 61) | (20..=30, _) => Some(128 << 10),
        (..=12, _) => Some(64 << 10),
        _ => None,
    }
}

/// An IP version as `ocloc` spells it, such as `12.55.8`.
pub(crate) fn ip_text(version: u32) -> String {
    let (architecture, release) = (version >> 22, version >> 14 & 0xff);
    format!("{architecture}.{release}.{}", version & 0x3f)
}

/// The name, IP version and PCI ids of the families whose drivers and compilers were released before
/// either could tell an IP version from an id.
#[rustfmt::skip]
const INTEL_FAMILIES: &[(&str, u32, &[u32])] = &[
    ("icllp", ip_version(11, 0, 0), &[0x8A50, 0x8A51, 0x8A52, 0x8A56, 0x8A58, 0x8A5A, 0x8A5C]),
    ("tgllp", ip_version(12, 0, 0), &[0x9A40, 0x9A49, 0x9A59, 0x9A60, 0x9A68, 0x9A70, 0x9A78]),
    ("rkl", ip_version(12, 1, 0), &[0x4C80, 0x4C8A, 0x4C8B, 0x4C8C, 0x4C90, 0x4C9A]),
    ("adl-s", ip_version(12, 2, 0), &[0x4680, 0x4682, 0x4688, 0x468A, 0x468B, 0x4690, 0x4692, 0x4693,
        0xA780, 0xA781, 0xA782, 0xA783, 0xA788, 0xA789, 0xA78A, 0xA78B]),
    ("adl-p", ip_version(12, 3, 0), &[0x4626, 0x4628, 0x462A, 0x46A0, 0x46A1, 0x46A3, 0x46A6, 0x46A8,
        0x46AA, 0x46B0, 0x46B1, 0x46B3, 0x46C0, 0x46C1, 0x46C3, 0xA720, 0xA721, 0xA7A0, 0xA7A1, 0xA7A8,
        0xA7A9, 0xA7AA, 0xA7AB, 0xA7AC, 0xA7AD]),
    ("adl-n", ip_version(12, 4, 0), &[0x46D0, 0x46D1, 0x46D2, 0x46D3, 0x46D4]),
    ("dg1", ip_version(12, 10, 0), &[0x4905, 0x4906, 0x4907, 0x4908, 0x4909]),
    ("acm-g10", ip_version(12, 55, 8), &[0x5690, 0x5691, 0x5692, 0x56A0, 0x56A1, 0x56A2, 0x56C0]),
    ("acm-g11", ip_version(12, 56, 5), &[0x5693, 0x5694, 0x5695, 0x56A5, 0x56A6, 0x56B0, 0x56B1, 0x56C1]),
];

/// The name and IP version of the family of an older Intel GPU with this PCI id.
pub(crate) fn intel_family(id: u32) -> Option<(&'static str, u32)> {
    let row = INTEL_FAMILIES.iter().find(|row| row.2.contains(&id))?;
    Some((row.0, row.1))
}

/// For an IP version, the others whose driver takes its code.
#[rustfmt::skip]
const INTEL_COMPATIBLE: [(u32, &[u32]); 4] = [
    (ip_version(12, 55, 8), &[ip_version(12, 56, 5), ip_version(12, 57, 0)]),
    (ip_version(12, 70, 4), &[ip_version(12, 71, 4)]),
    (ip_version(20, 1, 0), &[ip_version(20, 2, 0), ip_version(20, 4, 4)]),
    (ip_version(30, 0, 4), &[ip_version(30, 1, 0), ip_version(30, 3, 1), ip_version(30, 4, 4), ip_version(30, 5, 4)]),
];

/// Whose machine code a driver loads.
#[derive(Clone, Copy, Debug)]
pub(crate) enum MachineCode {
    Nvidia,
    Amd,
    Intel,
}

/// What decides which machine code a GPU runs.
#[derive(Debug)]
pub(crate) enum Architecture {
    /// Such as 90 for `sm_90`.
    Nvidia(u32),
    /// Such as `gfx1100`.
    Amd(String),
    /// An IP version.
    Intel(u32),
}

impl Architecture {
    /// A name such as `gfx90a:xnack-` ends with features, and code is made for any setting of those.
    /// A driver whose compiler is not `LC` takes no code object.
    pub(crate) fn amd(identity: &Identity) -> Option<Self> {
        let processor = identity.device_name.split(':').next()?;
        (identity.driver_version.contains(",LC")).then(|| Self::Amd(processor.to_owned()))
    }

    /// Older drivers report an IP version of another form, which is less than any of today's.
    pub(crate) fn intel(reported: Option<u32>, pci_id: Option<u32>) -> Option<Self> {
        let current = reported.filter(|&it| it >= ip_version(1, 0, 0));
        let version = current.or_else(|| Some(intel_family(pci_id?)?.1));
        version.map(Self::Intel)
    }

    /// How far some code is from this GPU's very own, which is 0, unless the GPU cannot run it.
    pub(crate) fn distance(&self, fit: &Fit) -> Option<u32> {
        match (self, fit) {
            (Self::Nvidia(own), Fit::Nvidia { architecture, .. }) => {
                (own == architecture).then_some(0)
            }
            (Self::Nvidia(own), Fit::Ptx { architecture, .. }) => {
                own.checked_sub(*architecture)?.checked_add(1)
            }
            (Self::Amd(own), Fit::Amd { processor, .. }) if own == processor => Some(0),
            (Self::Amd(own), Fit::Amd { processor, .. }) => {
                let (_, members) = AMD_GENERIC.iter().find(|row| row.0 == processor)?;
                members.contains(&own.as_str()).then_some(1)
            }
            (Self::Intel(own), Fit::Intel { ip_version, .. }) if own == ip_version => Some(0),
            (Self::Intel(own), Fit::Intel { ip_version, .. }) => {
                let (_, others) = INTEL_COMPATIBLE.iter().find(|row| row.0 == *ip_version)?;
                others.contains(own).then_some(1)
            }
            _ => None,
        }
    }
}
