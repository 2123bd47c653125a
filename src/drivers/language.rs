//! What vendors add to OpenCL C, and the names that compilers and versions have for one thing.

/// How the names start of the macros that say which compiler reads the code.
const COMPILER_MACROS: [&str; 5] = ["__llvm__", "__clang", "__VERSION__", "__has_", "__SPIR"];

/// Whether a macro tells of the compiler alone. Code that one has compiled is right for any device,
/// whatever that device's own compiler would have said.
pub(crate) fn names_compiler(name: &str) -> bool {
    COMPILER_MACROS.iter().any(|start| name.starts_with(start))
}

/// How the names of vendors' built-in functions and constants start. Clang declares only some of them.
pub(crate) const VENDOR_FUNCTIONS: [&str; 13] = [
    "asm",
    "QCOM_",
    "intel_",
    "amd_",
    "arm_",
    "qcom_",
    "img_",
    "__builtin_amdgcn_",
    "__builtin_IB_",
    "__nvvm_",
    "__ockl_",
    "__ocml_",
    "__spirv_",
];

/// Intel's extensions whose functions are in clang's full header, and not in its quick table.
pub(crate) const INTEL_EXTENSIONS: [&str; 7] = [
    "cl_intel_subgroups",
    "cl_intel_subgroups_char",
    "cl_intel_subgroups_short",
    "cl_intel_subgroups_long",
    "cl_intel_subgroup_local_block_io",
    "cl_intel_subgroup_buffer_prefetch",
    "cl_intel_bfloat16_conversions",
];

/// For each extension of SPIR-V: a part of the names of the functions that become its instructions,
/// and the extension that a device then needs. Tools write one only if it is allowed by name.
#[rustfmt::skip]
pub(crate) const SPIRV_EXTENSIONS: [(&str, &str, &str); 7] = [
    ("SPV_INTEL_subgroups", "intel_sub_group_", "cl_intel_subgroups"),
    ("SPV_INTEL_bfloat16_conversion", "bfloat16", "cl_intel_bfloat16_conversions"),
    ("SPV_KHR_bit_instructions", "bit_reverse", "cl_khr_extended_bit_ops"),
    ("SPV_KHR_bit_instructions", "bitfield_", "cl_khr_extended_bit_ops"),
    ("SPV_KHR_subgroup_rotate", "_rotate(", "cl_khr_subgroup_rotate"),
    ("SPV_EXT_shader_atomic_float_add", "atomic_fetch_", "cl_ext_float_atomics"),
    ("SPV_EXT_shader_atomic_float_min_max", "atomic_fetch_", "cl_ext_float_atomics"),
];

/// Whether a macro or an extension is that of a vendor whose additions clang does not know.
pub(crate) fn is_unknown_to_clang(name: &str) -> bool {
    let known = [
        "cl_khr_",
        "cl_ext_",
        "cl_intel_",
        "__opencl_c_",
        "__OPENCL_",
    ];
    !names_compiler(name) && !known.iter().any(|start| name.starts_with(start))
}

/// Each extension that OpenCL C 3.0 made a feature, with that feature. A device may list only one.
pub(crate) const REPLACED_EXTENSIONS: [(&str, &str); 3] = [
    ("cl_khr_subgroups", "__opencl_c_subgroups"),
    ("cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"),
    ("cl_khr_fp64", "__opencl_c_fp64"),
];

/// The features of 3.0 that every device with OpenCL C 2.0 has, each with the words that use it.
#[rustfmt::skip]
pub(crate) const FEATURES_OF_2: [(&str, &[&str]); 6] = [
    ("__opencl_c_device_enqueue", &["enqueue_kernel", "get_default_queue"]),
    ("__opencl_c_generic_address_space", &["to_global", "to_local", "to_private", "__generic"]),
    ("__opencl_c_pipes", &["read_pipe", "write_pipe"]),
    ("__opencl_c_work_group_collective_functions", &[
        "work_group_all", "work_group_any", "work_group_broadcast", "work_group_reduce_add",
        "work_group_reduce_min", "work_group_reduce_max", "work_group_scan_exclusive_add",
        "work_group_scan_inclusive_add",
    ]),
    (GLOBAL_VARIABLES, &[]),
    ("__opencl_c_read_write_images", &[]),
];

/// The feature that a variable at program scope needs, unless it is `constant`.
pub(crate) const GLOBAL_VARIABLES: &str = "__opencl_c_program_scope_global_variables";

/// A kind of device that takes SPIR-V and that many people have.
pub(crate) struct CommonDevice {
    pub(crate) name: &'static str,
    /// Those of its macros that kernels test, beyond [`ON_ALL`].
    macros: &'static str,
}

/// What each of [`COMMON_DEVICES`] has.
const ON_ALL: &str = "__ENDIAN_LITTLE__ __IMAGE_SUPPORT__ __opencl_c_images __opencl_c_int64 \
    __opencl_c_subgroups __opencl_c_read_write_images __opencl_c_3d_image_writes \
    cl_khr_3d_image_writes cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics \
    cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics \
    cl_khr_local_int32_extended_atomics cl_khr_subgroup_ballot cl_khr_subgroup_shuffle";

/// As Intel's CPU runtime 2026, PoCL 7 and Mesa 26 report, and as Intel's GPU driver's source has it.
pub(crate) const COMMON_DEVICES: [CommonDevice; 4] = [
    CommonDevice {
        name: "Intel GPUs",
        macros: "cl_khr_fp16 cl_khr_subgroups cl_intel_subgroups cl_intel_subgroups_char \
            cl_intel_subgroups_short cl_intel_subgroups_long cl_intel_required_subgroup_size \
            cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_khr_integer_dot_product \
            cl_ext_float_atomics",
    },
    CommonDevice {
        name: "Intel's CPU runtime",
        macros: "cl_khr_fp64 __opencl_c_fp64 cl_khr_fp16 cl_intel_subgroups \
            cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_subgroups_long \
            cl_intel_required_subgroup_size cl_khr_int64_base_atomics \
            cl_khr_int64_extended_atomics cl_khr_integer_dot_product cl_ext_float_atomics",
    },
    CommonDevice {
        name: "PoCL",
        macros: "cl_khr_fp64 __opencl_c_fp64 cl_khr_subgroups cl_intel_subgroups \
            cl_intel_subgroups_char cl_intel_subgroups_short cl_intel_required_subgroup_size \
            cl_khr_int64_base_atomics cl_khr_int64_extended_atomics cl_ext_float_atomics",
    },
    CommonDevice {
        name: "Mesa's rusticl",
        macros: "cl_khr_fp16 cl_khr_integer_dot_product",
    },
];

impl CommonDevice {
    /// The value that its compiler gives a macro.
    pub(crate) fn value(&self, name: &str) -> Option<&'static str> {
        let has = |list: &str| list.split(' ').any(|known| known == name);
        match name {
            "__OPENCL_VERSION__" => Some("300"),
            _ => (has(ON_ALL) || has(self.macros)).then_some("1"),
        }
    }
}
