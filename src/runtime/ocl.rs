//! The `ocl` crate's objects and vectors, taken as they are.

use super::handles::{AsBuffer, AsContext, AsEvent, AsImage, AsQueue, AsSampler, owns};
use super::{Launch, arg::Arguments};
use crate::error::{Error, ErrorKind, Result};
use crate::types::{self, Plain, Serves};
use ocl::{OclPrm, prm};

owns!(ocl::Context: AsContext, as_context = |context| context.as_core().as_ptr());
owns!(ocl::ProQue: AsContext, as_context = |pro_que| pro_que.context().as_context());
owns!(ocl::Queue: AsQueue, as_queue = |queue| queue.as_core().as_ptr());
owns!(ocl::ProQue: AsQueue, as_queue = |pro_que| pro_que.queue().as_queue());
owns!(<T: OclPrm> ocl::Buffer<T>: AsBuffer<T>, as_buffer = |buffer| buffer.as_core().as_ptr());
owns!(<T: OclPrm> ocl::Image<T>: AsImage, as_image = |image| image.as_core().as_ptr());
owns!(ocl::Event: AsEvent, as_event = |event| {
    // SAFETY: the pointer is used only while the event is borrowed.
    unsafe { *event.as_core().as_ptr_ref() }
});
owns!(ocl::Sampler: AsSampler, as_sampler = |sampler| {
    // SAFETY: the pointer is used only while the sampler is borrowed.
    unsafe { sampler.as_ptr() }
});

impl<A: Arguments> Launch<'_, A> {
    /// As [`enqueue_with_event`](Self::enqueue_with_event), with `ocl`'s type of event.
    ///
    /// # Safety
    /// As for [`enqueue`](Self::enqueue).
    ///
    /// # Errors
    /// As for [`enqueue`](Self::enqueue).
    pub unsafe fn enqueue_with_ocl_event(&self, queue: &impl AsQueue) -> Result<ocl::Event> {
        // SAFETY: the caller makes the same promises.
        let event = std::mem::ManuallyDrop::new(unsafe { self.enqueue_with_event(queue) }?);
        // SAFETY: the event is new, and its one reference changes hands.
        Ok(unsafe { ocl::core::Event::from_raw_create_ptr(event.get()) }.into())
    }
}

impl From<Error> for ocl::Error {
    fn from(error: Error) -> Self {
        error.to_string().into()
    }
}

impl From<ocl::Error> for Error {
    fn from(cause: ocl::Error) -> Self {
        let error = Self::new(ErrorKind::Driver, cause.to_string().trim());
        match cause.api_status() {
            Some(status) => error.with_code(status as i32),
            None => error,
        }
    }
}

impl From<ocl::OclCoreError> for Error {
    fn from(cause: ocl::OclCoreError) -> Self {
        ocl::Error::from(cause).into()
    }
}

/// Lets a buffer of either crate's vectors serve for a pointer to ours.
macro_rules! vectors {
    ($($($theirs:ident $ours:ident),*;)*) => {$($(
        const _: () = assert!(size_of::<prm::$theirs>() == size_of::<types::$ours>());

        // SAFETY: it is an array of numbers, of the size that is asserted above.
        unsafe impl Plain for prm::$theirs {
            const NAME: &str = types::$ours::NAME;
        }

        impl Serves<types::$ours> for prm::$theirs {}

        // SAFETY: it has the layout of the OpenCL C type.
        unsafe impl OclPrm for types::$ours {}
    )*)*};
}

// `prm::Uint8` is left out: by a slip in `ocl`, its lanes are bytes.
vectors! {
    Char2 Char2, Char3 Char3, Char4 Char4, Char8 Char8, Char16 Char16;
    Uchar2 UChar2, Uchar3 UChar3, Uchar4 UChar4, Uchar8 UChar8, Uchar16 UChar16;
    Short2 Short2, Short3 Short3, Short4 Short4, Short8 Short8, Short16 Short16;
    Ushort2 UShort2, Ushort3 UShort3, Ushort4 UShort4, Ushort8 UShort8, Ushort16 UShort16;
    Int2 Int2, Int3 Int3, Int4 Int4, Int8 Int8, Int16 Int16;
    Uint2 UInt2, Uint3 UInt3, Uint4 UInt4, Uint16 UInt16;
    Long2 Long2, Long3 Long3, Long4 Long4, Long8 Long8, Long16 Long16;
    Ulong2 ULong2, Ulong3 ULong3, Ulong4 ULong4, Ulong8 ULong8, Ulong16 ULong16;
    Float2 Float2, Float3 Float3, Float4 Float4, Float8 Float8, Float16 Float16;
    Double2 Double2, Double3 Double3, Double4 Double4, Double8 Double8, Double16 Double16;
}

// SAFETY: it has the layout of OpenCL C's `half`.
unsafe impl OclPrm for types::Half {}
// SAFETY: it has the layout of OpenCL C's `uint8`.
unsafe impl OclPrm for types::UInt8 {}
