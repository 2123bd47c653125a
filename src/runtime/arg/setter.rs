//! Setting a kernel's arguments, with no allocation.

use super::{any::Payload, memory::Memory, stored::Stored};
use crate::interface::{Arg, ArgKind, ImageShape};
use crate::runtime::calls::Calls;
use cl3::memory as mem;
use opencl3::types::{cl_kernel, cl_mem};
use std::{ffi::c_void, ptr};

/// Why an argument could not be set.
#[derive(Clone, Copy, Debug)]
pub(in crate::runtime) enum Fault {
    /// The driver's status.
    Code(i32),
    /// The image has this shape, or none that is known.
    Shape(Option<ImageShape>),
}

/// What a driver is not known to check for itself.
#[derive(Clone, Copy)]
pub(in crate::runtime) struct Checks {
    /// The bytes of local memory beyond which a launch is kept from the driver.
    pub(in crate::runtime) local_limit: u64,
    pub(in crate::runtime) image_shapes: bool,
}

/// Sets one argument after another, and remembers the first that failed.
pub struct Setter<'k> {
    api: Calls,
    kernel: cl_kernel,
    declared: &'k [Arg],
    next: u32,
    checks: Checks,
    pub(in crate::runtime) local_bytes: u64,
    pub(in crate::runtime) fault: Option<(usize, Fault)>,
    /// Where the arguments go instead, if there is no kernel.
    stored: Option<&'k mut Vec<Result<Stored, i32>>>,
}

impl<'k> Setter<'k> {
    /// # Safety
    /// `kernel` is valid and this thread's alone while the setter lives. Each argument that the
    /// setter is given is of the sort that the kernel declares.
    #[inline]
    pub(in crate::runtime) unsafe fn new(
        api: Calls,
        kernel: cl_kernel,
        declared: &'k [Arg],
        checks: Checks,
    ) -> Self {
        Self {
            api,
            kernel,
            declared,
            next: 0,
            checks,
            local_bytes: 0,
            fault: None,
            stored: None,
        }
    }

    /// Copies and retains what `set` gives, or gives the driver's status.
    pub(in crate::runtime) fn store(set: &dyn Fn(&mut Setter<'_>)) -> Result<Vec<Stored>, i32> {
        let api = Calls::get().ok_or(cl3::error_codes::DLOPEN_RUNTIME_LOAD_FAILED)?;
        let checks = Checks {
            local_limit: 0,
            image_shapes: false,
        };
        let mut stored = Vec::new();
        // SAFETY: a setter that stores its arguments never uses its kernel.
        let mut setter = unsafe { Setter::new(api, ptr::null_mut(), &[], checks) };
        setter.stored = Some(&mut stored);
        set(&mut setter);
        stored.into_iter().collect()
    }

    /// Inlined, the `match` is gone wherever the sort of argument is known.
    #[inline(always)]
    pub(super) fn add(&mut self, payload: Payload<'_>) -> &mut Self {
        if let Some(stored) = &mut self.stored {
            Self::push(stored, payload);
            return self;
        }
        match payload {
            // SAFETY: the slice has that many bytes.
            Payload::Value(bytes) => unsafe { self.set(bytes.len(), bytes.as_ptr().cast()) },
            Payload::Global(memory) => self.memory(memory),
            Payload::Local(bytes) => self.room(bytes),
            Payload::Image(image) => self.checked_image(image),
            Payload::Sampler(sampler) => self.handle(sampler),
        }
    }

    #[cold]
    fn push(stored: &mut Vec<Result<Stored, i32>>, payload: Payload<'_>) {
        stored.push(Stored::new(payload));
    }

    #[inline]
    fn memory(&mut self, memory: Memory) -> &mut Self {
        match memory {
            Memory::Buffer(buffer) => self.handle(buffer),
            Memory::Svm(pointer) => {
                // SAFETY: the kernel is as `new` was promised, and the launch vouches for the pointer.
                self.advance(unsafe { self.api.set_svm_argument(self.kernel, self.next, pointer) })
            }
        }
    }

    #[inline]
    fn room(&mut self, bytes: usize) -> &mut Self {
        self.local_bytes = self.local_bytes.saturating_add(bytes as u64);
        // The launch will be refused, and Oclgrind would throw at trying to allocate this.
        if self.local_bytes > self.checks.local_limit {
            return self.advance(0);
        }
        // SAFETY: local memory has a size and no value.
        unsafe { self.set(bytes, ptr::null()) }
    }

    /// No host library's type tells an image's shape. Unless the driver checks that, it is asked
    /// every time, as a handle's address can be reused.
    #[inline]
    fn checked_image(&mut self, image: cl_mem) -> &mut Self {
        let index = self.next as usize;
        self.handle(image);
        let is_first = self.fault.is_none_or(|(failed, _)| failed == index);
        if is_first && (self.checks.image_shapes || self.fault.is_some()) {
            self.check_shape(index, image);
        }
        self
    }

    fn check_shape(&mut self, index: usize, image: cl_mem) {
        let Some(ArgKind::Image(wanted, _)) = self.declared.get(index).map(|arg| &arg.kind) else {
            return;
        };
        // SAFETY: the handle comes from an `AsImage` that is still borrowed.
        let found = unsafe { self.api.memory_type(image) };
        if let Some(found) = found.filter(|&found| found != object_type(*wanted)) {
            let mut shapes = ImageShape::ALL.iter().map(|(shape, _)| *shape);
            let shape = shapes.find(|shape| object_type(*shape) == found);
            self.fault = Some((index, Fault::Shape(shape)));
        }
    }

    #[inline]
    fn handle(&mut self, handle: *mut c_void) -> &mut Self {
        // SAFETY: these are the bytes of the handle, whose owner is still borrowed.
        unsafe { self.set(size_of_val(&handle), (&raw const handle).cast()) }
    }

    /// # Safety
    /// `value` is null, or points to `size` bytes.
    #[inline]
    unsafe fn set(&mut self, size: usize, value: *const c_void) -> &mut Self {
        // SAFETY: the kernel is as `new` was promised, and the caller answers for the value.
        self.advance(unsafe { self.api.set_argument(self.kernel, self.next, size, value) })
    }

    #[inline]
    fn advance(&mut self, status: i32) -> &mut Self {
        if status != 0 {
            self.fail(status);
        }
        self.next += 1;
        self
    }

    #[cold]
    fn fail(&mut self, status: i32) {
        self.fault
            .get_or_insert((self.next as usize, Fault::Code(status)));
    }
}

/// The `CL_MEM_TYPE` of the images that serve for a shape.
fn object_type(shape: ImageShape) -> u32 {
    use ImageShape::*;
    match shape {
        Image1d => mem::CL_MEM_OBJECT_IMAGE1D,
        Image1dArray => mem::CL_MEM_OBJECT_IMAGE1D_ARRAY,
        Image1dBuffer => mem::CL_MEM_OBJECT_IMAGE1D_BUFFER,
        Image2d | Image2dDepth | Image2dMsaa | Image2dMsaaDepth => mem::CL_MEM_OBJECT_IMAGE2D,
        Image2dArray | Image2dArrayDepth | Image2dArrayMsaa | Image2dArrayMsaaDepth => {
            mem::CL_MEM_OBJECT_IMAGE2D_ARRAY
        }
        Image3d => mem::CL_MEM_OBJECT_IMAGE3D,
    }
}
