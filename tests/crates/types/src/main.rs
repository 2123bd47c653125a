//! Passes every kind of argument to a device, and checks what arrives.

use clforge::arg::{Local, Null};
use clforge::opencl3::memory::{self, Buffer, CL_MEM_COPY_HOST_PTR, Image, Sampler};
use clforge::opencl3::{command_queue::CommandQueue, context::Context};
use clforge::types::{Float3, Plain};
use clforge::{Launch, arg::Arguments};
use std::ptr::null_mut;
use types::kernels::{self, Cell, Hidden, Mixed, Packed, Ray, mode};
use types::{Camera, more, plain};

struct Bench {
    context: Context,
    queue: CommandQueue,
}

impl Bench {
    fn buffer<T: Plain>(&self, values: &[T]) -> Buffer<T> {
        let host = values.as_ptr().cast_mut().cast();
        // SAFETY: the driver copies `values`.
        unsafe { Buffer::create(&self.context, CL_MEM_COPY_HOST_PTR, values.len(), host) }.unwrap()
    }

    /// Launches `size` work-items, and reads `out`.
    fn run<T: Plain, const N: usize>(
        &self,
        launch: Launch<impl Arguments>,
        size: usize,
        out: &Buffer<T>,
    ) -> [T; N] {
        // SAFETY: the callers' buffers are large enough.
        unsafe { launch.global(size).enqueue(&self.queue) }.unwrap();
        self.read(out)
    }

    fn read<T: Plain, const N: usize>(&self, buffer: &Buffer<T>) -> [T; N] {
        let mut values = [T::zeroed(); N];
        // SAFETY: the read blocks, and any bytes are a `T`.
        unsafe {
            self.queue
                .enqueue_read_buffer(buffer, 1, 0, &mut values, &[])
        }
        .unwrap();
        values
    }
}

fn main() {
    let device = clforge::select_device().unwrap();
    let context = Context::from_device(&device).unwrap();
    let queue = CommandQueue::create_default(&context, 0).unwrap();
    let bench = Bench { context, queue };
    host_side();
    // Mesa 22's llvmpipe reads a misaligned field of a packed struct from the wrong address.
    if !device.name().unwrap().contains("llvmpipe") {
        structs(&bench);
    }
    names_and_handles(&bench);
    sources(&bench);
    let has_fp64 = device.extensions().unwrap().contains("cl_khr_fp64");
    precision(&bench, has_fp64);
    println!("fp64: {has_fp64}");
}

fn host_side() {
    assert_eq!((size_of::<Ray>(), align_of::<Ray>()), (48, 16));
    assert_eq!((size_of::<Packed>(), align_of::<Packed>()), (19, 1));
    assert_eq!((kernels::LANES, kernels::GAIN), (4_i32, 0.25_f32));
    assert_eq!((kernels::BIG, mode::REPLACE.0), (0xff_ffff_ffff_u64, 6));
    assert_eq!((kernels::a_util::LIMIT, kernels::b_util::LIMIT), (1, 2));
    let hidden = Hidden::new(u32::MAX, u16::MAX);
    assert_eq!(
        bytemuck::bytes_of(&hidden),
        [255, 255, 255, 255, 255, 255, 0, 0]
    );
    assert!(std::collections::HashSet::from([hidden]).contains(&hidden));
    assert_eq!(
        bytemuck::cast::<_, [f32; 4]>(Float3::splat(1.0)),
        [1.0, 1.0, 1.0, 0.0]
    );
    assert!(plain::other::SOURCE.contains("#define STEP 5"));
    assert!(plain::other::OPTIONS.ends_with("-cl-mad-enable"));
}

fn structs(bench: &Bench) {
    let layouts = kernels::layouts::load(&bench.context).unwrap();
    let ray = Ray::new([0.0; 3].into(), [1.0, 2.0, 3.0].into(), 0.5);
    let packed = Packed::new(1, [0.0, 0.0, 0.0, 20.0].into(), 300);
    let mut mixed = Mixed {
        mode: mode::MULTIPLY,
        cell: Cell::from_real(0.5),
        r#type: 10,
        self_: 100,
        ..Mixed::default()
    };
    mixed.anon1.high = 1000;
    mixed.table[39] = 10_000;
    let camera = Camera {
        zoom: 2.0,
        unused: 0.0,
        centre: [0.0, 4.0],
    };
    let out = bench.buffer(&[0.0_f32; 5]);
    let launch = layouts.echo(&out, ray, packed, mixed, camera, mode::REPLACE);
    assert_eq!(bench.run(launch, 1, &out), [1.5, 321.0, 11_115.5, 8.0, 1.0]);

    let (mixed, packed) = (bench.buffer(&[mixed; 2]), bench.buffer(&[packed; 2]));
    let hidden = bench.buffer(&[Hidden::default()]);
    let [_, second] = bench.run(layouts.fill(&mixed, &packed, &hidden), 1, &mixed);
    assert_eq!(
        (second.anon1.high, second.cell.bytes()[5]),
        (0xff_ffff_ffff, 9)
    );
    assert_eq!(
        *bench.read::<_, 2>(&packed)[1].colour.get(),
        [1.0, 2.0, 3.0, 4.0]
    );
    assert_eq!(bench.read(&hidden), [Hidden::new(0, 7)]);
}

fn names_and_handles(bench: &Bench) {
    let layouts = kernels::layouts::load(&bench.context).unwrap();
    let out = bench.buffer(&[0]);
    let launch = layouts.r#match(&out, 1, 2, 4, 8, [0, 0, 16].into());
    assert_eq!(bench.run(launch, 1, &out), [31]);

    let out = bench.buffer(&[1.0_f32, 2.0, 3.0, 4.0]);
    let launch = layouts.clone_(&out, &out);
    assert_eq!(bench.run(launch, 1, &out), [2.0, 4.0, 6.0, 8.0]);
    let launch = layouts.clone_(&out, Null);
    assert_eq!(bench.run(launch, 1, &out), [-1.0; 4]);

    let mut texels = [0.0_f32, 0.0, 0.0, 0.0, 5.0, 6.0, 7.0, 8.0];
    let format = memory::cl_image_format {
        image_channel_order: memory::CL_RGBA,
        image_channel_data_type: memory::CL_FLOAT,
    };
    let shape = memory::cl_image_desc {
        image_type: memory::CL_MEM_OBJECT_IMAGE2D,
        image_width: 2,
        image_height: 1,
        image_depth: 1,
        image_array_size: 1,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: null_mut(),
    };
    let (flags, host) = (CL_MEM_COPY_HOST_PTR, texels.as_mut_ptr().cast());
    // SAFETY: `texels` has the two pixels.
    let image = unsafe { Image::create(&bench.context, flags, &format, &shape, host) }.unwrap();
    let (clamp, nearest) = (memory::CL_ADDRESS_CLAMP_TO_EDGE, memory::CL_FILTER_NEAREST);
    let sampler = Sampler::create(&bench.context, 0, clamp, nearest).unwrap();
    let launch = layouts.sample(&out, &image, &sampler);
    assert_eq!(bench.run(launch, 1, &out), [5.0, 6.0, 7.0, 8.0]);
}

fn sources(bench: &Bench) {
    let context = &bench.context;
    let out = bench.buffer(&[0; 8]);
    let a = kernels::a_util::load(context).unwrap();
    let launch = a.get(&out, kernels::a_util::Config::new(10), Ray::default());
    assert_eq!(bench.run(launch, 1, &out), [11]);
    let b = kernels::b_util::load(context).unwrap();
    let launch = b.get(&out, kernels::b_util::Config::new(0, 10));
    assert_eq!(bench.run(launch, 1, &out), [12]);
    let joined = kernels::joined::load(context).unwrap();
    assert_eq!(bench.run(joined.get(&out), 1, &out), [7]);
    let generated = kernels::generated::load(context).unwrap();
    assert_eq!(bench.run(generated.ramp(&out), 3, &out), [0, 3, 6]);
    let other = more::other::load(context).unwrap();
    assert_eq!(bench.run(other.ramp(&out), 3, &out), [0, 5, 10]);

    let integers = kernels::sum_i32::load(context).unwrap();
    assert_eq!(bench.run(integers.add(&out, 1), 3, &out), [1, 6, 11]);
    let reals = bench.buffer(&[1.0_f32]);
    let floats = kernels::sum_f32::load(context).unwrap();
    assert_eq!(bench.run(floats.add(&reals, 0.5), 1, &reals), [1.5]);

    for tile in [2, 8] {
        let tiled = kernels::tiled::load(context, tile).unwrap();
        let launch = tiled.group_size(&out, Local::new(8));
        assert_eq!(bench.run(launch, 8, &out), [tile; 8]);
    }
    let error = kernels::tiled::load_with(context, &clforge::LoadOptions::new()).unwrap_err();
    assert!(error.to_string().contains("TILE"), "{error}");
}

/// Code that depends on fp64 gives the right result, or refuses with the reason.
fn precision(bench: &Bench, has_fp64: bool) {
    let single = bench.buffer(&[0.0_f32]);
    let optional = kernels::optional::load(&bench.context).unwrap();
    assert_eq!(bench.run(optional.single(&single), 1, &single), [1.5]);
    let wide = optional.wide(&single, kernels::Wide::new(2.5));
    let either = kernels::precision::load(&bench.context);
    let outright = kernels::outright::load(&bench.context);
    if has_fp64 {
        assert_eq!(bench.run(wide, 1, &single), [2.5]);
        let out = bench.buffer(&[0.0_f64]);
        assert_eq!(bench.run(either.unwrap().halve(&out, 3.0), 1, &out), [1.5]);
        assert_eq!(
            bench.run(outright.unwrap().halve(&out, 5.0), 1, &out),
            [2.5]
        );
    } else {
        // SAFETY: the kernel writes one element.
        let launched = unsafe { wide.global(1).enqueue(&bench.queue) };
        for error in [launched.err(), either.err(), outright.err()].map(Option::unwrap) {
            assert!(error.to_string().contains("fp64"), "{error}");
        }
    }
}
