//! The pipeline on an OpenCL device.

use crate::kernels::{GROUP, Loaded, RADIUS};
use crate::{Result, scene::Scene};
use clforge::types::{Float4, Int2};
use clforge::{Queue, arg::Local};

/// The picture's bytes, as RGBA.
pub fn render(queue: &Queue, programs: &Loaded, input: &Scene) -> Result<Vec<u8>> {
    let Loaded { scene, glow, tone } = programs;
    let (width, height, params) = (input.width, input.height, input.params);
    let count = width * height;

    let lamps = queue.upload(&input.lamps)?;
    let weights = queue.upload(&input.weights)?;
    let picture = queue.zeros::<Float4>(count)?;
    let rows = queue.zeros::<Float4>(count)?;
    let columns = queue.zeros::<Float4>(count)?;
    let pixels = queue.zeros::<u8>(4 * count)?;
    let lamp_count = input.lamps.len().try_into()?;
    let tile = Local::new((GROUP + 2 * RADIUS).try_into()?);
    let turned = Int2::new([params.size[1], params.size[0]]);

    // SAFETY: each buffer has an element for every pixel, the weights and the tile have the sizes
    // that the blur documents, and the queue runs one command at a time.
    unsafe {
        scene
            .draw(&picture, &lamps, lamp_count, params)
            .global([width, height])
            .round_up()
            .enqueue(queue)?;
        glow.highlights(&rows, &picture, params)
            .global([width, height])
            .round_up()
            .enqueue(queue)?;
        glow.blur_and_turn(&columns, &rows, &weights, tile, params.size)
            .global([width, height])
            .round_up()
            .enqueue(queue)?;
        glow.blur_and_turn(&rows, &columns, &weights, tile, turned)
            .global([height, width])
            .round_up()
            .enqueue(queue)?;
        tone.develop(&pixels, &picture, &rows, params)
            .global([width, height])
            .round_up()
            .enqueue(queue)?;
    }
    Ok(pixels.to_vec()?)
}
