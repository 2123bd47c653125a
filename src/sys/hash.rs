//! Hashes that name content, and checksums that find damage. Neither resists an adversary.

use std::fmt;
use twox_hash::{XxHash3_128, XxHash64};

/// Goes into every cache key. The number rises when results change within one version.
pub(crate) const RELEASE: &str = concat!(env!("CARGO_PKG_VERSION"), "+3");

/// The name of some content. `Display` gives 32 hexadecimal digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Hash(pub(crate) u128);

impl Hash {
    /// Names a list of parts. Moving a byte from one part to the next gives another name.
    pub(crate) fn of<P: AsRef<[u8]>>(parts: impl IntoIterator<Item = P>) -> Self {
        let mut digests = Vec::new();
        for part in parts {
            digests.push(XxHash3_128::oneshot(part.as_ref()).to_le_bytes());
        }
        Self(XxHash3_128::oneshot(digests.as_flattened()))
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// XXH64, which is four times as fast as XXH3 in the unoptimised builds that also load packs.
pub(crate) fn checksum(bytes: &[u8]) -> u64 {
    // A fuzzer cannot guess checksums, and must reach the code behind them.
    if cfg!(fuzzing) {
        return 0;
    }
    XxHash64::oneshot(0, bytes)
}
