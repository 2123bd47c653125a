//! The part of a plan that serves C and C++ compilers.

use super::Plan;
use crate::{error::Result, find::header::Header, find::report::Report, sys::paths};
use std::path::{Path, PathBuf};

/// What a compiler is given.
pub(crate) struct Compiling {
    pub(crate) include_paths: Vec<PathBuf>,
    pub(crate) flags: Vec<String>,
}

impl Plan {
    pub(super) fn add_headers(&mut self, header: &Header, report: &Report) -> Result<()> {
        let text = include_str!("../../../templates/opencl.h.in")
            .replace("@VERSION@", &target_version(header, report).to_string())
            .replace("@HEADER@", header.name);
        let include = self.folder.join("include");
        self.files
            .push((include.join("clforge/opencl.h"), text.into()));
        if must_be_copied(header, report) {
            for name in paths::list(header.path.parent().unwrap_or(&header.folder)) {
                let path = header.path.with_file_name(&name);
                if path.is_file() {
                    self.add_copy(
                        &path,
                        include.join(Path::new(header.name).with_file_name(name)),
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Unless the plan's files are `written`, only the installed headers are named.
    pub(crate) fn compiling(&self, report: &Report, written: bool) -> Result<Compiling> {
        let header = report.required_header()?;
        let is_reached = header.is_framework || written && must_be_copied(header, report);
        let own = written.then(|| self.folder.join("include"));
        let installed = (!is_reached).then(|| header.folder.clone());
        Ok(Compiling {
            include_paths: own.into_iter().chain(installed).collect(),
            flags: flags(header, report),
        })
    }
}

/// Whether the header's folder also holds a C library, which may hide the compiler's own.
fn must_be_copied(header: &Header, report: &Report) -> bool {
    (report.cross || report.target.is_msvc()) && header.folder.join("stdlib.h").exists()
}

fn flags(header: &Header, report: &Report) -> Vec<String> {
    let version = target_version(header, report);
    let mut flags = vec![format!("-DCL_TARGET_OPENCL_VERSION={version}")];
    if report.target.system == crate::sys::System::Apple {
        flags.push("-DCL_SILENCE_DEPRECATION".to_owned());
    }
    if header.is_framework && !super::is_the_sdks(&header.folder.join("OpenCL.framework")) {
        flags.push(format!("-F{}", header.folder.display()));
    }
    flags
}

/// `CL_TARGET_OPENCL_VERSION`: no newer than either the header or the library.
fn target_version(header: &Header, report: &Report) -> u64 {
    let version = report.version.min(header.version.unwrap_or(report.version));
    version.number()
}
