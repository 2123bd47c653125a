//! Checks programs and their results on real devices.
