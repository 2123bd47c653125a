//! What passes between a parent and its worker, and how it is written.

use crate::error::{Error, ErrorKind};
use crate::pack::wire::{Decoder, Encoder, Wire, wire_enum};

/// Names the folder of the two files below, and makes a process a worker.
pub(super) const FOLDER_VARIABLE: &str = "CLFORGE_WORKER_FOLDER";
pub(super) const JOB_FILE: &str = "job";
/// Holds frames, each after its length in eight bytes.
pub(super) const FRAMES_FILE: &str = "frames";

/// One message from a worker.
pub(super) enum Frame {
    /// A value of the type that the job answers with.
    Message(crate::pack::Blob),
    Failed(Error),
    Done,
}

wire_enum!(Frame: 0 Message(bytes), 1 Failed(error), 2 Done);
wire_enum!(ErrorKind: 0 Io, 1 Config, 2 Source, 3 NotFound, 4 Compile, 5 Pack, 6 NoDevice, 7 Load,
    8 Launch, 9 Verify, 10 Driver);

impl Wire for Error {
    fn put(&self, out: &mut Encoder<'_>) {
        self.kind().put(out);
        self.message().to_owned().put(out);
        self.notes().to_vec().put(out);
        self.remedy().map(str::to_owned).put(out);
        self.code().map(i32::cast_unsigned).put(out);
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        let error = Self::new(Wire::take(input)?, String::take(input)?);
        let error = Vec::<String>::take(input)?
            .into_iter()
            .fold(error, Self::note);
        let error = <Option<String> as Wire>::take(input)?
            .into_iter()
            .fold(error, Self::help);
        let code = <Option<u32> as Wire>::take(input)?.map(u32::cast_signed);
        Some(code.into_iter().fold(error, Self::with_code))
    }
}
