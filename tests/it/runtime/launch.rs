//! Work sizes, events, and what a launch refuses.

use super::rig::{Rig, assert_fails, pack};
use crate::support::Driver::{Intel, Oclgrind, Pocl, Rusticl};
use crate::support::on_drivers;
use clforge::opencl3::event::{Event, create_user_event, set_user_event_status};
use clforge::opencl3::memory::{self as mem, Image};
use clforge::opencl3::{command_queue::CommandQueue, types};
use clforge::{LoadOptions, arg::Any};
use std::ptr;

const SIZES: &str = "
    void record(global int *out) {
        if (get_global_id(0) != get_global_offset(0) || get_global_id(1) != get_global_offset(1)) return;
        out[0] = get_global_size(0); out[1] = get_global_size(1);
        out[2] = get_local_size(0); out[3] = get_global_offset(0);
    }
    kernel void any(global int *out) { record(out); }
    kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed(global int *out) { record(out); }
    kernel __attribute__((reqd_work_group_size(TILE, 1, 1))) void tiled(global int *out) { record(out); }
    kernel void shared(global int *out, local int *room) { room[0] = 7; *out = room[0]; }";

/// Launches a kernel of `SIZES` with some builder calls, and gives what it saw.
macro_rules! seen {
    ($rig:ident, $program:ident.$kernel:ident $(.$method:ident($($value:expr)?))*) => {{
        let out = $rig.buffer(&[0; 4]);
        let launch = $program.call(stringify!($kernel), [Any::buffer(&out)]).unwrap();
        let launch = launch$(.$method($($value)?))*;
        // SAFETY: one work-item writes four elements.
        unsafe { launch.enqueue(&$rig.queue) }.map(|()| $rig.read::<i32, 4>(&out))
    }};
}

#[test]
fn work_sizes_are_applied_or_refused() {
    on_drivers(&[Pocl, Intel, Oclgrind], |driver| {
        let rig = Rig::new();
        let programs = pack(&[("a.cl", SIZES)], &["--runtime-define", "TILE=2"]);
        let options = LoadOptions::new().define("TILE", 8);
        let p = programs.load_with("a", &rig.context, &options).unwrap();

        assert_eq!(
            seen!(rig, p.any.global(6).local(3).offset(5)).unwrap(),
            [6, 1, 3, 5]
        );
        assert_eq!(
            seen!(rig, p.any.global(7).local(3).round_up()).unwrap(),
            [9, 1, 3, 0]
        );
        assert_eq!(
            seen!(rig, p.fixed.global([5, 3]).round_up()).unwrap(),
            [8, 4, 4, 0]
        );
        assert_eq!(seen!(rig, p.tiled.global(16)).unwrap(), [16, 1, 8, 0]);
        assert_eq!(seen!(rig, p.any.global([4, 0])).unwrap(), [0; 4]);

        assert_fails(seen!(rig, p.any), &["kernel `any`", "no global size"]);
        assert_fails(seen!(rig, p.any.global([4, 4]).local(2)), &["dimensions"]);
        assert_fails(seen!(rig, p.any.global(4).offset([1, 1])), &["offset"]);
        assert_fails(
            seen!(rig, p.any.global(4).local(0).round_up()),
            &["has a zero"],
        );
        assert_fails(
            seen!(rig, p.any.global(usize::MAX).local(2).round_up()),
            &["too large"],
        );
        assert_fails(
            seen!(rig, p.fixed.global([8, 8]).local([2, 2])),
            &["[4, 2, 1]", "[2, 2]"],
        );
        assert_fails(seen!(rig, p.fixed.global(8)), &["[4, 2, 1]", "only [8]"]);
        assert_fails(seen!(rig, p.tiled.global(16).local(2)), &["[8, 1, 1]"]);
        let uneven = seen!(rig, p.any.global(7).local(3));
        let error = assert_fails(uneven, &["CL_INVALID_WORK_GROUP_SIZE", "round_up"]);
        assert_eq!(error.code(), Some(-54));
        let huge = seen!(rig, p.any.global([128, 128]).local([128, 128]));
        assert_fails(huge, &["work-group size of 16384"]);

        let out = rig.buffer(&[0]);
        let with_room = |elements, queue| {
            let launch = p.call("shared", [Any::buffer(&out), Any::local::<i32>(elements)]);
            // SAFETY: the kernel writes one element of each.
            unsafe { launch.unwrap().global(1).enqueue(queue) }
        };
        with_room(1, &rig.queue).unwrap();
        assert_eq!(rig.read(&out), [7]);
        assert_fails(
            with_room(1 << 28, &rig.queue),
            &["1073741824 bytes of local memory"],
        );
        assert_fails(with_room(usize::MAX, &rig.queue), &["local memory"]);
        // The other drivers take an empty one.
        if driver == Pocl {
            assert_fails(
                with_room(0, &rig.queue),
                &["argument 1 (`room`) of kernel `shared`", "at least one"],
            );
        }
    });
}

#[test]
fn a_launch_waits_for_every_event_and_can_give_one() {
    on_drivers(&[Pocl, Intel], |_| {
        let rig = Rig::new();
        let text = "kernel void count(global int *n) { *n += 1; }";
        let program = rig.build(text, &LoadOptions::new());
        let count = rig.buffer(&[0]);
        // Reads go through the rig's queue, which the gates do not hold up.
        let gated = CommandQueue::create_default(&rig.context, 0).unwrap();
        for (gates, size, after) in [(1, 1, 1), (7, 1, 2), (2, 0, 2)] {
            let gate = |_| Event::new(create_user_event(rig.context.get()).unwrap());
            let gates: Vec<_> = (0..gates).map(gate).collect();
            let launch = program.call("count", [Any::buffer(&count)]).unwrap();
            let launch = launch.global(size).wait_for(&gates);
            // SAFETY: the kernel writes one element, which is read only after it ends.
            let done = unsafe { launch.enqueue_with_event(&gated) }.unwrap();
            gated.flush().unwrap();
            for gate in &gates {
                std::thread::sleep(std::time::Duration::from_millis(20));
                assert!(
                    done.command_execution_status().unwrap().0 > 1,
                    "it has started"
                );
                set_user_event_status(gate.get(), 0).unwrap();
            }
            done.wait().unwrap();
            assert_eq!(rig.read(&count), [after]);
        }
    });
}

#[test]
fn an_image_of_the_wrong_shape_is_refused() {
    const SOURCE: &str =
        "kernel void wide(image2d_t picture, global int *out) { *out = get_image_width(picture); }";
    on_drivers(&[Pocl, Intel, Rusticl], |_| {
        let rig = Rig::new();
        let program = pack(&[("a.cl", SOURCE)], &[])
            .load("a", &rig.context)
            .unwrap();
        let out = rig.buffer(&[0]);
        let launch_on = |image_type| {
            let format = types::cl_image_format {
                image_channel_order: mem::CL_RGBA,
                image_channel_data_type: mem::CL_FLOAT,
            };
            // SAFETY: zero is a valid value of every field.
            let mut shape: types::cl_image_desc = unsafe { std::mem::zeroed() };
            (shape.image_type, shape.image_width) = (image_type, 12);
            (shape.image_height, shape.image_depth) = (4, 2);
            // SAFETY: no host memory is given, and the kernel writes one element.
            unsafe {
                let flags = mem::CL_MEM_READ_ONLY;
                let image = Image::create(&rig.context, flags, &format, &shape, ptr::null_mut());
                let image = image.unwrap();
                let launch = program.call("wide", [Any::image(&image), Any::buffer(&out)])?;
                launch
                    .global(1)
                    .enqueue(&rig.queue)
                    .map(|()| rig.read(&out))
            }
        };
        assert_eq!(launch_on(mem::CL_MEM_OBJECT_IMAGE2D).unwrap(), [12]);
        let parts = ["`picture`", "kernel `wide`", "image2d_t", "image3d_t"];
        assert_fails(launch_on(mem::CL_MEM_OBJECT_IMAGE3D), &parts);
    });
}

#[test]
fn each_thread_launches_on_kernels_of_its_own() {
    on_drivers(&[Pocl, Intel], |_| {
        let rig = Rig::new();
        let text = "kernel void add(global int *sum, int n) { *sum += n; }";
        let program = rig.build(text, &LoadOptions::new());
        let sum_of = |n: i32| {
            let own = program.clone();
            let queue = CommandQueue::create_default(&rig.context, 0).unwrap();
            let sum = rig.buffer(&[0]);
            for _ in 0..500 {
                let launch = own
                    .call("add", [Any::buffer(&sum), Any::value(&n)])
                    .unwrap();
                // SAFETY: the buffer is this thread's, and the queue is in order.
                unsafe { launch.global(1).enqueue(&queue) }.unwrap();
            }
            queue.finish().unwrap();
            assert_eq!(rig.read(&sum), [500 * n]);
        };
        std::thread::scope(|scope| (1..5).for_each(|n| drop(scope.spawn(move || sum_of(n)))));

        let (mut first, mut second) = (program.clone(), program.clone());
        assert_eq!(first.raw_program().get(), second.raw_program().get());
        assert_ne!(
            first.raw_kernel("add").unwrap().get(),
            second.raw_kernel("add").unwrap().get()
        );
    });
}

#[test]
fn a_kernel_that_cannot_run_here_is_refused_and_the_others_run() {
    const SOURCE: &str = "
        kernel void small(global int *out) { *out = 1; }
        kernel __attribute__((reqd_work_group_size(256, 256, 1))) void wide(global int *out) {}
        kernel void greedy(global int *out) {
            local int all[1 << 26];
            all[get_local_id(0)] = *out;
            barrier(CLK_LOCAL_MEM_FENCE);
            *out = all[*out];
        }";
    on_drivers(&[Pocl], |_| {
        let rig = Rig::new();
        let p = pack(&[("a.cl", SOURCE)], &[])
            .load("a", &rig.context)
            .unwrap();
        assert_fails(
            seen!(rig, p.greedy.global(1)),
            &["268435456 bytes of local memory"],
        );
        assert_fails(
            seen!(rig, p.wide.global([256, 256])),
            &["work-group size of 65536"],
        );
        assert_eq!(seen!(rig, p.small.global(1)).unwrap(), [1, 0, 0, 0]);

        let queue = Rig::new().queue;
        let elsewhere = Rig { queue, ..rig };
        let parts = ["CL_INVALID_CONTEXT", "the program was loaded in"];
        assert_fails(seen!(elsewhere, p.small.global(1)), &parts);
    });
}
