//! Buffers of other crates' types, of which only the size is known.

use super::any::{Any, Payload, RustType};
use super::{AsBuffer, Global, memory::Memory};
use std::fmt;

/// A buffer of `bytemuck::Pod` elements, as an argument. [`pod`](crate::pod) makes it.
pub struct Pod<'a, B>(&'a B);

/// Passes a buffer of another crate's `bytemuck::Pod` type, such as `pod(&points)` for `glam::Vec4`s.
///
/// It builds only if an element is as large as one or several of those that the kernel wants. So a
/// vector of 12 bytes serves for `float *`, and not for `float3 *`. `.into()` gives an [`Any`].
pub fn pod<B: AsBuffer<Element: bytemuck::Pod>>(buffer: &B) -> Pod<'_, B> {
    Pod(buffer)
}

impl<P, B: AsBuffer> Global<P> for Pod<'_, B> {
    fn memory(&self) -> Memory {
        const {
            assert!(
                size_of::<P>() == 0 || size_of::<B::Element>().is_multiple_of(size_of::<P>()),
                "an element of this buffer is not a whole number of those that the kernel wants"
            );
        }
        Memory::Buffer(self.0.as_buffer())
    }
}

impl<'a, B: AsBuffer> From<Pod<'a, B>> for Any<'a> {
    fn from(Pod(buffer): Pod<'a, B>) -> Self {
        Self {
            payload: Payload::Global(Memory::Buffer(buffer.as_buffer())),
            ty: Some(RustType {
                name: std::any::type_name::<B::Element>(),
                made_of: RustType::ANYTHING,
                fingerprint: 0,
                size: size_of::<B::Element>() as u64,
            }),
        }
    }
}

impl<B> fmt::Debug for Pod<'_, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Pod(..)")
    }
}
