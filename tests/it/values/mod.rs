//! A value means the same in Rust and on the device.

mod constants;
mod defines;
mod edits;
mod widths;

/// Defines `REPORT(x)`, which writes three words to `out`: the size of `x`, its sort, and its bits.
const REPORT: &str = "
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define REPORT(x) { \\
    union { __typeof__(x) value; ulong bits; } seen; \\
    seen.bits = 0; seen.value = (x); \\
    *out++ = sizeof(x); \\
    *out++ = (__typeof__(x))0.5f > 0 ? 'f' : (__typeof__(x))-1 < 0 ? 'i' : 'u'; \\
    *out++ = seen.bits; }
";

/// What [`REPORT`] must write for a Rust literal of the type `ty`, such as `u8`.
fn expected(ty: &str, literal: &str) -> [u64; 3] {
    let size = ty[1..].parse::<u64>().unwrap() / 8;
    let bits = match ty {
        "f32" => literal.parse::<f32>().unwrap().to_bits().into(),
        "f64" => literal.parse::<f64>().unwrap().to_bits(),
        _ => literal.parse::<i128>().unwrap() as u64 & u64::MAX >> (64 - 8 * size),
    };
    [size, ty.as_bytes()[0].into(), bits]
}
