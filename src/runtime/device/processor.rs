//! The instructions of this machine's processor.

/// The architecture, and those of its extensions that a compiler might use.
///
/// Intel's CPU runtime reports the same names and versions whatever it compiles for, so a binary
/// from another machine would load and then meet an illegal instruction.
pub(super) fn features() -> String {
    let present = extensions().into_iter().filter(|(_, present)| *present);
    let mut names = vec![std::env::consts::ARCH];
    names.extend(present.map(|(name, _)| name));
    names.join(" ")
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
fn extensions() -> Vec<(&'static str, bool)> {
    macro_rules! detect {
        ($($name:tt)*) => { vec![$(($name, std::arch::is_x86_feature_detected!($name))),*] };
    }
    detect!("sse3" "ssse3" "sse4.1" "sse4.2" "sse4a" "popcnt" "lzcnt" "movbe" "bmi1" "bmi2" "adx"
        "f16c" "fma" "avx" "avx2" "gfni" "avx512f" "avx512cd" "avx512bw" "avx512dq" "avx512vl"
        "avx512ifma" "avx512vbmi" "avx512vbmi2" "avx512vnni" "avx512bitalg" "avx512vpopcntdq"
        "avx512bf16" "avx512fp16")
}

#[cfg(target_arch = "aarch64")]
fn extensions() -> Vec<(&'static str, bool)> {
    macro_rules! detect {
        ($($name:tt)*) => { vec![$(($name, std::arch::is_aarch64_feature_detected!($name))),*] };
    }
    detect!("neon" "fp16" "lse" "rdm" "rcpc" "dotprod" "fcma" "bf16" "i8mm" "sha3" "sve" "sve2")
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64")))]
fn extensions() -> Vec<(&'static str, bool)> {
    Vec::new()
}
