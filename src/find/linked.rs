//! What a build script gets back.

use super::{plan::Plan, report::Report};
use crate::{error::Result, interface::Version};
use std::fmt;
use std::path::{Path, PathBuf};

/// The OpenCL that [`link()`](crate::link) found. `Display` tells all that was tried.
pub struct Linked {
    pub(super) report: Report,
    pub(super) plan: Plan,
}

impl Linked {
    /// The installed library, or `None` if the program is linked without one.
    pub fn library(&self) -> Option<&Path> {
        self.report.library()
    }

    /// `cl.h`, if one is installed.
    pub fn header(&self) -> Option<&Path> {
        self.report.header()
    }

    /// `opencl.hpp` or an older C++ header, if there is one beside `cl.h`.
    pub fn cpp_header(&self) -> Option<&Path> {
        self.report.cpp_header()
    }

    /// The newest version whose functions the program may call.
    ///
    /// The crate's code can test it, as in `#[cfg(opencl_at_least = "2.0")]`.
    pub fn version(&self) -> Version {
        self.report.version
    }

    /// The folders in which a C compiler finds `<clforge/opencl.h>` and the installed headers.
    ///
    /// # Errors
    ///
    /// If no header is installed. The error says how to install one.
    pub fn include_paths(&self) -> Result<Vec<PathBuf>> {
        Ok(self.plan.compiling(&self.report, true)?.include_paths)
    }

    /// Sets up `build` to compile code that includes `<clforge/opencl.h>` or the installed headers.
    ///
    /// ```no_run
    /// # fn main() -> clforge::Result<()> {
    /// clforge::link().configure(&mut cc::Build::new())?.file("src/host.c").compile("host");
    /// # Ok(())
    /// # }
    /// ```
    ///
    /// # Errors
    ///
    /// If no header is installed. The error says how to install one.
    #[cfg(feature = "cc")]
    pub fn configure<'a>(&self, build: &'a mut cc::Build) -> Result<&'a mut cc::Build> {
        let compiling = self.plan.compiling(&self.report, true)?;
        for flag in &compiling.flags {
            build.flag(flag);
        }
        Ok(build.includes(compiling.include_paths))
    }
}

impl fmt::Display for Linked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}\n{}",
            self.report.summary(),
            self.report.explanation()
        )
    }
}

impl fmt::Debug for Linked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report.summary())
    }
}
