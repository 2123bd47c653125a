//! Finding `cl.h` in a folder, and reading its version.

use super::tree::Tree;
use crate::interface::Version;
use std::fs;
use std::path::{Path, PathBuf};

pub(super) struct Header {
    /// `cl.h`.
    pub(super) path: PathBuf,
    /// The folder that a compiler must search: for includes, or for frameworks.
    pub(super) folder: PathBuf,
    pub(super) is_framework: bool,
    /// What stands between the brackets of `#include`.
    pub(super) name: &'static str,
    /// The newest version that it speaks of.
    pub(super) version: Option<Version>,
    /// The C++ header beside it.
    pub(super) cpp: Option<PathBuf>,
}

/// Where `cl.h` may be under a folder, and how it is then included.
const FORMS: [(&str, &str); 3] = [
    ("CL", "CL/cl.h"),
    ("OpenCL", "OpenCL/cl.h"),
    ("OpenCL.framework/Headers", "OpenCL/cl.h"),
];

impl Header {
    pub(super) fn in_folder(tree: &Tree, folder: &Path) -> Option<Self> {
        FORMS.into_iter().find_map(|(under, name)| {
            let open = |file: &str| {
                tree.open(&folder.join(under).join(file))
                    .filter(|path| path.is_file())
            };
            let path = open("cl.h")?;
            let beside = open("cl_version.h").and_then(|file| newest_in(&file));
            Some(Self {
                version: newest_in(&path).max(beside),
                cpp: ["opencl.hpp", "cl2.hpp", "cl.hpp"]
                    .into_iter()
                    .find_map(open),
                folder: folder.to_owned(),
                is_framework: under.contains(".framework"),
                name,
                path,
            })
        })
    }
}

/// The highest `CL_VERSION_x_y` that a file defines or tests.
fn newest_in(file: &Path) -> Option<Version> {
    let bytes = fs::read(file).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let versions = text
        .split("CL_VERSION_")
        .skip(1)
        .filter_map(|rest| match *rest.as_bytes() {
            [major @ b'1'..=b'9', b'_', minor @ b'0'..=b'9', ..] => {
                Some(Version::new((major - b'0').into(), (minor - b'0').into()))
            }
            _ => None,
        });
    versions.max()
}
