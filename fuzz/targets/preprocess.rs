//! A program with two headers, as bytes on disk.
#![no_main]

use std::sync::LazyLock;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| clforge::__private::fuzz::preprocess(
    bytes,
    FOLDER.path()
));
