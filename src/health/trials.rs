//! Trying what a device advertises, since a driver can be told to advertise what it lacks.

use crate::runtime::device::{self, DeviceInfo};
use crate::runtime::{LoadOptions, Program, api, probe};
use crate::verify::{Status, Tolerance};
use crate::{error::Result, interface::Version, sys::Env};
use opencl3::memory::{self as cl, ClMem, Image};
use opencl3::{context::Context, types::cl_image_format};
use std::{array, fmt};

/// Each kernel runs this many work-items, on as many words that hold their own indices.
const ITEMS: usize = 64;
const SIDE: usize = ITEMS.isqrt();

/// Something that was to be tried on a device.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Trial {
    /// What was to be tried.
    pub feature: Feature,
    /// How it went. After a context or the test kernel fails, the rest is unchecked.
    pub status: Status,
    /// Why it failed.
    pub error: Option<String>,
}

/// What a [`Trial`] tries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Feature {
    /// Opening a context.
    Context,
    /// Building and running a plain kernel.
    Kernel,
    /// Computing with all the bits of a `double`.
    Fp64,
    /// Reading an image.
    Images,
    /// Adding to one word from many work-items.
    Atomics,
    /// Writing single bytes.
    ByteStores,
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Context => "context",
            Self::Kernel => "test kernel",
            Self::Fp64 => "fp64",
            Self::Images => "images",
            Self::Atomics => "atomics",
            Self::ByteStores => "byte stores",
        })
    }
}

impl Trial {
    /// The trials of what a device advertises, none of them made yet.
    pub(super) fn planned(info: &DeviceInfo) -> Vec<Self> {
        let core_or = |extension| info.version >= Version::new(1, 1) || info.has(extension);
        let of_kernels = [
            (Feature::Kernel, true),
            (Feature::Fp64, info.fp64),
            (Feature::Images, info.images),
            (
                Feature::Atomics,
                core_or("cl_khr_global_int32_base_atomics"),
            ),
            (
                Feature::ByteStores,
                core_or("cl_khr_byte_addressable_store"),
            ),
        ];
        let of_kernels = of_kernels
            .into_iter()
            .filter(|(_, advertised)| *advertised && info.has_compiler);
        let features = [Feature::Context]
            .into_iter()
            .chain(of_kernels.map(|(feature, _)| feature));
        let planned = |feature| Self {
            feature,
            status: Status::Unchecked,
            error: None,
        };
        features.map(planned).collect()
    }
}

impl Feature {
    /// Whether nothing else can work without it.
    pub(super) fn is_basic(self) -> bool {
        matches!(self, Self::Context | Self::Kernel)
    }
}

const PLAIN: &str = "
kernel void trial(global uint *data) {
    size_t i = get_global_id(0);
    data[i] = (uint)(data[i] * 2.5f) + 7;
}";

/// In single precision the sum would be 1.
const FP64: &str = "
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#else
#pragma OPENCL EXTENSION cl_amd_fp64 : enable
#endif
kernel void trial(global uint *data) {
    size_t i = get_global_id(0);
    double sum = 1.0 + data[i] * 0x1p-40;
    data[i] = (uint)((sum - 1.0) * 0x1p41);
}";

const IMAGES: &str = "
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
kernel void trial(global uint *data, read_only image2d_t image) {
    int i = get_global_id(0), width = get_image_width(image);
    data[i] = read_imageui(image, nearest, (int2)(i % width, i / width)).y;
}";

const ATOMICS: &str = "
#if __OPENCL_VERSION__ < 110
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#define atomic_add atom_add
#endif
kernel void trial(global uint *data) {
    atomic_add(data, 3u);
}";

const BYTE_STORES: &str = "
#if __OPENCL_VERSION__ < 110
#pragma OPENCL EXTENSION cl_khr_byte_addressable_store : enable
#endif
kernel void trial(global uint *data) {
    ((global uchar *)data)[4 * get_global_id(0) + 1] = 0xab;
}";

/// Tries a feature on the device that `selector` matches.
pub(crate) fn make(env: &Env, selector: &str, feature: Feature) -> Result<()> {
    let info = device::selected(env, selector)?;
    let _alone = info.lock();
    let context = api::context(&info.device)?;
    let (source, expected): (_, fn(u32) -> u32) = match feature {
        Feature::Context => return probe::queue(&context, context.default_device()).map(drop),
        Feature::Kernel => (PLAIN, |i| i * 5 / 2 + 7),
        Feature::Fp64 => (FP64, |i| i * 2),
        Feature::Images => (IMAGES, |i| i * 4 + 1),
        Feature::Atomics => (ATOMICS, |i| if i == 0 { 3 * ITEMS as u32 } else { i }),
        Feature::ByteStores => (BYTE_STORES, |i| i | 0xab00),
    };
    let mut program = Program::from_source(&context, source, &LoadOptions::new().no_cache())?;
    let kernel = program.raw_kernel("trial")?;
    let image = (feature == Feature::Images)
        .then(|| image(&context, info.version))
        .transpose()?;
    let mut words: [u32; ITEMS] = array::from_fn(|i| i as u32);
    let expected = words.map(expected);
    // SAFETY: each work-item stays within its own word or the first, and the image outlives the run.
    unsafe {
        if let Some(image) = &image {
            (kernel.set_arg(1, &image.get())).map_err(api::cannot("pass an image"))?;
        }
        probe::run(
            &context,
            context.default_device(),
            kernel,
            ITEMS,
            &mut words,
        )?;
    }
    Tolerance::EXACT.compare(&words, &expected)
}

/// A square of four bytes a pixel, each byte holding its own index.
fn image(context: &Context, version: Version) -> Result<Image> {
    let mut bytes: [u8; 4 * ITEMS] = array::from_fn(|i| i as u8);
    let mut format = cl_image_format {
        image_channel_order: cl::CL_RGBA,
        image_channel_data_type: cl::CL_UNSIGNED_INT8,
    };
    let shape = crate::runtime::api::image_2d(SIDE, SIDE);
    let flags = cl::CL_MEM_READ_ONLY | cl::CL_MEM_COPY_HOST_PTR;
    let pixels = bytes.as_mut_ptr().cast();
    let created = match cl3::load_library() {
        // An older driver has no entry for `clCreateImage`, and a loader would jump there.
        Ok(loader) if version < Version::new(1, 2) => {
            let mut status = cl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE;
            let (context, format) = (context.get(), &raw mut format);
            match loader.clCreateImage2D(
                context,
                flags,
                format,
                SIDE,
                SIDE,
                0,
                pixels,
                &raw mut status,
            ) {
                Some(image) if status == 0 => Ok(Image::new(image)),
                _ => Err(status.into()),
            }
        }
        // SAFETY: `bytes` has the size of this format and shape, and is copied.
        _ => unsafe { Image::create(context, flags, &format, &shape, pixels) },
    };
    created.map_err(api::cannot("create an image"))
}
