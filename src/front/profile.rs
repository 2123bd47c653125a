//! The device that bindings are made for, as the macros that its compiler would define.

use super::source::DependsOn;
use crate::drivers::{DRIVERS, names_compiler};
use crate::interface::{Program, Version};
use std::{f64::consts, fmt::Write};

/// The features of every profile: those that are core in OpenCL 1.2, with fp64 and images.
const FEATURES: &str = "__ENDIAN_LITTLE__ __IMAGE_SUPPORT__ cl_khr_fp64 \
    cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics \
    cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics \
    cl_khr_local_int32_extended_atomics";

/// What OpenCL C 2.0 requires of a device with images.
const FEATURES_2: &str = "cl_khr_3d_image_writes cl_khr_depth_images";

/// The names that OpenCL C 3.0 has for the same device.
const FEATURES_3: &str = "__opencl_c_fp64 __opencl_c_images __opencl_c_int64";

/// The macros of OpenCL C whose values the specification fixes.
const STANDARD: &str = "CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120 \
    CL_VERSION_2_0=200 CL_VERSION_3_0=300 __STDC__=1 __STDC_VERSION__=199901L NULL=((void*)0) \
    CHAR_BIT=8 CHAR_MAX=127 CHAR_MIN=(-128) SCHAR_MAX=127 SCHAR_MIN=(-128) UCHAR_MAX=255 \
    SHRT_MAX=32767 SHRT_MIN=(-32768) USHRT_MAX=65535 \
    INT_MAX=2147483647 INT_MIN=(-2147483647-1) UINT_MAX=4294967295U \
    LONG_MAX=9223372036854775807L LONG_MIN=(-9223372036854775807L-1) \
    ULONG_MAX=18446744073709551615UL \
    FLT_DIG=6 FLT_MANT_DIG=24 FLT_MAX_10_EXP=38 FLT_MAX_EXP=128 FLT_MIN_10_EXP=(-37) \
    FLT_MIN_EXP=(-125) FLT_RADIX=2 FLT_MAX=0x1.fffffep127f FLT_MIN=0x1p-126f \
    FLT_EPSILON=0x1p-23f MAXFLOAT=0x1.fffffep127f \
    HUGE_VALF=(1.0f/0.0f) INFINITY=(1.0f/0.0f) NAN=(0.0f/0.0f) HUGE_VAL=(1.0/0.0) \
    DBL_DIG=15 DBL_MANT_DIG=53 DBL_MAX_10_EXP=308 DBL_MAX_EXP=1024 DBL_MIN_10_EXP=(-307) \
    DBL_MIN_EXP=(-1021) DBL_MAX=0x1.fffffffffffffp1023 DBL_MIN=0x1p-1022 DBL_EPSILON=0x1p-52";

/// The macros of OpenCL C whose values each compiler chooses.
const CHOSEN: &str = "CLK_LOCAL_MEM_FENCE=1 CLK_GLOBAL_MEM_FENCE=2 \
    CLK_NORMALIZED_COORDS_FALSE=0 CLK_NORMALIZED_COORDS_TRUE=1 CLK_ADDRESS_NONE=0 \
    CLK_ADDRESS_CLAMP_TO_EDGE=2 CLK_ADDRESS_CLAMP=4 CLK_ADDRESS_REPEAT=6 \
    CLK_ADDRESS_MIRRORED_REPEAT=8 CLK_FILTER_NEAREST=16 CLK_FILTER_LINEAR=32 \
    FP_ILOGB0=(-2147483647-1) FP_ILOGBNAN=2147483647";

/// The channel orders and channel types, each list counting up from the host's first constant.
const CHANNELS: [(u32, &str); 2] = [
    (
        0x10b0,
        "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx",
    ),
    (
        0x10d0,
        "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 \
         UNORM_INT_101010 SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 \
         UNSIGNED_INT32 HALF_FLOAT FLOAT",
    ),
];

const MATHEMATICS: [(&str, f64); 13] = [
    ("M_E", consts::E),
    ("M_LOG2E", consts::LOG2_E),
    ("M_LOG10E", consts::LOG10_E),
    ("M_LN2", consts::LN_2),
    ("M_LN10", consts::LN_10),
    ("M_PI", consts::PI),
    ("M_PI_2", consts::FRAC_PI_2),
    ("M_PI_4", consts::FRAC_PI_4),
    ("M_1_PI", consts::FRAC_1_PI),
    ("M_2_PI", consts::FRAC_2_PI),
    ("M_2_SQRTPI", consts::FRAC_2_SQRT_PI),
    ("M_SQRT2", consts::SQRT_2),
    ("M_SQRT1_2", consts::FRAC_1_SQRT_2),
];

/// Reserved names that tell of another language or of an option, not of a device.
const NOT_OF_DEVICES: [&str; 10] = [
    "__cplusplus",
    "__CUDA",
    "__HIP",
    "__METAL",
    "__NVCC",
    "__OBJC",
    "__OPENCL_CPP_VERSION__",
    "__FAST_RELAXED_MATH__",
    "__STDC",
    "__kernel",
];

/// Each macro of the profile that has no parameters, with its value.
fn macros(language: Version) -> Vec<(String, String)> {
    let number = language.number();
    let mut macros = vec![
        ("__OPENCL_VERSION__".to_owned(), number.to_string()),
        ("__OPENCL_C_VERSION__".to_owned(), number.to_string()),
    ];
    let features = match language.major {
        2 => FEATURES_2,
        3.. => FEATURES_3,
        _ => "",
    };
    for word in [FEATURES, features, STANDARD, CHOSEN]
        .iter()
        .flat_map(|list| list.split_whitespace())
    {
        let (name, value) = word.split_once('=').unwrap_or((word, "1"));
        macros.push((name.to_owned(), value.to_owned()));
    }
    for (first, names) in CHANNELS {
        for (name, value) in names.split_whitespace().zip(first..) {
            macros.push((format!("CLK_{name}"), value.to_string()));
        }
    }
    for (name, value) in MATHEMATICS {
        macros.push((name.to_owned(), value.to_string()));
        macros.push((format!("{name}_F"), format!("{value}f")));
    }
    macros
}

/// A device macro with its value, or with none if it is undefined.
pub(crate) type Setting = (String, Option<String>);

/// The setting with which a device is taken to have this macro.
pub(super) fn defined(name: &str) -> Setting {
    let value = if name.contains("VERSION") { "300" } else { "1" };
    (name.to_owned(), Some(value.to_owned()))
}

/// The setting of a device that does not share this macro of the profile's.
pub(crate) fn other_setting(name: &str) -> Setting {
    match name {
        "__OPENCL_VERSION__" => defined(name),
        _ if names_compiler(name) => defined(name),
        _ => (name.to_owned(), None),
    }
}

/// The macros that a program tests, and that some device has but the profile lacks.
pub(crate) fn lacking(program: &Program) -> Vec<Setting> {
    let mut settings = Vec::new();
    for name in &program.device_macros {
        if !names_compiler(name) && profile_value(name, program.language).is_none() {
            settings.push(defined(name));
        }
    }
    settings
}

/// The profile, with some changes, as `#define` lines.
pub(super) fn predefined(language: Version, changes: &[Setting]) -> String {
    let mut text = String::new();
    for (name, value) in macros(language) {
        if changes.iter().all(|change| change.0 != name) {
            let _ = writeln!(text, "#define {name} {value}");
        }
    }
    for (name, value) in changes {
        if let Some(value) = value {
            let _ = writeln!(text, "#define {name} {value}");
        }
    }
    for name in ["__kernel_exec", "kernel_exec"] {
        let hints = "work_group_size_hint(n, 1, 1), vec_type_hint(type)";
        let _ = writeln!(
            text,
            "#define {name}(n, type) __kernel __attribute__(({hints}))"
        );
    }
    text
}

/// The value that a macro has under the profile, or nothing if it is undefined there.
pub(crate) fn profile_value(name: &str, language: Version) -> Option<String> {
    let found = macros(language)
        .into_iter()
        .find(|(known, _)| known == name);
    found.map(|(_, value)| value)
}

/// Whether it is up to a device's compiler to define this name.
pub(super) fn is_device_macro(name: &str) -> bool {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let stem = name.trim_end_matches('_');
    let last_word = stem.rsplit('_').next().unwrap_or_default();
    let names_a_file = ["H", "HPP", "CL", "CLH", "INCLUDED"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(last_word));
    let is_reserved = starts(&["__", "cl_", "cles_", "FP_FAST_FMA", "_WIN", "_LP64"]);
    let is_vendors = || DRIVERS.iter().any(|it| starts(it.macro_prefix.as_slice()));
    !names_a_file && (is_reserved || is_vendors()) && !starts(&NOT_OF_DEVICES)
}

/// Whether this is the name of an extension or of a feature.
pub(super) fn is_extension(name: &str) -> bool {
    (name.starts_with("cl_") || name.starts_with("__opencl_c_")) && is_device_macro(name)
}

/// What it depends on that a macro of the profile is defined, and what its value depends on.
pub(super) fn reliability(name: &str) -> (DependsOn, DependsOn) {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match name {
        // Shared headers test for this to tell a kernel from the host.
        "__OPENCL_VERSION__" => (DependsOn::Nothing, DependsOn::Device),
        // Drivers are told the version for code that looks at it, but an option can overrule that.
        "__OPENCL_C_VERSION__" => (DependsOn::Nothing, DependsOn::LoadOption),
        _ if is_device_macro(name) => (DependsOn::Device, DependsOn::Device),
        _ if starts(&["CLK_", "FP_ILOGB"]) => (DependsOn::Nothing, DependsOn::Device),
        _ if starts(&["CL_VERSION_2", "CL_VERSION_3"]) => {
            (DependsOn::LoadOption, DependsOn::Nothing)
        }
        _ => (DependsOn::Nothing, DependsOn::Nothing),
    }
}
