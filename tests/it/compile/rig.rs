//! The only device of this process, with memory of floats on it.

use super::SIDE;
use clforge::opencl3::memory::{
    Buffer, CL_FLOAT, CL_MEM_COPY_HOST_PTR, CL_MEM_OBJECT_IMAGE2D, CL_RGBA, Image,
};
use clforge::opencl3::types::{CL_BLOCKING, cl_image_desc, cl_image_format};
use clforge::opencl3::{command_queue::CommandQueue, context::Context};
use clforge::{Kind, LoadOptions, Program, Programs};

/// The length of every buffer, and the floats in an image.
pub const LENGTH: usize = SIDE * SIDE * 4;

pub struct Rig {
    pub context: Context,
    pub queue: CommandQueue,
}

/// Numbers from 0 to 1, the same on every call.
pub fn noise() -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(5);
    (0..LENGTH).map(|_| random.f32()).collect()
}

impl Rig {
    pub fn new() -> Self {
        let context = Context::from_device(&clforge::select_device().unwrap()).unwrap();
        let queue = CommandQueue::create_default(&context, 0).unwrap();
        Self { context, queue }
    }

    pub fn load(&self, pack: &Programs, name: &str, kind: Kind) -> clforge::Result<Program> {
        let program = pack.load_with(name, &self.context, &LoadOptions::new().kinds([kind]))?;
        assert_eq!(program.report().loaded_from(), kind);
        Ok(program)
    }

    pub fn buffer(&self, mut values: Vec<f32>) -> Buffer<f32> {
        values.resize(LENGTH, 0.0);
        let host = values.as_mut_ptr().cast();
        // SAFETY: `values` has that length, and is copied.
        unsafe { Buffer::create(&self.context, CL_MEM_COPY_HOST_PTR, LENGTH, host) }.unwrap()
    }

    pub fn image(&self, mut values: Vec<f32>) -> Image {
        values.resize(LENGTH, 0.0);
        let format = cl_image_format {
            image_channel_order: CL_RGBA,
            image_channel_data_type: CL_FLOAT,
        };
        // SAFETY: all zeros is a description with no optional part, and `values` fills the image.
        unsafe {
            let shape = cl_image_desc {
                image_type: CL_MEM_OBJECT_IMAGE2D,
                image_width: SIDE,
                image_height: SIDE,
                ..std::mem::zeroed()
            };
            let host = values.as_mut_ptr().cast();
            Image::create(&self.context, CL_MEM_COPY_HOST_PTR, &format, &shape, host).unwrap()
        }
    }

    pub fn read(&self, buffer: &Buffer<f32>) -> Vec<f32> {
        let mut values = vec![0.0; LENGTH];
        // SAFETY: the read blocks, and both have one length.
        unsafe { (self.queue).enqueue_read_buffer(buffer, CL_BLOCKING, 0, &mut values, &[]) }
            .unwrap();
        values
    }

    pub fn read_image(&self, image: &Image) -> Vec<f32> {
        let mut values = vec![0.0_f32; LENGTH];
        let (origin, region) = ([0_usize; 3], [SIDE, SIDE, 1]);
        let (origin, region) = (origin.as_ptr(), region.as_ptr());
        let host = values.as_mut_ptr().cast();
        // SAFETY: the read blocks, and `values` holds the whole image.
        unsafe {
            (self.queue).enqueue_read_image(image, CL_BLOCKING, origin, region, 0, 0, host, &[])
        }
        .unwrap();
        values
    }
}
