//! Operating systems, as far as OpenCL tells them apart.

/// A family of operating systems that name and link OpenCL alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum System {
    Linux,
    /// The BSDs, and other ELF systems that are neither Linux nor Android.
    Bsd,
    Android,
    Apple,
    Windows,
}

impl System {
    /// The system that this process runs on. A decision about a build's target must not use it.
    pub(crate) const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_vendor = "apple") {
        Self::Apple
    } else if cfg!(target_os = "android") {
        Self::Android
    } else if cfg!(target_os = "linux") {
        Self::Linux
    } else {
        Self::Bsd
    };

    /// The name by which a running program asks for the OpenCL loader.
    pub(crate) fn loader(self) -> &'static str {
        match self {
            Self::Linux | Self::Bsd => "libOpenCL.so.1",
            Self::Android => "libOpenCL.so",
            Self::Apple => "/System/Library/Frameworks/OpenCL.framework/OpenCL",
            Self::Windows => "OpenCL.dll",
        }
    }
}
