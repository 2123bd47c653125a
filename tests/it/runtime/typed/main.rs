//! Passes each sort of memory to a generated method, and counts what launches allocate.

use clforge::arg::{AsBuffer, Global, Local, Null, Svm};
use clforge::opencl3::memory::{Buffer, CL_MAP_WRITE, CL_MEM_COPY_HOST_PTR, ClMem};
use clforge::opencl3::types::{CL_BLOCKING, cl_mem};
use clforge::opencl3::{command_queue::CommandQueue, context::Context, svm::SvmVec};
use clforge::{Borrowed, cast, types::Float4};
use std::alloc::{GlobalAlloc, Layout, System};
use std::mem::forget;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

mod kernels {
    clforge::include_kernels!("kernels");
}

static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// A project's own buffer type.
struct Wrapper(Buffer<u8>);

unsafe impl AsBuffer for Wrapper {
    type Element = f32;

    fn as_buffer(&self) -> cl_mem {
        self.0.get()
    }
}

fn buffer<T>(context: &Context, values: &[T]) -> Buffer<T> {
    let data = values.as_ptr().cast_mut().cast();
    unsafe { Buffer::create(context, CL_MEM_COPY_HOST_PTR, values.len(), data) }.unwrap()
}

struct Adder<'a> {
    program: kernels::memory::Program,
    queue: &'a CommandQueue,
    out: &'a Buffer<f32>,
}

impl Adder<'_> {
    fn total(&mut self, input: impl Global<Float4>) -> f32 {
        let mut total = [0.0];
        let launch = self.program.total(self.out, input, Local::new(1), 0.0);
        unsafe {
            launch.global(1).enqueue(self.queue).unwrap();
            (self
                .queue
                .enqueue_read_buffer(self.out, CL_BLOCKING, 0, &mut total, &[]))
            .unwrap();
        }
        total[0]
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = Context::from_device(&kernels::select_device()?)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let lanes = [1.0_f32, 2.0, 3.0, 4.0];
    let (out, mut floats) = (buffer(&context, &lanes), buffer(&context, &lanes));
    let bytes = buffer(&context, lanes.map(f32::to_ne_bytes).as_flattened());

    let references = context.reference_count()?;
    let borrowed = unsafe { Borrowed::<Context>::new(context.get()) };
    drop(kernels::memory::load(&borrowed)?);
    assert_eq!(context.reference_count()?, references);

    let (program, queue, out) = (kernels::memory::load(&context)?, &queue, &out);
    let mut adder = Adder {
        program,
        queue,
        out,
    };
    assert_eq!(adder.total(out), 10.0, "one buffer, twice");
    assert_eq!(adder.total(&mut floats), 10.0);
    assert_eq!(adder.total(&buffer(&context, &[Float4::splat(2.0)])), 8.0);
    assert_eq!(adder.total(Some(&floats)), 10.0);
    assert_eq!(adder.total(None::<&Buffer<f32>>), -1.0);
    assert_eq!(adder.total(Null), -1.0);
    assert_eq!(adder.total(cast(&bytes)), 10.0);
    assert_eq!(adder.total(&Wrapper(bytes)), 10.0);
    assert_eq!(
        adder.total(&unsafe { Borrowed::<Buffer<f32>>::new(floats.get()) }),
        10.0
    );
    assert_eq!(adder.total(&Arc::new(floats)), 10.0);

    let mut shared = SvmVec::<f32>::allocate(&context, 8)?;
    unsafe {
        // PoCL 6 makes no event for these, and opencl3 would panic on releasing that.
        forget(queue.enqueue_svm_map(CL_BLOCKING, CL_MAP_WRITE, &mut shared, &[])?);
        shared.copy_from_slice([lanes, [5.0; 4]].as_flattened());
        forget(queue.enqueue_svm_unmap(&shared, &[])?);
    }
    assert_eq!(adder.total(&shared), 10.0);
    assert_eq!(adder.total(Svm(shared[4..].as_ptr())), 20.0);
    assert_eq!(adder.total(&SvmVec::<f32>::new(&context)), -1.0);

    let marker = unsafe { queue.enqueue_marker_with_wait_list(&[])? };
    let before = ALLOCATIONS.load(Relaxed);
    for _ in 0..100 {
        let launch = adder.program.total(out, Null, Local::new(1), 1.0);
        let launch = launch.global([1, 1]).local([1, 1]).round_up();
        unsafe { launch.wait_for([&marker]).enqueue(queue)? };
    }
    let allocations = ALLOCATIONS.load(Relaxed) - before;
    println!("{allocations} allocations in 100 launches");
    assert_eq!(allocations, 0);
    Ok(queue.finish()?)
}
