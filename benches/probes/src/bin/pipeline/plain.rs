//! The same pipeline with opencl3 alone, built from source.

use crate::kernels::{GROUP, RADIUS};
use crate::{Result, scene::Scene};
use clforge::opencl3::kernel::{ExecuteKernel, Kernel};
use clforge::opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use clforge::opencl3::{command_queue::CommandQueue, context::Context, types::CL_BLOCKING};
use std::{fs, path::Path, ptr};

pub fn render(context: &Context, folder: &Path, input: &Scene) -> Result<()> {
    let build =
        |name| probes::build_source(context, &fs::read_to_string(folder.join(name))?, folder);
    let (scene, glow, tone) = (build("scene.cl")?, build("glow.cl")?, build("tone.cl")?);
    let draw = Kernel::create(&scene, "draw")?;
    let highlights = Kernel::create(&glow, "highlights")?;
    let blur = Kernel::create(&glow, "blur_and_turn")?;
    let develop = Kernel::create(&tone, "develop")?;

    let (width, height, params) = (input.width, input.height, &input.params);
    let (group, tile) = (GROUP as usize, 16 * (GROUP + 2 * RADIUS) as usize);
    let queue = CommandQueue::create_default(context, 0)?;
    let lamps = probes::buffer(context, &input.lamps)?;
    let weights = probes::buffer(context, &input.weights)?;
    let mut bytes = vec![0; 4 * width * height];
    // SAFETY: the arguments, sizes and order are those of the example's own launches.
    unsafe {
        let empty = |size| {
            Buffer::<u8>::create(
                context,
                CL_MEM_READ_WRITE,
                size * width * height,
                ptr::null_mut(),
            )
        };
        let (picture, rows, columns, pixels) = (empty(16)?, empty(16)?, empty(16)?, empty(4)?);
        let enqueue = |call: &mut ExecuteKernel, width: usize, height| {
            call.set_global_work_sizes(&[width.next_multiple_of(group), height])
                .set_local_work_sizes(&[group, 1])
                .enqueue_nd_range(&queue)
        };
        let mut call = ExecuteKernel::new(&draw);
        call.set_arg(&picture).set_arg(&lamps);
        call.set_arg(&(input.lamps.len() as u32)).set_arg(params);
        enqueue(&mut call, width, height)?;
        let mut call = ExecuteKernel::new(&highlights);
        call.set_arg(&rows).set_arg(&picture).set_arg(params);
        enqueue(&mut call, width, height)?;
        for (to, from, width, height) in [
            (&columns, &rows, width, height),
            (&rows, &columns, height, width),
        ] {
            let mut call = ExecuteKernel::new(&blur);
            call.set_arg(to).set_arg(from).set_arg(&weights);
            call.set_arg_local_buffer(tile);
            enqueue(call.set_arg(&[width as i32, height as i32]), width, height)?;
        }
        let mut call = ExecuteKernel::new(&develop);
        call.set_arg(&pixels).set_arg(&picture).set_arg(&rows);
        enqueue(call.set_arg(params), width, height)?;
        queue.enqueue_read_buffer(&pixels, CL_BLOCKING, 0, &mut bytes, &[])?;
    }
    crate::finish(&bytes, input)
}
