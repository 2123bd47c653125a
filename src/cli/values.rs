//! Parsers for the values that several commands take.

use crate::interface::Version;
use std::time::Duration;

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|&seconds| seconds > 0.0);
    let duration = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.ok_or("expected a number of seconds above 0")
}

pub(super) fn version(text: &str) -> Result<Version, &'static str> {
    Version::find(text).ok_or("expected a version such as 1.2 or CL2.0")
}
