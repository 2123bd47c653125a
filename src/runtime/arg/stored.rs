//! An argument that outlives the call which gave it.

use super::any::{Any, Payload};
use super::memory::Memory;
use cl3::{memory, sampler};

/// It owns a copy of a value, or a reference to a handle.
pub(in crate::runtime) struct Stored {
    bytes: Vec<u8>,
    /// Nothing for a value.
    other: Option<Payload<'static>>,
}

// SAFETY: OpenCL lets any threads use these handles, and a pointer is only handed to the driver.
unsafe impl Send for Stored {}
// SAFETY: as above.
unsafe impl Sync for Stored {}

impl Stored {
    /// The error is the driver's status.
    pub(super) fn new(payload: Payload<'_>) -> Result<Self, i32> {
        let (bytes, other) = match payload {
            Payload::Value(bytes) => (bytes.to_vec(), None),
            Payload::Global(memory) => (Vec::new(), Some(Payload::Global(memory))),
            Payload::Local(bytes) => (Vec::new(), Some(Payload::Local(bytes))),
            Payload::Image(image) => (Vec::new(), Some(Payload::Image(image))),
            Payload::Sampler(sampler) => (Vec::new(), Some(Payload::Sampler(sampler))),
        };
        // SAFETY: the handle's owner is still borrowed.
        unsafe { count(other, memory::retain_mem_object, sampler::retain_sampler) }?;
        Ok(Self { bytes, other })
    }

    pub(in crate::runtime) fn as_any(&self) -> Any<'_> {
        Any::untyped(self.other.unwrap_or(Payload::Value(&self.bytes)))
    }
}

impl Drop for Stored {
    fn drop(&mut self) {
        // SAFETY: `new` took this reference.
        let _ = unsafe {
            count(
                self.other,
                memory::release_mem_object,
                sampler::release_sampler,
            )
        };
    }
}

type Count = unsafe fn(*mut std::ffi::c_void) -> Result<(), i32>;

/// Retains or releases the handle in `payload`, if there is one.
///
/// # Safety
/// As for that function.
unsafe fn count(payload: Option<Payload<'_>>, memory: Count, sampler: Count) -> Result<(), i32> {
    let (function, handle) = match payload {
        Some(Payload::Global(Memory::Buffer(it)) | Payload::Image(it)) if !it.is_null() => {
            (memory, it)
        }
        Some(Payload::Sampler(it)) => (sampler, it),
        _ => return Ok(()),
    };
    // SAFETY: the caller answers for the handle.
    unsafe { function(handle) }
}
