//! Arguments whose types are known only at run time.

use super::{AsBuffer, AsImage, AsSampler, Global, Local, Null, memory::Memory};
use crate::types::{Plain, Void};
use opencl3::types::{cl_mem, cl_sampler};

/// An argument of any sort, which remembers its type for [`Program::call`](crate::Program::call).
#[derive(Clone, Copy, Debug)]
pub struct Any<'a> {
    pub(super) payload: Payload<'a>,
    /// The type of the value or of the elements, unless the caller chose to leave it unchecked.
    pub(super) ty: Option<RustType>,
}

/// What a generated method takes for an argument that has no typed form. It is not checked.
pub type Raw<'a> = Any<'a>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Payload<'a> {
    Value(&'a [u8]),
    Global(Memory),
    Local(usize),
    Image(cl_mem),
    Sampler(cl_sampler),
}

/// A Rust type, as far as it can be compared with one of OpenCL C.
#[derive(Clone, Copy, Debug)]
pub(super) struct RustType {
    pub(super) name: &'static str,
    pub(super) made_of: &'static str,
    pub(super) fingerprint: u64,
    pub(super) size: u64,
}

impl RustType {
    /// What a type is made of if only its size is to be checked.
    pub(super) const ANYTHING: &str = "*";
}

impl<'a> Any<'a> {
    /// A number, vector, enum or struct.
    #[inline]
    pub fn value<T: Plain>(value: &'a T) -> Self {
        // SAFETY: a plain type has no uninitialised bytes.
        let bytes =
            unsafe { std::slice::from_raw_parts((&raw const *value).cast(), size_of::<T>()) };
        Self::typed::<T>(Payload::Value(bytes))
    }

    /// A value as its bytes, of which only the number is checked.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self::untyped(Payload::Value(bytes))
    }

    /// A buffer, for a `global` or `constant` pointer.
    pub fn buffer<B: AsBuffer<Element: Plain>>(buffer: &'a B) -> Self {
        Self::typed::<B::Element>(Payload::Global(Memory::Buffer(buffer.as_buffer())))
    }

    /// A buffer or shared virtual memory, for a `global` or `constant` pointer to any type.
    pub fn cast(memory: impl Global<Void> + Copy + 'a) -> Self {
        Self::untyped(Payload::Global(memory.memory()))
    }

    /// The null pointer.
    pub fn null() -> Self {
        Self::cast(Null)
    }

    /// Room for this many elements, for a `local` pointer.
    pub fn local<T: Plain>(elements: usize) -> Self {
        Self::typed::<T>(Payload::Local(Local::<T>::new(elements).bytes))
    }

    /// Room for this many bytes, for a `local` pointer to any type.
    pub fn local_bytes(bytes: usize) -> Self {
        Self::untyped(Payload::Local(bytes))
    }

    /// An image.
    #[inline]
    pub fn image(image: &'a impl AsImage) -> Self {
        Self::untyped(Payload::Image(image.as_image()))
    }

    /// A sampler.
    #[inline]
    pub fn sampler(sampler: &'a impl AsSampler) -> Self {
        Self::untyped(Payload::Sampler(sampler.as_sampler()))
    }

    #[inline]
    fn typed<T: Plain>(payload: Payload<'a>) -> Self {
        let ty = Some(RustType {
            name: std::any::type_name::<T>(),
            made_of: T::NAME,
            fingerprint: T::FINGERPRINT,
            size: size_of::<T>() as u64,
        });
        Self { payload, ty }
    }

    #[inline]
    pub(super) fn untyped(payload: Payload<'a>) -> Self {
        Self { payload, ty: None }
    }
}
