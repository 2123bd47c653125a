//! Contexts of several devices, and of parts of devices.

use super::rig::{Rig, again, answering, assert_fails, part};
use crate::support::Driver::{Intel, Pocl};
use crate::support::{Run, on_drivers};
use clforge::opencl3::device::{self, Device, SubDevice};
use clforge::opencl3::{command_queue::CommandQueue, context::Context};
use clforge::{Kind, LoadOptions, arg::Any};
use std::ptr;

#[test]
fn each_device_of_a_context_runs_its_own_build() {
    on_drivers(&[Pocl], |_| {
        if part().is_none() {
            return drop(again(&["POCL_DEVICES=pthread basic"], "two devices").ok());
        }
        let ids = device::get_all_devices(device::CL_DEVICE_TYPE_ALL).unwrap();
        assert_eq!(ids.len(), 2);
        let context = Context::from_devices(&ids, &[], None, ptr::null_mut()).unwrap();
        let queue = CommandQueue::create_default(&context, 0).unwrap();
        let mut rig = Rig { queue, context };
        let cache = tempfile::tempdir().unwrap();
        let second = ids[1].addr();
        let options = LoadOptions::new()
            .options_by_device(move |one| {
                format!("-DWHICH={}", u8::from(one.id().addr() == second))
            })
            .cache_dir(cache.path());
        for kind in [Kind::Source, Kind::Cache] {
            let program = rig.build(&answering("WHICH"), &options);
            let kinds: Vec<_> = program
                .reports()
                .map(|report| report.loaded_from())
                .collect();
            assert_eq!(kinds, [kind; 2], "{program:?}");
            for which in [1, 0, 1] {
                // SAFETY: the device is one of the context's.
                rig.queue = unsafe { CommandQueue::create(&rig.context, ids[which], 0) }.unwrap();
                assert_eq!(rig.answer(&program), which as i32);
            }
            assert_eq!(rig.answer(&program.on_device(&ids[1].into()).unwrap()), 1);
            program.save_to_cache().unwrap();
        }
    });
}

#[test]
fn a_queue_of_another_device_is_refused() {
    on_drivers(&[Pocl], |_| {
        if part().is_none() {
            return drop(again(&["POCL_DEVICES=pthread pthread"], "two devices").ok());
        }
        let ids = device::get_all_devices(device::CL_DEVICE_TYPE_ALL).unwrap();
        let context = Context::from_devices(&ids, &[], None, ptr::null_mut()).unwrap();
        let queue = CommandQueue::create_default(&context, 0).unwrap();
        let rig = Rig { queue, context };
        let program = rig.build(&answering("1"), &LoadOptions::new());
        let second = program.on_device(&ids[1].into()).unwrap();
        let out = rig.buffer(&[0]);
        let launch = second.call("answer", [Any::buffer(&out)]).unwrap();
        // SAFETY: the kernel writes one element.
        let launched = unsafe { launch.global(1).enqueue(&rig.queue) };
        assert_fails(launched, &["not for the queue's device"]);
    });
}

#[test]
fn sub_devices_run_programs() {
    on_drivers(&[Pocl, Intel], |_| {
        if part().is_none() {
            let two = ["POCL_DEVICES=pthread pthread", "POCL_MAX_PTHREAD_COUNT=2"];
            return drop(again(&two, "two devices").ok());
        }
        let split = |id| {
            let equally = [device::CL_DEVICE_PARTITION_EQUALLY, 1, 0];
            Device::new(id).create_sub_devices(&equally).unwrap()
        };
        let ids = device::get_all_devices(device::CL_DEVICE_TYPE_ALL).unwrap();
        let parts: Vec<SubDevice> = ids.into_iter().flat_map(split).collect();
        let ids: Vec<_> = parts.iter().map(SubDevice::id).collect();
        for ids in [&ids[..1], &ids] {
            let context = Context::from_devices(ids, &[], None, ptr::null_mut()).unwrap();
            let queue = CommandQueue::create_default(&context, 0).unwrap();
            let mut rig = Rig { queue, context };
            let program = rig.build(&answering("3"), &LoadOptions::new());
            for &id in ids {
                // SAFETY: the device is one of the context's.
                rig.queue = unsafe { CommandQueue::create(&rig.context, id, 0) }.unwrap();
                assert_eq!(rig.answer(&program), 3);
            }
        }
    });
}
