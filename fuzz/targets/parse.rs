//! Declarations, through to the interface and its guard.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| clforge::__private::fuzz::parse(
    &String::from_utf8_lossy(bytes)
));
