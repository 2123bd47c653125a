//! OpenCL's calls, status codes and strings, with this crate's errors and text.

use crate::error::{Error, ErrorKind, Result};
use cl3::error_codes::{DLOPEN_FUNCTION_NOT_AVAILABLE, DLOPEN_RUNTIME_LOAD_FAILED, error_text};
use opencl3::{context::Context, device::Device, error_codes::ClError};

/// A status code's name and number, such as `CL_INVALID_VALUE (-30)`.
pub(crate) fn code_name(code: i32) -> String {
    match code {
        DLOPEN_RUNTIME_LOAD_FAILED => "no OpenCL loader is installed".to_owned(),
        DLOPEN_FUNCTION_NOT_AVAILABLE => "the OpenCL loader is too old for this call".to_owned(),
        _ => format!("{} ({code})", error_text(code)),
    }
}

/// An error that reads "`what`: `CL_NAME (code)`".
pub(crate) fn failed(kind: ErrorKind, what: &str, code: i32) -> Error {
    Error::new(kind, format!("{what}: {}", code_name(code))).with_code(code)
}

/// Turns a status code into an error that reads "cannot `action`: `CL_NAME (code)`".
pub(crate) fn cannot(action: &str) -> impl Fn(ClError) -> Error {
    move |ClError(code)| failed(ErrorKind::Driver, &format!("cannot {action}"), code)
}

/// So that `?` works on opencl3's calls, and gives the code's name.
impl From<ClError> for Error {
    fn from(ClError(code): ClError) -> Self {
        failed(ErrorKind::Driver, "an OpenCL call failed", code)
    }
}

pub(crate) fn context(device: &Device) -> Result<Context> {
    Context::from_device(device).map_err(cannot("open a context"))
}

/// Describes a 2-D image whose rows have no gaps.
pub(crate) fn image_2d(width: usize, height: usize) -> opencl3::types::cl_image_desc {
    opencl3::types::cl_image_desc {
        image_type: opencl3::memory::CL_MEM_OBJECT_IMAGE2D,
        image_width: width,
        image_height: height,
        image_depth: 1,
        image_array_size: 1,
        image_row_pitch: 0,
        image_slice_pitch: 0,
        num_mip_levels: 0,
        num_samples: 0,
        buffer: std::ptr::null_mut(),
    }
}

/// The text of a driver's answer, without its terminator and padding.
pub(crate) fn text(bytes: Vec<u8>) -> String {
    let text = String::from_utf8_lossy(&bytes);
    let end = text.find('\0').unwrap_or(text.len());
    text[..end].trim().to_owned()
}
