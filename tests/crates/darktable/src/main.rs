//! Runs darktable's exposure kernel through its binding, and checks the pixels.
#![deny(warnings)]

use clforge::opencl3::memory::{self, CL_MEM_COPY_HOST_PTR, Image};
use clforge::opencl3::{command_queue::CommandQueue, context::Context, types::CL_BLOCKING};

mod kernels {
    clforge::include_kernels!("kernels");
}

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const WIDTH: usize = 37;
const HEIGHT: usize = 21;

fn image(context: &Context, pixels: &mut [[f32; 4]; WIDTH * HEIGHT]) -> Result<Image> {
    let format = memory::cl_image_format {
        image_channel_order: memory::CL_RGBA,
        image_channel_data_type: memory::CL_FLOAT,
    };
    let shape = memory::cl_image_desc {
        image_type: memory::CL_MEM_OBJECT_IMAGE2D,
        image_width: WIDTH,
        image_height: HEIGHT,
        // SAFETY: the other fields are numbers and a null handle.
        ..unsafe { std::mem::zeroed() }
    };
    let host = pixels.as_mut_ptr().cast();
    // SAFETY: `pixels` has the image's size.
    Ok(unsafe { Image::create(context, CL_MEM_COPY_HOST_PTR, &format, &shape, host) }?)
}

fn main() -> Result<()> {
    let context = Context::from_device(&kernels::select_device()?)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let mut before = std::array::from_fn(|i| [i as f32, 0.5 * i as f32, -1.0, 0.75]);
    let mut after = [[0.0; 4]; WIDTH * HEIGHT];
    let (input, output) = (image(&context, &mut before)?, image(&context, &mut after)?);
    let (black, scale) = (0.25, 4.0);

    let basic = kernels::basic::load(&context)?;
    let (origin, region) = ([0; 3], [WIDTH, HEIGHT, 1]);
    // SAFETY: the kernel stays inside the images, and `after` has their size.
    unsafe {
        basic
            .exposure(&input, &output, WIDTH as i32, HEIGHT as i32, black, scale)
            .global([WIDTH, HEIGHT])
            .local([8, 8])
            .round_up()
            .enqueue(&queue)?;
        let (origin, region, host) = (origin.as_ptr(), region.as_ptr(), after.as_mut_ptr().cast());
        queue.enqueue_read_image(&output, CL_BLOCKING, origin, region, 0, 0, host, &[])?;
    }
    let expose = |value: f32| (value - black) * scale;
    let expected = before.map(|[r, g, b, a]| [expose(r), expose(g), expose(b), a]);
    assert_eq!(after, expected);
    println!("{} pixels match", after.len());
    Ok(())
}
