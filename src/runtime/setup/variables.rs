//! Variables that hide devices, or make a driver advertise what it lacks.

use crate::host::Env;

/// A variable that is set, and that changes what OpenCL programs see.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "cli", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Variable {
    /// Its name.
    pub name: &'static str,
    /// Its value.
    pub value: String,
    /// What it does, as a clause that follows its name.
    pub effect: String,
    /// Whether it hides or disguises a driver's devices, rather than choosing among drivers.
    pub misleading: bool,
}

const MISLEADING: [(&str, &str); 12] = [
    (
        "GPU_IMAGES_SUPPORT",
        "makes AMD's driver advertise images, working or not",
    ),
    (
        "GPU_DOUBLE_PRECISION",
        "makes AMD's driver advertise fp64, working or not",
    ),
    (
        "GPU_BYTE_ADDRESSABLE_STORE",
        "makes AMD's driver advertise byte stores, working or not",
    ),
    (
        "GPU_ATOMICS",
        "makes AMD's driver advertise atomics, working or not",
    ),
    (
        "GPU_MAX_HEAP_SIZE",
        "changes how much memory AMD's driver advertises",
    ),
    (
        "GPU_COMPILER_OPTS",
        "adds options to every build for an AMD GPU",
    ),
    (
        "CPU_COMPILER_OPTIONS",
        "adds options to every build for AMD's CPU device",
    ),
    (
        "GPU_DEVICE_ORDINAL",
        "hides the AMD GPUs that it does not list",
    ),
    (
        "ROCR_VISIBLE_DEVICES",
        "hides the AMD GPUs that it does not list",
    ),
    (
        "CUDA_VISIBLE_DEVICES",
        "hides the NVIDIA GPUs that it does not list",
    ),
    (
        "OverrideDefaultFP64Settings",
        "makes Intel's GPU driver advertise fp64, working or not",
    ),
    (
        "POCL_DEVICES",
        "hides the PoCL devices that it does not list",
    ),
];

const CHOOSING: [(&str, &str); 10] = [
    ("OCL_ICD_VENDORS", "replaces the registered drivers"),
    (
        "OPENCL_VENDOR_PATH",
        "replaces the registered drivers for the ocl-icd loader",
    ),
    ("OCL_ICD_FILENAMES", "adds drivers for Khronos's loader"),
    (
        "OCL_ICD_PLATFORM_SORT",
        "changes the order of platforms for the ocl-icd loader",
    ),
    (
        "OCL_ICD_DEFAULT_PLATFORM",
        "changes the default platform of the ocl-icd loader",
    ),
    (
        "OCL_ICD_ASSUME_ICD_EXTENSION",
        "makes the ocl-icd loader take drivers unchecked",
    ),
    (
        "OPENCL_LAYERS",
        "puts libraries between programs and drivers",
    ),
    ("OPENCL_DYLIB_PATH", "replaces the loader"),
    (
        "RUSTICL_ENABLE",
        "lists the devices that Mesa's rusticl offers",
    ),
    ("CLFORGE_DEVICE", "chooses the default device"),
];

pub(super) fn set_in(env: &Env) -> Vec<Variable> {
    let mut set = Vec::new();
    for (table, misleading) in [(&MISLEADING[..], true), (&CHOOSING[..], false)] {
        for &(name, effect) in table {
            // An empty list of visible devices hides them all.
            let value = if misleading {
                env.raw(name)
            } else {
                env.get(name)
            };
            set.extend(value.map(|value| Variable {
                name,
                value: value.to_string_lossy().into_owned(),
                effect: effect.to_owned(),
                misleading,
            }));
        }
    }
    set
}
