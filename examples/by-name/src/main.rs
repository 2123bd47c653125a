//! Code that is generic over a number type, and picks each kernel by its name.

use clforge::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use clforge::opencl3::{command_queue::CommandQueue, context::Context, types::CL_BLOCKING};
use clforge::{arg::Any, types::Plain};
use std::any::type_name;

mod kernels {
    clforge::include_kernels!("kernels");
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Algebra {
    program: clforge::Program,
    queue: CommandQueue,
    context: Context,
}

impl Algebra {
    fn new() -> Result<Self> {
        let context = Context::from_device(&kernels::select_device()?)?;
        Ok(Self {
            program: kernels::PROGRAMS.load("algebra", &context)?,
            queue: CommandQueue::create_default(&context, 0)?,
            context,
        })
    }

    /// Computes `a * x + y`.
    fn axpy<T: Plain, const N: usize>(&mut self, a: T, x: [T; N], y: [T; N]) -> Result<[T; N]> {
        let mut result = y;
        let (x, y) = (self.upload(&x)?, self.upload(&y)?);
        let name = format!("axpy_{}", type_name::<T>());
        let args = [Any::buffer(&y), Any::buffer(&x), Any::value(&a)];
        let launch = self.program.call(&name, args)?;
        // SAFETY: both buffers have one element for each work-item, and the read blocks.
        unsafe {
            launch.global(N).enqueue(&self.queue)?;
            self.queue
                .enqueue_read_buffer(&y, CL_BLOCKING, 0, &mut result, &[])?;
        }
        Ok(result)
    }

    fn upload<T: Plain>(&self, values: &[T]) -> Result<Buffer<T>> {
        let (length, data) = (values.len(), values.as_ptr().cast_mut().cast());
        // SAFETY: the driver only copies from `values`.
        Ok(unsafe { Buffer::create(&self.context, CL_MEM_COPY_HOST_PTR, length, data)? })
    }
}

fn main() -> Result<()> {
    let mut algebra = Algebra::new()?;
    assert_eq!(algebra.axpy(0.5_f32, [1.0, 2.0], [4.0, 8.0])?, [4.5, 9.0]);
    assert_eq!(algebra.axpy(-2_i32, [1, 2, 3], [0, 1, 2])?, [-2, -3, -4]);
    assert_eq!(algebra.axpy(3_u64, [1 << 40], [1])?, [(3 << 40) + 1]);
    println!("three types match the CPU");

    // A name or an argument that the interface does not have is an error, not a wrong result.
    let unknown = algebra.axpy(1_u8, [1], [1]);
    println!("{}", unknown.expect_err("there is no kernel for bytes"));
    let floats = algebra.upload(&[1.0_f32])?;
    let args = [Any::buffer(&floats), Any::buffer(&floats), Any::value(&2)];
    let mixed = algebra.program.call("axpy_f32", args);
    println!("{}", mixed.expect_err("2 is not a float"));
    Ok(())
}
