//! A device's memory that knows its length.

use super::Queue;
use super::memory::{FILL_BYTES, read_vec};
use crate::error::{Error, Result};
use crate::runtime::{AsQueue, arg::AsBuffer, exclusive::Owned, handles::owns};
use crate::{interface::Version, types::Plain};
use opencl3::memory::{self, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::CL_BLOCKING;
use std::ops::{Bound, Range, RangeBounds};
use std::{fmt, ptr};

/// Elements in a device's memory. [`Queue::upload`] and [`Queue::zeros`] make one.
///
/// Each method takes its turn in that queue, after the launches before it. Reads and writes return
/// when they are done. All take `&self`, since the memory is the device's.
///
/// ```no_run
/// # let queue = clforge::Queue::open()?;
/// let numbers = queue.upload(&[1, 2, 3, 4])?;
/// let copy = queue.zeros(numbers.len())?;
/// copy.copy_from(&numbers)?;
/// assert_eq!(copy.read(2..)?, [3, 4]);
/// # Ok::<(), clforge::Error>(())
/// ```
pub struct Buffer<T> {
    /// Of at least one byte. Only plain types get here.
    memory: Owned<memory::Buffer<T>>,
    len: usize,
    queue: Queue,
}

owns!(<T> Buffer<T>: AsBuffer<T>, as_buffer = |buffer| buffer.memory.get());

impl Queue {
    /// A buffer with a copy of `values`.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// let x = queue.upload(&[1.0_f32, 2.0, 3.0])?;
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the device has no room.
    pub fn upload<T: Plain>(&self, values: &[T]) -> Result<Buffer<T>> {
        // SAFETY: the type is plain.
        unsafe { self.buffer(values.len(), |buffer| buffer.write(0, values)) }
    }

    /// A buffer of `len` elements whose bytes are zero.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// let pixels = queue.zeros::<clforge::types::Float4>(640 * 480)?;
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the device has no room.
    pub fn zeros<T: Plain>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: the type is plain.
        unsafe { self.buffer(len, |buffer| buffer.fill(T::zeroed())) }
    }

    /// As [`upload`](Self::upload), for another crate's type. Kernels take it through [`pod`](crate::pod).
    ///
    /// # Errors
    /// If the device has no room.
    #[cfg(feature = "bytemuck")]
    pub fn upload_pod<T: bytemuck::Pod>(&self, values: &[T]) -> Result<Buffer<T>> {
        // SAFETY: `Pod` promises as much as `Plain`.
        unsafe { self.buffer(values.len(), |buffer| buffer.write(0, values)) }
    }

    /// As [`zeros`](Self::zeros), for another crate's type.
    ///
    /// # Errors
    /// If the device has no room.
    #[cfg(feature = "bytemuck")]
    pub fn zeros_pod<T: bytemuck::Pod>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: `Pod` promises as much as `Plain`.
        unsafe { self.buffer(len, |buffer| buffer.fill(T::zeroed())) }
    }

    /// # Safety
    /// `T` is as [`Plain`] demands, and `initialise` sets every element.
    #[inline]
    unsafe fn buffer<T>(
        &self,
        len: usize,
        initialise: impl FnOnce(&Buffer<T>) -> Result<()>,
    ) -> Result<Buffer<T>> {
        let size = size_of::<T>();
        let failed = |code| self.explain(&format!("make a buffer of {len} × {size} bytes"), code);
        let _alone = self.enter()?;
        let bytes = len
            .checked_mul(size)
            .filter(|&bytes| self.could_hold(bytes));
        let bytes = bytes.ok_or_else(|| failed(cl3::error_codes::CL_INVALID_BUFFER_SIZE))?;
        let (context, no_host) = (self.0.context.get(), ptr::null_mut());
        // SAFETY: the context is valid, and there is no host memory.
        let handle = unsafe {
            cl3::memory::create_buffer(context, CL_MEM_READ_WRITE, bytes.max(1), no_host)
        };
        let buffer = Buffer {
            memory: Owned::new(
                memory::Buffer::new(handle.map_err(failed)?),
                self.0.info.driver,
            ),
            len,
            queue: self.clone(),
        };
        initialise(&buffer).map(|()| buffer)
    }
}

impl<T> Buffer<T> {
    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no element.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The queue that made it.
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// The opencl3 buffer. That of an empty buffer has one byte.
    pub fn raw(&self) -> &memory::Buffer<T> {
        &self.memory
    }

    /// The opencl3 buffer, for opencl3's commands that write.
    ///
    /// # Safety
    /// It is not replaced by one that is shorter, of another context, or in host memory.
    pub unsafe fn raw_mut(&mut self) -> &mut memory::Buffer<T> {
        &mut self.memory
    }

    /// The positions in `range`, unless some are beyond the end.
    #[inline]
    fn within(&self, verb: &str, range: impl RangeBounds<usize>) -> Result<Range<usize>> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&start) => start as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&end) => end as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => self.len as u128,
        };
        self.between(verb, start, end)
    }

    #[inline]
    fn between(&self, verb: &str, start: u128, end: u128) -> Result<Range<usize>> {
        if start <= end && end <= self.len as u128 {
            return Ok(start as usize..end as usize);
        }
        let len = self.len;
        let message =
            format!("cannot {verb} the elements {start}..{end} of a buffer that has {len}");
        Err(Error::config(message).help("positions and lengths count elements, not bytes"))
    }

    /// The offset and size in bytes of `count` elements from `start` on.
    #[inline]
    fn bytes(&self, verb: &str, start: usize, count: usize) -> Result<(usize, usize)> {
        let range = self.between(verb, start as u128, start as u128 + count as u128)?;
        Ok((range.start * size_of::<T>(), range.len() * size_of::<T>()))
    }

    /// All the elements.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let numbers = queue.upload(&[1, 2, 3, 4])?;
    /// assert_eq!(numbers.to_vec()?, [1, 2, 3, 4]);
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the driver fails, as it may after a kernel has left its buffers.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.read(..)
    }

    /// The elements in `range`.
    ///
    /// # Errors
    /// If the range is not within the buffer, or the driver fails.
    pub fn read(&self, range: impl RangeBounds<usize>) -> Result<Vec<T>> {
        let range = self.within("read", range)?;
        // SAFETY: the read sets them all, and any bytes are a valid `T`.
        unsafe { read_vec(range.len(), |to| self.read_to(range.start, range.len(), to)) }
    }

    /// Fills `values` with the elements from `start` on.
    ///
    /// # Errors
    /// If the buffer has too few, or the driver fails.
    pub fn read_into(&self, start: usize, values: &mut [T]) -> Result<()> {
        // SAFETY: the slice has that room.
        unsafe { self.read_to(start, values.len(), values.as_mut_ptr()) }
    }

    /// # Safety
    /// `to` has room for `count` elements.
    #[inline]
    unsafe fn read_to(&self, start: usize, count: usize, to: *mut T) -> Result<()> {
        let (offset, size) = self.bytes("read", start, count)?;
        if size == 0 {
            return Ok(());
        }
        let (queue, memory) = (self.queue.as_queue(), self.memory.get());
        self.queue.command("read a buffer", |cl| {
            cl.clEnqueueReadBuffer(
                queue,
                memory,
                CL_BLOCKING,
                offset,
                size,
                to.cast(),
                0,
                ptr::null(),
                ptr::null_mut(),
            )
        })
    }

    /// Replaces the elements from `start` on with `values`.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let numbers = queue.upload(&[1, 2, 3, 4])?;
    /// numbers.write(1, &[7, 8])?;
    /// assert_eq!(numbers.to_vec()?, [1, 7, 8, 4]);
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the buffer has too few, or the driver fails.
    #[inline]
    pub fn write(&self, start: usize, values: &[T]) -> Result<()> {
        let (offset, size) = self.bytes("write", start, values.len())?;
        if size == 0 {
            return Ok(());
        }
        let (queue, memory, from) = (self.queue.as_queue(), self.memory.get(), values.as_ptr());
        self.queue.command("write a buffer", |cl| {
            cl.clEnqueueWriteBuffer(
                queue,
                memory,
                CL_BLOCKING,
                offset,
                size,
                from.cast(),
                0,
                ptr::null(),
                ptr::null_mut(),
            )
        })
    }

    /// Replaces all the elements with those of `source`, on the device.
    ///
    /// # Errors
    /// If the lengths or the queues differ, or the driver fails.
    pub fn copy_from(&self, source: &Self) -> Result<()> {
        let (ours, theirs) = (self.len, source.len);
        if ours != theirs {
            let message = format!("cannot copy a buffer of {theirs} elements to one of {ours}");
            return Err(Error::config(message).help("`copy_range_from` copies a part"));
        }
        self.copy_range_from(0, source, ..)
    }

    /// Replaces the elements from `start` on with a `range` of `source`, on the device.
    ///
    /// # Errors
    /// If a range is not within its buffer, the two overlap, the queues differ, or the driver fails.
    pub fn copy_range_from(
        &self,
        start: usize,
        source: &Self,
        range: impl RangeBounds<usize>,
    ) -> Result<()> {
        self.queue.require_same(&source.queue)?;
        let range = source.within("copy", range)?;
        let (to, size) = self.bytes("write", start, range.len())?;
        let from = range.start * size_of::<T>();
        let (queue, ours, theirs) = (
            self.queue.as_queue(),
            self.memory.get(),
            source.memory.get(),
        );
        if size == 0 || (ours == theirs && from == to) {
            return Ok(());
        }
        if ours == theirs && from.abs_diff(to) < size {
            let message = format!("cannot copy the elements {range:?} onto themselves, at {start}");
            return Err(Error::config(message).help("copy through another buffer"));
        }
        self.queue.command("copy a buffer", |cl| {
            cl.clEnqueueCopyBuffer(
                queue,
                theirs,
                ours,
                from,
                to,
                size,
                0,
                ptr::null(),
                ptr::null_mut(),
            )
        })
    }
}

impl<T: Copy> Buffer<T> {
    /// Sets every element to `value`.
    ///
    /// ```no_run
    /// # let queue = clforge::Queue::open()?;
    /// # let numbers = queue.upload(&[1, 2, 3, 4])?;
    /// numbers.fill(9)?;
    /// assert_eq!(numbers.to_vec()?, [9; 4]);
    /// # Ok::<(), clforge::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the driver fails.
    pub fn fill(&self, value: T) -> Result<()> {
        self.fill_range(.., value)
    }

    /// Sets the elements in `range` to `value`.
    ///
    /// # Errors
    /// If the range is not within the buffer, or the driver fails.
    pub fn fill_range(&self, range: impl RangeBounds<usize>, value: T) -> Result<()> {
        let range = self.within("fill", range)?;
        let (offset, size) = self.bytes("fill", range.start, range.len())?;
        if size == 0 {
            return Ok(());
        }
        // SAFETY: a plain type has no uninitialised bytes.
        let bytes: &[u8] =
            unsafe { std::slice::from_raw_parts((&raw const value).cast(), size_of::<T>()) };
        // A device repeats patterns of these lengths, from OpenCL 1.2 on.
        let mut lengths = [128, 64, 32, 16, 8, 4, 2, 1].into_iter();
        let repeats = |&length: &usize| {
            bytes.len().is_multiple_of(length) && bytes[length..] == bytes[..bytes.len() - length]
        };
        match lengths.find(repeats) {
            Some(length) if self.queue.0.info.version >= Version::new(1, 2) => {
                let (queue, memory, pattern) =
                    (self.queue.as_queue(), self.memory.get(), bytes.as_ptr());
                self.queue.command("fill a buffer", |cl| {
                    cl.clEnqueueFillBuffer(
                        queue,
                        memory,
                        pattern.cast(),
                        length,
                        offset,
                        size,
                        0,
                        ptr::null(),
                        ptr::null_mut(),
                    )
                })
            }
            _ => {
                let piece = vec![value; range.len().min(FILL_BYTES.div_ceil(bytes.len()))];
                let mut starts = range.clone().step_by(piece.len());
                starts.try_for_each(|start| {
                    self.write(start, &piece[..piece.len().min(range.end - start)])
                })
            }
        }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer<{}>({})", std::any::type_name::<T>(), self.len)
    }
}
