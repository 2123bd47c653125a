//! Bytes from a pack, whose checksum is verified on every access.
use crate::error::{Error, ErrorKind, Result};
use crate::sys::checksum;
use std::{fmt, ops::Deref, ops::Range, sync::Arc, sync::OnceLock};

/// Bytes that are cheap to share: part of the executable, or read from a file.
#[derive(Clone)]
pub(crate) enum Bytes {
    Static(&'static [u8]),
    Shared(Arc<Vec<u8>>),
}

impl From<&'static [u8]> for Bytes {
    fn from(bytes: &'static [u8]) -> Self {
        Self::Static(bytes)
    }
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Shared(Arc::new(bytes))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Static(bytes) => bytes,
            Self::Shared(bytes) => bytes,
        }
    }
}

/// A run of bytes with its checksum.
#[derive(Clone)]
pub(crate) struct Blob {
    pub(super) bytes: Bytes,
    pub(super) range: Range<usize>,
    checksum: OnceLock<u64>,
    /// Whether the bytes come from a pack. Those that this process has made need no check.
    is_stored: bool,
}

impl Blob {
    pub(crate) fn new(bytes: Vec<u8>) -> Self {
        Self {
            range: 0..bytes.len(),
            checksum: OnceLock::new(),
            is_stored: false,
            bytes: bytes.into(),
        }
    }

    pub(super) fn stored(pack: &Bytes, range: Range<usize>, checksum: u64) -> Self {
        Self {
            bytes: pack.clone(),
            range,
            checksum: checksum.into(),
            is_stored: true,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.range.len()
    }

    pub(crate) fn checksum(&self) -> u64 {
        *self
            .checksum
            .get_or_init(|| checksum(&self.bytes[self.range.clone()]))
    }

    /// The bytes, if they are whole. Drivers crash on damaged ones, so there is no other way in.
    pub(crate) fn get(&self) -> Result<&[u8]> {
        let bytes = &self.bytes[self.range.clone()];
        if !self.is_stored || checksum(bytes) == self.checksum() {
            Ok(bytes)
        } else {
            Err(damaged("a checksum does not match"))
        }
    }

    /// As [`Blob::get`], for text.
    pub(crate) fn text(&self) -> Result<&str> {
        str::from_utf8(self.get()?).map_err(|_| damaged("its source is not UTF-8"))
    }
}

impl Default for Blob {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} bytes with checksum {:x}",
            self.len(),
            self.checksum()
        )
    }
}

pub(super) fn damaged(how: &str) -> Error {
    Error::new(ErrorKind::Pack, format!("the pack is damaged: {how}"))
        .help("make it again, or restore it; version control must treat packs as binary files")
}
