//! Android has no standard loader: each maker puts OpenCL in a library of its own.

use std::path::Path;

/// Where makers put their libraries. `LIB` is `lib` or `lib64`.
const FOLDERS: [&str; 3] = ["vendor/LIB", "system/vendor/LIB", "system/LIB"];

/// Who uses each library, its path in one of the [`FOLDERS`], and whether it exports OpenCL.
const LIBRARIES: [(&str, &str, bool); 5] = [
    ("the maker's", "libOpenCL.so", true),
    ("Arm Mali's", "egl/libGLES_mali.so", true),
    ("PowerVR's", "libPVROCL.so", true),
    ("Google Pixel's", "libOpenCL-pixel.so", false),
    ("Android Automotive's", "libOpenCL-car.so", false),
];

/// The OpenCL library of an Android device, and what a program must do about it.
pub(crate) struct OnDevice {
    pub(crate) library: Option<std::path::PathBuf>,
    pub(crate) advice: String,
}

impl OnDevice {
    /// Looks at the device whose files are under `root`, for a program with pointers of `bits`.
    pub(crate) fn find(root: &Path, bits: u32) -> Self {
        let lib = if bits == 64 { "lib64" } else { "lib" };
        for (owner, file, exports) in LIBRARIES {
            let mut paths = FOLDERS
                .iter()
                .map(|folder| folder.replace("LIB", lib) + "/" + file);
            let Some(path) = paths.find(|path| root.join(path).is_file()) else {
                continue;
            };
            let name = file.rsplit('/').next().unwrap_or(file);
            let advice = if exports {
                format!(
                    "this device has {owner} OpenCL in `/{path}`: set OPENCL_DYLIB_PATH to that \
                     before the first OpenCL call; an app for Android 12 or later also needs \
                     `<uses-native-library android:name=\"{name}\" android:required=\"false\"/>` \
                     in its manifest"
                )
            } else {
                format!(
                    "this device has {owner} OpenCL in `/{path}`, which is unsupported: it gives \
                     out its functions only through `enableOpenCL` and `loadOpenCLPointer`"
                )
            };
            return Self {
                library: Some(root.join(path)),
                advice,
            };
        }
        Self {
            library: None,
            advice: "this device has none of the known OpenCL libraries; if its maker names one, \
                     set OPENCL_DYLIB_PATH to it"
                .to_owned(),
        }
    }

    /// Whether a library that [`OnDevice::find`] named exports OpenCL.
    pub(crate) fn is_usable(library: &Path) -> bool {
        LIBRARIES
            .iter()
            .any(|&(_, file, exports)| exports && library.ends_with(file))
    }
}
