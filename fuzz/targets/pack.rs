//! The pack reader. Under `cfg(fuzzing)` every checksum is 0, so changed bytes reach the decoder.
#![no_main]

use clforge::Programs;

fn read(bytes: Vec<u8>) -> clforge::Result<()> {
    let unpacked = clforge::__private::unpack_all(bytes.clone());
    let programs = Programs::from_bytes(bytes)?;
    for name in programs.names()? {
        let program = programs.interface(name)?;
        for field in program.records.iter().flat_map(|record| &record.fields) {
            field.ty.size(&program);
        }
        programs.source(name)?;
    }
    unpacked
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The header states the length, which would stop every input that grows or shrinks.
    let mut resized = bytes.to_vec();
    if let Some(length) = resized.get_mut(12..20) {
        length.copy_from_slice(&(bytes.len() as u64).to_le_bytes());
    }
    for bytes in [bytes.to_vec(), resized] {
        if let Err(error) = read(bytes) {
            assert!(!error.to_string().is_empty());
        }
    }
});
