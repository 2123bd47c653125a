//! The OpenCL compiler of NVIDIA's driver, which is a library.
//!
//! NVIDIA does not document its entry point. It is not safe on two threads, so each call is made in a
//! process of its own.

use crate::error::{Error, ErrorKind, Result};
use crate::pack::{Blob, wire::wire_struct};
use std::ffi::{CStr, CString, c_char, c_int, c_uint};
use std::{mem::ManuallyDrop, ptr, time::Duration};

/// Has a child process that lacks some variables make a call, within a time.
pub(crate) type Caller = fn(Call, &[String], Duration) -> Result<Reply>;

type CompileProgram = unsafe extern "C" fn(
    texts: *const *const c_char,
    count: c_uint,
    lengths: *const usize,
    options: *const c_char,
    log: *mut *mut c_char,
    ptx: *mut *mut c_char,
) -> c_int;

pub(crate) struct Call {
    pub(super) library: String,
    pub(super) options: String,
    pub(super) text: String,
}

pub(crate) struct Reply {
    pub(super) log: String,
    /// Nothing if the build failed.
    pub(super) ptx: Option<Blob>,
}

wire_struct!(Call: library, options, text);
wire_struct!(Reply: log, ptx);

impl Call {
    /// Compiles in this process, which must end afterwards: nothing is freed.
    pub(crate) fn make(self) -> Result<Reply> {
        let unusable = |cause: &dyn std::error::Error| {
            let cause = cause.source().unwrap_or(cause);
            let message = format!(
                "`{}` is not NVIDIA's OpenCL compiler: {cause}",
                self.library
            );
            Error::new(ErrorKind::Compile, message)
        };
        // SAFETY: the user chose this library, and this process does nothing else.
        let library = unsafe { libloading::Library::new(&self.library) };
        let library = ManuallyDrop::new(library.map_err(|cause| unusable(&cause))?);
        // SAFETY: this is the function's type in drivers 550 to 595.
        let compile = unsafe { library.get::<CompileProgram>("NvCliCompileProgram") };
        let compile = compile.map_err(|cause| unusable(&cause))?;
        let options = CString::new(&*self.options).map_err(|cause| unusable(&cause))?;
        let (text, length) = (self.text.clone() + "\0", self.text.len());
        let (mut log, mut ptx) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: there is one text of that length, and the options end with a NUL.
        let status = unsafe {
            compile(
                &text.as_ptr().cast(),
                1,
                &length,
                options.as_ptr(),
                &mut log,
                &mut ptx,
            )
        };
        // SAFETY: the library has left each pointer null, or set it to a C string.
        let read = |it: *mut c_char| (!it.is_null()).then(|| unsafe { CStr::from_ptr(it) });
        let ptx = read(ptx).filter(|_| status == 0);
        Ok(Reply {
            log: read(log).unwrap_or_default().to_string_lossy().into_owned(),
            ptx: ptx.map(|it| Blob::new(it.to_bytes().to_vec())),
        })
    }
}
