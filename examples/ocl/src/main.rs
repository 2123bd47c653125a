//! An `ocl` program that keeps its own objects, and gains typed launches.

use ocl::enums::{AddressingMode, FilterMode, ImageChannelDataType, MemObjectType};
use ocl::{Buffer, Context, Image, Queue, Sampler, prm::Float4};

mod kernels {
    clforge::include_kernels!("kernels");
}

const WIDTH: usize = 64;
const HEIGHT: usize = 48;
const GAIN: [f32; 4] = [2.0, 3.0, 4.0, 0.0];

fn main() -> ocl::Result<()> {
    let context = Context::builder().build()?;
    let queue = Queue::new(&context, context.devices()[0], None)?;

    let input: Vec<f32> = (0..WIDTH * HEIGHT * 4).map(|n| (n % 251) as f32).collect();
    let image = Image::<f32>::builder()
        .image_type(MemObjectType::Image2d)
        .channel_data_type(ImageChannelDataType::Float)
        .dims((WIDTH, HEIGHT))
        .copy_host_slice(&input)
        .queue(queue.clone())
        .build()?;
    let sampler = Sampler::new(&context, false, AddressingMode::None, FilterMode::Nearest)?;
    let pixels = Buffer::<Float4>::builder()
        .queue(queue.clone())
        .len(WIDTH * HEIGHT)
        .build()?;
    let sums = Buffer::<f32>::builder()
        .queue(queue.clone())
        .len(WIDTH * HEIGHT)
        .build()?;

    let colour = kernels::colour::load(&context)?;
    println!("{}", colour.report());
    // SAFETY: the image and both buffers have one element for each work-item.
    unsafe {
        let amplify = colour.amplify(&image, &sampler, &pixels, GAIN.into());
        let amplified: ocl::Event = amplify
            .global((WIDTH, HEIGHT))
            .enqueue_with_ocl_event(&queue)?;
        let brightness = colour.brightness(&pixels, &sums);
        brightness
            .global(WIDTH * HEIGHT)
            .wait_for([&amplified])
            .enqueue(&queue)?;
        amplified.wait_for()?;
    }

    let mut found = vec![0.0; WIDTH * HEIGHT];
    sums.read(&mut found).enq()?;
    let weigh = |pixel: &[f32]| {
        pixel
            .iter()
            .zip(GAIN)
            .map(|(value, gain)| value * gain)
            .sum()
    };
    let expected: Vec<f32> = input.chunks(4).map(weigh).collect();
    assert_eq!(found, expected);
    println!("{} pixels match the CPU", found.len());
    Ok(())
}
