/// Rust's name for each number type, and OpenCL C's.
const NUMBERS: [(&str, &str); 3] = [("f32", "float"), ("i32", "int"), ("u64", "ulong")];

fn main() {
    let kernels = NUMBERS.map(|(rust, c)| {
        format!(
            "kernel void axpy_{rust}(global {c} *y, global const {c} *x, {c} a)
            {{
                size_t i = get_global_id(0);
                y[i] += a * x[i];
            }}\n"
        )
    });
    clforge::Build::new()
        .source("algebra", kernels.concat())
        .compile("kernels");
}
