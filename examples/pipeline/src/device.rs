//! The pipeline on an OpenCL device.

use crate::kernels::{GROUP, Loaded, RADIUS};
use crate::{Result, scene::Scene};
use clforge::arg::Local;
use clforge::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE};
use clforge::opencl3::{command_queue::CommandQueue, context::Context, types::CL_BLOCKING};
use clforge::types::{Float4, Int2};

/// The picture's bytes, as RGBA.
pub fn render(
    context: &Context,
    queue: &CommandQueue,
    programs: &mut Loaded,
    input: &Scene,
) -> Result<Vec<u8>> {
    let Loaded { scene, glow, tone } = programs;
    let (width, height, params) = (input.width, input.height, input.params);
    let count = width * height;

    let lamps = filled(context, &input.lamps)?;
    let weights = filled(context, &input.weights)?;
    let picture = empty::<Float4>(context, count)?;
    let rows = empty::<Float4>(context, count)?;
    let columns = empty::<Float4>(context, count)?;
    let pixels = empty::<u8>(context, 4 * count)?;
    let lamp_count = input.lamps.len().try_into()?;
    let tile = Local::new((GROUP + 2 * RADIUS).try_into()?);
    let turned = Int2::new([params.size[1], params.size[0]]);

    let mut bytes = vec![0; 4 * count];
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
        queue.enqueue_read_buffer(&pixels, CL_BLOCKING, 0, &mut bytes, &[])?;
    }
    Ok(bytes)
}

fn empty<T>(context: &Context, count: usize) -> Result<Buffer<T>> {
    // SAFETY: there is no host memory.
    Ok(unsafe { Buffer::create(context, CL_MEM_READ_WRITE, count, std::ptr::null_mut()) }?)
}

fn filled<T>(context: &Context, values: &[T]) -> Result<Buffer<T>> {
    let (flags, host) = (CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.as_ptr());
    // SAFETY: the driver only reads `values`, and copies them before it returns.
    Ok(unsafe { Buffer::create(context, flags, values.len(), host.cast_mut().cast()) }?)
}
