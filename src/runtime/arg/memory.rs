//! The arguments for a kernel's pointers.

use super::AsBuffer;
use crate::types::{Serves, Void};
use opencl3::{svm::SvmVec, types::cl_mem};
use std::{ffi::c_void, fmt, marker::PhantomData, ptr};

/// Where a pointer argument points. Only generated code may name this, which seals [`Global`].
#[derive(Clone, Copy, Debug)]
pub enum Memory {
    /// At the start of a buffer, or nowhere.
    Buffer(cl_mem),
    /// Into shared virtual memory.
    Svm(*const c_void),
}

/// What serves for a `global` or `constant` pointer to `Pointee`.
///
/// That is a reference to a buffer or an `SvmVec` whose elements [serve](Serves) for `Pointee`, an
/// `Option` of one, [`Null`], an [`Svm`] pointer, or the result of [`cast`](crate::cast).
#[diagnostic::on_unimplemented(
    message = "the kernel wants global memory of `{Pointee}`, and this is `{Self}`",
    label = "not a pointer to `global` or `constant` memory",
    note = "pass a reference to a buffer, such as `&buffer`, or `clforge::arg::Null`"
)]
pub trait Global<Pointee> {
    #[doc(hidden)]
    fn memory(&self) -> Memory;
}

impl<P, B: AsBuffer<Element: Serves<P>> + ?Sized> Global<P> for &B {
    #[inline]
    fn memory(&self) -> Memory {
        Memory::Buffer(B::as_buffer(self))
    }
}

impl<P, B: AsBuffer<Element: Serves<P>> + ?Sized> Global<P> for &mut B {
    #[inline]
    fn memory(&self) -> Memory {
        Memory::Buffer(B::as_buffer(self))
    }
}

impl<P, T: Serves<P>> Global<P> for &SvmVec<'_, T> {
    fn memory(&self) -> Memory {
        // A vector that has never allocated has no slice to take a pointer from.
        match self.cap() {
            0 => Memory::Buffer(ptr::null_mut()),
            _ => Memory::Svm(self.as_ptr().cast()),
        }
    }
}

impl<P, T: Serves<P>> Global<P> for &mut SvmVec<'_, T> {
    fn memory(&self) -> Memory {
        Global::<P>::memory(&&**self)
    }
}

impl<P, G: Global<P>> Global<P> for Option<G> {
    fn memory(&self) -> Memory {
        let null = Memory::Buffer(ptr::null_mut());
        self.as_ref().map_or(null, G::memory)
    }
}

/// The null pointer.
#[derive(Clone, Copy, Debug)]
pub struct Null;

impl<P> Global<P> for Null {
    fn memory(&self) -> Memory {
        Memory::Buffer(ptr::null_mut())
    }
}

/// A pointer to any place in shared virtual memory. Whoever launches vouches for it.
#[derive(Clone, Copy, Debug)]
pub struct Svm<T>(pub *const T);

impl<P, T: Serves<P>> Global<P> for Svm<T> {
    fn memory(&self) -> Memory {
        Memory::Svm(self.0.cast())
    }
}

/// Memory that serves for a pointer to any type. [`cast`](crate::cast) makes it.
#[derive(Clone, Copy, Debug)]
pub struct Cast<G>(G);

/// Passes memory for a pointer to another type than it holds, such as `cast(&bytes)`.
///
/// ```no_run
/// # let queue = clforge::Queue::open()?;
/// let bytes = queue.upload(&[0_u8; 64])?;
/// // For a parameter such as `global uint *words`.
/// let words = clforge::cast(&bytes);
/// # Ok::<(), clforge::Error>(())
/// ```
pub fn cast<G: Global<Void>>(memory: G) -> Cast<G> {
    Cast(memory)
}

impl<P, G: Global<Void>> Global<P> for Cast<G> {
    fn memory(&self) -> Memory {
        self.0.memory()
    }
}

/// The `local` memory that each work-group gets for a pointer to `T`.
///
/// ```no_run
/// // For a parameter `local float *tile`.
/// let tile = clforge::arg::Local::<f32>::new(16 * 16);
/// ```
pub struct Local<T> {
    pub(super) bytes: usize,
    element: PhantomData<fn() -> T>,
}

impl<T> Local<T> {
    /// Room for this many elements, or for `local void *` this many bytes.
    pub const fn new(elements: usize) -> Self {
        let size = if size_of::<T>() == 0 {
            1
        } else {
            size_of::<T>()
        };
        Self::bytes(elements.saturating_mul(size))
    }

    /// Room for this many bytes.
    pub const fn bytes(bytes: usize) -> Self {
        Self {
            bytes,
            element: PhantomData,
        }
    }
}

impl<T> Clone for Local<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Local<T> {}

impl<T> fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Local").field("bytes", &self.bytes).finish()
    }
}
