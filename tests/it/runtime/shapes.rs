//! A launch does the same from every kind of artifact.

use super::rig::{Rig, assert_fails, pack};
use crate::support::Driver::{Intel, Oclgrind, Pocl, Pocl7};
use crate::support::{Driver, on_drivers};
use clforge::{Kind, LoadOptions, Program, arg::Any};
use fastrand::Rng;

/// Counts the work-items, those beyond the global size, and those in a smaller group than the first.
/// It has no loop over the dimensions, since PoCL 7 compiles that to a kernel which does nothing.
const SOURCE: &str = "
#define CHECK(d) \\
    if (get_global_id(d) - get_global_offset(d) >= get_global_size(d)) atomic_inc(out + 1); \\
    if (get_local_size(d) * get_num_groups(d) != get_global_size(d)) atomic_or(out + 2, 1);
void count(global int *out) {
    atomic_inc(out);
    CHECK(0) CHECK(1) CHECK(2)
}
kernel void any(global int *out) { count(out); }
kernel __attribute__((reqd_work_group_size(4, 1, 1))) void fixed(global int *out) { count(out); }";

#[derive(Clone, Copy, Debug)]
struct Shape {
    kernel: &'static str,
    global: [usize; 2],
    local: Option<[usize; 2]>,
    offset: [usize; 2],
}

fn launch(rig: &Rig, program: &mut Program, shape: Shape) -> clforge::Result<[i32; 3]> {
    let out = rig.buffer(&[0; 3]);
    let launch = program.call(shape.kernel, [Any::buffer(&out)])?;
    let launch = launch.global(shape.global).offset(shape.offset);
    let launch = match shape.local {
        Some(local) => launch.local(local),
        None => launch,
    };
    // SAFETY: the kernel only counts in three words.
    unsafe { launch.enqueue(&rig.queue) }.map(|()| rig.read(&out))
}

fn random_shapes_agree(rig: &Rig, driver: Driver) {
    let (emit, kinds): (_, &[Kind]) = match driver {
        Intel => (
            "source,spirv,spir,binary",
            &[Kind::Spirv, Kind::Spir, Kind::Binary],
        ),
        Pocl | Pocl7 if driver.portable() == Kind::Spirv => {
            ("source,spirv,binary", &[Kind::Spirv, Kind::Binary])
        }
        Pocl => ("source,spir,binary", &[Kind::Spir, Kind::Binary]),
        _ => ("source,spir", &[Kind::Spir]),
    };
    let mut settings = vec![(vec!["--emit", emit], kinds)];
    if driver == Intel {
        settings.push((
            vec!["--emit", "source,spirv,binary", "--std", "2.0"],
            &[Kind::Spirv, Kind::Binary],
        ));
    }
    for (args, kinds) in settings {
        let programs = pack(&[("a.cl", SOURCE)], &args);
        let load = |kind| {
            programs
                .load_with("a", &rig.context, &LoadOptions::new().kinds([kind]))
                .unwrap()
        };
        let (mut source, mut others) = (
            load(Kind::Source),
            Vec::from_iter(kinds.iter().copied().map(load)),
        );
        if driver == Intel {
            // With no source, a binary is made from SPIR-V.
            let hidden = pack(
                &[("a.cl", SOURCE)],
                &[&["--emit", "binary"], &args[2..]].concat(),
            );
            others.push(hidden.load("a", &rig.context).unwrap());
        }
        let mut random = Rng::with_seed(6);
        // PoCL compiles for each local size.
        let rounds = if driver == Intel { 300 } else { 32 };
        let mut outcomes = [0, 0];
        for round in 0..rounds {
            let largest = if driver == Intel && round % 4 == 0 {
                20_000
            } else {
                13
            };
            let shape = Shape {
                kernel: ["any", "any", "fixed"][random.usize(..3)],
                global: [random.usize(..largest), random.usize(1..4)],
                local: [None, Some([4, 1]), Some([2, 2])][random.usize(..3)],
                offset: [[0, 0], [5, 1], [0, 0], [usize::MAX - 1, 0]][random.usize(..4)],
            };
            let from_source = launch(rig, &mut source, shape).map_err(|error| error.to_string());
            if let Ok([items, beyond, _]) = from_source {
                assert_eq!(
                    (items as usize, beyond),
                    (shape.global[0] * shape.global[1], 0),
                    "{shape:?}"
                );
            }
            outcomes[usize::from(from_source.is_ok())] += 1;
            for other in &mut others {
                let outcome = launch(rig, other, shape).map_err(|error| error.to_string());
                assert_eq!(
                    outcome,
                    from_source,
                    "{shape:?} from {} {args:?}",
                    other.report()
                );
            }
        }
        assert!(
            outcomes.iter().all(|&count| count > rounds / 8),
            "{outcomes:?}"
        );
    }
}

#[test]
fn random_shapes_give_one_outcome_from_every_kind() {
    on_drivers(&[Intel, Pocl, Oclgrind], |driver| {
        random_shapes_agree(&Rig::new(), driver)
    });
}

#[test]
#[ignore = "needs PoCL 7"]
fn random_shapes_give_one_outcome_from_every_kind_on_pocl_7() {
    on_drivers(&[Pocl7], |driver| random_shapes_agree(&Rig::new(), driver));
}

#[test]
fn only_a_later_language_may_have_a_smaller_last_group() {
    on_drivers(&[Intel], |_| {
        let rig = Rig::new();
        for (kernel, local) in [("any", Some([4, 1])), ("fixed", None)] {
            let shape = Shape {
                kernel,
                global: [6, 1],
                local,
                offset: [0, 0],
            };
            let run = |args: &[&str]| {
                let programs = pack(&[("a.cl", SOURCE)], &[&["--emit", "spirv"], args].concat());
                launch(&rig, &mut programs.load("a", &rig.context).unwrap(), shape)
            };
            assert_fails(run(&[]), &["CL_INVALID_WORK_GROUP_SIZE", "round_up"]);
            assert_eq!(run(&["--std", "2.0"]).unwrap(), [6, 0, 1]);
            assert_fails(
                run(&["--std", "2.0", "--option", "-cl-uniform-work-group-size"]),
                &["round_up"],
            );
        }
    });
}
