//! Artifacts are stored as raw DEFLATE streams, each alone, so that a load unpacks only its own.

use super::artifact::MAX_UNPACKED;
use super::{Artifact, Blob, Target, blob::damaged};
use crate::error::Result;
use miniz_oxide::{deflate, inflate};

/// Level 6 saves 6% more of machine code, and takes more than twice as long.
const LEVEL: u8 = 4;

impl Artifact {
    /// The same artifact, compressed if that makes it smaller. Source stays as it is, since it is
    /// stored anew after every edit.
    pub(crate) fn compressed(mut self) -> Self {
        let is_wanted = self.target != Target::Source && self.unpacked_len.is_none();
        if is_wanted
            && self.len() <= MAX_UNPACKED
            && let Ok(bytes) = self.blob.get()
            && let packed = deflate::compress_to_vec(bytes, LEVEL)
            && packed.len() < bytes.len()
        {
            self.unpacked_len = Some(bytes.len());
            self.blob = Blob::new(packed);
        }
        self
    }

    /// Unpacks it now, for a load that will follow on another thread. Damage is left for that to find.
    pub(crate) fn decompress(&mut self) {
        if let Ok(bytes) = self.bytes() {
            (self.blob, self.unpacked_len) = (Blob::new(bytes), None);
        }
    }

    /// What the compiler made.
    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.len()];
        self.unpack_into(&mut bytes)?;
        Ok(bytes)
    }

    /// As [`Artifact::bytes`], into a buffer of [`Artifact::len`] bytes.
    pub(crate) fn unpack_into(&self, buffer: &mut [u8]) -> Result<()> {
        let stored = self.blob.get()?;
        if self.unpacked_len.is_none() {
            buffer.copy_from_slice(stored);
            return Ok(());
        }
        match inflate::decompress_slice_iter_to_slice(buffer, [stored].into_iter(), false, true) {
            Ok(length) if length == buffer.len() => Ok(()),
            _ => Err(damaged("an artifact does not unpack to its stated size")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pack::{Entry, Pack};

    const SPIR: Target = Target::Spir {
        llvm: 15,
        address_bits: 64,
    };

    fn stored_and_read(artifact: Artifact) -> Result<Vec<u8>> {
        let programs = vec![Entry {
            artifacts: vec![artifact],
            ..Entry::default()
        }];
        Pack::parse(Pack { programs }.to_bytes())?.programs[0].artifacts[0].bytes()
    }

    #[test]
    fn any_bytes_come_back_and_none_grow() {
        let mut random = fastrand::Rng::with_seed(15);
        for (length, spread) in [
            (0, 1),
            (1, 1),
            (9, 255),
            (70_000, 255),
            (70_000, 3),
            (1 << 22, 0),
        ] {
            let bytes = Vec::from_iter((0..length).map(|_| random.u8(..=spread)));
            let artifact = Artifact::new(SPIR, String::new(), bytes.clone()).compressed();
            assert!(artifact.blob.len() <= length / if spread < 4 && length > 9 { 3 } else { 1 });
            assert!(stored_and_read(artifact).unwrap() == bytes);
        }
    }

    #[test]
    fn a_false_size_is_damage_and_a_huge_one_is_never_allocated() {
        let sound = Artifact::new(SPIR, String::new(), vec![7; 5000]).compressed();
        for (size, reason) in [
            (0, "stated size"),
            (4999, "stated size"),
            (5001, "stated size"),
            (1 << 20, "cannot be read"),
            (usize::MAX, "cannot be read"),
        ] {
            let unpacked_len = Some(size);
            let error = stored_and_read(Artifact {
                unpacked_len,
                ..sound.clone()
            })
            .unwrap_err();
            assert!(error.message().contains(reason), "{size}: {error}");
        }
    }
}
