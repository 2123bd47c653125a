//! Programs made from a seed, so that nothing can have been tuned to them.

use crate::files;
use anyhow::Result;
use fastrand::Rng;
use std::path::Path;

const HEADER: &str = "\
#pragma once
#define KERNEL(name) kernel void name
#define BLEND(a, b) mix(a, b, 0.25f)
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
typedef struct { int2 size; float gain; } Frame;
static inline float4 soften(float4 v) { return v / (1.0f + fabs(v)); }
";

/// Each is a kernel's memory arguments, how it gets `v`, and how it stores it.
const SHAPES: [[&str; 3]; 3] = [
    [
        "global float4 *out, global const float4 *in",
        "float4 v = in[i];",
        "out[i] = v;",
    ],
    [
        "write_only image2d_t out, read_only image2d_t in",
        "float4 v = read_imagef(in, nearest, (int2)(i, 0));",
        "write_imagef(out, (int2)(i, 0), v);",
    ],
    [
        "global float4 *out, local float4 *tile",
        "tile[get_local_id(0)] = out[i]; barrier(CLK_LOCAL_MEM_FENCE); float4 v = tile[0];",
        "out[i] = v;",
    ],
];
const FIELDS: [&str; 6] = ["uchar", "short", "int", "float", "float4", "ulong"];
const UNARY: [&str; 5] = ["sqrt", "exp", "fabs", "floor", "soften"];
const BINARY: [&str; 4] = ["fmin", "fmax", "copysign", "BLEND"];

/// Writes `programs` files of `kernels` kernels each, and the header that they share.
pub fn write(folder: &Path, seed: u64, programs: usize, kernels: usize) -> Result<()> {
    let mut random = Rng::with_seed(seed);
    files::write(&folder.join("shared.h"), HEADER)?;
    for p in 0..programs {
        let kernels = (0..kernels).map(|k| kernel(&mut random, &format!("{p}_{k}")));
        let text = format!("#include \"shared.h\"\n{}", kernels.collect::<String>());
        files::write(&folder.join(format!("program_{p}.cl")), text)?;
    }
    Ok(())
}

/// Writes a program whose header has this many constants.
pub fn write_constants(folder: &Path, count: usize) -> Result<()> {
    let lines = (0..count).map(|n| format!("#define CONSTANT_{n} {}\n", 7 * n));
    files::write(&folder.join("constants.h"), lines.collect::<String>())?;
    let program = "#include \"constants.h\"\nkernel void k(global int *p) { *p = CONSTANT_1; }\n";
    files::write(&folder.join("program.cl"), program)
}

/// Writes a program that tests six extensions. As in real kernels, most tests only enable one or define
/// a macro that is not used, and `used` of them change the code.
pub fn write_with_macros(folder: &Path, seed: u64, used: usize) -> Result<()> {
    let extensions =
        "fp16 subgroups int64_base_atomics integer_dot_product subgroup_shuffle mipmap_image";
    let (mut text, mut sum) = (HEADER.replace("#pragma once\n", ""), String::new());
    for (n, name) in extensions.split(' ').enumerate() {
        text += &format!(
            "#ifdef cl_khr_{name}\n#define WIDTH_{n} 2\n#else\n#define WIDTH_{n} 1\n#endif\n"
        );
        if n < used {
            sum += &format!(" + {} * WIDTH_{n}", 1 << n);
        }
    }
    text += &format!("kernel void widths(global int *p) {{ *p = 0{sum}; }}\n");
    let mut random = Rng::with_seed(seed);
    text.extend((0..8).map(|k| kernel(&mut random, &k.to_string())));
    files::write(&folder.join("program.cl"), text)
}

fn kernel(random: &mut Rng, id: &str) -> String {
    let [memory, load, store] = pick(random, SHAPES);
    let fields = (0..random.usize(1..6)).map(|n| format!(" {} field{n};", pick(random, FIELDS)));
    let fields: String = fields.collect();
    let steps: String = (0..random.usize(4..16))
        .map(|_| statement(random))
        .collect();
    format!(
        "
typedef struct {{ float4 bias;{fields} }} Settings{id};

/// Filter {id}.
KERNEL(filter_{id})({memory}, constant Settings{id} *settings, Frame frame)
{{
    int i = get_global_id(0);
    {load}
{steps}    {store}
}}
"
    )
}

fn statement(random: &mut Rng) -> String {
    let control = match random.u8(..4) {
        0 => "for (int n = 0; n < frame.size.y; n++) ".to_owned(),
        1 => format!("if (v.x > {:.3}f) ", random.f32()),
        _ => String::new(),
    };
    format!("    {control}v += {};\n", expression(random, 3))
}

fn expression(random: &mut Rng, depth: u8) -> String {
    if depth == 0 {
        return pick(random, ["v", "v.wzyx", "settings->bias", "v * frame.gain"]).to_owned();
    }
    let [a, b] = [(); 2].map(|()| expression(random, depth - 1));
    match random.u8(..3) {
        0 => format!("{}({a})", pick(random, UNARY)),
        1 => format!("{}({a}, {b})", pick(random, BINARY)),
        _ => format!("({a} {} {b})", pick(random, ["+", "-", "*"])),
    }
}

fn pick<T: Copy, const N: usize>(random: &mut Rng, items: [T; N]) -> T {
    items[random.usize(..N)]
}
