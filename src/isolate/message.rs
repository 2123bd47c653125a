//! What passes between a parent and its worker, and how it is written.

use crate::error::{Error, ErrorKind};
use crate::health::{Device, DeviceType, Feature, Platform, Trial};
use crate::pack::Kind;
use crate::pack::wire::{Decoder, Encoder, Wire, wire_enum, wire_struct};
use crate::verify::{Check, Event, Status, Step, Subject};
use std::time::Duration;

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
wire_enum!(Kind: 0 Source, 1 Spirv, 2 Spir, 3 Binary, 4 Cache);

wire_struct!(Platform: name, vendor, version, extensions, devices, errors);
wire_struct!(Device: name, selector, device_type, vendor, version, languages, driver_version,
    compute_units, global_memory, largest_buffer, local_memory, il, extensions, default,
    meets_minimum, trials, board_name);
wire_enum!(DeviceType: 0 Gpu, 1 Cpu, 2 Accelerator, 3 Other);
wire_struct!(Trial: feature, status, error);
wire_enum!(Feature: 0 Context, 1 Kernel, 2 Fp64, 3 Images, 4 Atomics, 5 ByteStores);

wire_struct!(Step: program, timed);
wire_enum!(Event: 0 Starting(subject, action), 1 Loaded(kind, time), 2 Checked(check),
    3 PassedOver(reason));
wire_struct!(Check: subject, status, detail);
wire_enum!(Subject: 0 Requirements, 1 Artifacts, 2 Kernels, 3 Arguments, 4 Layouts);
wire_enum!(Status: 0 Passed, 1 Unchecked, 2 Failed);

impl Wire for Duration {
    fn put(&self, out: &mut Encoder<'_>) {
        (self.as_nanos() as u64).put(out);
    }

    fn take(input: &mut Decoder<'_>) -> Option<Self> {
        u64::take(input).map(Self::from_nanos)
    }
}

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
