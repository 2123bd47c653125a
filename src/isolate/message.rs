//! How the answers of drivers' jobs are written.

use crate::health::{Device, DeviceType, Feature, Platform, Trial};
use crate::pack::Kind;
use crate::pack::wire::{Decoder, Encoder, Wire, wire_enum, wire_struct};
use crate::verify::{Check, Event, Status, Step, Subject};
use std::time::Duration;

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
