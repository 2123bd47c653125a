//! Looks inside a binary that was made from source for what it might give away.

use super::{recipe::BITCODE_MAGIC, spirv};
use std::path::Path;

/// Every flattened source has line markers.
const SOURCE_TEXT: &[u8] = b"#line ";
/// A section name of DWARF, which PTX uses too.
const DEBUG_INFO: &[u8] = b".debug_info";

/// Whether a binary has any of: the source, debug information, the `folder` that it was made in,
/// and IR, which keeps the names of local variables where `strings` does not see them.
pub(crate) fn reveals_source(binary: &[u8], folder: Option<&Path>) -> bool {
    let folder = folder.map(|folder| folder.as_os_str().as_encoded_bytes());
    let signs = [BITCODE_MAGIC, spirv::MAGIC, SOURCE_TEXT, DEBUG_INFO];
    let has = |sign: &[u8]| crate::sys::text::after(binary, sign).is_some();
    signs.into_iter().chain(folder).any(has)
}
