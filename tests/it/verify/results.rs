//! The results helper, on every kind of artifact.

use super::{Kernels, SCALE};
use crate::support::{Driver, Run, assert_has, on_drivers};
use clforge::arg::Any;
use clforge::opencl3::memory::{Buffer, CL_MEM_COPY_HOST_PTR};
use clforge::opencl3::{command_queue::CommandQueue, context::Context, types::CL_BLOCKING};
use clforge::verify::{Results, Status, Tolerance};
use clforge::{Kind, Programs};
use std::error::Error;

/// Doubles four numbers with an ordinary load, and says what that came from.
fn double(
    programs: &Programs,
    context: &Context,
    queue: &CommandQueue,
) -> Result<(Kind, Vec<f32>), Box<dyn Error>> {
    let program = programs.load("scale", context)?;
    let mut numbers = vec![1f32, 2.0, 3.0, 4.0];
    // SAFETY: the buffer, the launch and the read all cover the four numbers.
    unsafe {
        let y = Buffer::<f32>::create(
            context,
            CL_MEM_COPY_HOST_PTR,
            4,
            numbers.as_mut_ptr().cast(),
        )?;
        program
            .call("scale", [Any::buffer(&y), Any::value(&2f32)])?
            .global(4)
            .enqueue(queue)?;
        queue.enqueue_read_buffer(&y, CL_BLOCKING, 0, &mut numbers, &[])?;
    }
    Ok((program.report().loaded_from(), numbers))
}

#[test]
fn every_kind_that_a_device_takes_is_run_and_a_wrong_one_is_named() {
    on_drivers(&[Driver::Pocl, Driver::Intel], |driver| {
        let kernels = Kernels::new(&[("scale.cl", SCALE)]);
        kernels
            .compile(&["--emit", "source,spirv,spir,binary", "--device", "0"])
            .ok();
        let programs = Programs::open(kernels.pack()).unwrap();
        let mut expected = vec![Kind::Source, Kind::Spirv, Kind::Spir, Kind::Binary];
        let portable = driver.portable();
        let takes = |kind: &Kind| *kind == portable || matches!(kind, Kind::Source | Kind::Binary);
        expected.retain(|kind| takes(kind) || driver == Driver::Intel);

        let mut loaded = Vec::new();
        let comparison =
            Results::new(&programs).against(&[2.0, 4.0, 6.0, 8.0], |context, queue| {
                let (kind, numbers) = double(&programs, context, queue)?;
                loaded.push(kind);
                Ok(numbers)
            });
        let runs = comparison.unwrap().runs;
        assert!(runs.iter().all(|run| run.status == Status::Passed));
        assert_eq!(
            runs.iter().map(|run| run.kind).collect::<Vec<_>>(),
            expected
        );
        assert_eq!(loaded, expected);

        let off_in_binaries = |context: &Context, queue: &CommandQueue| {
            let (kind, mut numbers) = double(&programs, context, queue)?;
            if kind == Kind::Binary {
                numbers[2] = numbers[2].next_up().next_up();
            }
            Ok(numbers)
        };
        let within = |ulps| Results::new(&programs).tolerance(Tolerance::ulps(ulps));
        let error = within(1)
            .against_source(off_in_binaries)
            .unwrap_err()
            .to_string();
        let finding = [
            "FAILED: binary on",
            "element 2 is 6.000001, not 6.0",
            "2 ULPs",
            &format!("passed: {portable} on"),
        ];
        assert_has(&error, &finding);
        within(2).against_source(off_in_binaries).unwrap();
    });
}

#[test]
fn a_wrong_kernel_fails_and_so_does_comparing_nothing() {
    on_drivers(&[Driver::Pocl], |_| {
        let kernels = Kernels::packed(&[("scale.cl", &SCALE.replace("*=", "+="))]);
        let programs = Programs::open(kernels.pack()).unwrap();
        let results = Results::new(&programs).tolerance(Tolerance::absolute(1.0));
        let compute =
            |context: &Context, queue: &CommandQueue| Ok(double(&programs, context, queue)?.1);
        let failures = [
            (
                results.against(&[2.0, 4.0, 6.0, 8.0], compute),
                "element 3 is 6.0, not 8.0",
            ),
            (results.against_source(compute), "no result was compared"),
            (
                results.against(&[1], |_, _| Ok(vec![1])),
                "nothing was loaded from source",
            ),
            (
                results.against(&[1], |_, _| Err("out of tea".into())),
                "out of tea",
            ),
        ];
        for (result, finding) in failures {
            assert_has(&result.unwrap_err().to_string(), &[finding]);
        }
    });
}
