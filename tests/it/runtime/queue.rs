//! The queue, its buffers and images, and launches that are shared, kept and timed.

use super::rig::{Rig, assert_fails, pack};
use crate::support::Driver::{Intel, Oclgrind, Pocl, Rusticl};
use crate::support::on_drivers;
use clforge::types::{Float3, Norm, Plain};
use clforge::{Queue, arg::Any};
use std::{fmt::Debug, thread, time::Duration};

const ADD: &str = "kernel void add(global int *p, int n) { p[get_global_id(0)] += n; }";

/// Random commands give what they would on a `Vec`.
fn acts_as_a_vec<T: Plain + PartialEq + Debug>(queue: &Queue, make: fn(u8) -> T) {
    let mut random = fastrand::Rng::with_seed(size_of::<T>() as u64);
    for len in [0, 1, 37] {
        let mut model = vec![T::zeroed(); len];
        let others = Vec::from_iter((0..len).map(|_| make(random.u8(..))));
        let (buffer, other) = (
            queue.zeros::<T>(len).unwrap(),
            queue.upload(&others).unwrap(),
        );
        for step in 0..30 {
            let start = random.usize(..=len);
            let (range, value) = (start..random.usize(start..=len), make(random.u8(..)));
            let count = range.len();
            match step % 3 {
                0 => buffer.fill_range(range.clone(), value).unwrap(),
                1 => buffer.write(start, &others[..count]).unwrap(),
                _ => buffer.copy_range_from(start, &other, ..count).unwrap(),
            }
            match step % 3 {
                0 => model[range.clone()].fill(value),
                _ => model[range.clone()].copy_from_slice(&others[..count]),
            }
            assert_eq!(buffer.read(range.clone()).unwrap(), model[range]);
            assert_eq!(buffer.to_vec().unwrap(), model);
        }
    }
}

#[test]
fn buffers_of_any_element_and_length_act_as_vectors() {
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |_| {
        let queue = Queue::open().unwrap();
        acts_as_a_vec(&queue, |it| it);
        acts_as_a_vec(&queue, |it| [it, 1, 2]);
        acts_as_a_vec(&queue, |it| [u32::from(it); 3]);
        acts_as_a_vec(&queue, |it| Float3::new([it.into(), 1.0, 2.0]));
        acts_as_a_vec(&queue, |it| {
            std::array::from_fn::<_, 32, _>(|at| at as u64 + u64::from(it))
        });
        acts_as_a_vec(&queue, |_| [0_u8; 0]);
        let long = queue.zeros(700_001).unwrap();
        long.fill([1_u8, 2, 3]).unwrap();
        assert!(long.to_vec().unwrap() == vec![[1, 2, 3]; 700_001]);
    });
}

#[test]
fn mistakes_with_memory_are_named() {
    on_drivers(&[Pocl, Intel, Oclgrind], |_| {
        assert_fails(Queue::select("0:99"), &["the devices are"]);
        let queue = Queue::select("0:0").unwrap();
        let buffer = queue.upload(&[1, 2, 3, 4]).unwrap();
        assert_fails(buffer.read(2..=usize::MAX), &["of a buffer that has 4"]);
        assert_fails(buffer.write(usize::MAX, &[1]), &["cannot write"]);
        assert_fails(
            buffer.copy_range_from(1, &buffer, ..2),
            &["onto themselves"],
        );
        assert_fails(
            buffer.copy_from(&queue.zeros(3).unwrap()),
            &["3 elements to one of 4"],
        );
        let foreign = queue.sibling().unwrap().zeros(4).unwrap();
        assert_fails(buffer.copy_from(&foreign), &["another queue"]);
        for len in [1 << 50, usize::MAX] {
            assert_fails(queue.zeros::<u32>(len), &["bytes of memory", "in parts"]);
        }
        assert_fails(
            queue.upload_image([2, 2], &[0.0_f32; 16]),
            &["16 pixels do not make 2×2"],
        );
        assert_fails(queue.zeros_image::<f32>([1 << 30, 1]), &["allows", "tiles"]);
    });
}

#[test]
fn an_images_format_follows_its_pixels() {
    on_drivers(&[Pocl, Intel, Oclgrind], |_| {
        let source = "kernel void copy(read_only image2d_t from, write_only image2d_t to) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(to, at, read_imagef(from, at)); }";
        let queue = Queue::open().unwrap();
        let program = pack(&[("a.cl", source)], &[]).load("a", &queue).unwrap();
        let bytes = queue
            .upload_image([3, 2], Norm::slice(&[[0_u8, 255, 0, 255]; 6]))
            .unwrap();
        bytes.write([1, 1], [2, 1], &[Norm([255; 4]); 2]).unwrap();
        let [floats, copy] = [(); 2].map(|()| queue.zeros_image::<[f32; 4]>([3, 2]).unwrap());
        let launch = program.call("copy", [Any::image(&bytes), Any::image(&floats)]);
        // SAFETY: both images have a pixel for each work-item.
        unsafe { launch.unwrap().global(bytes.size()).enqueue(&queue) }.unwrap();
        copy.copy_from(&floats).unwrap();
        assert_eq!(
            copy.read([0, 1], [2, 1]).unwrap(),
            [[0.0, 1.0, 0.0, 1.0], [1.0; 4]]
        );
        assert_fails(copy.read([2, 0], [2, 1]), &["of an image of 3×2"]);
        assert!(
            queue
                .zeros_image::<[f32; 4]>([0, 5])
                .unwrap()
                .to_vec()
                .unwrap()
                .is_empty()
        );
    });
}

#[test]
fn threads_share_one_program_and_keep_their_own_arguments() {
    on_drivers(&[Pocl, Intel, Oclgrind], |_| {
        let queue = Queue::open().unwrap();
        let program = pack(&[("a.cl", ADD)], &[]).load("a", &queue).unwrap();
        let add_often = |n: i32| {
            let sums = queue.zeros::<i32>(2).unwrap();
            let launch = program.call("add", [Any::buffer(&sums), Any::value(&n)]);
            let launch = launch.unwrap().global(2_u32);
            // SAFETY: the buffer has an element for each work-item.
            (0..50).for_each(|_| unsafe { launch.enqueue(&queue) }.unwrap());
            assert_eq!(sums.to_vec().unwrap(), [50 * n; 2]);
        };
        thread::scope(|scope| (0..70).for_each(|n| drop(scope.spawn(move || add_often(n)))));
    });
}

#[test]
fn a_kept_launch_outlives_its_program_and_arguments() {
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |_| {
        let source =
            "kernel void add(global int *p, global const int *n) { p[get_global_id(0)] += *n; }";
        let queue = Queue::wrap(&Rig::new().queue).unwrap();
        let sums = queue.zeros::<i32>(3).unwrap();
        let kept = {
            let program = pack(&[("a.cl", source)], &[]).load("a", &queue).unwrap();
            let seven = queue.upload(&[7]).unwrap();
            let launch = program.call("add", [Any::buffer(&sums), Any::buffer(&seven)]);
            launch.unwrap().global((2,)).keep().unwrap()
        };
        let _in_its_place = queue.upload(&[100]).unwrap();
        // SAFETY: the buffer has an element for each id.
        unsafe {
            kept.enqueue(&queue).unwrap();
            let time = kept.launch().offset(1).time(&queue).unwrap();
            assert!(time > Duration::from_nanos(1));
            assert_eq!(
                kept.launch().global(0).time(&queue).unwrap(),
                Duration::ZERO
            );
            assert_fails(kept.launch().global(-1).enqueue(&queue), &["negative"]);
        }
        assert_eq!(sums.to_vec().unwrap(), [7, 14, 7]);
    });
}
