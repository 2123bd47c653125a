//! The smallest whole program: one kernel, one typed launch.

mod kernels {
    clforge::include_kernels!("kernels");
}

fn main() -> clforge::Result<()> {
    let queue = kernels::open()?;
    let x = queue.upload(&[1.0_f32, 2.0, 3.0, 4.0])?;
    let y = queue.upload(&[1.0_f32; 4])?;
    let blas = kernels::blas::load(&queue)?;
    // SAFETY: both buffers have four elements.
    unsafe { blas.saxpy(&y, &x, 2.0, 4).global(y.len()).enqueue(&queue)? };
    println!("{:?}", y.to_vec()?);
    Ok(())
}
