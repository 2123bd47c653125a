//! The crate's one error type.

use std::{fmt, io, panic::AssertUnwindSafe, path::Path, sync::Arc};

/// A result whose error is a clforge [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, where, and what to do about it.
///
/// `Debug` prints the same text as `Display`, so `unwrap` and `?` in `main` read well.
///
/// ```no_run
/// fn show(error: &clforge::Error) {
///     eprintln!("{}", error.message());
///     if let Some(remedy) = error.remedy() {
///         eprintln!("try this: {remedy}");
///     }
/// }
/// ```
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    notes: Vec<String>,
    help: Option<String>,
    code: Option<i32>,
    source: Option<Arc<AssertUnwindSafe<io::Error>>>,
}

/// The class of an [`Error`], for programs that handle some failures themselves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// A setting, variable or name given by the user is wrong.
    Config,
    /// Kernel source is wrong.
    Source,
    /// No suitable OpenCL header or library was found to build against.
    NotFound,
    /// An external compiler is missing or failed.
    Compile,
    /// A pack is damaged, stale, or of an unknown format.
    Pack,
    /// This machine has no OpenCL loader, driver or suitable device.
    NoDevice,
    /// A program could not be loaded on a device.
    Load,
    /// A kernel could not be launched.
    Launch,
    /// A check of a program or of its results failed.
    Verify,
    /// Some other OpenCL call failed.
    Driver,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.into(),
            notes: Vec::new(),
            help: None,
            code: None,
            source: None,
        }))
    }

    /// An error in a setting, variable or name that the user gave.
    pub(crate) fn config(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message)
    }

    /// An error that reads "cannot `action` `path`: `cause`".
    pub(crate) fn io(action: &str, path: &Path, cause: io::Error) -> Self {
        let path = path.display();
        let mut error = Self::new(ErrorKind::Io, format!("cannot {action} `{path}`: {cause}"));
        error.0.source = Some(Arc::new(AssertUnwindSafe(cause)));
        error
    }

    /// Adds a fact that explains the error. It may have several lines.
    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Sets the remedy.
    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Puts what was being done in front of the message.
    pub(crate) fn context(mut self, action: &str) -> Self {
        self.0.message = format!("{action}: {}", self.0.message);
        self
    }

    /// A copy to quote in another error, which has a remedy of its own.
    pub(crate) fn without_remedy(&self) -> Self {
        let mut copy = self.clone();
        copy.0.help = None;
        copy
    }

    pub(crate) fn with_code(mut self, code: i32) -> Self {
        self.0.code = Some(code);
        self
    }

    /// Prints the error and ends the build script, without a panic's noise.
    pub(crate) fn end_build_script(&self) -> ! {
        eprintln!("error: {self}");
        std::process::exit(1)
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, without the notes and the remedy.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The facts that explain it, such as a driver's log.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// What to do about it, where that is known.
    pub fn remedy(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The status code, if an OpenCL call failed.
    pub fn code(&self) -> Option<i32> {
        self.0.code
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        let notes = self.0.notes.iter().map(|note| ("note", note));
        for (label, text) in notes.chain(self.0.help.iter().map(|help| ("help", help))) {
            let text = text.trim_end().replace('\n', "\n          ");
            write!(f, "\n  = {label}: {text}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The source is the [`io::Error`], if a call to the operating system failed in this process.
impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.0.source.as_deref()?.0)
    }
}

/// As its text.
#[cfg(feature = "serde")]
impl serde::Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
