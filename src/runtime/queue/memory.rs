//! What buffers and images share: their errors, and host memory for their elements.

use super::Queue;
use crate::error::{Error, ErrorKind, Result};
use crate::runtime::api;
use cl3::error_codes as code;

/// The most bytes that are repeated on the host to fill memory which the device cannot fill itself.
pub(super) const FILL_BYTES: usize = 1 << 20;

impl Queue {
    /// Runs a command, and explains its status. `action` goes after "cannot".
    #[inline]
    pub(super) fn command(
        &self,
        action: &str,
        call: impl FnOnce(&cl3::OpenCl) -> Option<i32>,
    ) -> Result<()> {
        let _alone = self.enter()?;
        match call(self.0.api.table()).unwrap_or(code::DLOPEN_FUNCTION_NOT_AVAILABLE) {
            0 => Ok(()),
            status => Err(self.explain(action, status)),
        }
    }

    #[cold]
    pub(super) fn explain(&self, action: &str, status: i32) -> Error {
        let (device, name) = (self.device(), self.0.info.name());
        let error = api::failed(ErrorKind::Driver, &format!("cannot {action}"), status);
        let sizes = || {
            let (one, all) = (device.max_mem_alloc_size(), device.global_mem_size());
            let (one, all) = (one.unwrap_or(0), all.unwrap_or(0));
            format!("{name} has {all} bytes of memory, and allows {one} in one piece")
        };
        match status {
            code::CL_INVALID_BUFFER_SIZE => error.note(sizes()).help("work on the data in parts"),
            code::CL_MEM_OBJECT_ALLOCATION_FAILURE | code::CL_OUT_OF_HOST_MEMORY => error
                .note(sizes())
                .help("drop the buffers and images that are no longer needed, or work in parts"),
            code::CL_OUT_OF_RESOURCES
            | code::CL_INVALID_COMMAND_QUEUE
            | code::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
            | NVIDIA_FAULT => error
                .note("the device is out of memory, or an earlier kernel has failed")
                .help(
                    "`clforge verify --oclgrind -- PROGRAM` finds a kernel that leaves its buffers",
                ),
            _ => error,
        }
    }

    /// Oclgrind ends the process over a size that the host cannot allocate. The limit on one piece is
    /// left to the driver, since NVIDIA's allows more than it says.
    #[inline]
    pub(super) fn could_hold(&self, bytes: usize) -> bool {
        const EVERY_DEVICE_HAS: usize = 1 << 20;
        bytes <= EVERY_DEVICE_HAS
            || self
                .device()
                .global_mem_size()
                .is_ok_and(|all| bytes as u64 <= all)
    }

    /// Refuses to copy from the memory of `other`, whose commands this queue would not wait for.
    pub(super) fn require_same(&self, other: &Self) -> Result<()> {
        if self.0.queue.get() == other.0.queue.get() {
            return Ok(());
        }
        Err(
            Error::config("cannot copy memory that another queue has made")
                .help("make both with one queue, or write what `to_vec` gives"),
        )
    }
}

/// What NVIDIA's driver gives after a kernel has followed a wild pointer.
const NVIDIA_FAULT: i32 = -9999;

/// A vector that `read` fills.
///
/// # Safety
/// If `read` succeeds, it has written `len` valid elements where it is told.
#[inline]
pub(super) unsafe fn read_vec<T>(
    len: usize,
    read: impl FnOnce(*mut T) -> Result<()>,
) -> Result<Vec<T>> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| {
        Error::config(format!("the host has no room for {len} elements")).help("read them in parts")
    })?;
    read(values.as_mut_ptr())?;
    // SAFETY: the caller says that they are written.
    unsafe { values.set_len(len) };
    Ok(values)
}
