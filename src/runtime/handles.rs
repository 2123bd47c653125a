//! The traits through which clforge borrows a host library's objects.

use opencl3::memory::{Buffer, ClMem, Image, Sampler};
use opencl3::types::{cl_command_queue, cl_context, cl_event, cl_mem, cl_sampler};
use opencl3::{command_queue::CommandQueue, context::Context, event::Event};
use std::{ffi::c_void, fmt, marker::PhantomData, rc::Rc, sync::Arc};

/// Declares a handle trait, and passes it through references, smart pointers and [`Borrowed`].
macro_rules! handle_trait {
    (
        $(#[$attribute:meta])*
        $name:ident $({ $(#[$element_doc:meta])* type $element:ident; })? fn $method:ident -> $raw:ty
    ) => {
        $(#[$attribute])*
        ///
        /// # Safety
        /// The method returns a handle of that sort, which stays valid while `self` is borrowed.
        pub unsafe trait $name {
            $($(#[$element_doc])* type $element;)?

            /// The handle, which clforge only borrows.
            fn $method(&self) -> $raw;
        }

        handle_trait!(@pointer &T, $name $method $raw $(, $element)?);
        handle_trait!(@pointer &mut T, $name $method $raw $(, $element)?);
        handle_trait!(@pointer Box<T>, $name $method $raw $(, $element)?);
        handle_trait!(@pointer Rc<T>, $name $method $raw $(, $element)?);
        handle_trait!(@pointer Arc<T>, $name $method $raw $(, $element)?);

        // SAFETY: the caller of `Borrowed::new` made this promise.
        unsafe impl<T: $name> $name for Borrowed<T> {
            $(type $element = T::$element;)?

            fn $method(&self) -> $raw {
                self.0
            }
        }
    };
    (@pointer $pointer:ty, $name:ident $method:ident $raw:ty $(, $element:ident)?) => {
        // SAFETY: borrowing the pointer borrows what it points to.
        unsafe impl<T: $name + ?Sized> $name for $pointer {
            $(type $element = T::$element;)?

            fn $method(&self) -> $raw {
                T::$method(self)
            }
        }
    };
}

handle_trait! {
    /// Something that holds an OpenCL context.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not an OpenCL context",
        note = "for the `ocl` crate's types, turn on clforge's feature `ocl`; for your own, implement `clforge::AsContext`"
    )]
    AsContext fn as_context -> cl_context
}

handle_trait! {
    /// Something that holds an OpenCL command queue.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not an OpenCL command queue",
        note = "for the `ocl` crate's types, turn on clforge's feature `ocl`; for your own, implement `clforge::AsQueue`"
    )]
    AsQueue fn as_queue -> cl_command_queue
}

handle_trait! {
    /// Something that holds an OpenCL event.
    #[diagnostic::on_unimplemented(message = "`{Self}` is not an OpenCL event")]
    AsEvent fn as_event -> cl_event
}

handle_trait! {
    /// Something that holds an OpenCL buffer.
    ///
    /// ```
    /// struct Frame {
    ///     pixels: clforge::opencl3::types::cl_mem,
    /// }
    ///
    /// // SAFETY: a frame owns its buffer until it is dropped.
    /// unsafe impl clforge::arg::AsBuffer for Frame {
    ///     type Element = u8;
    ///
    ///     fn as_buffer(&self) -> clforge::opencl3::types::cl_mem {
    ///         self.pixels
    ///     }
    /// }
    /// ```
    #[diagnostic::on_unimplemented(
        message = "the kernel wants a buffer, and `{Self}` is not one",
        note = "for the `ocl` crate's types, turn on clforge's feature `ocl`; for your own, implement `clforge::arg::AsBuffer`"
    )]
    AsBuffer {
        /// What the buffer holds, which is checked against the kernel's pointer.
        type Element;
    }
    fn as_buffer -> cl_mem
}

handle_trait! {
    /// Something that holds an OpenCL image.
    #[diagnostic::on_unimplemented(message = "the kernel wants an image, and `{Self}` is not one")]
    AsImage fn as_image -> cl_mem
}

handle_trait! {
    /// Something that holds an OpenCL sampler.
    #[diagnostic::on_unimplemented(message = "the kernel wants a sampler, and `{Self}` is not one")]
    AsSampler fn as_sampler -> cl_sampler
}

/// Implements a handle trait for a type that owns the handle.
macro_rules! owns {
    ($(<$generic:ident $(: $bound:path)?>)? $owner:path: $name:ident $(<$element:ident>)?,
        $method:ident = |$this:ident| $handle:expr) => {
        // SAFETY: the owner releases its handle only when it is dropped.
        unsafe impl$(<$generic $(: $bound)?>)? $name for $owner {
            $(type Element = $element;)?

            #[inline]
            fn $method(&self) -> *mut std::ffi::c_void {
                let $this = self;
                $handle
            }
        }
    };
}
pub(super) use owns;

owns!(Context: AsContext, as_context = |context| context.get());
owns!(CommandQueue: AsQueue, as_queue = |queue| queue.get());
owns!(Event: AsEvent, as_event = |event| event.get());
owns!(<T> Buffer<T>: AsBuffer<T>, as_buffer = |buffer| buffer.get());
owns!(Image: AsImage, as_image = |image| image.get());
owns!(Sampler: AsSampler, as_sampler = |sampler| sampler.get());

/// A handle that someone else owns, standing in for the opencl3 type `T`.
///
/// It is neither retained nor released.
///
/// ```no_run
/// use clforge::{Borrowed, opencl3::memory::Buffer};
/// # let handle = std::ptr::null_mut();
/// // SAFETY: the decoder keeps this buffer of floats alive until the frame is done.
/// let pixels = unsafe { Borrowed::<Buffer<f32>>::new(handle) };
/// ```
pub struct Borrowed<T>(*mut c_void, PhantomData<T>);

impl<T> Borrowed<T> {
    /// Borrows `handle`.
    ///
    /// # Safety
    /// `handle` is the sort of object that a `T` holds, and stays valid while the result is in use.
    pub unsafe fn new(handle: *mut c_void) -> Self {
        Self(handle, PhantomData)
    }
}

impl<T> fmt::Debug for Borrowed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Borrowed").field(&self.0).finish()
    }
}
