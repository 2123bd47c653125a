//! Reads OpenCL C: a program's interface, and its text with the includes inlined.

mod diagnostic;
mod request;

pub(crate) use diagnostic::Diagnostic;
pub(crate) use request::{Input, Request, Text, Unit};

use crate::interface::{Program, Version};
use std::path::PathBuf;

/// Reads programs, lexing each file once for all of them.
#[derive(Default)]
pub(crate) struct Session {}

impl Session {
    /// Finds the interface alone.
    pub(crate) fn reflect(&self, request: &Request) -> Unit {
        Unit {
            interface: Program {
                name: request.name.clone(),
                ..Program::default()
            },
            diagnostics: vec![Diagnostic::error("the front end is not written yet")],
            text: None,
        }
    }

    /// Finds the interface and makes the text for drivers.
    pub(crate) fn translate(&self, request: &Request) -> Unit {
        self.reflect(request)
    }

    /// The existing paths whose change can alter a result given so far.
    pub(crate) fn watched(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// The value that a device macro has under the profile, or nothing if it is undefined there.
pub(crate) fn profile_value(_name: &str, _language: Version) -> Option<String> {
    None
}
