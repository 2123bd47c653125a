//! Safe code that drivers do not survive on their own: threads, forks and odd options.

use super::rig::{Rig, again, answering, assert_fails, part};
use crate::support::Driver::{Intel, Oclgrind, Pocl, Rusticl};
use crate::support::{Run, on_drivers};
use clforge::opencl3::{command_queue::CommandQueue, context::Context, device, platform};
use clforge::{LoadOptions, Program};
use std::{sync::Barrier, thread};

#[test]
fn threads_may_all_make_the_first_call() {
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |_| {
        if part().is_none() {
            return (0..3).for_each(|_| drop(again(&[], "fresh").ok()));
        }
        let start = Barrier::new(8);
        let select = || {
            start.wait();
            clforge::select_device().unwrap().name().unwrap()
        };
        let names = thread::scope(|scope| {
            [(); 8]
                .map(|()| scope.spawn(select))
                .map(|it| it.join().unwrap())
        });
        assert!(names.iter().all(|name| *name == names[0]));
    });
}

#[test]
fn threads_may_load_clone_and_drop_programs_in_one_context() {
    on_drivers(&[Oclgrind, Pocl], |_| {
        let rig = Rig::new();
        let text = answering("popcount(*out) + clz(*out)");
        let shared = rig.build(&text, &LoadOptions::new());
        let work = || {
            for round in 0..200 {
                let mut own = match round % 50 {
                    0 => rig.build(&text, &LoadOptions::new()),
                    _ => shared.clone(),
                };
                assert!(own.has_kernel("answer"));
                assert_eq!(own.raw_kernel("answer").unwrap().num_args().unwrap(), 1);
            }
        };
        thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
    });
}

#[test]
fn no_option_crashes_a_driver() {
    on_drivers(&[Pocl, Intel, Rusticl, Oclgrind], |_| {
        let rig = Rig::new();
        let load = |option: &str| {
            Program::from_source(
                &rig.context,
                &answering("1"),
                &LoadOptions::new().option(option),
            )
        };
        assert_fails(load("-I "), &["`-I` needs a value"]);
        assert_fails(load("\""), &["quote"]);
        let long = format!("-DA={}", "1".repeat(20_000));
        let many = "-w ".repeat(5000);
        #[rustfmt::skip]
        let odd = [
            "-D", "-w -I", "-I\"", "-I \"\"", "\"\"", "'", "-DA='", "\\", "-DA=\\", "-DA=\\\"", "\"-DA=\\\"", "-I\t", "-", "--",
            "-cl-std=", "-cl-std=CL", "-cl-std=CL9.9", "-x", "-x spir", "-x spir -spir-std=1.2", "-include", "-é", "-w\n-w",
            "-create-library", "-help", "--version", "-E", "-mllvm -nonsense", "-Xclang -nonsense", "-g -s", "a.cl",
            "''", "' '", "-DA=\"it's\"", "-w a", "-x c", "-triple x", "é", &long, &many,
            "-DA=\"ab\"", "-DA=\"1\"", "-D A=\"a b\"", "-I\"/\"y", "-D \"A=a b\"",
        ];
        for option in odd {
            if let Ok(program) = load(option) {
                assert_eq!(rig.answer(&program), 1, "{option}");
            }
        }
    });
}

unsafe extern "C" {
    fn fork() -> i32;
    fn alarm(seconds: u32) -> u32;
    fn waitpid(child: i32, status: *mut i32, options: i32) -> i32;
    fn _exit(status: i32) -> !;
}

/// Whether `work` gives true in a forked process, in time.
fn holds_in_fork(work: impl FnOnce() -> bool) -> bool {
    let mut status = -1;
    // SAFETY: the child leaves without returning, and the parent waits for it.
    unsafe {
        let child = fork();
        if child == 0 {
            alarm(20);
            _exit(i32::from(!work()));
        }
        waitpid(child, &raw mut status, 0);
    }
    status == 0
}

fn names_fork<T>(result: clforge::Result<T>) -> bool {
    result.is_err_and(|error| error.message().contains("`fork`"))
}

#[test]
fn a_fork_is_refused_once_a_driver_has_started() {
    on_drivers(&[Pocl, Intel], |driver| {
        let (text, options) = (answering("1"), LoadOptions::new());
        let works = || {
            let rig = Rig::new();
            rig.answer(&rig.build(&text, &options)) == 1
        };
        assert!(holds_in_fork(works), "a fork that comes first is sound");

        let devices = platform::get_platforms().unwrap()[0].get_devices(device::CL_DEVICE_TYPE_ALL);
        let context = Context::from_device(&device::Device::new(devices.unwrap()[0])).unwrap();
        let load = || Program::from_source(&context, &text, &options);
        assert!(
            driver != Pocl || holds_in_fork(|| names_fork(load())),
            "opencl3 has started it"
        );

        let (program, queue) = (
            load().unwrap(),
            CommandQueue::create_default(&context, 0).unwrap(),
        );
        assert!(holds_in_fork(
            || names_fork(load()) && names_fork(clforge::select_device())
        ));
        let launch = program.call("answer", [clforge::arg::Any::null()]).unwrap();
        // SAFETY: the launch is refused.
        assert!(holds_in_fork(|| names_fork(unsafe {
            launch.global(1).enqueue(&queue)
        })));
        assert!(works());
    });
}
