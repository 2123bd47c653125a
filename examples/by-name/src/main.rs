//! Code that is generic over a number type, and picks each kernel by its name.

use clforge::{Queue, Result, arg::Any, types::Plain};
use std::any::type_name;

mod kernels {
    clforge::include_kernels!("kernels");
}

struct Algebra {
    program: clforge::Program,
    queue: Queue,
}

impl Algebra {
    /// Computes `a * x + y`.
    fn axpy<T: Plain, const N: usize>(&self, a: T, x: [T; N], y: [T; N]) -> Result<Vec<T>> {
        let (x, y) = (self.queue.upload(&x)?, self.queue.upload(&y)?);
        let name = format!("axpy_{}", type_name::<T>());
        let args = [Any::buffer(&y), Any::buffer(&x), Any::value(&a)];
        let launch = self.program.call(&name, args)?;
        // SAFETY: both buffers have one element for each work-item.
        unsafe { launch.global(N).enqueue(&self.queue)? };
        y.to_vec()
    }
}

fn main() -> Result<()> {
    let queue = kernels::open()?;
    let program = kernels::PROGRAMS.load("algebra", &queue)?;
    let algebra = Algebra { program, queue };
    assert_eq!(algebra.axpy(0.5_f32, [1.0, 2.0], [4.0, 8.0])?, [4.5, 9.0]);
    assert_eq!(algebra.axpy(-2_i32, [1, 2, 3], [0, 1, 2])?, [-2, -3, -4]);
    assert_eq!(algebra.axpy(3_u64, [1 << 40], [1])?, [(3 << 40) + 1]);
    println!("three types match the CPU");

    // A name or an argument that the interface does not have is an error, not a wrong result.
    let unknown = algebra.axpy(1_u8, [1], [1]);
    println!("{}", unknown.expect_err("there is no kernel for bytes"));
    let floats = algebra.queue.upload(&[1.0_f32])?;
    let args = [Any::buffer(&floats), Any::buffer(&floats), Any::value(&2)];
    let mixed = algebra.program.call("axpy_f32", args);
    println!("{}", mixed.expect_err("2 is not a float"));
    Ok(())
}
