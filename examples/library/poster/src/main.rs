//! Brightens pixels with a library's kernel, and picks the dark ones with its own.

use colour::kernels::{Rgb, adjust};

mod kernels {
    clforge::include_kernels!("kernels");
}

fn main() -> clforge::Result<()> {
    let queue = kernels::open()?;
    let pixels = queue.upload(&[0.1, 0.3, 0.6].map(|grey| Rgb::new(grey, grey, grey)))?;
    let out = queue.zeros::<u8>(pixels.len())?;
    let (adjust, ink) = (adjust::load(&queue)?, kernels::ink::load(&queue)?);
    // SAFETY: both buffers have an element for each work-item.
    unsafe {
        adjust.brighten(&pixels, 2.0).global(3).enqueue(&queue)?;
        ink.ink(&out, &pixels, 0.5).global(3).enqueue(&queue)?;
    }
    println!("{:?}", out.to_vec()?);
    Ok(())
}
