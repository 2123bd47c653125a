//! The result of a search, and its text.

use super::{header::Header, library::Library, target::BuildTarget};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::Version;
use std::path::{Path, PathBuf};

/// The result of a search.
pub(crate) struct Report {
    pub(super) target: BuildTarget,
    /// Whether the target is another kind of machine than this one.
    pub(super) cross: bool,
    pub(super) header: Option<Header>,
    pub(super) library: Option<Found>,
    /// An Android device's own library, which is named but never linked to.
    pub(super) on_device: Option<PathBuf>,
    /// The newest version that the program may use.
    pub(crate) version: Version,
    /// Why a program will not run here as it is, and what to do.
    pub(crate) problem: Option<String>,
    /// Whether the problem is a driver that has no loader.
    pub(super) has_lone_driver: bool,
    /// How to install headers for the target.
    pub(super) header_remedy: String,
    /// Why the build cannot go on.
    pub(super) failure: Option<Error>,
    pub(crate) tried: Vec<Tried>,
}

/// The library to link to.
pub(super) struct Found {
    pub(super) library: Library,
    /// What the linker calls it.
    pub(super) stem: &'static str,
    /// Vendors' libraries that it needs beside it.
    pub(super) companions: Vec<PathBuf>,
    /// Whether the program must be told its folder, to start.
    pub(super) needs_rpath: bool,
}

/// One step of the search.
pub(crate) struct Tried {
    /// The SDK or tool, and the variable that led to it.
    pub(crate) source: String,
    /// The file, if there was one.
    pub(crate) path: Option<PathBuf>,
    pub(crate) outcome: Outcome,
}

pub(crate) enum Outcome {
    Used,
    /// A file was not used, for this reason.
    PassedOver(String),
    /// This variable is not set.
    Unset(String),
    /// This folder does not exist.
    Missing(String),
    /// No file was there, for this reason.
    Nothing(String),
}

impl Outcome {
    /// Why nothing was used.
    pub(crate) fn reason(&self) -> Option<String> {
        match self {
            Self::Used => None,
            Self::Unset(name) => Some(format!("not set: {name}")),
            Self::Missing(path) => Some(format!("not there: {path}")),
            Self::PassedOver(why) | Self::Nothing(why) => Some(why.clone()),
        }
    }
}

impl Report {
    /// `cl.h`.
    pub(crate) fn header(&self) -> Option<&Path> {
        Some(&self.header.as_ref()?.path)
    }

    pub(crate) fn cpp_header(&self) -> Option<&Path> {
        self.header.as_ref()?.cpp.as_deref()
    }

    /// The installed library.
    pub(crate) fn library(&self) -> Option<&Path> {
        let linked = self.library.as_ref().map(|it| it.library.path.as_path());
        linked.or(self.on_device.as_deref())
    }

    pub(crate) fn triple(&self) -> &str {
        &self.target.triple
    }

    /// Fails if the build cannot go on.
    pub(crate) fn check(&self) -> Result<()> {
        match &self.failure {
            Some(failure) if self.tried.is_empty() => Err(failure.clone()),
            Some(failure) => Err(failure.clone().note(self.explanation())),
            None => Ok(()),
        }
    }

    /// The header, or an error that says how to install one.
    pub(super) fn required_header(&self) -> Result<&Header> {
        self.header.as_ref().ok_or_else(|| {
            let message = format!(
                "no OpenCL {} header was found for {}",
                self.version, self.target.triple
            );
            Error::new(ErrorKind::NotFound, message)
                .note(self.explanation())
                .help(&self.header_remedy)
        })
    }

    /// The result in a few lines.
    pub(crate) fn summary(&self) -> String {
        let header = match &self.header {
            Some(Header {
                path,
                version: Some(version),
                ..
            }) => format!("{} (OpenCL {version})", path.display()),
            Some(header) => header.path.display().to_string(),
            None => format!(
                "none; only C and C++ need one, and can {}",
                self.header_remedy
            ),
        };
        let library = match (&self.library, &self.on_device) {
            (Some(Found { library, .. }), _) => {
                format!(
                    "{} ({}, OpenCL {})",
                    library.path.display(),
                    library.kind,
                    library.version
                )
            }
            (None, Some(path)) => format!(
                "{} (on the device; a stub stands in for it)",
                path.display()
            ),
            (None, None) => "none; a program links without one".to_owned(),
        };
        let cpp = self
            .cpp_header()
            .map_or("none".into(), Path::to_string_lossy);
        format!(
            "target:     {}\nlibrary:    {library}\nheader:     {header}\nC++ header: {cpp}\nusable:     OpenCL {}",
            self.target.triple, self.version
        )
    }

    /// Every place tried, in order. Leads of one source that came to nothing share a line.
    pub(crate) fn explanation(&self) -> String {
        let mut text = "tried, in order:".to_owned();
        let mut last: Option<&Tried> = None;
        for tried in &self.tried {
            let source = &tried.source;
            let before = last.filter(|last| last.source == *source && last.path.is_none());
            let reason = tried.outcome.reason().unwrap_or_default();
            text += &match (
                &tried.path,
                before.map(|last| &last.outcome),
                &tried.outcome,
            ) {
                (Some(path), _, Outcome::Used) => {
                    format!("\n  + {source}: {} is used", path.display())
                }
                (Some(path), ..) => format!(
                    "\n  - {source}: {} is passed over: {reason}",
                    path.display()
                ),
                (None, Some(Outcome::Unset(_)), Outcome::Unset(more))
                | (None, Some(Outcome::Missing(_)), Outcome::Missing(more)) => format!(", {more}"),
                (None, Some(_), _) => format!("; {reason}"),
                (None, None, _) => format!("\n    {source}: {reason}"),
            };
            last = Some(tried);
        }
        text
    }
}
