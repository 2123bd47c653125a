//! The calls that a launch makes through cl3's table, which unlike opencl3 allocates nothing and can
//! leave out the event. The table's methods take raw pointers but are not marked `unsafe`; these are.

use crate::interface::Version;
use cl3::error_codes::DLOPEN_FUNCTION_NOT_AVAILABLE as MISSING;
use opencl3::types::{cl_command_queue, cl_device_id, cl_event, cl_kernel, cl_mem};
use std::{ffi::c_void, ptr};

/// The loader's functions. Each method that gives a number gives OpenCL's status.
#[derive(Clone, Copy)]
pub(super) struct Calls(&'static cl3::OpenCl);

/// The events that a command waits for, and where its own goes.
#[derive(Clone, Copy)]
pub(super) struct WaitList<'a> {
    pub(super) after: &'a [cl_event],
    /// Null for no event.
    pub(super) event: *mut cl_event,
}

impl WaitList<'_> {
    /// OpenCL wants a null pointer for an empty list.
    #[inline]
    fn list(self) -> *const cl_event {
        if self.after.is_empty() {
            ptr::null()
        } else {
            self.after.as_ptr()
        }
    }
}

impl Calls {
    pub(super) fn get() -> Option<Self> {
        Some(Self(cl3::load_library().as_ref().ok()?))
    }

    /// The table itself, whose caller answers for the handles and pointers.
    #[inline]
    pub(super) fn table(self) -> &'static cl3::OpenCl {
        self.0
    }

    /// # Safety
    /// `kernel` is valid, and no other thread uses it. `value` is null or points to `size` bytes,
    /// which are a valid handle if the kernel takes one there.
    #[inline]
    pub(super) unsafe fn set_argument(
        self,
        kernel: cl_kernel,
        index: u32,
        size: usize,
        value: *const c_void,
    ) -> i32 {
        self.0
            .clSetKernelArg(kernel, index, size, value)
            .unwrap_or(MISSING)
    }

    /// # Safety
    /// `kernel` is valid, and no other thread uses it. `pointer` is into shared virtual memory.
    pub(super) unsafe fn set_svm_argument(
        self,
        kernel: cl_kernel,
        index: u32,
        pointer: *const c_void,
    ) -> i32 {
        self.0
            .clSetKernelArgSVMPointer(kernel, index, pointer)
            .unwrap_or(MISSING)
    }

    /// # Safety
    /// The handles are valid, and the kernel is sound with its arguments and these sizes. `offset`
    /// and `local` are null or as long as `global`. `wait_list.event` is null or can be written.
    #[inline]
    pub(super) unsafe fn launch(
        self,
        queue: cl_command_queue,
        kernel: cl_kernel,
        offset: *const usize,
        global: &[usize],
        local: *const usize,
        wait_list: WaitList<'_>,
    ) -> i32 {
        let (dimensions, waits) = (global.len() as u32, wait_list.after.len() as u32);
        (self.0)
            .clEnqueueNDRangeKernel(
                queue,
                kernel,
                dimensions,
                offset,
                global.as_ptr(),
                local,
                waits,
                wait_list.list(),
                wait_list.event,
            )
            .unwrap_or(MISSING)
    }

    /// # Safety
    /// The handles are valid. `wait_list.event` is null or can be written.
    pub(super) unsafe fn marker(
        self,
        queue: cl_command_queue,
        wait_list: WaitList<'_>,
        version: Version,
    ) -> i32 {
        if version < Version::new(1, 2) {
            // SAFETY: the caller makes the same promises.
            return unsafe { self.marker_1_1(queue, wait_list) };
        }
        (self.0)
            .clEnqueueMarkerWithWaitList(
                queue,
                wait_list.after.len() as u32,
                wait_list.list(),
                wait_list.event,
            )
            .unwrap_or(MISSING)
    }

    /// OpenCL 1.1 has no entry for a marker with a wait list, and a loader would jump there.
    ///
    /// # Safety
    /// As for [`marker`](Self::marker).
    unsafe fn marker_1_1(self, queue: cl_command_queue, wait_list: WaitList<'_>) -> i32 {
        let mut status = Some(0);
        if !wait_list.after.is_empty() {
            let (waits, list) = (wait_list.after.len() as u32, wait_list.list().cast_mut());
            status = self.0.clEnqueueWaitForEvents(queue, waits, list);
        }
        if status == Some(0) && !wait_list.event.is_null() {
            status = self.0.clEnqueueMarker(queue, wait_list.event);
        }
        status.unwrap_or(MISSING)
    }

    /// # Safety
    /// `memory` is valid.
    pub(super) unsafe fn memory_type(self, memory: cl_mem) -> Option<u32> {
        let mut found = 0_u32;
        let (size, place) = (size_of_val(&found), (&raw mut found).cast());
        let status = self.0.clGetMemObjectInfo(
            memory,
            cl3::memory::CL_MEM_TYPE,
            size,
            place,
            ptr::null_mut(),
        );
        (status == Some(0)).then_some(found)
    }

    /// # Safety
    /// `queue` is valid.
    pub(super) unsafe fn device_of(self, queue: cl_command_queue) -> Option<cl_device_id> {
        let mut device: cl_device_id = ptr::null_mut();
        let (size, place) = (size_of_val(&device), (&raw mut device).cast());
        let query = cl3::command_queue::CL_QUEUE_DEVICE;
        let status = self
            .0
            .clGetCommandQueueInfo(queue, query, size, place, ptr::null_mut());
        (status == Some(0)).then_some(device)
    }

    /// Runs what a queue holds, unless that could wait for ever for this thread to set a user event.
    ///
    /// # Safety
    /// The handles are valid.
    pub(super) unsafe fn finish_unless_gated(
        self,
        queue: cl_command_queue,
        after: &[cl_event],
    ) -> i32 {
        use cl3::event::{CL_COMMAND_USER, CL_EVENT_COMMAND_TYPE, get_event_info};
        use std::sync::atomic::{AtomicBool, Ordering};

        // Any later command may wait for a gated one, so one gate ends it for the process.
        static IS_GATED: AtomicBool = AtomicBool::new(false);
        let is_gate = |&event: &cl_event| {
            get_event_info(event, CL_EVENT_COMMAND_TYPE)
                .is_ok_and(|kind| kind.to_uint() == CL_COMMAND_USER)
        };
        if after.iter().any(is_gate) {
            IS_GATED.store(true, Ordering::Relaxed);
        }
        if IS_GATED.load(Ordering::Relaxed) {
            0
        } else {
            self.0.clFinish(queue).unwrap_or(MISSING)
        }
    }
}
